//! A candidate that is much slower in only some of its processes, which no median shows.

use benchforge_results::Direction;

use crate::statistics::{self, Estimate, middle};

/// A process is slow if it costs this many times the baseline's median.
const SLOW: f64 = 1.25;
/// Every machine stumbles now and then, so a smaller excess of slow processes is let go.
const RAREST: f64 = 0.05;

/// In how many of a side's processes something was seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// Those processes.
    pub count: usize,
    /// All its processes.
    pub of: usize,
}

impl Share {
    pub(crate) fn among(values: &[f64], is_seen: impl Fn(f64) -> bool) -> Self {
        Self {
            count: values.iter().filter(|&&value| is_seen(value)).count(),
            of: values.len(),
        }
    }

    /// Whether it is so much larger than the baseline's that the machine does not explain it.
    pub(crate) fn stands_out_from(self, base: Self) -> bool {
        let [own, base] = [self, base].map(|share| share.count as f64 / share.of as f64);
        own > 2.0 * base && own - base > RAREST
    }
}

/// The slow processes of each side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlowMode {
    /// The baseline's.
    pub baseline: Share,
    /// The candidate's.
    pub candidate: Share,
}

impl SlowMode {
    /// Finds one that makes the candidate's mean worse by more than `threshold`, with that change.
    pub(crate) fn find(
        base: &[f64],
        new: &[f64],
        direction: Direction,
        threshold: f64,
    ) -> Option<(Self, Estimate)> {
        if base[0] <= 0.0 || new[0] <= 0.0 {
            return None;
        }
        let typical = middle(base);
        let cost = |value: f64| match direction {
            Direction::Higher => typical / value,
            Direction::Lower | Direction::Unknown => value / typical,
        };
        let [baseline, candidate] =
            [base, new].map(|values| Share::among(values, |value| cost(value) > SLOW));
        if !candidate.stands_out_from(baseline) {
            return None;
        }
        let [base, new] =
            [base, new].map(|values| Vec::from_iter(values.iter().map(|&it| cost(it))));
        let change = statistics::change_of_mean(&base, &new);
        let mode = Self {
            baseline,
            candidate,
        };
        (change.value > threshold).then_some((mode, change))
    }

    pub(crate) fn p_value(self) -> f64 {
        let counts = |share: Share| (share.count, share.of);
        statistics::fisher(counts(self.baseline), counts(self.candidate))
    }
}
