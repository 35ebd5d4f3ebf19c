//! The JSON that `rocsparse-bench` writes in sweep mode.

use std::sync::{Arc, LazyLock};

use benchforge_results::{Direction, Error, Machine, Metric, Number, Outcome, Value};
use serde::Deserialize;

use super::names::{case_name, tell_apart};
use crate::saved::Parsed;
use crate::saved::json::{Document, Format};

pub(crate) const FORMAT: Format = Format {
    list: "results",
    item_key: "cmdline",
    read,
};

#[derive(Deserialize)]
struct Gpu {
    memory: String,
    capability: String,
}

#[derive(Deserialize)]
struct Sample {
    cmdline: String,
    timing: Timing,
}

/// The `timing` object of one sample. Each figure is a median and the two ends of its interval.
#[derive(Debug, Deserialize)]
pub struct Timing {
    time: [Number; 3],
    flops: [Number; 3],
    bandwidth: [Number; 3],
}

impl Timing {
    /// The medians. Only `time` gates: `flops` and `bandwidth` follow from it, or are 0.
    pub fn outcome(&self) -> Outcome {
        static METRICS: LazyLock<[Arc<Metric>; 3]> = LazyLock::new(|| {
            [
                Metric::gated("time", "s", Direction::Lower),
                Metric::informative("flops", "GFLOP/s", Direction::Higher),
                Metric::informative("bandwidth", "GB/s", Direction::Higher),
            ]
        });
        // A routine that cannot take a matrix, such as a solver one that is not square, returns
        // without a word and leaves the time at 0.
        if self.time[0].0 == 0.0 {
            return Outcome::Skipped("rocsparse-bench timed nothing".into());
        }
        let medians = [self.time[0].0 / 1e3, self.flops[0].0, self.bandwidth[0].0];
        let value = |(metric, median)| Value::new(metric, median);
        Outcome::Measured(METRICS.iter().zip(medians).map(value).collect())
    }
}

/// The words of a `cmdline` after the program. An option has one value at most, so a space ends
/// that only before a dash, and not even there within the X value.
fn arguments<'a>(cmdline: &'a str, x_value: Option<&'a str>) -> impl Iterator<Item = &'a str> {
    let program = cmdline.find("rocsparse-bench ").unwrap_or(0);
    let line = cmdline[program..].trim_end_matches(' ');
    let whole = x_value
        .filter(|value| value.contains(" -"))
        .and_then(|value| line.find(value).map(|at| at..at + value.len()))
        .unwrap_or_default();
    let mut starts = (line.match_indices(' ').map(|(at, _)| at))
        .filter(move |at| !whole.contains(at))
        .filter(|&at| matches!(line.as_bytes()[at..], [_, b'-', next, ..] if next != b' '))
        .peekable();
    std::iter::from_fn(move || {
        let option = &line[starts.next()? + 1..starts.peek().copied().unwrap_or(line.len())];
        let (name, value) = option.split_once(' ').unwrap_or((option, ""));
        Some([name, value.trim_matches(' ')])
    })
    .flatten()
}

fn read(document: &mut Document) -> Result<Parsed, Error> {
    let samples: Vec<Sample> = document.collect()?;
    let xargs: Vec<String> = document.field("xargs")?;
    let name = |sample: usize, depth| {
        let x_value = sample.checked_rem(xargs.len()).map(|x| xargs[x].as_str());
        case_name(arguments(&samples[sample].cmdline, x_value), depth)
    };
    let names = tell_apart(samples.len(), name);
    let outcomes = samples.iter().map(|sample| sample.timing.outcome());
    let gpu = document
        .field::<Option<Gpu>>("config gpu")?
        .map(|gpu| format!("capability {}, {} MiB", gpu.capability, gpu.memory));
    Ok(Parsed {
        machine: Machine {
            gpu,
            ..Machine::default()
        },
        cases: names.into_iter().zip(outcomes).collect(),
        ..Parsed::default()
    })
}
