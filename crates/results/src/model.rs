//! Measurements in memory, whichever file they came from.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use crate::{
    Case, Description, Direction, Failure, Header, Machine, Measurement, Outcome, UsedFile,
};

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
    /// Each case, by its name.
    pub cases: IndexMap<String, Case>,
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
        let index = self.index_of(case, 0);
        self.cases[index].push(measurement);
    }

    /// Says what a case is.
    pub fn describe(&mut self, case: &str, description: Description) {
        let index = self.index_of(case, 0);
        self.cases[index].described = Some(description.into());
    }

    /// The index of a case, which is added if it is new.
    ///
    /// A right `guess` at it spares a lookup in a very large map.
    pub fn index_of(&mut self, case: &str, guess: usize) -> usize {
        match self.cases.get_index(guess) {
            Some((name, _)) if name == case => guess,
            _ => (self.cases.get_index_of(case))
                .unwrap_or_else(|| self.cases.insert_full(case.into(), Case::default()).0),
        }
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

    /// Takes in all of another part of the same run, but for its header and its variants' names.
    pub fn absorb(&mut self, other: Self) {
        for machine in other.machines {
            self.add_machine(machine);
        }
        for (planned, found) in other.found {
            self.found.entry(planned).or_default().extend(found);
        }
        for gap in other.gaps {
            if !self.gaps.contains(&gap) {
                self.gaps.push(gap);
            }
        }
        self.used.extend(other.used);
        self.warnings.extend(other.warnings);
        if self.cases.is_empty() {
            self.cases = other.cases;
            return;
        }
        for (name, case) in other.cases {
            self.cases.entry(name).or_default().absorb(case);
        }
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
