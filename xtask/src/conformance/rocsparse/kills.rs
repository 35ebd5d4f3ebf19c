//! KILL at random moments loses no finished measurement, and repeats none.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::support::{lines, read_json};
use crate::conformance::Suite;
use crate::stand_in::{EXECUTE, Site};

const KILLS: usize = 200;
const SIZES: usize = 20;
const ROUNDS: usize = 2;

#[derive(Deserialize)]
struct Record {
    case: Option<String>,
    round: Option<u32>,
    device: Option<String>,
    #[serde(default)]
    more: bool,
}

pub fn check(suite: &Suite) -> Result<String> {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut kills, mut sweeps) = (0, 0);
    while kills < KILLS {
        kills += sweep(suite, &mut random)?;
        sweeps += 1;
    }
    Ok(format!(
        "{kills} kills over {} measurements",
        sweeps * SIZES * ROUNDS
    ))
}

/// Kills and resumes one sweep until it is done, and returns the number of kills.
fn sweep(suite: &Suite, random: &mut fastrand::Rng) -> Result<usize> {
    let sizes: Vec<_> = (1..=SIZES).map(|size| size.to_string()).collect();
    let site = Site::new(&[format!("--bench-x -m {}", sizes.join(" "))])?;
    let args = format!("case.json -o out --resume --gpus 0,1 --rounds {ROUNDS}");
    let mut recorded = Vec::new();
    for kills in 0..100 * SIZES {
        let log = site.path(format!("log-{kills}"));
        let mut command = site.command(suite.binaries.path(EXECUTE), &args);
        command
            .env("STAND_IN_LOG", &log)
            .env("TMPDIR", site.path("data"));
        let mut child = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        // Counting samples, not time, reaches every phase on a slow machine too.
        let samples = random.usize(..4);
        while lines(&log).len() < samples && child.try_wait()?.is_none() {
            sleep(Duration::from_micros(500));
        }
        sleep(Duration::from_micros(random.u64(..15_000)));
        child.kill()?;
        let status = child.wait()?;

        let before = std::mem::replace(&mut recorded, measurements(&site)?);
        ensure!(
            recorded.starts_with(&before),
            "kill {kills} lost a recorded measurement"
        );
        let ran = lines(&log);
        for gpu in ["0", "1"] {
            let ran = ran
                .iter()
                .filter_map(|line| line.split_once(&format!("\t{gpu}\t")));
            let ran: Vec<_> = ran.map(|(_, case)| case).collect();
            let new = recorded[before.len()..]
                .iter()
                .filter(|(.., device)| device == gpu);
            let new: Vec<_> = new.map(|(case, ..)| case.as_str()).collect();
            // Only the job that the kill cut off may lack its record.
            ensure!(
                ran.starts_with(&new) && ran.len() <= new.len() + 1,
                "GPU {gpu} ran {ran:?} and recorded {new:?}"
            );
            for case in ran {
                let rounds = before.iter().filter(|(done, ..)| done == case).count();
                ensure!(rounds < ROUNDS, "`{case}` ran again after its last round");
            }
        }
        if status.code().is_some() {
            ensure!(status.success(), "a resume ended with {status}");
            return is_whole(&site, &recorded).map(|()| kills);
        }
    }
    anyhow::bail!("the sweep does not end")
}

/// The case, round and GPU of each whole measurement in the journal.
fn measurements(site: &Site) -> Result<Vec<(String, u32, String)>> {
    let journal = fs::read_to_string(site.path("out/journal.jsonl")).unwrap_or_default();
    let mut found = Vec::new();
    for line in journal
        .split_inclusive('\n')
        .skip(1)
        .filter(|line| line.ends_with('\n'))
    {
        if let Record {
            case: Some(case),
            round: Some(round),
            device,
            more: false,
        } = serde_json::from_str(line)?
        {
            found.push((case, round, device.context("a record has no GPU")?));
        }
    }
    Ok(found)
}

fn is_whole(site: &Site, recorded: &[(String, u32, String)]) -> Result<()> {
    let distinct: HashSet<_> = recorded
        .iter()
        .map(|(case, round, _)| (case, round))
        .collect();
    ensure!(
        distinct.len() == SIZES * ROUNDS && recorded.len() == distinct.len(),
        "the journal holds {recorded:?}"
    );
    let mut homes = HashMap::new();
    for (case, _, gpu) in recorded {
        ensure!(
            *homes.entry(case).or_insert(gpu) == gpu,
            "`{case}` changed its GPU"
        );
    }
    let merged = read_json(site.path("a.json"))?;
    ensure!(
        merged["results"].as_array().map(Vec::len) == Some(SIZES),
        "the merged file lacks samples"
    );
    Ok(())
}
