//! The JSON of hyperfine 1 and 2, in which each run is a process.
//!
//! Each command is a case. With parameters, each combination of values is, whatever its command.

use std::collections::BTreeMap;
use std::sync::Arc;

use benchforge_results::{
    Description, Direction, Error, Measurement, Metric, Number, Origin, Outcome, Results, Shape,
    Value,
};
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
    describe: |commands, _, take| {
        let rival = |&command: &&str| Description {
            kernel: command.into(),
            ..Description::default()
        };
        commands.iter().map(rival).for_each(take)
    },
    ..Tool::PLAIN
};

const WALL_CLOCK: &str = "time_wall_clock";

#[derive(Deserialize)]
struct Benchmark {
    command: String,
    /// Version 1 puts a name in `command`.
    name: Option<String>,
    #[serde(default)]
    parameters: BTreeMap<String, Parameter>,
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
#[serde(untagged)]
enum Parameter {
    Version1(String),
    Version2 { value: String },
}

impl Benchmark {
    fn name(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.command)
    }

    fn parameters(&self) -> impl Iterator<Item = (&str, &str)> {
        self.parameters.iter().map(|(name, parameter)| {
            let (Parameter::Version1(value) | Parameter::Version2 { value }) = parameter;
            (name.as_str(), value.as_str())
        })
    }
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
    let mut results = Results::default();
    // The commands of each case, in the order of the variants.
    let mut commands: IndexMap<String, Vec<&Benchmark>> = IndexMap::new();
    let mut process = 0;
    for benchmark in &benchmarks {
        let shape = Shape::of(benchmark.parameters());
        let name: String = match &*shape.label {
            "" => names.next(benchmark.name()).into(),
            label => label.into(),
        };
        if !shape.parameters.is_empty() {
            let description = Description {
                shape: shape.into(),
                ..Description::default()
            };
            results.describe(&name, description);
        }
        let rivals = commands.entry(name.clone()).or_default();
        let (variant, mut round) = (rivals.len(), 0);
        rivals.push(benchmark);
        let measurements = results.cases.entry(name).or_default();
        let mut add = |outcome| {
            (round, process) = (round + 1, process + 1);
            measurements.push(Measurement {
                variant,
                round,
                process,
                device: None,
                outcome,
                detail: None,
            });
        };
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
    let count = commands.values().map(Vec::len).max().unwrap_or(1);
    let templates = Vec::from_iter((0..count).map(|variant| {
        template(&Vec::from_iter(
            commands.values().filter_map(|it| it.get(variant).copied()),
        ))
    }));
    let mut names = CaseNames::default();
    results.variants = templates.iter().map(|it| names.next(it).into()).collect();
    // A lone command is paired with any other, but one with parameters only by those.
    results.origin =
        (commands.len() == 1 && results.cases[0].described.is_some()).then(|| Origin {
            tool: TOOL.name.into(),
            ..Origin::default()
        });
    Ok(Parsed {
        run: Some(results),
        ..Parsed::default()
    })
}

/// The command as it was typed, with its placeholders, which hyperfine does not save.
fn template(commands: &[&Benchmark]) -> String {
    /// A value such as `1` may also stand elsewhere in the command, so several are tried.
    const TRIES: usize = 20;
    let replaced = |text: &str, benchmark: &Benchmark, is_filled: bool| {
        let parameters = benchmark
            .parameters()
            .filter(|it| is_filled || !it.1.is_empty());
        parameters.fold(text.to_owned(), |text, (name, value)| match is_filled {
            true => text.replace(&format!("{{{name}}}"), value),
            false => text.replace(value, &format!("{{{name}}}")),
        })
    };
    let guesses = commands.iter().rev().take(TRIES);
    let mut guesses = guesses.map(|it| replaced(it.name(), it, false));
    let fits = |guess: &String| (commands.iter()).all(|it| replaced(guess, it, true) == it.name());
    (guesses.find(fits)).unwrap_or_else(|| commands.first().map_or("", |it| it.name()).into())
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
