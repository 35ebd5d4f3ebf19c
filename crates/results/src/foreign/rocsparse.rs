//! The JSON that `rocsparse-bench` writes in sweep mode.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::{CaseNames, Format, Parsed, json};
use crate::record::Number;
use crate::{Direction, Error, Machine, Metric, Outcome, Value};

pub(super) const FORMAT: Format = Format {
    tool: "rocsparse-bench",
    recognises: |text| json::has_key(text, "xargs"),
    read,
};

#[derive(Deserialize)]
struct File {
    #[serde(rename = "config gpu")]
    gpu: Option<Gpu>,
    xargs: Vec<String>,
    results: Vec<Sample>,
}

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
    pub fn values(&self) -> Vec<Value> {
        static METRICS: LazyLock<[Arc<Metric>; 3]> = LazyLock::new(|| {
            [
                Metric::gated("time", "s", Direction::Lower),
                Metric::informative("flops", "GFLOP/s", Direction::Higher),
                Metric::informative("bandwidth", "GB/s", Direction::Higher),
            ]
        });
        let medians = [self.time[0].0 / 1e3, self.flops[0].0, self.bandwidth[0].0];
        METRICS
            .iter()
            .zip(medians)
            .map(|(metric, median)| Value::new(metric, median))
            .collect()
    }
}

/// The name of the sample with these arguments, whatever its device and data folder.
///
/// A path keeps its last `depth` parts: 1, unless that gives two samples one name.
pub fn case_name<'a>(arguments: impl IntoIterator<Item = &'a str>, depth: usize) -> String {
    let mut name = String::new();
    let mut keep = true;
    for word in arguments.into_iter().filter(|word| !word.is_empty()) {
        if word.starts_with('-') {
            keep = !matches!(word, "-d" | "--device" | "--matrices-dir")
                && !word.starts_with("--bench-");
        }
        if keep {
            let start = word
                .rmatch_indices('/')
                .nth(depth.saturating_sub(1))
                .map_or(0, |(slash, _)| slash + 1);
            name.extend([if name.is_empty() { "" } else { " " }, &word[start..]]);
        }
    }
    name
}

/// The words of a `cmdline` after the program. Only the X values show where a space is no break.
fn arguments<'a>(cmdline: &'a str, x_value: Option<&'a str>) -> impl Iterator<Item = &'a str> {
    let arguments = cmdline.find(" -").map_or("", |start| &cmdline[start..]);
    let spaced = x_value.filter(|value| value.contains(' '));
    let (before, value, after) = spaced
        .and_then(|value| {
            arguments
                .split_once(value)
                .map(|(before, after)| (before, value, after))
        })
        .unwrap_or((arguments, "", ""));
    before.split(' ').chain([value]).chain(after.split(' '))
}

fn read(path: &Path, text: &str) -> Result<Parsed, Error> {
    let file: File = json::parse(path, text)?;
    let name = |sample: usize, depth| {
        let x_value = sample
            .checked_rem(file.xargs.len())
            .map(|x| file.xargs[x].as_str());
        case_name(arguments(&file.results[sample].cmdline, x_value), depth)
    };
    let mut names: Vec<_> = (0..file.results.len())
        .map(|sample| name(sample, 1))
        .collect();
    let mut namesakes: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for (sample, name) in names.iter().enumerate() {
        namesakes.entry(name.clone()).or_default().push(sample);
    }
    for samples in namesakes.values().filter(|samples| samples.len() > 1) {
        let distinct = |depth| {
            samples
                .iter()
                .map(|&sample| name(sample, depth))
                .collect::<FxHashSet<_>>()
                .len()
        };
        let all = distinct(usize::MAX);
        let depth = (1..=MAX_DEPTH)
            .find(|&depth| distinct(depth) == all)
            .unwrap_or(usize::MAX);
        samples
            .iter()
            .for_each(|&sample| names[sample] = name(sample, depth));
    }

    let mut unique = CaseNames::default();
    let cases = names.iter().zip(&file.results).map(|(name, sample)| {
        (
            unique.next(name).into_owned(),
            Outcome::Measured(sample.timing.values()),
        )
    });
    let gpu = file
        .gpu
        .as_ref()
        .map(|gpu| format!("capability {}, {} MiB", gpu.capability, gpu.memory));
    Ok(Parsed {
        machine: Machine {
            gpu,
            ..Machine::default()
        },
        program: None,
        cases: cases.collect(),
    })
}

/// Paths that agree in this many last parts are named in full.
const MAX_DEPTH: usize = 16;
