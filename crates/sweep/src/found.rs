//! The cases that were found in the output of one planned case.

use benchforge_compare::Stopping;
use benchforge_results::{Measurement, Outcome};
use indexmap::IndexMap;

/// The failure of a case that comes and goes, as its values would stand for only some processes.
const NOT_ALWAYS: &str = "some processes printed it, and others did not";

/// By their full names.
#[derive(Default)]
pub(crate) struct FoundCases(IndexMap<String, FoundCase>);

#[derive(Default)]
struct FoundCase {
    measurements: Vec<Measurement>,
    /// Its values are no longer recorded, so it ends as it would have in a job of its own.
    is_decided: bool,
}

impl FoundCases {
    pub(crate) fn new(cases: impl Iterator<Item = (String, Vec<Measurement>)>) -> Self {
        let mut found = Self::default();
        for (name, measurements) in cases {
            found.0.entry(name).or_default().measurements = measurements;
        }
        found
    }

    pub(crate) fn into_cases(self) -> impl Iterator<Item = (String, Vec<Measurement>)> {
        self.0
            .into_iter()
            .map(|(name, case)| (name, case.measurements))
    }

    /// Takes in what the process of `planned` printed, and returns what of it is to be recorded.
    /// `is_first` says whether that is the first process of its variant.
    pub(crate) fn add(
        &mut self,
        planned: &Measurement,
        is_first: bool,
        mut printed: IndexMap<String, Outcome>,
    ) -> Vec<(String, Measurement)> {
        if !matches!(planned.outcome, Outcome::Measured(_)) {
            return Vec::new();
        }
        for name in printed.keys() {
            self.0.entry(name.clone()).or_default();
        }
        let mut recorded = Vec::new();
        for (name, case) in &mut self.0 {
            let last = (case.measurements.iter()).rfind(|it| it.variant == planned.variant);
            let outcome = match (printed.swap_remove(name), last) {
                (_, Some(last)) if last.failure().is_some() => continue,
                (None, None) => continue,
                (None, Some(_)) => Outcome::failed(NOT_ALWAYS),
                (Some(_), None) if !is_first => Outcome::failed(NOT_ALWAYS),
                (
                    Some(Outcome::Measured(_)),
                    Some(Measurement {
                        outcome: Outcome::Measured(_),
                        ..
                    }),
                ) if case.is_decided => continue,
                (Some(outcome), _) => outcome,
            };
            let measurement = Measurement {
                outcome,
                detail: None,
                device: planned.device.clone(),
                ..*planned
            };
            case.measurements.push(measurement.clone());
            recorded.push((name.clone(), measurement));
        }
        recorded
    }

    /// Notes which cases are decided before `round`, and guesses how many rounds the others need.
    pub(crate) fn rounds_wanted(&mut self, round: u32, stopping: &Stopping) -> u32 {
        if self.0.is_empty() {
            return 0;
        }
        let stopping = stopping.shared_among(self.0.len());
        let wanted = |(name, case): (&String, &mut FoundCase)| {
            let rounds = case
                .measurements
                .iter()
                .map(|it| it.round)
                .max()
                .unwrap_or(0);
            // One that got nothing from a whole round has failed wherever it is printed.
            let wanted = match round.saturating_sub(rounds) {
                0 | 1 => stopping.rounds_wanted(name, &case.measurements, rounds),
                _ => 0,
            };
            // The rule is asked only between whole rounds.
            case.is_decided = wanted == 0 && rounds < round;
            wanted
        };
        let open = self.0.iter_mut().filter(|(_, case)| !case.is_decided);
        open.map(wanted).max().unwrap_or(0)
    }
}
