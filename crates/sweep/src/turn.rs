//! One variant's turn in a round: its jobs are run, split until failures stand alone, and recorded.

use std::collections::VecDeque;
use std::time::Duration;

use benchforge_exec::Status;
use benchforge_results::{Failure, IndexMap, Measurement, Outcome};

use crate::case::Case;
use crate::dispatch::Report;
use crate::launch::{Launcher, Ran};
use crate::ledger::lock;
use crate::shared::Shared;
use crate::{Error, Event, Found, Reading, plan};

pub(crate) struct Turn<'a, 'b> {
    pub shared: &'a Shared<'a>,
    pub launcher: &'b mut Launcher<'a>,
    /// In ascending order.
    pub batch: &'b mut [Case],
    pub report: &'b mut Report,
    pub variant: usize,
    pub round: u32,
}

/// The cases of a job that got no record.
#[derive(Default)]
struct Leftover {
    unexplained: Vec<usize>,
    to_retry: Vec<usize>,
}

/// A job of several cases that broke off, which none of them has repeated alone.
///
/// The journal has it from the start, as a failure of the likeliest case, so that no stop loses it.
struct Crash {
    status: Status,
    suspect: usize,
    failure: Measurement,
}

/// A process that has ended, as the results know it.
struct Process {
    number: u64,
    /// Where its output is kept, if something in it failed.
    log: Option<String>,
}

impl Turn<'_, '_> {
    /// Gives each case that needs it one measurement.
    pub(crate) fn run(mut self) -> Result<(), Error> {
        let Shared {
            harness, options, ..
        } = self.shared;
        let groups = plan::alike(self.batch, self.variant, self.round);
        let mut queue: VecDeque<_> = groups.map(|cases| (cases, 0)).collect();
        let mut crash = None;
        while let Some((mut cases, attempt)) = queue.pop_front() {
            if cases.is_empty() {
                continue;
            }
            let rest = cases.split_off(plan::job_len(*harness, &cases));
            queue.push_front((rest, attempt));
            let Some(ran) = (self.launcher).run(self.batch, &cases, self.variant, self.round)?
            else {
                break;
            };
            let may_retry = attempt < options.retries;
            let process = self.enrol(&ran)?;
            if !may_retry {
                crash = self.follow_crash(crash, &cases, &ran, &process);
            }
            let mut left = self.record(&cases, ran, process, may_retry)?;
            // Where a job got part of the way, the case at which it stopped is the suspect.
            let cut = if left.unexplained.len() == cases.len() {
                cases.len() / 2
            } else {
                left.unexplained.len().min(1)
            };
            queue.push_front((left.unexplained.split_off(cut), attempt));
            queue.push_front((left.unexplained, attempt));
            queue.extend((left.to_retry.into_iter()).map(|case| (vec![case], attempt + 1)));
        }
        let blamed = crash.map(|crash| (crash.suspect, crash.failure));
        self.announce(Vec::from_iter(blamed), Duration::ZERO);
        Ok(())
    }

    fn enrol(&self, ran: &Ran) -> Result<Process, Error> {
        let mut ledger = lock(&self.shared.ledger);
        let number = ledger.new_process();
        let log = match ran.has_failure() {
            true => ledger.keep_log(number, || ran.log())?,
            false => None,
        };
        Ok(Process { number, log })
    }

    /// The crash that is unexplained after this job.
    fn follow_crash(
        &self,
        earlier: Option<Crash>,
        cases: &[usize],
        ran: &Ran,
        process: &Process,
    ) -> Option<Crash> {
        let (harness, status) = (self.shared.harness, ran.process.status);
        let mut ledger = lock(&self.shared.ledger);
        // A job may be too long for its timeout, its memory or its program, and be none the worse.
        let has_cause = (ran.readings.iter().flatten())
            .any(|reading| matches!(reading.outcome, Outcome::Failed(_)));
        let gave_up = matches!(status, Status::Exited(1..)) && !has_cause;
        let is_fault = |place| status.is_crash() || (place > 0 && gave_up);
        match (earlier, ran.readings.iter().position(Option::is_none)) {
            (Some(crash), None) if crash.status == status && !self.shared.is_cancelled() => {
                ledger.acquit(&harness.case_name(crash.suspect), &crash.failure);
                None
            }
            (None, Some(place)) if is_fault(place) => {
                let failure = Failure {
                    message: format!(
                        "a job of {} cases failed, though none of them was seen to fail alone: {}",
                        cases.len(),
                        ran.explain(harness)
                    ),
                    log: process.log.clone(),
                };
                let failure =
                    self.measurement(process.number, Outcome::Failed(failure.into()).into());
                ledger.suspect(&harness.case_name(cases[place]), &failure);
                Some(Crash {
                    status,
                    suspect: cases[place],
                    failure,
                })
            }
            (earlier, _) => earlier,
        }
    }

