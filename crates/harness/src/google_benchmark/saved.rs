//! The JSON of Google Benchmark.

use std::path::Path;
use std::sync::Arc;

use benchforge_results::{Direction, Error, Machine, Metric, Outcome, Value};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::counters;
use super::repetition::Repetition;
use super::run::{Run, RunType};
use super::unsupported::says_unsupported;
use crate::framework;
use crate::saved::json::{Document, Format};
use crate::saved::{CaseNames, Parsed};

/// Other tools also save `benchmarks` that have a `name`, so it takes one of these keys.
pub(super) const FORMATS: &[Format] = &[
    format("cpu_time"),
    format("run_name"),
    format("error_message"),
];

const fn format(item_key: &'static str) -> Format {
    Format {
        list: "benchmarks",
        item_key,
        read: read_runs,
    }
}

/// The repetitions of a case, of which there is at least one, or else its failure or skip.
pub(super) type Report = Result<Vec<Repetition>, Outcome>;

/// The metrics `real_time` and `cpu_time`.
#[derive(Debug)]
pub(super) struct Clocks {
    gated: [Arc<Metric>; 2],
    informative: [Arc<Metric>; 2],
}

impl Clocks {
    pub(super) fn new() -> Self {
        let [gated, informative] = [Metric::gated, Metric::informative].map(|metric| {
            ["real_time", "cpu_time"].map(|name| metric(name, "s", Direction::Lower))
        });
        Self { gated, informative }
    }

    /// Real time gates where a case asks for real or manual time, and else CPU time.
    pub(super) fn of(&self, name: &str) -> [&Arc<Metric>; 2] {
        if has_part(name, "real_time") || has_part(name, "manual_time") {
            [&self.gated[0], &self.informative[1]]
        } else {
            [&self.informative[0], &self.gated[1]]
        }
    }
}

/// Whether the library has added a part to a name, or, for one that ends in `:`, a setting.
pub(super) fn has_part(name: &str, wanted: &str) -> bool {
    let mut parts = name.split('/').skip(1);
    parts.any(|part| part == wanted || (wanted.ends_with(':') && part.starts_with(wanted)))
}

/// Reads one process's file; `path` is for messages.
///
/// Each case has `real_time`, `cpu_time` and its counters, the medians of its repetitions. An error
/// is a failure, unless it says that something is unsupported.
pub fn read(path: &Path, text: &str) -> Result<Parsed, Error> {
    read_runs(&mut open(path, text)?)
}

/// What one process's file says about each of its cases.
pub(super) fn reports(path: &Path, text: &str) -> Result<Vec<(String, Report)>, Error> {
    Ok(read_reports(&mut open(path, text)?)?.0)
}

fn open<'a>(path: &'a Path, text: &'a str) -> Result<Document<'a>, Error> {
    let mut document = Document::new(path, text.as_bytes());
    match document.recognise(&[format("name")])? {
        Some(_) => Ok(document),
        None => Err(Error::invalid(path, None, "holds no `benchmarks`")),
    }
}

fn read_runs(document: &mut Document) -> Result<Parsed, Error> {
    let (reports, context) = read_reports(document)?;
    let clocks = Clocks::new();
    let cases = reports.into_iter().map(|(name, report)| {
        let measured = |repetitions: Vec<Repetition>| {
            let [real, cpu] = clocks.of(name.rsplit_once(" #").map_or(&name, |it| it.0));
            let mut values = vec![
                Value::from_samples(real, repetitions.iter().map(|it| it.real).collect()),
                Value::from_samples(cpu, repetitions.iter().map(|it| it.cpu).collect()),
            ];
            values.extend(counters::saved(&repetitions));
            values.shrink_to_fit();
            Outcome::Measured(values)
        };
        let outcome = report.map_or_else(|outcome| outcome, measured);
        (name, outcome)
    });
    let text = |key: &str| context[key].as_str().map(String::from);
    Ok(Parsed {
        run: None,
        machine: Machine {
            host: text("host_name"),
            cpus: context["num_cpus"].as_u64().map(|cpus| cpus as usize),
            ..Machine::default()
        },
        program: text("executable"),
        descriptions: Vec::new(),
        cases: cases.collect(),
    })
}

