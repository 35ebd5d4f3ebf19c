//! The JSON that `rocsparse-bench` writes in sweep mode.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock};

use benchforge_results::{Direction, Error, Machine, Metric, Number, Outcome, Value};
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::Deserialize;

use crate::saved::json::{Document, Format};
use crate::saved::{CaseNames, Parsed};

/// Paths that agree in this many last parts are named in full.
const MAX_DEPTH: usize = 16;

pub(crate) const FORMAT: Format = Format {
    tool: "rocsparse-bench",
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
    /// A routine that cannot take a matrix, such as a solver one that is not square, returns
    /// without a word and leaves the time at 0.
    pub fn outcome(&self) -> Outcome {
        if self.time[0].0 == 0.0 {
            Outcome::Skipped("rocsparse-bench timed nothing".into())
        } else {
            Outcome::Measured(self.values())
        }
    }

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
    let mut name = String::with_capacity(128);
    let mut keep = true;
    for word in arguments.into_iter().filter(|word| !word.is_empty()) {
        if word.starts_with('-') {
            keep = !matches!(word, "-d" | "--device" | "--matrices-dir")
                && !word.starts_with("--bench-");
        }
        if keep {
            let mut slashes = (0..word.len())
                .rev()
                .filter(|&at| word.as_bytes()[at] == b'/');
            let start = slashes
                .nth(depth.saturating_sub(1))
                .map_or(0, |slash| slash + 1);
            name.push_str(&word[start..]);
            name.push(' ');
        }
    }
    name.pop();
    name
}

/// New names for those of `count` samples that share one at depth 1: they keep more of their
/// paths, or else are numbered. `name` gives a sample's [`case_name`] at a depth.
pub fn tell_apart(count: usize, name: impl Fn(usize, usize) -> String) -> BTreeMap<usize, String> {
    // Hashes spare us holding a million names. Two that collide by chance keep theirs below.
    let mut hashes: Vec<_> = (0..count)
        .map(|sample| (FxBuildHasher.hash_one(name(sample, 1)), sample))
        .collect();
    hashes.sort_unstable();
    let mut renamed = BTreeMap::new();
    for namesakes in hashes
        .chunk_by(|one, other| one.0 == other.0)
        .filter(|group| group.len() > 1)
    {
        let samples = || namesakes.iter().map(|&(_, sample)| sample);
        let names = |depth| {
            samples()
                .map(|sample| name(sample, depth))
                .collect::<Vec<_>>()
        };
        let distinct = |names: &Vec<String>| names.iter().collect::<FxHashSet<_>>().len();
        let in_full = names(usize::MAX);
        let most = distinct(&in_full);
        let shortest = (1..=MAX_DEPTH)
            .map(names)
            .find(|names| distinct(names) == most)
            .unwrap_or(in_full);
        let mut unique = CaseNames::default();
        renamed.extend(samples().zip(shortest.iter().map(|name| unique.next(name).into_owned())));
    }
    renamed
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
    let mut renamed = tell_apart(samples.len(), name);
    let cases = samples.iter().enumerate().map(|(index, sample)| {
        let name = renamed.remove(&index).unwrap_or_else(|| name(index, 1));
        (name, sample.timing.outcome())
    });
    let gpu = document
        .field::<Option<Gpu>>("config gpu")?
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
