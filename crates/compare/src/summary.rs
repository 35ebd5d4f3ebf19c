//! The figures of a run that has nothing to be compared with.

use benchforge_results::{Case, Results};

use crate::comparison::{Conclusion, Options, listing};
use crate::finding::describe;
use crate::names::{natural_order, sorted_cases};
use crate::side::{Sample, Side, is_sound};
use crate::statistics::{self, Estimate};

/// One metric of one case, or a case without values.
#[derive(Clone, Debug)]
pub struct Figure<'a> {
    /// The case's name.
    pub case: &'a str,
    /// An index into [`Results::cases`].
    pub index: usize,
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
    /// The case of each figure that has a failure, in natural order.
    pub failed: Vec<&'a str>,
    options: Options,
}

impl<'a> Summary<'a> {
    /// Sums up every metric, or those that `options` names.
    pub fn new(results: &'a Results, options: &Options) -> Self {
        let cases = unsorted_cases(results).filter(|(_, _, case)| !is_sound(case));
        let figures = cases.flat_map(|case| figures_of(case, options));
        let failed = figures.filter(|it| it.failure.is_some());
        let mut failed: Vec<_> = failed.map(|figure| figure.case).collect();
        failed.sort_by(|a, b| natural_order(a, b));
        Self {
            results,
            failed,
            options: options.clone(),
        }
    }

    /// The figures, by case in natural order.
    ///
    /// Each is worked out when it is asked for, as together they are larger than the results.
    pub fn figures(&self) -> impl Iterator<Item = Figure<'a>> {
        sorted_cases(self.results).flat_map(|case| figures_of(case, &self.options))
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
        if self.results.cases.is_empty() {
            warnings.push("the results hold no case".into());
        } else if (self.results.cases.values()).all(|it| Side::of(it, 0).skipped.is_some()) {
            warnings.push("every case was skipped, so nothing was measured".into());
        }
        warnings.extend(listing("a failure in", self.failed.iter().copied()));
        warnings
    }
}

fn unsorted_cases(results: &Results) -> impl Iterator<Item = (usize, &str, &Case)> {
    (results.cases.iter().enumerate()).map(|(index, (name, case))| (index, name.as_str(), case))
}

/// A case has at least one figure.
fn figures_of<'a>(
    (index, case, measurements): (usize, &'a str, &'a Case),
    options: &Options,
) -> Vec<Figure<'a>> {
    let Side {
        failure,
        skipped,
        mut samples,
        ..
    } = Side::of(measurements, 0);
    samples.retain(|_, sample| options.metrics.is_empty() || options.wants(sample.metric));
    if failure.is_some() || samples.is_empty() {
        return vec![Figure {
            case,
            index,
            sample: None,
            median: None,
            failure: failure.map(|failure| describe(Some(failure))),
            skipped,
        }];
    }
    let figure = |sample: Sample<'a>| {
        let median = sample
            .is_finite()
            .then(|| statistics::median(&sample.values));
        let fails = median.is_none() && options.wants(sample.metric);
        Figure {
            case,
            index,
            sample: Some(sample),
            median,
            failure: fails.then(|| describe(None)),
            skipped,
        }
    };
    samples.into_values().map(figure).collect()
}
