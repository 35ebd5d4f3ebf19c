//! The JSON of hyperfine 1 and 2, in which each command is a case and each run a process.

use std::sync::Arc;

use benchforge_results::{Description, Direction, Error, Metric, Number, Outcome, Value};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::saved::json::{Document, Format};
use crate::saved::{CaseNames, Parsed};
use crate::tool::Tool;

pub(crate) const TOOL: Tool = Tool {
    name: "hyperfine",
    json: &[Format {
        list: "results",
        item_key: "command",
        read,
    }],
    lists_commands: true,
    describe: |commands, _| {
        let rival = |&command: &&str| Description {
            kernel: command.into(),
            ..Description::default()
        };
        commands.iter().map(rival).collect()
    },
    ..Tool::PLAIN
};

const WALL_CLOCK: &str = "time_wall_clock";

#[derive(Deserialize)]
struct Benchmark {
    command: String,
    /// Version 1 puts a name in `command`.
    name: Option<String>,
    /// The runs in version 1.
    #[serde(default)]
    times: Vec<Number>,
    #[serde(default)]
    exit_codes: Vec<Option<i32>>,
    /// The runs in version 2.
    #[serde(default)]
    measurements: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    exit_code: Option<i32>,
    #[serde(flatten)]
    figures: IndexMap<String, Figure>,
}

#[derive(Deserialize)]
struct Figure {
    value: f64,
}

fn read(document: &mut Document) -> Result<Parsed, Error> {
    let benchmarks: Vec<Benchmark> = document.collect()?;
    let primary: Option<String> = document.field("primary_metric")?;
    let primary = primary.as_deref().unwrap_or(WALL_CLOCK);
    let mut metrics = FxHashMap::default();
    let mut value = |key, number| {
        let metric = metrics.entry(key).or_insert_with(|| metric(key, primary));
        Value::new(metric, number)
    };
    let mut names = CaseNames::default();
    let mut parsed = Parsed::default();
    for benchmark in &benchmarks {
        let name = names.next(benchmark.name.as_ref().unwrap_or(&benchmark.command));
        let mut add = |outcome| parsed.cases.push((name.to_string(), outcome));
        for (run, time) in benchmark.times.iter().enumerate() {
            // Before 1.12 there are no codes.
            let code = benchmark.exit_codes.get(run).copied().unwrap_or(Some(0));
            add(outcome(code, vec![value(WALL_CLOCK, time.0)]));
        }
        for run in &benchmark.measurements {
            let values = run.figures.iter().map(|(key, it)| value(key, it.value));
            add(outcome(run.exit_code, values.collect()));
        }
        if benchmark.times.is_empty() && benchmark.measurements.is_empty() {
            add(Outcome::failed("it reports no run"));
        }
    }
    Ok(parsed)
}

fn outcome(exit_code: Option<i32>, values: Vec<Value>) -> Outcome {
    match exit_code {
        Some(0) => Outcome::Measured(values),
        Some(code) => Outcome::failed(format!("exited with code {code}")),
        None => Outcome::failed("ended without an exit code"),
    }
}

/// What `benchforge run` measures too gets its name there, so that the two can be compared.
fn metric(key: &str, primary: &str) -> Arc<Metric> {
    let (name, unit) = match key {
        WALL_CLOCK => ("wall_time", "s"),
        "time_cpu" => ("cpu_time", "s"),
        "time_user" => ("user_time", "s"),
        "time_system" => ("system_time", "s"),
        "memory_peak_resident" => ("peak_memory", "B"),
        counter => (counter, ""),
    };
    if key == primary {
        Metric::gated(name, unit, Direction::Lower)
    } else {
        Metric::informative(name, unit, Direction::Lower)
    }
}
