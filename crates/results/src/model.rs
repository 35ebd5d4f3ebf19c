//! Measurements in memory, whichever file they came from.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::map::Entry;
use indexmap::{IndexMap, IndexSet};
use serde_json::value::RawValue;

use crate::{Description, Direction, Header, Machine, UsedFile};

/// Everything that one run measured.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// How the run was made. Other tools' files have none, and were not interleaved.
    pub header: Option<Header>,
    /// The other tool that made them, if there is no header.
    pub origin: Option<Origin>,
    /// The distinct machines that took part.
    pub machines: Vec<Machine>,
    /// The names of the builds or commands. The first is the baseline.
    pub variants: Vec<String>,
    /// The measurements of each case, by its name. Warm-ups are among them.
    pub cases: IndexMap<String, Vec<Measurement>>,
    /// What is known about each case, by its name.
    pub descriptions: IndexMap<String, Description>,
    /// The cases that were found in the output of a planned case, by the name of that one.
    pub found: HashMap<String, IndexSet<String>>,
    /// The code and inputs that the variants were seen to use, beside their programs.
    pub used: Vec<UsedFile>,
    /// Why these results are not whole, such as a missing shard. Any entry rules out a pass.
    pub gaps: Vec<String>,
    /// What the user should know about how they were read, such as files that were left out.
    pub warnings: Vec<String>,
}

impl Results {
    /// The results of a run that has measured nothing yet.
    pub fn begun(header: Header) -> Self {
        Self {
            machines: vec![header.machine.clone()],
            variants: header
                .variants
                .iter()
                .map(|variant| variant.name.clone())
                .collect(),
            header: Some(header),
            ..Self::default()
        }
    }

    /// The harness or other tool that measured them.
    pub fn tool(&self) -> Option<&str> {
        let harness = self.header.as_ref().map(|header| header.harness.as_str());
        harness.or(self.origin.as_ref().map(|origin| origin.tool.as_str()))
    }

    /// Adds a measurement to its case.
    pub fn push(&mut self, case: &str, measurement: Measurement) {
        self.push_near(0, case, measurement);
    }

    /// Returns the index of the case. A right `guess` at it spares a lookup in a very large map.
    pub(crate) fn push_near(
        &mut self,
        guess: usize,
        case: &str,
        measurement: Measurement,
    ) -> usize {
        let index = match self.cases.get_index(guess) {
            Some((name, _)) if name == case => guess,
            _ => self
                .cases
                .get_index_of(case)
                .unwrap_or_else(|| self.cases.insert_full(case.into(), Vec::new()).0),
        };
        match &mut self.cases[index] {
            // Most cases of a very large sweep get one measurement, so reserve no more.
            measurements if measurements.is_empty() => *measurements = vec![measurement],
            measurements => measurements.push(measurement),
        }
        index
    }

    /// Says which way the metric `name` is better, whatever its source said.
    pub fn set_direction(&mut self, name: &str, direction: Direction) {
        for measurement in self.cases.values_mut().flatten() {
            if let Outcome::Measured(values) = &mut measurement.outcome {
                for value in values.iter_mut().filter(|value| value.metric.name == name) {
                    Arc::make_mut(&mut value.metric).direction = direction;
                }
            }
        }
    }

    /// Voids the measurements of a case, and of those that were found in it.
    pub fn restart(&mut self, case: &str) {
        let found = self.found.get(case).into_iter().flatten();
        for name in found.map(String::as_str).chain([case]) {
            if let Some(measurements) = self.cases.get_mut(name) {
                measurements.clear();
            }
        }
    }

    /// Every failure, with its case.
    pub fn failures(&self) -> impl Iterator<Item = (&str, &Failure)> {
        self.cases.iter().flat_map(|(case, measurements)| {
            measurements
                .iter()
                .filter_map(Measurement::failure)
                .map(move |failure| (&**case, failure))
        })
    }

    /// Adds a machine, unless it is known.
    pub fn add_machine(&mut self, machine: Machine) {
        if !self.machines.contains(&machine) {
            self.machines.push(machine);
        }
    }

    /// Takes in the machines and measurements of another part of the same run.
    pub(crate) fn absorb(&mut self, other: Self) {
        other
            .machines
            .into_iter()
            .for_each(|machine| self.add_machine(machine));
        self.descriptions.extend(other.descriptions);
        self.found.extend(other.found);
        self.used.extend(other.used);
        for gap in other.gaps {
            if !self.gaps.contains(&gap) {
                self.gaps.push(gap);
            }
        }
        if self.cases.is_empty() {
            self.cases = other.cases;
            return;
        }
        for (case, measurements) in other.cases {
            match self.cases.entry(case) {
                Entry::Occupied(known) => known.into_mut().extend(measurements),
                Entry::Vacant(unknown) => drop(unknown.insert(measurements)),
            }
        }
    }
}

/// What one process had to say about one case.
#[derive(Clone, Debug)]
pub struct Measurement {
    /// An index into [`Results::variants`].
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

/// What another tool's file says about how it was made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// The tool's name.
    pub tool: String,
    /// Whether each case is a whole command, and so a rival of the others.
    pub lists_commands: bool,
    /// The program that was measured, where the file names it.
    pub program: Option<String>,
}
