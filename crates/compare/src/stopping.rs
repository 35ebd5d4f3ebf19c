//! When a case has been measured enough.

use benchforge_results::{Measurement, Rounds};

/// The smallest change that matters unless the user says otherwise.
pub const DEFAULT_THRESHOLD: f64 = 0.05;

/// The rule for runs that were given no number of rounds.
pub fn sequential(threshold: f64) -> Rounds {
    Rounds::Sequential {
        threshold,
        max_rounds: 30,
    }
}

/// Applies a run's rule to one case at a time, so that a shard can do it alone.
#[derive(Clone, Debug)]
pub struct Stopping {
    max_rounds: u32,
}

impl Stopping {
    /// The rule of a sweep that has this many cases and variants over all its shards.
    pub fn new(rounds: &Rounds, _cases: usize, _variants: usize) -> Self {
        let (Rounds::Fixed { rounds: max_rounds } | Rounds::Sequential { max_rounds, .. }) =
            *rounds;
        Self { max_rounds }
    }

    /// The rounds after which every case ends.
    pub fn max_rounds(&self) -> u32 {
        self.max_rounds
    }

    /// Whether a case needs no more rounds, given its measurements after `rounds` whole rounds.
    pub fn is_decided(&self, _measurements: &[Measurement], rounds: u32) -> bool {
        rounds >= self.max_rounds
    }
}
