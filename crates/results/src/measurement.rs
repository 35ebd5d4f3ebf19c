//! What one process said about one case.

use std::sync::Arc;

use serde_json::value::RawValue;

use crate::Direction;

/// What one process had to say about one case.
#[derive(Clone, Debug)]
pub struct Measurement {
    /// An index into [`Results::variants`](crate::Results::variants).
    pub variant: usize,
    /// The round, counted from 1. Round 0 is the warm-up.
    pub round: u32,
    /// Tells processes apart: cases that share it were measured by one process.
    pub process: u64,
    /// The GPU, where one was chosen.
    pub device: Option<Arc<str>>,
    /// Values, or why there are none.
    pub outcome: Outcome,
    /// JSON that only its harness understands, such as a solver's name.
    pub detail: Option<Box<RawValue>>,
}

impl Measurement {
    /// Whether this is a warm-up, whose values no verdict uses. Its failure still counts.
    pub fn is_warm_up(&self) -> bool {
        self.round == 0
    }

    /// The values, of which a failed or skipped case has none.
    pub fn values(&self) -> &[Value] {
        match &self.outcome {
            Outcome::Measured(values) => values,
            Outcome::Failed(_) | Outcome::Skipped(_) => &[],
        }
    }

    /// The failure, if this is one.
    pub fn failure(&self) -> Option<&Failure> {
        match &self.outcome {
            Outcome::Failed(failure) => Some(failure),
            Outcome::Measured(_) | Outcome::Skipped(_) => None,
        }
    }
}

/// How a case ended in one process.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// It ran, and gave at most one value a metric. An untimed run gives none.
    Measured(Vec<Value>),
    /// It crashed, hung or reported an error.
    Failed(Box<Failure>),
    /// It chose not to run, for this reason, such as a missing ISA.
    Skipped(String),
}

impl Outcome {
    /// A failure with this message.
    pub fn failed(message: impl Into<String>) -> Self {
        Self::Failed(Box::new(Failure {
            message: message.into(),
            log: None,
        }))
    }
}

/// Why a case gave no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The cause, in one line.
    pub message: String,
    /// The file with the job's output, relative to the results folder.
    pub log: Option<String>,
}

/// The one figure that a process gives for a metric.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    /// What was measured.
    pub metric: Arc<Metric>,
    /// The figure, in the metric's unit. It may be zero, infinite or NaN.
    pub value: f64,
    /// The repetitions inside the process that the figure sums up, if they are known.
    pub samples: Box<[f64]>,
}

impl Value {
    /// A figure without repetitions.
    pub fn new(metric: &Arc<Metric>, value: f64) -> Self {
        Self {
            metric: Arc::clone(metric),
            value,
            samples: Box::default(),
        }
    }

    /// The median of a process's repetitions, which are kept beside it if there are several.
    pub fn from_samples(metric: &Arc<Metric>, samples: Vec<f64>) -> Self {
        let mut value = Self::new(metric, median(&samples));
        if samples.len() > 1 {
            value.samples = samples.into();
        }
        value
    }
}

/// The median, or NaN if there is no number or a NaN among them.
pub fn median(numbers: &[f64]) -> f64 {
    if numbers.is_empty() || numbers.iter().any(|number| number.is_nan()) {
        return f64::NAN;
    }
    let mut numbers = numbers.to_vec();
    let count = numbers.len();
    let (below, &mut middle, _) = numbers.select_nth_unstable_by(count / 2, f64::total_cmp);
    if count % 2 == 1 {
        middle
    } else {
        middle.midpoint(below.iter().copied().fold(f64::NEG_INFINITY, f64::max))
    }
}

/// A quantity that is measured. Two runs' metrics match by name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Metric {
    /// Its name, such as `wall_time`.
    pub name: String,
    /// Its unit: `s`, `ms`, `us`, `ns`, `B`, any other text, or nothing.
    pub unit: String,
    /// Which way is better.
    pub direction: Direction,
    /// Whether it gets a verdict by default. Others are recorded for information.
    pub gate: bool,
}

impl Metric {
    /// A metric that gets a verdict.
    pub fn gated(name: &str, unit: &str, direction: Direction) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            unit: unit.into(),
            direction,
            gate: true,
        })
    }

    /// A metric that is recorded for information.
    pub fn informative(name: &str, unit: &str, direction: Direction) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            unit: unit.into(),
            direction,
            gate: false,
        })
    }
}
