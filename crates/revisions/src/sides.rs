//! The harness that runs a project's benchmarks in several checkouts, each on its own code.

use std::collections::BTreeSet;

use benchforge_harness::command_line::{self, Side};
use benchforge_results::redact;
use benchforge_sweep::{Combined, Harness, Part};

use crate::own_code::OwnCode;
use crate::{Benchmark, Built, Cause, Error, Event, Project};

impl Project<'_> {
    /// One harness for all benchmarks, with these checkouts as its variants.
    ///
    /// A benchmark whose program only the first lacks is new, and is left out with a warning.
    pub fn harness<'a>(&'a self, sides: &'a [Built]) -> Result<Combined<'a>, Error> {
        self.harness_of(sides, None)
    }

    pub(crate) fn harness_of<'a>(
        &'a self,
        sides: &'a [Built],
        cases: Option<&BTreeSet<&str>>,
    ) -> Result<Combined<'a>, Error> {
        // A checkout may hold another revision by now, so no far copy of it is kept.
        self.remote.iter().for_each(|it| it.close());
        let (mut parts, mut new) = (Vec::new(), Vec::new());
        for benchmark in &self.benchmarks {
            let label = (self.benchmarks.len() > 1).then(|| redact(&benchmark.name).into_owned());
            if let (Some(cases), Some(label)) = (cases, &label)
                && !cases.iter().any(|case| case.starts_with(label))
            {
                continue;
            }
            let is_new =
                || cases.is_none() && sides.len() > 1 && part(benchmark, &sides[1..]).is_ok();
            match part(benchmark, sides) {
                Ok(harness) => parts.push(Part { label, harness }),
                Err(error) if is_absent(&error) && is_new() => new.push((benchmark, error)),
                Err(error) => return Err(self.blame(benchmark, sides, error)),
            }
        }
        for (benchmark, error) in new {
            if parts.is_empty() {
                return Err(self.blame(benchmark, sides, error));
            }
            let (name, base) = (&benchmark.name, &sides[0].name);
            let message = format!("`{name}` is not measured, as {base} lacks its program");
            (self.observe)(Event::Warning(&message));
        }
        let mut harness = Combined::new(parts);
        if let Some(cases) = cases {
            harness.retain(|name| cases.contains(name));
        }
        for (variant, side) in harness.variants.iter_mut().zip(sides) {
            variant.revision = Some(side.revision.clone());
        }
        let own_code = OwnCode::new(self.repository.root(), sides);
        harness.vet = Box::new(move |files| own_code.vet(files));
        Ok(harness)
    }

    /// Names the checkout that fails by itself too. If all do, the command or its flags are at fault.
    fn blame(&self, benchmark: &Benchmark, sides: &[Built], error: Cause) -> Error {
        let alone = |one: &[Built]| {
            Some(Error::Unmeasurable {
                source: part(benchmark, one).err()?,
                name: one[0].name.clone(),
                folder: one[0].folder.clone(),
            })
        };
        let failures: Vec<_> = sides.chunks(1).filter_map(alone).collect();
        let is_shared = failures.len() == sides.len().max(2) && !is_absent(&error);
        let is_its_fault = !is_shared && !self.remote.as_ref().is_some_and(|it| it.has_failed());
        let first = failures.into_iter().next().filter(|_| is_its_fault);
        first.unwrap_or(Error::Project(error))
    }
}

fn part(benchmark: &Benchmark, sides: &[Built]) -> Result<Box<dyn Harness>, Cause> {
    let side = |built: &Built| Side {
        name: Some(built.name.clone()),
        text: benchmark.command.clone(),
        folder: Some(built.folder.clone()),
        ..Side::default()
    };
    (benchmark.harness)(&Vec::from_iter(sides.iter().map(side)))
}

fn is_absent(error: &Cause) -> bool {
    matches!(error.downcast_ref(), Some(command_line::Error::Program(_)))
}
