//! How long a case runs in each process.
//!
//! Many short processes beat a few long ones, but only if a short sample measures what a long one
//! does. It may not: memory is cold in a sample's first iterations, a benchmark may pack its weights
//! in the first of each, and a rare stall may fall outside it. So the warm-up tries both.

use benchforge_results::{Measurement, median};
use benchforge_sweep::Sampling;
use serde::{Deserialize, Serialize};

/// The least time of one repetition, in seconds, and the number of repetitions.
/// The last is the library's own.
const LENGTHS: [(f64, u32); 6] = [
    (0.0005, 4),
    (0.002, 3),
    (0.006, 2),
    (0.02, 1),
    (0.1, 1),
    (0.5, 1),
];
const LONGEST: usize = LENGTHS.len() - 1;
/// The shortest length that shorter ones are checked against.
const REFERENCE: usize = 3;
/// A reference is also long enough for this many iterations.
const REFERENCE_ITERATIONS: f64 = 6.0;
/// How far two lengths may differ. Two processes of one length differ by a few percent.
const TOLERANCE: f64 = 0.06;
/// One process may be slow by chance, so the cheap lengths get several tries.
const TRIES: [usize; LENGTHS.len()] = [3, 2, 1, 1, 1, 1];
/// In seconds.
const LONGEST_INTERRUPT: f64 = 0.0003;

/// How the cases of one job are run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Plan {
    /// For one of [`LENGTHS`]. Cases that wait for something keep to processes of their own, so
    /// that in the others all time off the core is known to be other programs'.
    Timed { length: usize, waits: bool },
    /// The benchmark sets its iterations. It is repeated, as the first time is no measurement.
    Counted,
    /// The benchmark or the user sets its time or its repetitions.
    Given,
}

impl Plan {
    const COUNTED: u32 = 2 * LENGTHS.len() as u32;

    pub(super) fn from_number(number: u32) -> Self {
        match number {
            ..Self::COUNTED => Self::Timed {
                length: number as usize / 2,
                waits: number % 2 == 1,
            },
            Self::COUNTED => Self::Counted,
            _ => Self::Given,
        }
    }

    pub(super) fn number(self) -> u32 {
        match self {
            Self::Timed { length, waits } => 2 * length as u32 + u32::from(waits),
            Self::Counted => Self::COUNTED,
            Self::Given => Self::COUNTED + 1,
        }
    }

    /// The least time of a repetition, and how many there are, where the plan has a say.
    pub(super) fn length(self) -> (f64, Option<u32>) {
        match self {
            Self::Timed { length, .. } => (LENGTHS[length].0, Some(LENGTHS[length].1)),
            Self::Counted => (LENGTHS[REFERENCE].0, Some(2)),
            Self::Given => (LENGTHS[REFERENCE].0, None),
        }
    }
}

/// What a warm-up keeps beside its times.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Trial {
    pub length: usize,
    /// Whether its thread was off the core for a part of the time.
    pub waits: bool,
    /// Whether that was so in every repetition.
    pub always_waits: bool,
    /// Whether the process had to wait for a core.
    pub held_up: bool,
    /// Whether it was held up with several threads.
    pub threaded: bool,
}

/// One time from repetitions that are parts of one sample, and that each have these iterations.
///
/// It is that of the quicker half, since interrupts only ever add time. But whatever is too long to
/// be an interrupt is the benchmark's own, and counts in full.
pub(super) fn combine(mut times: Vec<f64>, iterations: f64) -> f64 {
    times.sort_unstable_by(f64::total_cmp);
    let usual = median(&times[..times.len().div_ceil(2)]);
    let excesses = times.iter().map(|time| time - usual);
    let stalls =
        excesses.filter(|excess| excess.is_nan() || excess * iterations > LONGEST_INTERRUPT);
    usual + stalls.sum::<f64>() / times.len() as f64
}

