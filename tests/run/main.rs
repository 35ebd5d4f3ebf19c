//! `benchforge run`, end to end. Verdicts rest on printed figures, so no test depends on a clock.

mod cases;
mod commands;
mod crashes;
mod criterion;
mod false_passes;
mod google_benchmark;
mod imports;
mod pytest_benchmark;
mod right_code;
mod steps;
mod stored;
#[path = "../support/mod.rs"]
mod support;
mod throughput;
mod via;

use std::process::Command;

use serde_json::Value;

use support::{Ran, Scratch};

impl Scratch {
    /// `benchforge` with these arguments, which are cut into words as a shell would.
    fn command(&self, arguments: &str) -> Command {
        let mut command = self.program("benchforge");
        command.args(shlex::split(arguments).unwrap());
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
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
fn verdicts(ran: &Ran) -> Vec<String> {
    let cells = |row: &Value| {
        ["case", "metric", "verdict"]
            .map(|key| row[key].as_str().unwrap_or("-"))
            .join(" ")
    };
    ran.rows().iter().map(cells).collect()
}
