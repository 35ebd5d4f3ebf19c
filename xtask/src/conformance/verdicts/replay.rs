//! The recorded busy machine through `benchforge run`, with default settings.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use super::support::records;
use crate::conformance::Suite;
use crate::workspace::stdout;

const TRIALS: usize = 24;

/// A file for each trial, so that thousands of processes need not each parse the whole recording.
fn split_by_trial(suite: &Suite) -> Result<TempDir> {
    let recording = fs::read(suite.material.shared("corpus/noise/busy-machine.json")?)?;
    let recording: Value = serde_json::from_slice(&recording)?;
    let folder = tempfile::tempdir()?;
    for (number, trial) in recording["trials"]
        .as_array()
        .context("no trials")?
        .iter()
        .enumerate()
    {
        let file = folder.path().join(format!("{number}.json"));
        fs::write(file, trial["interleaved"].to_string())?;
    }
    Ok(folder)
}

pub fn check(suite: &Suite) -> Result<String> {
    let folder = split_by_trial(suite)?;
    let noise = folder.path().to_string_lossy();
    let mut all = Vec::new();
    for trial in 0..TRIALS {
        let scratch = tempfile::tempdir()?;
        fs::write(scratch.path().join("replay.py"), include_str!("replay.py"))?;
        let mut run = suite.binaries.command("benchforge");
        run.current_dir(&scratch)
            .args(["run", "--harness", "google-benchmark"]);
        for side in ["0", "1"] {
            let trial = trial.to_string();
            run.arg(shlex::try_join([
                "/usr/bin/python3",
                "-IS",
                "replay.py",
                &noise,
                side,
                &trial,
            ])?);
        }
        let printed = stdout(run.args(["--format", "json", "-o", "results"]), 3)?;
        let verdicts: Vec<Value> = serde_json::from_str(&printed)?;
        let again = records(suite, &[&"compare", &scratch.path().join("results")], 3)?;
        ensure!(
            verdicts == again,
            "`compare` disagrees with `run` on trial {trial}"
        );
        all.extend(verdicts);
    }
    let is_slowed = |one: &&Value| {
        one["case"]
            .as_str()
            .is_some_and(|it| it.starts_with("plant"))
    };
    let regressed = || all.iter().filter(|one| one["verdict"] == "regressed");
    let (slowed, caught) = (
        all.iter().filter(is_slowed).count(),
        regressed().filter(is_slowed).count(),
    );
    let false_alarms = regressed().count() - caught;
    all.dedup_by(|one, next| one["case"] == next["case"]);
    let rounds: f64 = all
        .iter()
        .filter_map(|one| one["candidate_processes"].as_f64())
        .sum();
    let rounds = rounds / all.len() as f64;
    let seen = format!(
        "caught {caught} of {slowed}, {false_alarms} false alarms, {rounds:.1} rounds a case"
    );
    ensure!(
        false_alarms == 0 && caught * 20 >= slowed * 19 && rounds <= 11.0,
        "{seen}"
    );
    Ok(seen)
}