/// Also returns the context, in which `--benchmark_context` may repeat any key, with text for its value.
fn read_reports(
    document: &mut Document,
) -> Result<(Vec<(String, Report)>, serde_json::Value), Error> {
    let mut cases = Cases::default();
    let mut metrics = Metrics::default();
    document.items(|run| add(&mut cases, &mut metrics, run))?;
    cases.sort_by_key(|&(place, _), _| place);
    let context: serde_json::Value = document.field("context")?;
    let divides_by_threads = is_before_1_9(context["library_version"].as_str());

    let (keys, cases): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let mut names = CaseNames::default();
    let reports = keys.iter().zip(cases).map(|((_, name), case)| {
        let report = match (case.ending, case.repetitions) {
            (Some(outcome), _) => Err(outcome),
            (None, None) => Err(Outcome::failed("it reports no time")),
            (None, Some(mut repetitions)) => {
                for repetition in repetitions.iter_mut().filter(|_| divides_by_threads) {
                    repetition.real *= case.threads;
                    repetition.cpu *= if has_part(name, "process_time") {
                        case.threads
                    } else {
                        1.0
                    };
                }
                Ok(repetitions)
            }
        };
        (names.next(name).into_owned(), report)
    });
    Ok((reports.collect(), context))
}

/// The key came in the last releases of 1.8. A build outside git may give any other version.
fn is_before_1_9(version: Option<&str>) -> bool {
    version.is_none_or(|version| version.trim_start_matches('v').starts_with("1.8."))
}

/// Cases by their family and their place in it, which tell namesakes apart, and their name.
type Cases = IndexMap<([u32; 2], String), Case, FxBuildHasher>;

/// The metric of each counter.
type Metrics = FxHashMap<String, Arc<Metric>>;

#[derive(Default)]
struct Case {
    /// The best kind of run so far.
    kind: Kind,
    /// The runs of that kind, unless one lacks its times.
    repetitions: Option<Vec<Repetition>>,
    threads: f64,
    /// Its failure or skip.
    ending: Option<Outcome>,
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

fn add(cases: &mut Cases, metrics: &mut Metrics, run: Run) -> Result<(), String> {
    let place = [run.family_index, run.instance_index].map(Option::unwrap_or_default);
    // Version 1.4 says that a run is an aggregate, but only its name says which.
    let run_type = run.run_type.filter(|kind| *kind == RunType::Iteration);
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
        (None, Some(name)) if run_type.is_none() && absorb_old_aggregate(cases, &name) => {
            return Ok(());
        }
        (Some(name), _) | (None, Some(name)) => name,
    };
    let case = cases.entry((place, name)).or_default();
    let error = run.error.map(|message| match says_unsupported(&message) {
        true => Outcome::Skipped(message),
        false => Outcome::failed(message),
    });
    if !matches!(case.ending, Some(Outcome::Failed(_))) {
        case.ending = error
            .or(run.skip.map(Outcome::Skipped))
            .or(case.ending.take());
    }
    if kind > case.kind {
        // Most cases of a very large file have one repetition, so reserve no more.
        (case.kind, case.repetitions) = (kind, Some(Vec::with_capacity(1)));
        case.threads = run.threads.map_or(1.0, |threads| threads.0);
    }
    if kind == case.kind {
        let per_second = run.time_unit.unwrap_or_default().per_second();
        // An aggregate counts repetitions there.
        let iterations = run.iterations.filter(|_| kind == Kind::Repetition);
        let counter = |(name, value)| {
            let metric = metrics
                .entry(name)
                .or_insert_with_key(|name| framework::counters::metric(name));
            (Arc::clone(metric), value)
        };
        match (&mut case.repetitions, run.real_time.zip(run.cpu_time)) {
            (Some(repetitions), Some((real, cpu))) => repetitions.push(Repetition {
                real: real.0 / per_second,
                cpu: cpu.0 / per_second,
                iterations: iterations.map_or(0.0, |count| count.0),
                counters: run.counters.into_iter().map(counter).collect(),
            }),
            (repetitions, _) => *repetitions = None,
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
    // A deviation alone leaves its case without a time.
    let ((place, _), middle) = median.or(mean).unwrap_or_default();
    cases.entry((place, stem.into())).or_insert(middle);
    true
}
