//! Every measurement as a flat record.

use std::collections::HashMap;
use std::io;

use benchforge_compare::sorted_cases;
use benchforge_results::{Direction, Outcome, Results};

use crate::{Field, Records};

/// A record for each value, failure and skip, sorted by case, variant and round.
pub struct Export<'a>(pub &'a Results);

impl Records for Export<'_> {
    fn columns(&self) -> &'static [&'static str] {
        &[
            "case",
            "variant",
            "round",
            "process",
            "device",
            "metric",
            "unit",
            "direction",
            "value",
            "samples",
            "failure",
            "log",
            "skipped",
            "detail",
            "gate",
            "found_in",
            "incomplete",
        ]
    }

    fn records(&self, write: &mut dyn FnMut(&[Field]) -> io::Result<()>) -> io::Result<()> {
        let found = self.0.found.iter();
        let found_in: HashMap<_, _> = found
            .flat_map(|(planned, found)| found.iter().map(move |case| (case.as_str(), planned)))
            .collect();
        for (_, case, measurements) in sorted_cases(self.0) {
            let mut measurements: Vec<_> = measurements.iter().collect();
            measurements.sort_by_key(|one| (one.variant, one.round, one.process));
            for one in measurements {
                let skipped = match &one.outcome {
                    Outcome::Skipped(reason) => Some(reason),
                    Outcome::Measured(_) | Outcome::Failed(_) => None,
                };
                let values = one.values().iter().map(Some);
                for value in values.chain(one.values().is_empty().then_some(None)) {
                    let metric = value.map(|value| &value.metric);
                    let direction = metric.map(|metric| match metric.direction {
                        Direction::Lower => "lower",
                        Direction::Unknown => "unknown",
                        Direction::Higher => "higher",
                    });
                    write(&[
                        case.into(),
                        (&self.0.variants[one.variant]).into(),
                        one.round.into(),
                        one.process.into(),
                        one.device.as_deref().into(),
                        metric.map(|metric| &metric.name).into(),
                        metric.map(|metric| &metric.unit).into(),
                        direction.into(),
                        value.map(|value| value.value).into(),
                        Field::Numbers(value.map_or(&[], |value| &value.samples)),
                        one.failure().map(|failure| &failure.message).into(),
                        one.failure()
                            .and_then(|failure| failure.log.as_ref())
                            .into(),
                        skipped.into(),
                        one.detail.as_ref().map(|detail| detail.get()).into(),
                        metric.map(|metric| metric.gate).into(),
                        found_in.get(case).copied().into(),
                        self.0.gaps.first().into(),
                    ])?;
                }
            }
        }
        Ok(())
    }
}
