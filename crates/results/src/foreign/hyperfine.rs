//! The JSON of hyperfine, in which each command is a case and each run a process.

use std::path::Path;

use serde::Deserialize;

use super::{CaseNames, Format, Parsed, json};
use crate::record::Number;
use crate::{Direction, Error, Metric, Outcome, Value};

pub(super) const FORMAT: Format = Format {
    tool: "hyperfine",
    recognises: |text| json::has_key(text, "results") && json::has_key(text, "command"),
    read,
};

#[derive(Deserialize)]
struct File {
    results: Vec<Benchmark>,
}

#[derive(Deserialize)]
struct Benchmark {
    command: String,
    times: Vec<Number>,
    /// `null` stands for death by a signal.
    #[serde(default)]
    exit_codes: Vec<Option<i32>>,
}

fn read(path: &Path, text: &str) -> Result<Parsed, Error> {
    let file: File = json::parse(path, text)?;
    let wall_time = Metric::gated("wall_time", "s", Direction::Lower);
    let mut names = CaseNames::default();
    let mut parsed = Parsed::default();
    for benchmark in &file.results {
        let name = names.next(&benchmark.command);
        for (run, time) in benchmark.times.iter().enumerate() {
            let outcome = match benchmark.exit_codes.get(run) {
                None | Some(Some(0)) => Outcome::Measured(vec![Value::new(&wall_time, time.0)]),
                Some(Some(code)) => Outcome::failed(format!("exited with code {code}")),
                Some(None) => Outcome::failed("killed by a signal"),
            };
            parsed.cases.push((name.to_string(), outcome));
        }
    }
    Ok(parsed)
}
