//! The harness: one Python process for each benchmark.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use benchforge_discovery::Stats;
use benchforge_exec::{self as exec, Command};
use benchforge_results::{Direction, Measurement, Metric, Outcome, Value, Variant};
use benchforge_sweep::{Harness, Job, Reading};
use serde::{Deserialize, Serialize};

use super::cases::{Case, cases};
use super::{ListedFile, Listing, worker};

pub(super) const EXECUTION_TIME: &str = "execution_time";
pub(super) const COMPILE_TIME: &str = "compile_time";

/// When a process stops calling its runner.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    stats: Stats,
    wall_time: Duration,
}

impl Limits {
    /// No process takes more samples than this, whatever `[stats]` allows.
    pub const MAX_SAMPLES: u64 = 1_000_000;

    /// Without a wall time in `stats`, it is ten times the reported time, and at least 10 s.
    /// It is at most half of `timeout`, which would lose the samples.
    pub fn new(stats: Stats, timeout: Duration) -> Self {
        let usual = Duration::from_nanos(stats.max_time_ns).max(Duration::from_secs(1)) * 10;
        let wall_time = stats.max_wall_time_ns.map_or(usual, Duration::from_nanos);
        Self {
            stats,
            wall_time: wall_time.min(timeout / 2),
        }
    }

    /// The limit of ours that ended the sampling before those of `[stats]` did.
    fn cut_short(&self, samples: &[u64]) -> Option<String> {
        let total = samples
            .iter()
            .fold(0, |total, &sample| u64::saturating_add(total, sample));
        let count = samples.len() as u64;
        if total >= self.stats.max_time_ns || count >= self.stats.max_measurements {
            None
        } else if count == Self::MAX_SAMPLES {
            Some(format!("the limit of {count} samples"))
        } else {
            Some(format!(
                "the wall-time limit of {:?}, after {count} samples",
                self.wall_time
            ))
        }
    }
}

/// What a measurement keeps beside its outcome.
#[derive(Serialize, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Detail {
    FailedIn(String),
    CutShortBy(String),
}

impl Detail {
    fn of(measurement: &Measurement) -> Option<Self> {
        serde_json::from_str(measurement.detail.as_ref()?.get()).ok()
    }
}

/// The limit that ended a measurement before the limits of `[stats]` did, if one did.
pub fn cut_short(measurement: &Measurement) -> Option<String> {
    match Detail::of(measurement)? {
        Detail::CutShortBy(limit) => Some(limit),
        Detail::FailedIn(_) => None,
    }
}

pub(super) fn failed_in_compiler(measurement: &Measurement) -> bool {
    Detail::of(measurement) == Some(Detail::FailedIn("compiler".into()))
}

/// Python benchmarks under one Python or several.
#[derive(Debug)]
pub struct Suite {
    variants: Vec<Variant>,
    listings: Vec<Listing>,
    cases: Vec<Case>,
    limits: Limits,
    execution_time: Arc<Metric>,
    compile_time: Arc<Metric>,
}

impl Suite {
    /// Each variant's command starts a Python. It comes with a clone of one listing, in which that
    /// Python has imported at least the undecided files.
    pub fn new(pythons: Vec<(Variant, Listing)>, limits: Limits) -> Self {
        let (variants, listings): (Vec<_>, Vec<_>) = pythons.into_iter().unzip();
        Self {
            variants,
            cases: cases(&listings),
            listings,
            limits,
            execution_time: Metric::gated(EXECUTION_TIME, "s", Direction::Lower),
            compile_time: Metric::informative(COMPILE_TIME, "s", Direction::Lower),
        }
    }

    /// The job's file and function, or why it is no use to start Python.
    ///
    /// A failed import is otherwise tried again: it may work on the node or GPU that runs the job.
    fn target(&self, job: &Job) -> Result<(&ListedFile, &str), &str> {
        let case = &self.cases[job.cases[0]];
        let file = &self.listings[job.variant].files[case.file];
        match &case.function {
            Some(function) if !file.refused => Ok((file, function)),
            _ => Err(file.broken.as_deref().unwrap_or_default()),
        }
    }

