//! The figures of a run that has nothing to be compared with.

use benchforge_results::Results;

use crate::comparison::{Conclusion, Options, listing};
use crate::finding::describe;
use crate::names::sorted_cases;
use crate::side::{Sample, Side};
use crate::statistics::{self, Estimate};

/// One metric of one case, or a case without values.
#[derive(Clone, Debug)]
pub struct Figure<'a> {
    /// The case's name.
    pub case: &'a str,
    /// The values, unless the case failed, was skipped or ran untimed.
    pub sample: Option<Sample<'a>>,
    /// Their median.
    pub median: Option<Estimate>,
    /// Why the case failed, if it did.
    pub failure: Option<&'a str>,
    /// Why the case was skipped, if it was.
    pub skipped: Option<&'a str>,
}

impl Figure<'_> {
    /// The ends of the median's interval. One process gives none.
    pub fn interval(&self) -> Option<(f64, f64)> {
        let several = self.sample.as_ref()?.values.len() > 1;
        self.median
            .filter(|_| several)
            .map(|median| (median.low, median.high))
    }
}

/// Medians and intervals of the first variant.
#[derive(Clone, Debug)]
pub struct Summary<'a> {
    /// What was summed up.
    pub results: &'a Results,
    /// The figures, by case in natural order.
    pub figures: Vec<Figure<'a>>,
}

impl<'a> Summary<'a> {
    /// Sums up every metric, or those that `options` names.
    pub fn new(results: &'a Results, options: &Options) -> Self {
        let mut figures = Vec::new();
        for (case, measurements) in sorted_cases(results) {
            let Side {
                failure,
                skipped,
                mut samples,
                ..
            } = Side::of(measurements, 0);
            samples.retain(|_, sample| options.metrics.is_empty() || options.wants(sample.metric));
            if failure.is_some() || samples.is_empty() {
                let failure = failure.map(|failure| describe(Some(failure)));
                figures.push(Figure {
                    case,
                    sample: None,
                    median: None,
                    failure,
                    skipped,
                });
                continue;
            }
            figures.extend(samples.into_values().map(|sample| {
                let median = sample
                    .is_finite()
                    .then(|| statistics::median(&sample.values));
                let fails = median.is_none() && options.wants(sample.metric);
                let failure = fails.then(|| describe(None));
                Figure {
                    case,
                    sample: Some(sample),
                    median,
                    failure,
                    skipped,
                }
            }));
        }
        Self { results, figures }
    }

    /// [`Conclusion::Incomplete`] if anything failed or is missing.
    pub fn conclusion(&self) -> Conclusion {
        if self.warnings().is_empty() {
            Conclusion::Pass
        } else {
            Conclusion::Incomplete
        }
    }

    /// What failed or is missing, a sentence each.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.results.gaps.clone();
        if self.figures.is_empty() {
            warnings.push("the results hold no case".into());
        } else if self.figures.iter().all(|figure| figure.skipped.is_some()) {
            warnings.push("every case was skipped, so nothing was measured".into());
        }
        let failed = self
            .figures
            .iter()
            .filter(|figure| figure.failure.is_some());
        warnings.extend(listing("a failure in", failed.map(|figure| figure.case)));
        warnings
    }
}
