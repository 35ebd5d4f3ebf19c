//! `benchforge run`, end to end. Verdicts rest on printed figures, so no test depends on a clock.

mod commands;
mod crashes;
mod google_benchmark;
mod stored;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;

use assert_cmd::assert::{Assert, OutputAssertExt};
use serde_json::Value;
use tempfile::TempDir;

use support::Files;

const BENCHFORGE: &str = env!("CARGO_BIN_EXE_benchforge");

/// An empty working folder.
struct Scratch(TempDir);

impl Files for Scratch {
    fn root(&self) -> &std::path::Path {
        self.0.path()
    }
}

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// `benchforge` with these arguments, which are cut into words as a shell would.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BENCHFORGE);
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(&self.0);
        command
    }

    fn run(&self, arguments: &str) -> Assert {
        self.command(arguments).assert()
    }

    /// The values and failures in the journal of the folder `out`.
    fn records(&self) -> Vec<Value> {
        let journal = self.read("out/journal.jsonl");
        let lines = journal
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap());
        lines.filter(|line| line.get("case").is_some()).collect()
    }
}

/// `case metric verdict` for each row that `--format json` printed.
fn verdicts(ran: &Assert) -> Vec<String> {
    let rows: Vec<Value> = serde_json::from_slice(&ran.get_output().stdout).unwrap();
    let cells = |row: &Value| {
        ["case", "metric", "verdict"]
            .map(|key| row[key].as_str().unwrap_or("-"))
            .join(" ")
    };
    rows.iter().map(cells).collect()
}
