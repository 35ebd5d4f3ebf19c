//! The time of one iteration as an idle machine would have had it, from samples of the wall clock.
//!
//! A median would be steady too, but it hides a stall that only some samples have. So the figure is
//! the mean, less as much of the slow samples' excess as the process waited for a core.

use benchforge_exec as exec;

/// A wait for a core lasts about this long, in seconds.
const SLICE: f64 = 0.004;
/// From this share of its CPU time on, other threads or other programs matter to a process.
pub(crate) const NOTABLE: f64 = 0.1;
/// On a busy machine, hardly any sample of this many seconds escapes a wait.
pub(crate) const LONG_SAMPLE: f64 = SLICE / 2.0;

/// Iterations that were timed together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub iterations: f64,
    pub seconds: f64,
}

impl Sample {
    pub(crate) fn sum(samples: &[Self]) -> Self {
        Self {
            iterations: samples.iter().map(|it| it.iterations).sum(),
            seconds: samples.iter().map(|it| it.seconds).sum(),
        }
    }

    pub(crate) fn per_iteration(&self) -> f64 {
        self.seconds / self.iterations
    }
}

/// What other programs took from one process.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Load {
    /// Their share of the samples' excess.
    of_excess: f64,
    /// Their share of the whole process, where that is known.
    of_all: f64,
    /// How often they took its core.
    preemptions: u64,
    /// Whether they took a notable time.
    pub is_busy: bool,
}

impl Load {
    /// Weighs the samples of a process's cases against what the scheduler saw.
    pub(crate) fn of<'a>(
        process: &exec::Outcome,
        cases: impl Iterator<Item = &'a [Sample]>,
    ) -> Self {
        let is_busy = was_held_up(process);
        let lost = process.time_lost().as_secs_f64();
        let share = |all: f64| {
            if all > 0.0 {
                (lost / all).min(1.0)
            } else {
                0.0
            }
        };
        // How long other threads waited is not known.
        let has_helpers = process.helpers_time() > process.cpu_time.mul_f64(NOTABLE);
        Self {
            of_excess: if has_helpers && is_busy {
                1.0
            } else {
                share(cases.map(excess).sum())
            },
            of_all: if has_helpers {
                0.0
            } else {
                share(process.wall_time.as_secs_f64())
            },
            preemptions: process.preemptions,
            is_busy,
        }
    }

    /// The seconds of one iteration. There must be a sample.
    pub(crate) fn time(&self, samples: &[Sample]) -> f64 {
        let all = Sample::sum(samples);
        // Where no sample escaped, none shows the pace of an idle machine.
        let have_all_waited = self.preemptions >= samples.len() as u64
            && samples.iter().all(|it| it.seconds >= LONG_SAMPLE);
        let lost = match have_all_waited && self.of_all > 0.0 {
            true => self.of_all * all.seconds,
            false => self.of_excess * excess(samples),
        };
        (all.seconds - lost) / all.iterations
    }
}

/// How much longer the samples took than at the pace of their lower quartile.
fn excess(samples: &[Sample]) -> f64 {
    let mut paces: Vec<_> = samples.iter().map(Sample::per_iteration).collect();
    paces.sort_unstable_by(f64::total_cmp);
    let over = |it: &Sample| (it.seconds - paces[paces.len() / 4] * it.iterations).max(0.0);
    samples.iter().map(over).sum()
}

/// Whether any thread of a process had to wait for a core for a notable time.
pub(crate) fn was_held_up(process: &exec::Outcome) -> bool {
    let waited = process
        .scheduling
        .map_or(0.0, |it| it.waiting.as_secs_f64());
    // The kernel's own threads interrupt a process now and then, and briefly.
    let preempted = process.preemptions.saturating_sub(2) as f64 * SLICE;
    let notable = NOTABLE * process.cpu_time.as_secs_f64();
    waited > notable
        || (process.helpers_time().as_secs_f64() > notable && preempted > 2.0 * notable)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// The time, in ms, of a process with these samples of one iteration that waited so long.
    fn judged(samples: [f64; 4], waited: f64) -> f64 {
        let ms = |time: f64| Duration::from_secs_f64(time / 1e3);
        let wall = samples.iter().sum();
        let process = exec::Outcome {
            wall_time: ms(wall),
            cpu_time: ms(wall - waited),
            preemptions: (waited / 4.0) as u64,
            scheduling: Some(exec::Scheduling {
                running: ms(wall - waited),
                waiting: ms(waited),
                lag: Duration::ZERO,
            }),
            ..exec::Outcome::default()
        };
        let samples = samples.map(|time| Sample {
            iterations: 1.0,
            seconds: time / 1e3,
        });
        (Load::of(&process, [&samples[..]].into_iter()).time(&samples) * 1e5).round() / 100.0
    }

    #[test]
    fn waiting_for_a_core_is_taken_out_and_a_stall_is_not() {
        assert_eq!(judged([1.0, 9.0, 1.0, 5.0], 12.0), 1.0);
        assert_eq!(judged([1.0, 9.0, 1.0, 1.0], 0.0), 3.0);
        assert_eq!(judged([1.0, 9.0, 1.0, 5.0], 4.0), 3.0);
    }

    #[test]
    fn long_samples_that_all_waited_lose_their_share() {
        assert_eq!(judged([30.0, 26.0, 34.0, 30.0], 80.0), 10.0);
    }

    #[test]
    fn a_wait_outside_the_samples_takes_nothing_from_them() {
        assert_eq!(judged([3.0; 4], 4.0), 3.0);
    }
}
