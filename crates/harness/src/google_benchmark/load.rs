//! Taking out of real times what other programs on a busy machine put in.
//!
//! Real time is CPU time and a gap. The gap is the benchmark's own while it sleeps, or waits for a
//! device or a thread. It is other programs' while it waits for a core. Linux gives the sum of each
//! for the process, and the repetitions show which part of a case's gap is always there.

use benchforge_exec as exec;

use super::repetition::Repetition;
use crate::framework::load::{NOTABLE, was_held_up};

/// A gap that is shorter than this in some repetition is no wait for a core.
const SHORTEST_WAIT: f64 = 0.0005;
/// How long a process may sleep while it starts and ends.
const START_AND_END: f64 = 0.001;

/// What can be done about the real times of one process.
pub(super) enum Load {
    /// Its first thread did the work. These shares of the steady and the varying gaps are not its own.
    Known { steady: f64, varying: f64 },
    /// It has several threads, whose waits are not known, and it was held up.
    Disturbed,
}

/// The gaps of one case, in seconds over all its repetitions.
struct Gaps {
    /// What every repetition has.
    steady: f64,
    varying: f64,
    /// Whether the steady part is long enough to be a wait for a core in each.
    is_doubtful: bool,
}

impl Gaps {
    fn of(repetitions: &[Repetition]) -> Self {
        let gaps = (repetitions.iter()).map(|it| (it.real - it.cpu).max(0.0) * it.iterations);
        let least = gaps.clone().reduce(f64::min).unwrap_or(0.0);
        let steady = least * repetitions.len() as f64;
        Self {
            steady,
            varying: (gaps.sum::<f64>() - steady).max(0.0),
            is_doubtful: least >= SHORTEST_WAIT,
        }
    }
}

impl Load {
    const NONE: Self = Self::Known {
        steady: 0.0,
        varying: 0.0,
    };

    /// Weighs the gaps of a process's cases against what the scheduler saw.
    pub(super) fn of<'a>(
        process: &exec::Outcome,
        cases: impl Iterator<Item = &'a [Repetition]>,
    ) -> Self {
        let Some(scheduling) = process.scheduling else {
            return Self::NONE;
        };
        if process.helpers_time() > process.cpu_time.mul_f64(NOTABLE) {
            return if was_held_up(process) {
                Self::Disturbed
            } else {
                Self::NONE
            };
        }
        let (mut certain, mut doubtful, mut varying) = (0.0, 0.0, 0.0);
        for gaps in cases.map(Gaps::of) {
            *(if gaps.is_doubtful {
                &mut doubtful
            } else {
                &mut certain
            }) += gaps.steady;
            varying += gaps.varying;
        }
        let waited = scheduling.waiting.as_secs_f64();
        let accounted = scheduling.running + scheduling.waiting + scheduling.lag;
        let slept =
            (process.wall_time.saturating_sub(accounted).as_secs_f64() - START_AND_END).max(0.0);
        let kept = doubtful.min(slept).max(doubtful - waited);
        // A case that always sleeps does so in its untimed trials too, and a trace makes a program sleep.
        let slept_at_times = match process.files {
            None => (slept - 2.0 * (certain + kept)).max(0.0),
            Some(_) => 0.0,
        };
        let lost = (varying - slept_at_times).min(waited - (doubtful - kept));
        let share = |part: f64, all: f64| {
            if all > 0.0 {
                (part / all).clamp(0.0, 1.0)
            } else {
                0.0
            }
        };
        Self::Known {
            steady: share(doubtful - kept, doubtful),
            varying: share(lost, varying),
        }
    }

    /// The real time of each repetition of a case, as an idle machine would have had it.
    pub(super) fn real_times(&self, repetitions: &[Repetition]) -> Vec<f64> {
        let &Self::Known { steady, varying } = self else {
            let least = repetitions.iter().map(|it| it.real).reduce(f64::min);
            return Vec::from_iter(least);
        };
        let gap = |it: &Repetition| (it.real - it.cpu).max(0.0);
        let least = repetitions.iter().map(gap).reduce(f64::min).unwrap_or(0.0);
        let steady = if Gaps::of(repetitions).is_doubtful {
            steady
        } else {
            0.0
        };
        let own = |it: &Repetition| it.real - steady * least - varying * (gap(it) - least);
        repetitions.iter().map(own).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// The mean real time, in ms, of repetitions of 1 ms of CPU time and these gaps.
    fn judged(gaps: [f64; 4], waited: f64, slept: f64) -> f64 {
        let ms = |time: f64| Duration::from_secs_f64(time / 1e3);
        let process = exec::Outcome {
            wall_time: ms(10.0 + waited + slept),
            cpu_time: ms(10.0),
            scheduling: Some(exec::Scheduling {
                running: ms(10.0),
                waiting: ms(waited),
                lag: Duration::ZERO,
            }),
            ..exec::Outcome::default()
        };
        let repetitions = gaps.map(|gap| Repetition {
            real: (1.0 + gap) / 1e4,
            cpu: 1e-4,
            iterations: 10.0,
            counters: Vec::new(),
        });
        let times = Load::of(&process, [&repetitions[..]].into_iter()).real_times(&repetitions);
        (times.iter().sum::<f64>() / 4.0 * 1e6).round() / 100.0
    }

    #[test]
    fn waiting_for_a_core_is_taken_out_and_sleeping_is_not() {
        assert_eq!(judged([0.0, 8.0, 0.0, 4.0], 20.0, 0.0), 1.0);
        assert_eq!(judged([4.0, 8.0, 4.0, 4.0], 30.0, 0.0), 1.0);
        assert_eq!(judged([2.0, 6.0, 2.0, 2.0], 9.0, 12.0), 3.0);
        assert_eq!(judged([0.1, 4.1, 0.1, 0.1], 9.0, 0.5), 1.1);
    }

    #[test]
    fn a_rare_sleep_counts_on_a_busy_machine_as_on_an_idle_one() {
        assert_eq!(judged([0.0, 8.0, 0.0, 0.0], 0.0, 9.0), 3.0);
        assert_eq!(judged([4.0, 8.0, 0.0, 4.0], 20.0, 9.0), 3.0);
    }
}
