//! The JSON of Google Benchmark.

use std::fmt;
use std::path::Path;

use benchforge_results::{Direction, Error, Machine, Metric, Number, Outcome, Value};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::saved::json::{Document, Format};
use crate::saved::{CaseNames, Parsed};

pub(crate) const FORMAT: Format = Format {
    list: "benchmarks",
    item_key: "name",
    read: read_runs,
};

/// Reads one process's file; `path` is for messages.
///
/// Each case has `real_time` and `cpu_time`, the medians of its repetitions. Real time gates where
/// the case asks for real or manual time, else CPU time. `SkipWithError` counts as a skip: before
/// 1.8 it was the only way to say that an ISA is missing, and XNNPACK still uses it so.
pub fn read(path: &Path, text: &str) -> Result<Parsed, Error> {
    let mut document = Document::new(path, text.as_bytes());
    match document.recognise(&[FORMAT])? {
        Some(_) => read_runs(&mut document),
        None => Err(Error::invalid(path, None, "holds no `benchmarks`")),
    }
}

fn read_runs(document: &mut Document) -> Result<Parsed, Error> {
    let mut cases = Cases::default();
    document.items(|run| add(&mut cases, run))?;
    cases.sort_by_key(|&(place, _), _| place);

    let [gated, informative] = [Metric::gated, Metric::informative]
        .map(|metric| ["real_time", "cpu_time"].map(|name| metric(name, "s", Direction::Lower)));
    let (keys, cases): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let mut names = CaseNames::default();
    let cases = keys.iter().zip(cases).map(|((_, name), case)| {
        let mut parts = name.split('/').skip(1);
        let metrics = if parts.any(|part| matches!(part, "real_time" | "manual_time")) {
            [&gated[0], &informative[1]]
        } else {
            [&informative[0], &gated[1]]
        };
        let outcome = match (case.skip, case.seconds) {
            (Some(reason), _) => Outcome::Skipped(reason),
            (None, None) => Outcome::failed("it reports no time"),
            (None, Some(seconds)) => {
                let clocks = metrics.into_iter().zip(seconds);
                let values = clocks.map(|(metric, seconds)| Value::from_samples(metric, seconds));
                Outcome::Measured(values.collect())
            }
        };
        (names.next(name).into_owned(), outcome)
    });

    // `--benchmark_context` may repeat any key, with text for its value.
    let context: serde_json::Value = document.field("context")?;
    let text = |key: &str| context[key].as_str().map(String::from);
    Ok(Parsed {
        machine: Machine {
            host: text("host_name"),
            cpus: context["num_cpus"].as_u64().map(|cpus| cpus as usize),
            ..Machine::default()
        },
        program: text("executable"),
        cases: cases.collect(),
    })
}

/// Cases by their family and their place in it, which tell namesakes apart, and their name.
type Cases = IndexMap<([u32; 2], String), Case, FxBuildHasher>;

#[derive(Default)]
struct Case {
    /// The best kind of run so far.
    kind: Kind,
    /// The real and CPU times of the runs of that kind, unless one lacks them.
    seconds: Option<[Vec<f64>; 2]>,
    skip: Option<String>,
}

/// Kinds of run, in the order of how well they stand for their case.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Kind {
    #[default]
    Other,
    Mean,
    Median,
    Repetition,
}

fn add(cases: &mut Cases, run: Run) -> Result<(), String> {
    let place = [run.family_index, run.instance_index].map(Option::unwrap_or_default);
    let kind = match run.aggregate_name.as_deref() {
        // A complexity fit is no case.
        Some("BigO" | "RMS") => return Ok(()),
        Some("mean") => Kind::Mean,
        Some("median") => Kind::Median,
        Some(_) => Kind::Other,
        None => Kind::Repetition,
    };
    let name = match (run.run_name, run.name) {
        (None, None) => return Err("a benchmark has no `name`".into()),
        (None, Some(name)) if absorb_old_aggregate(cases, &name) => return Ok(()),
        (Some(name), _) | (None, Some(name)) => name,
    };
    let case = cases.entry((place, name)).or_default();
    case.skip = case.skip.take().or(run.message);
    if kind > case.kind {
        (case.kind, case.seconds) = (kind, Some(Default::default()));
    }
    if kind == case.kind {
        let per_second = run.time_unit.unwrap_or_default().per_second();
        match (&mut case.seconds, run.real_time.zip(run.cpu_time)) {
            (Some([reals, cpus]), Some((real, cpu))) => {
                reals.push(real.0 / per_second);
                cpus.push(cpu.0 / per_second);
            }
            (seconds, _) => *seconds = None,
        }
    }
    Ok(())
}

/// Before 1.5, only the end of its name marks an aggregate. A kernel may be called `reduce_mean`
/// too, so a mean and a median count as aggregates once their deviation has followed.
fn absorb_old_aggregate(cases: &mut Cases, name: &str) -> bool {
    let Some(stem) = name.strip_suffix("_stddev") else {
        return name.ends_with("_BigO") || name.ends_with("_RMS");
    };
    let mut pop = |ending| {
        let ((_, last), _) = cases.last()?;
        (last.strip_prefix(stem) == Some(ending)).then(|| cases.pop())?
    };
    let (median, mean) = (pop("_median"), pop("_mean"));
    let Some(((place, _), middle)) = median.or(mean) else {
        return false;
    };
    cases.entry((place, stem.into())).or_insert(middle);
    true
}

/// One item of `benchmarks`.
#[derive(Default)]
struct Run {
    name: Option<String>,
    run_name: Option<String>,
    family_index: Option<u32>,
    instance_index: Option<u32>,
    aggregate_name: Option<String>,
    real_time: Option<Number>,
    cpu_time: Option<Number>,
    time_unit: Option<TimeUnit>,
    /// Why it was skipped. The flag beside it is not read: a counter may be called `skipped`.
    message: Option<String>,
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum Key {
    Name,
    RunName,
    FamilyIndex,
    PerFamilyInstanceIndex,
    AggregateName,
    RealTime,
    CpuTime,
    TimeUnit,
    #[serde(rename = "skip_message", alias = "error_message")]
    Message,
    #[serde(other)]
    Other,
}

impl<'de> Deserialize<'de> for Run {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Run {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a benchmark")
    }

    /// A user's counters come last and may repeat a key, such as `cpu_time`, so the first counts.
    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        fn first<'de, T: Deserialize<'de>, M: MapAccess<'de>>(
            map: &mut M,
            field: &mut Option<T>,
        ) -> Result<(), M::Error> {
            match field {
                None => map.next_value().map(|value| *field = value),
                Some(_) => map.next_value::<IgnoredAny>().map(drop),
            }
        }
        while let Some(key) = map.next_key()? {
            match key {
                Key::Name => first(&mut map, &mut self.name),
                Key::RunName => first(&mut map, &mut self.run_name),
                Key::FamilyIndex => first(&mut map, &mut self.family_index),
                Key::PerFamilyInstanceIndex => first(&mut map, &mut self.instance_index),
                Key::AggregateName => first(&mut map, &mut self.aggregate_name),
                Key::RealTime => first(&mut map, &mut self.real_time),
                Key::CpuTime => first(&mut map, &mut self.cpu_time),
                Key::TimeUnit => first(&mut map, &mut self.time_unit),
                Key::Message => first(&mut map, &mut self.message),
                Key::Other => map.next_value::<IgnoredAny>().map(drop),
            }?;
        }
        Ok(self)
    }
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
