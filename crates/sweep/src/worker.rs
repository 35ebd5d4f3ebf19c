//! One worker: it takes a batch of cases through their rounds.

use std::time::{Duration, Instant};

use benchforge_exec::Runner;
use benchforge_results::Outcome;

use crate::case::Case;
use crate::dispatch::{Order, Report, Task};
use crate::launch::Launcher;
use crate::ledger::lock;
use crate::progress::Outlook;
use crate::shared::Shared;
use crate::turn::Turn;
use crate::{Error, Event};

/// How often a case must fail again, counted over all variants, before its GPU is suspected.
const RECHECKS: usize = 3;

pub(crate) struct Worker<'a> {
    shared: &'a Shared<'a>,
    seat: usize,
    launcher: Launcher<'a>,
    /// The batch in hand, in ascending order.
    cases: Vec<Case>,
    report: Report,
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
            .map_or_else(Runner::new, Runner::with_cancel)
            .via(shared.options.remote.clone());
        Self {
            shared,
            seat,
            launcher: Launcher {
                shared,
                gpu: shared.options.gpus.get(seat),
                runner,
                steps: Default::default(),
                held: Default::default(),
            },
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
        while let Some(order) = dispatcher.next(self.seat) {
            let task = match order {
                Order::Measure(task) => task,
                Order::Recheck(cases) => {
                    let works = self.can_run(cases[cases.len() - 1])?;
                    self.launcher.clean_up()?;
                    dispatcher.finish_recheck(self.seat, cases, works);
                    continue;
                }
            };
            self.take(&task);
            let ran = self.run_rounds().and_then(|()| self.clean_up());
            self.give_back();
            ran?;
            if self.shared.is_cancelled() {
                break;
            }
            if let Some(broken) =
                dispatcher.finish(self.seat, task.accused, std::mem::take(&mut self.report))
            {
                self.shared.warn(&format!(
                    "GPU {} is set aside: jobs that fail on it succeed on GPU {}; its cases move",
                    options.gpus[broken].name, options.gpus[self.seat].name
                ));
            }
        }
        Ok(())
    }

    /// Whether any variant gets through a case on this GPU. A cancelled try accuses nobody.
    fn can_run(&mut self, index: usize) -> Result<bool, Error> {
        let Shared { harness, rule, .. } = self.shared;
        let batch = [Case::new(index, Default::default(), *harness, rule)];
        let variants = (0..harness.variants().len()).filter(|&it| harness.has_case(index, it));
        let tries = RECHECKS.max(variants.clone().count());
        for variant in variants.cycle().take(tries) {
            let ran = self.launcher.probe(&batch, variant, rule.first_round)?;
            if ran.is_none_or(|outcome| !matches!(outcome, Outcome::Failed(_))) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn take(&mut self, task: &Task) {
        let Shared {
            harness,
            rule,
            ledger,
            forecast,
            ..
        } = self.shared;
        let mut ledger = lock(ledger);
        let mut were_done = 0;
        for &index in &task.cases {
            let measurements = ledger.lend(index);
            let mut case = Case::new(index, measurements, *harness, rule);
            were_done += usize::from(case.round.is_none());
            if task.moved {
                ledger.restart(index);
                case = Case::new(index, Default::default(), *harness, rule);
            }
            self.cases.push(case);
        }
        lock(forecast).begin(self.seat, task.cases.len(), were_done);
    }

    fn give_back(&mut self) {
        lock(&self.shared.forecast).end(self.seat);
        let mut ledger = lock(&self.shared.ledger);
        for case in self.cases.drain(..) {
            ledger.give_back(case);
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
        let started = Instant::now();
        while let Some(round) = self.cases.iter().filter_map(|case| case.round).min() {
            let mut variants: Vec<_> = (0..harness.variants().len()).collect();
            let place = [self.cases[0].index as u64, round.into()].map(u64::to_le_bytes);
            fastrand::Rng::with_seed(xxhash_rust::xxh3::xxh3_64_with_seed(
                place.as_flattened(),
                *seed,
            ))
            .shuffle(&mut variants);
            for variant in variants {
                let turn = Turn {
                    shared: self.shared,
                    launcher: &mut self.launcher,
                    batch: &mut self.cases,
                    report: &mut self.report,
                    variant,
                    round,
                };
                turn.run()?;
            }
            if self.shared.is_cancelled() {
                break;
            }
            self.end_round(round, started.elapsed());
            if (self.report.any_failure && !options.keep_going) || dispatcher.is_stopped() {
                break;
            }
        }
        Ok(())
    }

    fn clean_up(&mut self) -> Result<(), Error> {
        for (cases, variant, failed) in self.launcher.clean_up()? {
            let last = Case::find(&self.cases, cases[0]).measurements.iter();
            let last = last.filter(|it| it.variant == variant).map(|it| it.round);
            let turn = Turn {
                round: last.max().unwrap_or(0) + 1,
                shared: self.shared,
                launcher: &mut self.launcher,
                batch: &mut self.cases,
                report: &mut self.report,
                variant,
            };
            turn.fail(&cases, failed)?;
        }
        Ok(())
    }

    fn end_round(&mut self, round: u32, spent: Duration) {
        let Shared { harness, rule, .. } = self.shared;
        let mut outlook = Outlook {
            spent,
            left: Some(Duration::ZERO),
            open: 0,
        };
        for case in &mut self.cases {
            if case.round == Some(round) {
                case.advance(*harness, rule);
            }
            outlook.open += usize::from(case.round.is_some());
            outlook.left = outlook.left.zip(case.time_left(rule)).map(|(a, b)| a + b);
        }
        let progress = lock(&self.shared.forecast).update(self.seat, outlook);
        (self.shared.observe)(Event::Progress(progress));
    }
}
