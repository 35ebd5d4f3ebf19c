//! The recorded busy machine through `benchforge run`, with default settings.

use std::fs;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::support::records;
use crate::conformance::Suite;
use crate::workspace::stdout;

const TRIALS: usize = 24;

pub fn check(suite: &Suite) -> Result<String> {
    let noise = suite.material.shared("corpus/noise/busy-machine.json")?;
    let noise = noise.to_string_lossy();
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
