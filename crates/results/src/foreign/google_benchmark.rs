//! The JSON of Google Benchmark.

use std::path::Path;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Deserialize;

use super::{CaseNames, Format, Parsed, json};
use crate::record::{Number, Text};
use crate::{Direction, Error, Machine, Metric, Outcome, Value};

pub(super) const FORMAT: Format = Format {
    tool: "google-benchmark",
    recognises: |text| json::has_key(text, "benchmarks"),
    read,
};

#[derive(Deserialize)]
struct File<'a> {
    #[serde(default)]
    context: Context,
    #[serde(borrow)]
    benchmarks: Vec<Run<'a>>,
}

#[derive(Default, Deserialize)]
struct Context {
    host_name: Option<String>,
    num_cpus: Option<usize>,
    executable: Option<String>,
}

#[derive(Deserialize)]
struct Run<'a> {
    #[serde(borrow)]
    name: Text<'a>,
    #[serde(borrow)]
    run_name: Option<Text<'a>>,
    #[serde(default)]
    family_index: u32,
    #[serde(default)]
    per_family_instance_index: u32,
    #[serde(borrow)]
    aggregate_name: Option<Text<'a>>,
    real_time: Option<Number>,
    cpu_time: Option<Number>,
    #[serde(default)]
    time_unit: TimeUnit,
    // Only the messages are read: a user's counter may be called `skipped`.
    error_message: Option<String>,
    skip_message: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum TimeUnit {
    #[default]
    Ns,
    Us,
    Ms,
    S,
}

impl TimeUnit {
    fn per_second(self) -> f64 {
        match self {
            Self::Ns => 1e9,
            Self::Us => 1e6,
            Self::Ms => 1e3,
            Self::S => 1.0,
        }
    }
}

/// Reads one process's file; `path` is for messages.
///
/// Each case has `real_time` and `cpu_time`, the medians of its repetitions. Real time gates where
/// the case asks for real or manual time, else CPU time. `SkipWithError` counts as a skip: before
/// 1.8 it was the only way to say that an ISA is missing, and XNNPACK still uses it so.
pub fn read(path: &Path, text: &str) -> Result<Parsed, Error> {
    let text = json::quote_non_finite(text);
    let file: File = json::parse(path, &text)?;
    let mut cases: IndexMap<_, Vec<&Run>, FxBuildHasher> = IndexMap::default();
    for run in &file.benchmarks {
        // A complexity fit is no case, and has no time.
        if !matches!(run.aggregate_name.as_deref(), Some("BigO" | "RMS")) {
            let name: &str = run.run_name.as_ref().unwrap_or(&run.name);
            cases
                .entry((run.family_index, run.per_family_instance_index, name))
                .or_default()
                .push(run);
        }
    }
    cases.sort_by_key(|key, _| (key.0, key.1));

    let [gated, informative] = [Metric::gated, Metric::informative]
        .map(|metric| ["real_time", "cpu_time"].map(|name| metric(name, "s", Direction::Lower)));
    let mut names = CaseNames::default();
    let cases = cases.iter().map(|(&(_, _, name), runs)| {
        let skip = runs
            .iter()
            .find_map(|run| run.error_message.as_ref().or(run.skip_message.as_ref()));
        let outcome = match (skip, times(runs)) {
            (Some(reason), _) => Outcome::Skipped(reason.clone()),
            (None, None) => Outcome::failed("it reports no time"),
            (None, Some([real, cpu])) => {
                let asks_for_real = name
                    .split('/')
                    .skip(1)
                    .any(|part| matches!(part, "real_time" | "manual_time"));
                let [real_metric, cpu_metric] = if asks_for_real {
                    [&gated[0], &informative[1]]
                } else {
                    [&informative[0], &gated[1]]
                };
                Outcome::Measured(vec![
                    Value::from_samples(real_metric, real),
                    Value::from_samples(cpu_metric, cpu),
                ])
            }
        };
        (names.next(name).into_owned(), outcome)
    });
    let Context {
        host_name: host,
        num_cpus: cpus,
        executable: program,
    } = file.context;
    Ok(Parsed {
        machine: Machine {
            host,
            cpus,
            ..Machine::default()
        },
        program,
        cases: cases.collect(),
    })
}

/// The real and CPU seconds of the repetitions or, where only aggregates were kept, of their middle.
fn times(runs: &[&Run]) -> Option<[Vec<f64>; 2]> {
    let is_kind = |run: &Run, kind| run.aggregate_name.as_deref() == kind;
    let kind = [None, Some("median"), Some("mean")]
        .into_iter()
        .find(|&kind| runs.iter().any(|run| is_kind(run, kind)))?;
    let seconds = |time: fn(&Run) -> Option<Number>| -> Option<Vec<f64>> {
        let runs = runs.iter().filter(|run| is_kind(run, kind));
        runs.map(|run| Some(time(run)?.0 / run.time_unit.per_second()))
            .collect()
    };
    Some([seconds(|run| run.real_time)?, seconds(|run| run.cpu_time)?])
}