    /// Records a step that failed after the last job of these cases.
    pub(crate) fn fail(mut self, cases: &[usize], step: Ran) -> Result<(), Error> {
        let process = self.enrol(&step)?;
        self.record(cases, step, process, false).map(drop)
    }

    fn record(
        &mut self,
        cases: &[usize],
        mut ran: Ran,
        Process { number, log }: Process,
        may_retry: bool,
    ) -> Result<Leftover, Error> {
        let shared = self.shared;
        let Shared {
            harness, ledger, ..
        } = shared;
        let mut leftover = Leftover::default();
        if ran.readings.iter().any(Option::is_none) {
            let (count, why) = (cases.len(), ran.explain(*harness));
            shared.warn(&format!(
                "a job of {count} cases is split to find the cause: {why}"
            ));
        }
        let mut measurements = Vec::with_capacity(cases.len());
        let mut found = Vec::with_capacity(cases.len());
        for (&case, reading) in cases.iter().zip(ran.readings.drain(..)) {
            let Some(mut reading) = reading else {
                leftover.unexplained.push(case);
                continue;
            };
            if let Some(failure) = reading.failures().next() {
                if shared.is_cancelled() {
                    // The signal that stops us may be what broke it.
                    continue;
                } else if harness.will_avoid(case, self.variant, failure) || may_retry {
                    let name = harness.case_name(case);
                    shared.warn(&format!("{name}: {}; trying again", failure.message));
                    leftover.to_retry.push(case);
                    continue;
                }
            }
            (reading.failures()).for_each(|it| it.log.clone_from(&log));
            let printed = std::mem::take(&mut reading.found);
            let measurement = self.measurement(number, reading);
            found.push(self.take_found(case, &measurement, printed)?);
            measurements.push((case, measurement));
        }
        lock(ledger).record(&measurements, &found)?;
        for (case, measurement) in found.iter().flatten() {
            self.tell(case, measurement);
        }
        self.announce(measurements, ran.process.wall_time / cases.len() as u32);
        Ok(leftover)
    }

    /// Describes a planned case and those found in it, and returns the measurements of the latter.
    fn take_found(
        &mut self,
        index: usize,
        planned: &Measurement,
        found: Vec<Found>,
    ) -> Result<Vec<(String, Measurement)>, Error> {
        let Shared {
            harness, ledger, ..
        } = self.shared;
        let case = &mut self.batch[Case::slot(self.batch, index)];
        let is_first = !case.was_run(self.variant);
        if is_first && let Some(description) = harness.describe(index) {
            lock(ledger).describe(&harness.case_name(index), description);
        }
        let mut printed = IndexMap::new();
        for Found {
            mut name,
            description,
            outcome,
        } in found
        {
            if harness.case_count() > 1 || name == harness.case_name(index) {
                name = format!("{}: {name}", harness.case_name(index));
            }
            lock(ledger).claim(index, &name)?;
            lock(ledger).describe(&name, description);
            if printed.insert(name.clone(), outcome).is_some() {
                return Err(Error::DuplicateName(name));
            }
        }
        Ok(case.found.add(planned, is_first, printed))
    }

    fn measurement(&self, process: u64, reading: Reading) -> Measurement {
        Measurement {
            variant: self.variant,
            round: self.round,
            process,
            device: self.launcher.gpu.map(|gpu| gpu.name.clone()),
            outcome: reading.outcome,
            detail: reading.detail,
        }
    }

    /// Takes in measurements that the journal has. `time` is what each of them took.
    fn announce(&mut self, measurements: Vec<(usize, Measurement)>, time: Duration) {
        self.report.add(&measurements);
        for (case, measurement) in measurements {
            self.tell(&self.shared.harness.case_name(case), &measurement);
            self.batch[Case::slot(self.batch, case)].add(measurement, time);
        }
    }

    fn tell(&self, case: &str, measurement: &Measurement) {
        (self.shared.observe)(Event::Recorded {
            case,
            variant: &self.shared.harness.variants()[self.variant].name,
            measurement,
        });
    }
}
