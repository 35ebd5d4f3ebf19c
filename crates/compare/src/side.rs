//! What one variant's processes said about one case.

use std::sync::LazyLock;

use benchforge_results::{Failure, Measurement, Metric, Outcome};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::clocks::cpu_share;
use crate::statistics::middle;
use crate::units::convert;

/// The values of one metric, one from each process.
#[derive(Clone, Debug)]
pub struct Sample<'a> {
    /// What was measured.
    pub metric: &'a Metric,
    /// The unit of `values`. A candidate's times are brought to the baseline's.
    pub unit: &'a str,
    /// The values in rising order. There is at least one.
    pub values: Vec<f64>,
    /// The repetitions behind the first value, in the metric's own unit.
    repetitions: &'a [f64],
}

impl<'a> Sample<'a> {
    /// The median, unless a value is NaN or infinite.
    pub fn median(&self) -> Option<f64> {
        self.is_finite().then(|| middle(&self.values))
    }

    /// What shows the noise, in rising order: the values or, of a lone process, its repetitions.
    ///
    /// Repetitions show only a part of the noise, so no verdict rests on them.
    pub fn spread(&self) -> Vec<f64> {
        let converted = |&value: &f64| convert(value, &self.metric.unit, self.unit);
        let mut repetitions: Vec<_> = self.repetitions.iter().filter_map(converted).collect();
        repetitions.retain(|value| value.is_finite());
        if self.values.len() > 1 || repetitions.is_empty() {
            return self.values.clone();
        }
        repetitions.sort_unstable_by(f64::total_cmp);
        repetitions
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.values.iter().all(|value| value.is_finite())
    }

    /// Changes the unit, unless that is impossible.
    pub(crate) fn convert(&mut self, unit: &'a str) -> Option<()> {
        if self.unit != unit {
            for value in &mut self.values {
                *value = convert(*value, self.unit, unit)?;
            }
            self.unit = unit;
        }
        Some(())
    }
}

/// Whether every process gave numbers, which spares a look at the [`Side`]s for trouble.
pub(crate) fn is_sound(measurements: &[Measurement]) -> bool {
    measurements.iter().all(|one| match &one.outcome {
        Outcome::Measured(values) => values.iter().all(|it| it.value.is_finite()),
        Outcome::Failed(_) | Outcome::Skipped(_) => false,
    })
}

/// A missing ISA is missing in every process. What comes and goes is an error, as when a check of
/// the output calls `SkipWithError`.
static SKIPPED_AT_TIMES: LazyLock<Failure> = LazyLock::new(|| Failure {
    message: "some processes skipped it, and others measured it".into(),
    log: None,
});

#[derive(Default)]
pub(crate) struct Side<'a> {
    /// The failure of the earliest round. One failure outweighs any number of values.
    pub failure: Option<&'a Failure>,
    /// Why it was skipped, if it was never measured.
    pub skipped: Option<&'a str>,
    /// Whether any process ran it to its end, warm-ups included.
    pub ran: bool,
    /// The [`cpu_share`] of each process that has one.
    pub cpu_shares: Vec<f64>,
    /// By their metric's name.
    pub samples: IndexMap<&'a str, Sample<'a>, FxBuildHasher>,
}

impl<'a> Side<'a> {
    /// The side of each of `variants` variants.
    pub fn all(measurements: &'a [Measurement], variants: usize) -> Vec<Self> {
        let mut sorted: Vec<_> = measurements.iter().collect();
        sorted.sort_by_key(|one| (one.variant, one.round));
        let mut rest = &sorted[..];
        let next = |variant| {
            let count = rest.partition_point(|one| one.variant <= variant);
            Self::new(rest.split_off(..count).unwrap_or_default())
        };
        (0..variants).map(next).collect()
    }

    pub fn of(measurements: &'a [Measurement], variant: usize) -> Self {
        let mut own = Vec::from_iter(measurements.iter().filter(|one| one.variant == variant));
        own.sort_by_key(|one| one.round);
        Self::new(&own)
    }

    /// Takes one variant's measurements in the order of their rounds.
    fn new(own: &[&'a Measurement]) -> Self {
        let mut side = Self::default();
        for measurement in own {
            match &measurement.outcome {
                Outcome::Failed(failure) => side.failure = side.failure.or(Some(failure)),
                Outcome::Skipped(reason) => side.skipped = side.skipped.or(Some(reason)),
                Outcome::Measured(_) => side.ran = true,
            }
            (side.cpu_shares).extend(cpu_share(measurement).filter(|_| !measurement.is_warm_up()));
            for value in measurement
                .values()
                .iter()
                .filter(|_| !measurement.is_warm_up())
            {
                let metric = &*value.metric;
                let sample = side.samples.entry(&metric.name).or_insert_with(|| Sample {
                    metric,
                    unit: &metric.unit,
                    values: Vec::with_capacity(own.len()),
                    repetitions: &value.samples,
                });
                let value = convert(value.value, &metric.unit, sample.unit);
                sample.values.push(value.unwrap_or(f64::NAN));
            }
        }
        if side.ran && side.skipped.take().is_some() {
            side.failure.get_or_insert(&SKIPPED_AT_TIMES);
        }
        for sample in side.samples.values_mut() {
            sample.values.sort_unstable_by(f64::total_cmp);
        }
        side
    }

    /// Whether another round could add anything.
    pub fn is_live(&self) -> bool {
        self.failure.is_none() && self.skipped.is_none()
    }
}
