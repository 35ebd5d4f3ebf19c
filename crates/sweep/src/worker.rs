//! One worker: it takes a batch of cases through their rounds, one job at a time.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::sync::Mutex;

use benchforge_exec::{self as exec, Command, Runner, Status};
use benchforge_results::{Measurement, Outcome};

use crate::case::{Case, Rule};
use crate::dispatch::{Dispatcher, Report, Task};
use crate::ledger::{Ledger, lock};
use crate::{Error, Event, Gpu, Harness, Job, Options, Reading, explain_failure, plan};

/// What all workers of a sweep share.
pub(crate) struct Shared<'a> {
    pub harness: &'a dyn Harness,
    pub options: &'a Options,
    pub observe: &'a (dyn Fn(Event) + Sync),
    pub rule: Rule,
    pub seed: u64,
    pub ledger: Mutex<Ledger>,
    pub dispatcher: Dispatcher,
}

pub(crate) struct Worker<'a> {
    shared: &'a Shared<'a>,
    seat: usize,
    gpu: Option<&'a Gpu>,
    runner: Runner,
    /// The batch in hand, in ascending order.
    cases: Vec<Case>,
    report: Report,
}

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

/// However a worker ends, the others must not wait for it.
impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.shared.dispatcher.stop();
    }
}

impl<'a> Worker<'a> {
    pub(crate) fn new(shared: &'a Shared<'a>, seat: usize) -> Self {
        let runner = shared
            .options
            .cancel
            .clone()
            .map_or_else(Runner::new, Runner::with_cancel);
        Self {
            shared,
            seat,
            gpu: shared.options.gpus.get(seat),
            runner,
            cases: Vec::new(),
            report: Report::default(),
        }
    }

    pub(crate) fn work(mut self) -> Result<(), Error> {
        let Shared {
            dispatcher,
            options,
            ..
        } = self.shared;
        while let Some(task) = dispatcher.next(self.seat) {
            self.take(&task);
            let ran = self.run_rounds();
            self.give_back();
            ran?;
            if self.is_cancelled() {
                break;
            }
            if let Some(broken) =
                dispatcher.finish(self.seat, task.accused, std::mem::take(&mut self.report))
            {
                self.warn(&format!(
                    "GPU {} is set aside: jobs that fail on it succeed on GPU {}; its cases move",
                    options.gpus[broken].name, options.gpus[self.seat].name
                ));
            }
        }
        Ok(())
    }

    fn take(&mut self, task: &Task) {
        let Shared {
            harness,
            rule,
            ledger,
            ..
        } = self.shared;
        let mut ledger = lock(ledger);
        for &index in &task.cases {
            let mut case = Case::new(
                index,
                std::mem::take(&mut ledger.results.cases[index]),
                *harness,
                rule,
            );
            if task.moved {
                ledger.restart(index);
                let before =
                    std::mem::replace(&mut case, Case::new(index, Vec::new(), *harness, rule))
                        .round;
                ledger.progress.advance(rule, before, case.round);
            }
            self.cases.push(case);
        }
    }

    fn give_back(&mut self) {
        let mut ledger = lock(&self.shared.ledger);
        for case in self.cases.drain(..) {
            ledger.results.cases[case.index] = case.measurements;
        }
    }

    fn run_rounds(&mut self) -> Result<(), Error> {
        let Shared {
            harness,
            options,
            dispatcher,
            seed,
            ..
        } = self.shared;
        while let Some(round) = self.cases.iter().filter_map(|case| case.round).min() {
            let mut variants: Vec<_> = (0..harness.variants().len()).collect();
            let place = [self.cases[0].index as u64, round.into()].map(u64::to_le_bytes);
            fastrand::Rng::with_seed(xxhash_rust::xxh3::xxh3_64_with_seed(
                place.as_flattened(),
                *seed,
            ))
            .shuffle(&mut variants);
            for variant in variants {
                self.run_variant(variant, round)?;
            }
            if self.is_cancelled() {
                break;
            }
            self.end_round(round);
            if (self.report.any_failure && !options.keep_going) || dispatcher.is_stopped() {
                break;
            }
        }
        Ok(())
    }

    fn end_round(&mut self, round: u32) {
        let Shared {
            rule,
            ledger,
            observe,
            ..
        } = self.shared;
        let mut progress = None;
        for case in self
            .cases
            .iter_mut()
            .filter(|case| case.round == Some(round))
        {
            case.advance(rule);
            let total = &mut lock(ledger).progress;
            total.rounds_done += 1;
            total.advance(rule, Some(round), case.round);
            progress = Some(*total);
        }
        progress.map(Event::Progress).into_iter().for_each(observe);
    }