/// The next trial, or the shortest length that agrees with a long one in every variant.
pub(super) fn choose(warm_ups: &[&Measurement]) -> Sampling {
    let timed = |length, waits| Plan::Timed { length, waits }.number();
    let mut variants: Vec<Vec<(Trial, f64)>> = Vec::new();
    for warm_up in warm_ups {
        let trial = (warm_up.detail.as_ref()).and_then(|it| serde_json::from_str(it.get()).ok());
        if let Some(trial) = trial.zip(warm_up.values().first().map(|real| real.value)) {
            variants.resize(variants.len().max(warm_up.variant + 1), Vec::new());
            variants[warm_up.variant].push(trial);
        }
    }
    variants.retain(|trials| !trials.is_empty());
    // Among other cases' threads, one long repetition cannot tell waiting from being held up.
    let waits = |(trial, _): &(Trial, f64)| trial.waits && (trial.length == 0 || !trial.threaded);
    let waits = variants.iter().flatten().any(waits);
    let steps: Vec<_> = variants.iter().map(|trials| step(trials)).collect();
    let longest = |wanted| {
        steps
            .iter()
            .filter(|it| it.1 == wanted)
            .map(|it| it.0)
            .max()
    };
    match (longest(false), longest(true)) {
        _ if warm_ups.is_empty() => Sampling::Trial(timed(0, false)),
        (Some(length), _) => Sampling::Trial(timed(length, waits)),
        (None, length) => Sampling::Settled(timed(length.unwrap_or(0), waits)),
    }
}

/// The length that one variant needs next, and whether that is its last word.
fn step(trials: &[(Trial, f64)]) -> (usize, bool) {
    let time = trials[0].1;
    // Up to this length, a repetition is one iteration, and all lengths measure the same.
    let shortest = LENGTHS.iter().rposition(|it| it.0 <= time).unwrap_or(0);
    let length_of = |trial: &Trial| trial.length.clamp(shortest, LONGEST);
    let needed = (REFERENCE..LONGEST).find(|&it| LENGTHS[it].0 >= REFERENCE_ITERATIONS * time);
    let needed = needed.unwrap_or(LONGEST);
    let &(reference, long) = (trials.iter().max_by_key(|it| length_of(&it.0))).expect("a trial");
    let longest = length_of(&reference);
    if longest < needed {
        return (needed, false);
    }
    // Where a case waits anyway, a long repetition does not show what other programs have added.
    let may_be_inflated = reference.threaded || (reference.held_up && trials[0].0.always_waits);
    for (length, &tries) in TRIES.iter().enumerate().take(longest).skip(shortest) {
        let times = trials
            .iter()
            .filter(|it| length_of(&it.0) == length)
            .map(|it| it.1);
        let is_quick_enough = times.clone().any(|time| time <= long * (1.0 + TOLERANCE));
        let is_slow_enough = times.clone().any(|time| time * (1.0 + TOLERANCE) >= long);
        if is_quick_enough && (is_slow_enough || may_be_inflated) {
            return (length, true);
        } else if times.count() < tries {
            return (length, false);
        }
    }
    ((longest + 1).min(LONGEST), longest == LONGEST)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The length that a case gets whose time per iteration depends on it, and the trials made.
    fn settle(time: impl Fn(f64) -> f64) -> (f64, usize) {
        let (mut trials, mut length) = (Vec::new(), 0);
        loop {
            let trial = Trial {
                length,
                ..Trial::default()
            };
            trials.push((trial, time(LENGTHS[length].0)));
            match step(&trials) {
                (settled, true) => return (LENGTHS[settled].0, trials.len()),
                (next, false) => length = next,
            }
        }
    }

    #[test]
    fn a_steady_kernel_gets_the_shortest_samples_after_one_long_one() {
        assert_eq!(settle(|_| 50e-9), (0.0005, 2));
        assert_eq!(settle(|_| 0.05), (0.02, 2));
        assert_eq!(settle(|_| 3.0), (0.5, 1));
    }

    #[test]
    fn a_cost_in_each_samples_first_iteration_lengthens_the_samples() {
        let with_start = |time: f64, start: f64| {
            move |length: f64| time + start / ((length - start) / time).max(1.0)
        };
        assert_eq!(settle(with_start(1e-4, 0.03)).0, 0.5);
        assert_eq!(settle(with_start(1e-5, 2e-4)).0, 0.006);
    }

    #[test]
    fn an_interrupt_is_left_out_and_a_stall_is_not() {
        assert_eq!(combine(vec![8e-6, 9e-6, 8e-6, 10e-6], 100.0), 8e-6);
        assert!((combine(vec![8e-6, 9e-6, 8e-6, 48e-6], 100.0) - 18e-6).abs() < 1e-15);
    }

    #[test]
    fn a_stall_that_short_samples_miss_lengthens_them() {
        assert_eq!(
            settle(|length| if length > 0.01 { 1.3e-6 } else { 1e-6 }).0,
            0.02
        );
    }
}
