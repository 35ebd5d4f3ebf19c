//! One variant's turn in a round: its jobs are run, split until failures stand alone, and recorded.

use std::cell::OnceCell;
use std::collections::VecDeque;

use benchforge_exec::{self as exec, Command, Runner, Status};
use benchforge_results::{Measurement, Outcome};

use crate::case::Case;
use crate::dispatch::Report;
use crate::ledger::lock;
use crate::worker::Shared;
use crate::{Error, Event, Gpu, Harness, Job, Options, Reading, plan};

/// The process of a job, with all that the engine adds to the harness's part.
pub(crate) fn command(
    harness: &dyn Harness,
    job: &Job,
    options: &Options,
    gpu: Option<&Gpu>,
) -> Result<Command, Error> {
    let mut command = harness.command(job).map_err(Error::Job)?;
    command.timeout = options.timeout;
    if let Some(gpu) = gpu {
        gpu.show_to(&mut command);
    }
    Ok(command)
}

pub(crate) struct Turn<'a> {
    pub shared: &'a Shared<'a>,
    pub gpu: Option<&'a Gpu>,
    pub runner: &'a mut Runner,
    /// In ascending order.
    pub batch: &'a mut [Case],
    pub report: &'a mut Report,
    pub variant: usize,
    pub round: u32,
}

/// A job that has run.
struct Ran {
    command: Command,
    process: exec::Outcome,
    /// One for each of its cases.
    readings: Vec<Option<Reading>>,
}

/// The cases of a job that got no record.
#[derive(Default)]
struct Leftover {
    unexplained: Vec<usize>,
    to_retry: Vec<usize>,
}

impl Turn<'_> {
    /// Gives each case that needs it one measurement.
    pub(crate) fn run(mut self) -> Result<(), Error> {
        let needy = (self.batch.iter())
            .filter(|case| case.needs(self.variant, self.round))
            .map(|case| case.index);
        let mut queue = VecDeque::from([(needy.collect::<Vec<_>>(), 0)]);
        while let Some((mut cases, attempt)) = queue.pop_front() {
            if cases.is_empty() {
                continue;
            }
            let rest = cases.split_off(plan::job_len(self.shared.harness, &cases));
            queue.push_front((rest, attempt));
            let Some(ran) = self.run_job(&cases)? else {
                break;
            };
            let Leftover {
                mut unexplained,
                to_retry,
            } = self.record(&cases, ran, attempt < self.shared.options.retries)?;
            // Where a job got part of the way, the case at which it stopped is the suspect.
            let cut = if unexplained.len() == cases.len() {
                cases.len() / 2
            } else {
                unexplained.len().min(1)
            };
            queue.push_front((unexplained.split_off(cut), attempt));
            queue.push_front((unexplained, attempt));
            queue.extend(to_retry.into_iter().map(|case| (vec![case], attempt + 1)));
        }
        Ok(())
    }

    /// `None` if the sweep is cancelled.
    fn run_job(&mut self, cases: &[usize]) -> Result<Option<Ran>, Error> {
        let shared = self.shared;
        if shared.is_cancelled() {
            return Ok(None);
        }
        let warm_up = |case, variant| self.batch[slot(self.batch, case)].warm_up(variant);
        let warm_ups: Vec<_> = (cases.iter())
            .map(|&case| warm_up(case, self.variant))
            .collect();
        let job = &Job {
            cases,
            variant: self.variant,
            round: self.round,
            device: self.gpu.map(|gpu| &*gpu.name),
            warm_ups: &warm_ups,
            baseline_warm_up: warm_up(cases[0], 0),
            scratch: OnceCell::new(),
        };
        let command = command(shared.harness, job, shared.options, self.gpu)?;
        (shared.observe)(Event::Starting {
            job,
            command: &command,
        });
        tracing::debug!("round {}: {command}", self.round);
        let process = self.runner.run(&command)?;
        if process.status == Status::Cancelled {
            return Ok(None);
        }
        (shared.observe)(Event::Ended {
            job,
            process: &process,
        });
        let mut readings = shared.harness.read(job, &process);
        readings.resize(cases.len(), None);
        if let [alone @ None] = readings.as_mut_slice() {
            *alone = Some(Outcome::failed(shared.harness.explain(&process)).into());
        }
        Ok(Some(Ran {
            command,
            process,
            readings,
        }))
    }

    fn record(&mut self, cases: &[usize], ran: Ran, may_retry: bool) -> Result<Leftover, Error> {
        let shared = self.shared;
        let Shared {
            harness, ledger, ..
        } = shared;
        let process = lock(ledger).new_process();
        let log = match ran.has_failure() {
            true => lock(ledger).keep_log(process, || ran.log())?,
            false => None,
        };

        let mut leftover = Leftover::default();
        let mut measurements = Vec::with_capacity(cases.len());
        for (&case, reading) in cases.iter().zip(ran.readings) {
            let Some(mut reading) = reading else {
                leftover.unexplained.push(case);
                continue;
            };
            if let Outcome::Failed(failure) = &mut reading.outcome {
                if shared.is_cancelled() {
                    // The signal that stops us may be what broke it.
                    continue;
                } else if harness.will_avoid(case, self.variant, failure) || may_retry {
                    let name = harness.case_name(case);
                    shared.warn(&format!("{name}: {}; trying again", failure.message));
                    leftover.to_retry.push(case);
                    continue;
                }
                failure.log.clone_from(&log);
            }
            let measurement = Measurement {
                variant: self.variant,
                round: self.round,
                process,
                device: self.gpu.map(|gpu| gpu.name.clone()),
                outcome: reading.outcome,
                detail: reading.detail,
            };
            lock(ledger).describe(*harness, case);
            measurements.push((case, measurement));
        }
        lock(ledger).record(&measurements)?;
        if !leftover.unexplained.is_empty() {
            let (count, why) = (cases.len(), shared.harness.explain(&ran.process));
            shared.warn(&format!(
                "a job of {count} cases is split to find the cause: {why}"
            ));
        }

        self.report.add(&measurements);
        for (case, measurement) in measurements {
            (shared.observe)(Event::Recorded {
                case: &harness.case_name(case),
                variant: &harness.variants()[self.variant].name,
                measurement: &measurement,
            });
            self.batch[slot(self.batch, case)].add(measurement);
        }
        Ok(leftover)
    }
}

fn slot(batch: &[Case], case: usize) -> usize {
    batch.partition_point(|earlier| earlier.index < case)
}

impl Ran {
    fn has_failure(&self) -> bool {
        self.readings.iter().any(|reading| {
            (reading.as_ref()).is_none_or(|it| matches!(it.outcome, Outcome::Failed(_)))
        })
    }

    fn log(&self) -> Vec<u8> {
        let mut log = format!("$ {}\n{}\n", self.command, self.process.status).into_bytes();
        for (name, stream) in [
            ("stdout", &self.process.stdout),
            ("stderr", &self.process.stderr),
        ] {
            let note = stream.truncated.then_some(", without its middle");
            log.extend(format!("--- {name}{}\n", note.unwrap_or_default()).bytes());
            log.extend(&stream.bytes);
        }
        log
    }
}