    fn measured(&self, samples: &str, compiled: Option<&str>) -> Option<Reading> {
        // Multiplied as mbr does, so that both write the same digits.
        let seconds = |&nanoseconds: &u64| nanoseconds as f64 * 1e-9;
        let samples: Vec<u64> = serde_json::from_str(samples).ok()?;
        let mut values = vec![Value::from_samples(
            &self.execution_time,
            samples.iter().map(seconds).collect(),
        )];
        if let Some(time) = compiled {
            values.push(Value::new(&self.compile_time, seconds(&time.parse().ok()?)));
        }
        let detail = self.limits.cut_short(&samples).map(Detail::CutShortBy);
        Some(reading(Outcome::Measured(values), detail))
    }

    fn outcome(&self, file: &ListedFile, process: &exec::Outcome) -> Option<Reading> {
        let stdout = process.stdout.text();
        let replies: Vec<_> = worker::replies(&stdout).collect();
        let last = |wanted| {
            replies
                .iter()
                .rfind(|(key, _)| *key == wanted)
                .map(|(_, text)| *text)
        };
        let stage = last("stage")?;
        let (path, status) = (file.path.display(), process.status);
        let message = match (last("error"), last("samples")) {
            (Some(error), _) => error.into(),
            (None, Some(samples)) if status.is_success() => {
                return self.measured(samples, last("compiled"));
            }
            (None, Some(_)) => format!("{path}: {status} after the last sample"),
            (None, None) => format!("{path}: {status} in the {stage}"),
        };
        let detail = Detail::FailedIn(stage.into());
        Some(reading(Outcome::failed(message), Some(detail)))
    }
}

fn reading(outcome: Outcome, detail: Option<Detail>) -> Reading {
    Reading {
        detail: detail.and_then(|detail| serde_json::value::to_raw_value(&detail).ok()),
        ..outcome.into()
    }
}

impl Harness for Suite {
    fn name(&self) -> &str {
        "mbr"
    }

    fn variants(&self) -> &[Variant] {
        &self.variants
    }

    fn case_count(&self) -> usize {
        self.cases.len()
    }

    fn case_name(&self, case: usize) -> Cow<'_, str> {
        self.cases[case].name.as_str().into()
    }

    fn has_case(&self, case: usize, variant: usize) -> bool {
        let Case { file, function, .. } = &self.cases[case];
        let file = &self.listings[variant].files[*file];
        let is_listed = |name| {
            file.functions
                .binary_search_by_key(&name, |(name, _)| name)
                .is_ok()
        };
        file.broken.is_some() || function.as_ref().is_some_and(is_listed)
    }

    fn define(&self, include: &mut dyn FnMut(&[u8])) {
        let Stats {
            max_measurements,
            max_time_ns,
            max_wall_time_ns,
        } = self.limits.stats;
        for limit in [max_measurements, max_time_ns, max_wall_time_ns.unwrap_or(0)] {
            include(&limit.to_le_bytes());
        }
        for file in self
            .listings
            .iter()
            .take(1)
            .flat_map(|listing| &listing.files)
        {
            if !file.refused {
                include(&std::fs::read(&file.path).unwrap_or_default());
            }
        }
    }

    fn command(&self, job: &Job) -> io::Result<Command> {
        let Ok((file, function)) = self.target(job) else {
            return Ok(Command::new(["false"]));
        };
        let Limits { stats, wall_time } = self.limits;
        let count = stats.max_measurements.min(Limits::MAX_SAMPLES);
        // A first call that compiles may use up the whole time, and would then decide the verdict.
        let untimed = u128::from(self.variants.len() > 1);
        let limits = [
            count.into(),
            stats.max_time_ns.into(),
            wall_time.as_nanos(),
            untimed,
        ];
        let what: [OsString; _] = [
            "run".into(),
            file.package_levels.to_string().into(),
            (&file.path).into(),
            function.into(),
        ];
        let arguments = what
            .into_iter()
            .chain(limits.map(|limit| limit.to_string().into()));
        Ok(worker::command(
            &self.variants[job.variant].command,
            arguments,
        ))
    }

    fn read(&self, job: &Job, process: &exec::Outcome) -> Vec<Option<Reading>> {
        vec![match self.target(job) {
            Ok((file, _)) => self.outcome(file, process),
            Err(cause) => Some(Outcome::failed(cause).into()),
        }]
    }
}