    /// Gives each case that needs it one measurement, splitting jobs until failures stand alone.
    fn run_variant(&mut self, variant: usize, round: u32) -> Result<(), Error> {
        let needy = self
            .cases
            .iter()
            .filter(|case| case.needs(variant, round))
            .map(|case| case.index);
        let mut queue = VecDeque::from([(needy.collect::<Vec<_>>(), 0)]);
        while let Some((mut cases, attempt)) = queue.pop_front() {
            if cases.is_empty() || self.is_cancelled() {
                continue;
            }
            queue.push_front((
                cases.split_off(plan::job_len(self.shared.harness, &cases)),
                attempt,
            ));
            let may_retry = attempt < self.shared.options.retries;
            let Leftover {
                mut unexplained,
                to_retry,
            } = self.run_job(&cases, variant, round, may_retry)?;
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

    fn run_job(
        &mut self,
        cases: &[usize],
        variant: usize,
        round: u32,
        may_retry: bool,
    ) -> Result<Leftover, Error> {
        let Shared {
            harness,
            options,
            observe,
            ..
        } = self.shared;
        let warm_ups: Vec<_> = cases
            .iter()
            .map(|&case| self.cases[slot(&self.cases, case)].warm_up(variant))
            .collect();
        let device = self.gpu.map(|gpu| &*gpu.name);
        let job = Job {
            cases,
            variant,
            round,
            device,
            warm_ups: &warm_ups,
            baseline_warm_up: self.cases[slot(&self.cases, cases[0])].warm_up(0),
            scratch: OnceCell::new(),
        };
        let command = command(*harness, &job, options, self.gpu)?;
        observe(Event::Starting {
            job: &job,
            command: &command,
        });
        tracing::debug!("round {round}: {command}");
        let process = self.runner.run(&command)?;
        if process.status == Status::Cancelled {
            return Ok(Leftover::default());
        }
        observe(Event::Ended {
            job: &job,
            process: &process,
        });
        let mut readings = harness.read(&job, &process);
        readings.resize(cases.len(), None);
        if let [alone @ None] = readings.as_mut_slice() {
            *alone = Some(Outcome::failed(explain_failure(&process)).into());
        }
        drop(job);
        self.record(
            &Ran {
                cases,
                variant,
                round,
                command,
                process,
            },
            readings,
            may_retry,
        )
    }

    fn record(
        &mut self,
        ran: &Ran,
        readings: Vec<Option<Reading>>,
        may_retry: bool,
    ) -> Result<Leftover, Error> {
        let Shared {
            harness,
            ledger,
            observe,
            ..
        } = self.shared;
        let Ran { variant, round, .. } = *ran;
        let is_failed = |reading: &Option<Reading>| {
            reading
                .as_ref()
                .is_none_or(|it| matches!(it.outcome, Outcome::Failed(_)))
        };
        let process = lock(ledger).new_process();
        let log = if readings.iter().any(is_failed) {
            lock(ledger).keep_log(process, || ran.log())?
        } else {
            None
        };

        let mut leftover = Leftover::default();
        let mut measurements = Vec::with_capacity(readings.len());
        for (&case, reading) in ran.cases.iter().zip(readings) {
            let Some(Reading {
                mut outcome,
                detail,
            }) = reading
            else {
                leftover.unexplained.push(case);
                continue;
            };
            if let Outcome::Failed(failure) = &mut outcome {
                if self.is_cancelled() {
                    // The signal that stops us may be what broke it.
                    continue;
                } else if harness.will_avoid(case, variant, failure) || may_retry {
                    self.warn(&format!(
                        "{}: {}; trying again",
                        harness.case_name(case),
                        failure.message
                    ));
                    leftover.to_retry.push(case);
                    continue;
                }
                failure.log.clone_from(&log);
            }
            let device = self.gpu.map(|gpu| gpu.name.clone());
            measurements.push((
                case,
                Measurement {
                    variant,
                    round,
                    process,
                    device,
                    outcome,
                    detail,
                },
            ));
        }
        lock(ledger).record(&measurements)?;
        if !leftover.unexplained.is_empty() {
            let (count, why) = (ran.cases.len(), explain_failure(&ran.process));
            self.warn(&format!(
                "a job of {count} cases is split to find the cause: {why}"
            ));
        }

        if measurements
            .iter()
            .any(|(_, measurement)| measurement.failure().is_none())
        {
            self.report.any_success = true;
            self.report.trailing_failures.clear();
        }
        for (case, measurement) in measurements {
            if measurement.failure().is_some() {
                self.report.any_failure = true;
                if let Err(place) = self.report.trailing_failures.binary_search(&case) {
                    self.report.trailing_failures.insert(place, case);
                }
            }
            let variant = &harness.variants()[variant].name;
            observe(Event::Recorded {
                case: &harness.case_name(case),
                variant,
                measurement: &measurement,
            });
            let slot = slot(&self.cases, case);
            self.cases[slot].add(measurement);
        }
        Ok(leftover)
    }

    fn is_cancelled(&self) -> bool {
        self.shared
            .options
            .cancel
            .as_ref()
            .is_some_and(|cancel| cancel.signal().is_some())
    }

    fn warn(&self, message: &str) {
        (self.shared.observe)(Event::Warning(message));
    }
}

fn slot(batch: &[Case], case: usize) -> usize {
    batch.partition_point(|earlier| earlier.index < case)
}

/// The cases of a job that got no record.
#[derive(Default)]
struct Leftover {
    unexplained: Vec<usize>,
    to_retry: Vec<usize>,
}

/// A job that has run.
struct Ran<'a> {
    cases: &'a [usize],
    variant: usize,
    round: u32,
    command: Command,
    process: exec::Outcome,
}

impl Ran<'_> {
    fn log(&self) -> Vec<u8> {
        let mut log = format!("$ {}\n{}\n", self.command, self.process.status).into_bytes();
        for (name, stream) in [
            ("stdout", &self.process.stdout),
            ("stderr", &self.process.stderr),
        ] {
            let note = if stream.truncated {
                ", without its middle"
            } else {
                ""
            };
            log.extend(format!("--- {name}{note}\n").bytes());
            log.extend(&stream.bytes);
        }
        log
    }
}
