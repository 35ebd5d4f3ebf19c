//! Where one case stands: which round it is in, and which variants that round still lacks.

use std::time::Duration;

use benchforge_compare::{CaseRules, Stopping};
use benchforge_results::{Measurement, Outcome};

use crate::found::FoundCases;
use crate::{Harness, Sampling};

/// How cases move from round to round.
pub(crate) struct Rule {
    pub stopping: Stopping,
    pub exceptions: CaseRules,
    pub first_round: u32,
}

/// A case while a worker has it. Where it stands follows from its measurements, so resuming is free.
pub(crate) struct Case {
    pub index: usize,
    /// In the order of their rounds.
    pub measurements: Vec<Measurement>,
    pub found: FoundCases,
    sides: Vec<Side>,
    /// The round that is under way, or `None` once the case is done.
    pub round: Option<u32>,
    /// How that round is measured, in the harness's terms.
    pub sampling: u32,
    /// How many warm-ups each variant must have before the harness is asked again.
    trials: Option<usize>,
    rounds_wanted: u32,
    /// The timed rounds that this process has run, and its share of their time.
    cost: (u32, Duration),
}

/// Where one variant stands in a case.
#[derive(Default)]
struct Side {
    /// Whether it has the case, and has neither failed nor skipped it.
    is_live: bool,
    warm_ups: usize,
    last_round: u32,
    /// Earlier rounds that were lost with a damaged line of the journal.
    lost: Vec<u32>,
    /// Whether this process has seen which files it uses.
    is_traced: bool,
}

impl Side {
    fn add(&mut self, measurement: &Measurement) {
        self.is_live &= matches!(measurement.outcome, Outcome::Measured(_));
        self.warm_ups += usize::from(measurement.is_warm_up());
        self.lost.retain(|&round| round != measurement.round);
        // A larger gap is no loss, but a number that was damaged.
        let first_lost = self.last_round.saturating_add(1);
        self.lost
            .extend((first_lost..measurement.round).take(1 << 10));
        self.last_round = self.last_round.max(measurement.round);
    }

    fn next_round(&self) -> Option<u32> {
        let next = self.lost.first().copied();
        (self.is_live).then(|| next.unwrap_or(self.last_round.saturating_add(1)))
    }
}

impl Case {
    pub(crate) fn new(
        index: usize,
        (mut measurements, found): (Vec<Measurement>, FoundCases),
        harness: &dyn Harness,
        rule: &Rule,
    ) -> Self {
        let side = |variant| Side {
            is_live: harness.has_case(index, variant),
            ..Side::default()
        };
        let mut sides: Vec<_> = (0..harness.variants().len()).map(side).collect();
        measurements.sort_by_key(|measurement| measurement.round);
        for measurement in &measurements {
            sides[measurement.variant].add(measurement);
        }
        let mut case = Self {
            index,
            measurements,
            found,
            sides,
            round: None,
            sampling: 0,
            trials: Some(0),
            rounds_wanted: 0,
            cost: Default::default(),
        };
        case.advance(harness, rule);
        case
    }

    /// The case with this index in a batch, which ascends.
    pub(crate) fn find(batch: &[Self], index: usize) -> &Self {
        &batch[Self::slot(batch, index)]
    }

    pub(crate) fn slot(batch: &[Self], index: usize) -> usize {
        batch.partition_point(|earlier| earlier.index < index)
    }

    pub(crate) fn needs(&self, variant: usize, round: u32) -> bool {
        let side = &self.sides[variant];
        self.round == Some(round)
            && match self.trials {
                Some(trials) => side.is_live && side.warm_ups < trials,
                None => side.next_round() == Some(round),
            }
    }

    pub(crate) fn warm_up(&self, variant: usize) -> Option<&Measurement> {
        self.warm_ups().find(|earlier| earlier.variant == variant)
    }

    fn warm_ups(&self) -> impl Iterator<Item = &Measurement> {
        self.measurements.iter().take_while(|it| it.is_warm_up())
    }

    pub(crate) fn is_traced(&self, variant: usize) -> bool {
        self.sides[variant].is_traced
    }

    pub(crate) fn was_run(&self, variant: usize) -> bool {
        let side = &self.sides[variant];
        side.warm_ups > 0 || side.last_round > 0
    }

    /// Takes in a measurement, and the case's share of the time that its job took.
    pub(crate) fn add(&mut self, measurement: Measurement, time: Duration) {
        let side = &mut self.sides[measurement.variant];
        side.add(&measurement);
        side.is_traced = true;
        if !measurement.is_warm_up() {
            self.cost.1 += time;
        }
        if self.measurements.is_empty() {
            self.measurements.reserve_exact(self.sides.len());
        }
        let place = (self.measurements).partition_point(|it| it.round <= measurement.round);
        self.measurements.insert(place, measurement);
    }

    /// Finds the round to run next. The rule is asked only between whole rounds.
    pub(crate) fn advance(&mut self, harness: &dyn Harness, rule: &Rule) {
        self.cost.0 += u32::from(self.round.is_some_and(|round| round > 0));
        if self.trials.is_some() {
            self.plan_trial(harness, rule);
        }
        let next = self.sides.iter().filter_map(Side::next_round).min();
        self.round = match (next, self.trials) {
            (None, _) => None,
            (Some(_), Some(_)) => Some(0),
            (Some(round), None) => {
                let name = harness.case_name(self.index);
                let wanted = (rule.stopping).rounds_wanted(&name, &self.measurements, round - 1);
                let live = self.sides.iter().filter(|side| side.is_live).count();
                let can_compare = self.sides[0].is_live && live >= self.sides.len().min(2);
                let for_found = self.found.rounds_wanted(round, &rule.stopping);
                let wanted = wanted.max(if can_compare { for_found } else { 0 });
                let is_begun = (self.measurements.last()).is_some_and(|last| last.round >= round);
                self.rounds_wanted = wanted.max((is_begun || round == 1).into());
                Some(round).filter(|_| self.rounds_wanted > 0)
            }
        };
    }

    /// Shows the harness the trials that every variant has made, and notes whether it wants another.
    fn plan_trial(&mut self, harness: &dyn Harness, rule: &Rule) {
        let live = self.sides.iter().filter(|side| side.is_live);
        let made = live.map(|side| side.warm_ups).min().unwrap_or(0);
        let mut counts = vec![0; if made > 0 { self.sides.len() } else { 0 }];
        let whole = self.warm_ups().filter(|warm_up| {
            made > 0 && {
                counts[warm_up.variant] += 1;
                counts[warm_up.variant] <= made
            }
        });
        (self.sampling, self.trials) = match harness.sampling(self.index, &Vec::from_iter(whole)) {
            Sampling::Trial(sampling) if rule.first_round == 0 => (sampling, Some(made + 1)),
            Sampling::Trial(sampling) | Sampling::Settled(sampling) => (sampling, None),
        };
    }

    /// How long its remaining rounds will take, once the rule has something to go by.
    pub(crate) fn time_left(&self, rule: &Rule) -> Option<Duration> {
        let Some(round) = self.round else {
            return Some(Duration::ZERO);
        };
        let per_round = self.cost.1.checked_div(self.cost.0)?;
        (rule.stopping.can_foresee(round.saturating_sub(1))).then(|| per_round * self.rounds_wanted)
    }
}
