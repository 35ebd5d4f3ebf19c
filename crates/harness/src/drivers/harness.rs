//! A workload as the cases of a sweep.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io;
use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};

use benchforge_commands::{Command, Dialect};
use benchforge_exec as exec;
use benchforge_results::{Description, Failure, Measurement, Outcome, Variant};
use benchforge_sweep::{Harness, Job, Reading};
use benchforge_timing_args::Policy;

use super::boo::saved::NOTHING_RECORDED;
use super::output::GPU_TIME;
use super::{Entry, Workload, boo, clients, miopen, names};

/// The iterations of a trial. MIOpenDriver leaves the first, which is slow, out of its mean.
const FEWEST_TRIAL_ITERATIONS: u32 = 2;
const MOST_TRIAL_ITERATIONS: u32 = 10;

/// Times each problem of a workload with one or more builds of a driver.
///
/// The warm-up round is the trial from which each case's iterations follow.
#[derive(Debug)]
pub struct Drivers {
    /// Each kind of driver, with its builds.
    drivers: Vec<(Dialect, Vec<Variant>)>,
    /// For each build, all of its drivers together.
    variants: Vec<Variant>,
    cases: Vec<(Entry, u64)>,
    batch_size: NonZeroUsize,
    /// The cases and variants that get one more iteration. If the last launch is followed by a pause
    /// to free memory, BOO 3.9 forgets them all.
    lengthened: Mutex<HashSet<(usize, usize)>>,
}

/// The iterations of a trial, or after one those that it calls for.
fn iterations(policy: Policy, trial: Option<&Measurement>) -> u32 {
    if trial.is_none() && policy.needs_trial() {
        return policy
            .min_iter
            .clamp(FEWEST_TRIAL_ITERATIONS, MOST_TRIAL_ITERATIONS);
    }
    let time = trial.and_then(|trial| {
        trial
            .values()
            .iter()
            .find(|value| value.metric == *GPU_TIME)
    });
    policy.iterations(time.map_or(0.0, |time| time.value))
}

impl Drivers {
    /// Takes a driver for each kind of command in the workload, all with as many builds.
    ///
    /// With several builds, a BLAS command loses its solution index, which only one build knows.
    pub(super) fn new(
        mut workload: Workload,
        drivers: Vec<(Dialect, Vec<Variant>)>,
        batch_size: NonZeroUsize,
    ) -> Self {
        let mut variants = drivers[0].1.clone();
        for (_, builds) in &drivers[1..] {
            for (all, build) in variants.iter_mut().zip(builds) {
                all.command.push(";".into());
                all.command.extend_from_slice(&build.command);
                all.programs.extend_from_slice(&build.programs);
            }
        }
        if variants.len() > 1 {
            workload.drop_solution_indexes();
        }
        Self {
            drivers,
            variants,
            cases: workload.ranked(),
            batch_size,
            lengthened: Mutex::default(),
        }
    }

    fn dialect_of(&self, case: usize) -> Dialect {
        self.cases[case].0.command.dialect
    }

    /// Whether the sweep must have a warm-up round.
    pub fn needs_trial(&self) -> bool {
        self.cases
            .iter()
            .any(|(entry, _)| entry.policy.needs_trial())
    }

    /// What the driver first gets for each case.
    pub fn first_invocations(&self) -> impl Iterator<Item = Command> {
        self.cases
            .iter()
            .map(|(entry, _)| entry.invocation(Some(iterations(entry.policy, None))))
    }

    fn invocations(&self, job: &Job) -> Vec<Command> {
        let invocation = |(index, &case): (usize, &usize)| {
            let (entry, _) = &self.cases[case];
            let trial = job.warm_ups.get(index).copied().flatten();
            let extra = u32::from(self.lengthened().contains(&(case, job.variant)));
            entry.invocation(Some(iterations(entry.policy, trial) + extra))
        };
        job.cases.iter().enumerate().map(invocation).collect()
    }

    fn lengthened(&self) -> MutexGuard<'_, HashSet<(usize, usize)>> {
        self.lengthened
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl Harness for Drivers {
    fn name(&self) -> &str {
        match self.drivers[..] {
            [(Dialect::Boo, _)] => "boo",
            [(Dialect::Miopen, _)] => "miopen",
            _ => crate::blas::TOOL.name,
        }
    }

    fn variants(&self) -> &[Variant] {
        &self.variants
    }

    fn case_count(&self) -> usize {
        self.cases.len()
    }

    fn case_name(&self, case: usize) -> Cow<'_, str> {
        let (entry, _) = &self.cases[case];
        names::case_name(&entry.command, &entry.problem).into()
    }

    fn describe(&self, case: usize) -> Option<Description> {
        let (entry, calls) = &self.cases[case];
        Some(Description {
            weight: Some(*calls),
            ..names::description(&entry.command, &entry.problem)
        })
    }

    fn define(&self, include: &mut dyn FnMut(&[u8])) {
        for (entry, calls) in &self.cases {
            let policy = entry.policy;
            let timing = format!(
                "{} {} {}",
                policy.is_timed(),
                policy.min_iter,
                policy.min_time
            );
            include(format!("{calls} {timing} {}", entry.reporting.join(" ")).as_bytes());
            // Its name leaves out flags that are no part of the problem.
            if entry.command.dialect.is_blas() {
                include(entry.command.to_string().as_bytes());
            }
        }
    }

    fn job_len(&self, cases: &[usize]) -> usize {
        let batch = cases.iter().take(self.batch_size.get());
        batch
            .take_while(|&&case| self.dialect_of(case) == Dialect::Boo)
            .count()
            .max(1)
    }

    fn will_avoid(&self, case: usize, variant: usize, failure: &Failure) -> bool {
        failure.message == NOTHING_RECORDED && self.lengthened().insert((case, variant))
    }

    fn command(&self, job: &Job) -> io::Result<exec::Command> {
        let dialect = self.dialect_of(job.cases[0]);
        let driver = self.drivers.iter().find(|(kind, _)| *kind == dialect);
        let (_, builds) = driver.expect("each command has its driver");
        let mut process = exec::Command::new(&builds[job.variant].command);
        let mut commands = self.invocations(job);
        match dialect {
            Dialect::Boo => boo::prepare(&mut process, &commands, job.scratch()?)?,
            Dialect::Miopen => miopen::prepare(&mut process, &commands[0]),
            _ => clients::prepare(&mut process, commands.remove(0)),
        }
        Ok(process)
    }

    fn read(&self, job: &Job, process: &exec::Outcome) -> Vec<Option<Reading>> {
        let is_timed = self.cases[job.cases[0]].0.policy.is_timed();
        let mut readings = match self.dialect_of(job.cases[0]) {
            Dialect::Boo => boo::read(process, &self.invocations(job), job.scratch().ok()),
            Dialect::Miopen => vec![miopen::read(process, is_timed)],
            _ => vec![clients::read(process, is_timed)],
        };
        for (&case, reading) in job.cases.iter().zip(&mut readings) {
            if let Some(Reading { outcome, .. }) = reading
                && *outcome == Outcome::Measured(Vec::new())
                && self.cases[case].0.policy.is_timed()
            {
                *outcome = Outcome::failed("the driver did not time it");
            }
        }
        readings
    }
}
