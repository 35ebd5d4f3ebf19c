//! Handing batches to workers, and telling a broken GPU from broken cases.
//!
//! A GPU whose jobs fail must first show that they fail every time, as a program that crashes now
//! and then would otherwise be excused. It is then put on trial: it waits while another runs one of
//! its failed batches. If that succeeds, the GPU is set aside and its failed batches move.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};

use benchforge_results::Measurement;

use crate::ledger::lock;

/// The failed batches in a row that put a GPU on trial.
const SUSPICIOUS_STREAK: usize = 3;

/// What a worker is to do next.
pub(crate) enum Order {
    Measure(Task),
    /// Find out whether any variant can run the last of these cases here, and record nothing.
    Recheck(Vec<usize>),
}

/// Cases for one worker to take through all their rounds.
pub(crate) struct Task {
    pub cases: Vec<usize>,
    /// Whether they come from another GPU, so that their measurements so far are void.
    pub moved: bool,
    /// The worker whose failure on these cases is being checked.
    pub accused: Option<usize>,
}

/// How a task went.
#[derive(Default)]
pub(crate) struct Report {
    pub any_success: bool,
    pub any_failure: bool,
    /// The cases that failed after the last job that did not.
    pub trailing_failures: Vec<usize>,
}

impl Report {
    /// Takes in what one job recorded.
    pub(crate) fn add(&mut self, measurements: &[(usize, Measurement)]) {
        if measurements.iter().any(|(_, it)| it.failure().is_none()) {
            self.any_success = true;
            self.trailing_failures.clear();
        }
        for (case, _) in measurements.iter().filter(|(_, it)| it.failure().is_some()) {
            self.any_failure = true;
            if let Err(place) = self.trailing_failures.binary_search(case) {
                self.trailing_failures.insert(place, *case);
            }
        }
    }
}

#[derive(Default)]
struct Seat {
    /// Batches that an earlier process began on this GPU.
    pinned: VecDeque<Vec<usize>>,
    streak: Vec<Vec<usize>>,
    recheck: Option<Vec<usize>>,
    has_worked: bool,
    on_trial: bool,
    set_aside: bool,
    waiting: bool,
}

struct State {
    fresh: Box<dyn Iterator<Item = Vec<usize>> + Send>,
    moved: VecDeque<Vec<usize>>,
    trials: VecDeque<Task>,
    seats: Vec<Seat>,
    keep_going: bool,
    stopped: bool,
}

pub(crate) struct Dispatcher {
    state: Mutex<State>,
    changed: Condvar,
}

impl Dispatcher {
    /// `seats` has, for each worker, its own batches and the cases that have failed on its GPU.
    pub(crate) fn new(
        fresh: impl Iterator<Item = Vec<usize>> + Send + 'static,
        seats: Vec<(VecDeque<Vec<usize>>, Vec<usize>)>,
        keep_going: bool,
    ) -> Self {
        let state = State {
            fresh: Box::new(fresh.fuse()),
            moved: VecDeque::new(),
            trials: VecDeque::new(),
            seats: seats
                .into_iter()
                .map(|(pinned, failed)| Seat {
                    pinned,
                    streak: Vec::from_iter(Some(failed).filter(|cases| !cases.is_empty())),
                    ..Seat::default()
                })
                .collect(),
            keep_going,
            stopped: false,
        };
        Self {
            state: Mutex::new(state),
            changed: Condvar::new(),
        }
    }

    /// Waits for a worker's next task. `None` means that the sweep is over.
    pub(crate) fn next(&self, worker: usize) -> Option<Order> {
        let mut state = lock(&self.state);
        while !state.stopped {
            if let Some(cases) = state.seats[worker].recheck.take() {
                return Some(Order::Recheck(cases));
            } else if let Some(task) = state.take(worker) {
                return Some(Order::Measure(task));
            }
            let seat = &mut state.seats[worker];
            let is_doubtful = seat.streak.len() > usize::from(seat.has_worked);
            if is_doubtful && !seat.on_trial {
                seat.recheck = seat.streak.pop();
            } else {
                seat.waiting = true;
                if state.seats.iter().any(|seat| !seat.waiting) {
                    state = self
                        .changed
                        .wait(state)
                        .unwrap_or_else(PoisonError::into_inner);
                    continue;
                }
                // All wait. Either the work is done, or no GPU is left to judge another.
                match state.trials.pop_front().and_then(|trial| trial.accused) {
                    Some(accused) => state.acquit(accused),
                    None => state.stopped = true,
                }
            }
            self.wake(&mut state);
        }
        None
    }

