//! Where one case stands: which round it is in, and which variants that round still lacks.

use benchforge_compare::Stopping;
use benchforge_results::{Measurement, Outcome};

use crate::Harness;

/// The rounds that a case is expected to take when nothing more is known.
const TYPICAL_ROUNDS: u32 = 10;

/// How cases move from round to round.
pub(crate) struct Rule {
    pub stopping: Stopping,
    pub is_fixed: bool,
    pub first_round: u32,
}

impl Rule {
    /// A guess, for the time left, at the rounds from `round` on.
    pub(crate) fn rounds_left(&self, round: Option<u32>) -> u64 {
        let Some(round) = round else { return 0 };
        let most = self.stopping.max_rounds();
        let last = if self.is_fixed {
            most
        } else {
            TYPICAL_ROUNDS.max(round + 2).min(most)
        };
        u64::from(last.saturating_sub(round)) + 1
    }
}

/// A case while a worker has it. All of this follows from its measurements, so resuming is free.
pub(crate) struct Case {
    pub index: usize,
    pub measurements: Vec<Measurement>,
    /// For each variant, the first round that it lacks. One that failed or skipped lacks none.
    next_rounds: Vec<Option<u32>>,
    /// The round that is under way, or `None` once the case is done.
    pub round: Option<u32>,
}

impl Case {
    pub(crate) fn new(
        index: usize,
        measurements: Vec<Measurement>,
        harness: &dyn Harness,
        rule: &Rule,
    ) -> Self {
        let variants = 0..harness.variants().len();
        let mut next_rounds: Vec<_> = variants
            .map(|variant| harness.has_case(index, variant).then_some(rule.first_round))
            .collect();
        for measurement in &measurements {
            next_rounds[measurement.variant] = next_round(measurement);
        }
        let mut case = Self {
            index,
            measurements,
            next_rounds,
            round: None,
        };
        case.advance(rule);
        case
    }

    pub(crate) fn needs(&self, variant: usize, round: u32) -> bool {
        self.round == Some(round) && self.next_rounds[variant] == Some(round)
    }

    pub(crate) fn warm_up(&self, variant: usize) -> Option<&Measurement> {
        self.measurements
            .iter()
            .take_while(|earlier| earlier.is_warm_up())
            .find(|earlier| earlier.variant == variant)
    }

    pub(crate) fn add(&mut self, measurement: Measurement) {
        self.next_rounds[measurement.variant] = next_round(&measurement);
        if self.measurements.is_empty() {
            self.measurements.reserve_exact(self.next_rounds.len());
        }
        self.measurements.push(measurement);
    }

    /// Finds the round to run next. The rule is asked only between whole rounds.
    pub(crate) fn advance(&mut self, rule: &Rule) {
        self.round = self
            .next_rounds
            .iter()
            .flatten()
            .copied()
            .min()
            .filter(|&round| {
                let is_begun = self
                    .measurements
                    .last()
                    .is_some_and(|last| last.round == round);
                is_begun || round <= 1 || !rule.stopping.is_decided(&self.measurements, round - 1)
            });
    }
}

fn next_round(measurement: &Measurement) -> Option<u32> {
    matches!(measurement.outcome, Outcome::Measured(_)).then(|| measurement.round.saturating_add(1))
}