    /// Takes in how a task went. Returns the worker that this shows to be broken, if any.
    pub(crate) fn finish(
        &self,
        worker: usize,
        accused: Option<usize>,
        report: Report,
    ) -> Option<usize> {
        let mut state = lock(&self.state);
        let broken = accused.filter(|_| report.any_success && !report.any_failure);
        let seat = &mut state.seats[worker];
        if report.any_success {
            seat.has_worked = true;
            seat.streak.clear();
        }
        match (accused, broken) {
            (_, Some(broken)) => state.set_aside(broken),
            (Some(accused), None) => state.acquit(accused),
            (None, None) if report.any_failure => {
                state.weigh_failure(worker, report.trailing_failures)
            }
            (None, None) => return None,
        }
        self.wake(&mut state);
        broken
    }

    /// Takes in a recheck. On a GPU that works at all, the failures stand.
    pub(crate) fn finish_recheck(&self, worker: usize, cases: Vec<usize>, works: bool) {
        let mut state = lock(&self.state);
        let seat = &mut state.seats[worker];
        if works {
            seat.has_worked = true;
            seat.streak.clear();
            state.acquit(worker);
        } else {
            seat.on_trial = true;
            state.trials.push_back(Task {
                cases,
                moved: true,
                accused: Some(worker),
            });
        }
        self.wake(&mut state);
    }

    /// Lets running tasks end, and hands out no more.
    pub(crate) fn stop(&self) {
        lock(&self.state).stopped = true;
        self.changed.notify_all();
    }

    pub(crate) fn is_stopped(&self) -> bool {
        lock(&self.state).stopped
    }

    fn wake(&self, state: &mut State) {
        state.seats.iter_mut().for_each(|seat| seat.waiting = false);
        self.changed.notify_all();
    }
}

impl State {
    fn take(&mut self, worker: usize) -> Option<Task> {
        let seat = &mut self.seats[worker];
        if seat.on_trial || seat.set_aside {
            return None;
        }
        if seat.has_worked
            && let Some(trial) = self.trials.pop_front()
        {
            return Some(trial);
        }
        let task = |moved| {
            move |cases| Task {
                cases,
                moved,
                accused: None,
            }
        };
        (seat.pinned.pop_front().map(task(false)))
            .or_else(|| self.moved.pop_front().map(task(true)))
            .or_else(|| self.fresh.next().map(task(false)))
            // An untried GPU is a poor judge, so it is asked only when it has nothing else to do.
            .or_else(|| self.trials.pop_front_if(|_| seat.streak.is_empty()))
    }

    fn weigh_failure(&mut self, worker: usize, cases: Vec<usize>) {
        let has_company = self.seats.iter().filter(|seat| !seat.set_aside).count() > 1;
        let seat = &mut self.seats[worker];
        if cases.is_empty() || !has_company || (seat.has_worked && !self.keep_going) {
            self.stopped |= !self.keep_going;
            return;
        }
        seat.streak.push(cases);
        if seat.streak.len() >= SUSPICIOUS_STREAK || !self.keep_going {
            seat.recheck = seat.streak.pop();
        }
    }

    /// The batch fails anywhere, which says nothing for the GPU's other failures: they stay open.
    fn acquit(&mut self, worker: usize) {
        self.seats[worker].on_trial = false;
        self.stopped |= !self.keep_going;
    }

    fn set_aside(&mut self, worker: usize) {
        let seat = std::mem::replace(
            &mut self.seats[worker],
            Seat {
                set_aside: true,
                ..Seat::default()
            },
        );
        self.moved
            .extend(seat.streak.into_iter().chain(seat.pinned));
    }
}
