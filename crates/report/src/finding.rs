//! One finding as the cells of a row.

use benchforge_compare::{Comparison, Finding, Remark, Sample, Throughput};
use benchforge_results::Direction;

use crate::number::{or_blank, percent, quantity, span, throughput};

/// Marks a value that was worked out from the baseline's and the change.
pub(crate) const DERIVED: char = '~';

pub(crate) const COLUMNS: [&str; 10] = [
    "case",
    "variant",
    "metric",
    "baseline",
    "candidate",
    "throughput",
    "change",
    "90% interval",
    "verdict",
    "note",
];

/// A finding's text for each of [`COLUMNS`].
pub(crate) fn cells(comparison: &Comparison, finding: &Finding) -> [String; 10] {
    let variants = &comparison.results.variants;
    let ([base, new], is_derived) = typical(finding);
    let show = |value: Option<f64>, sample: &Option<Sample>| {
        or_blank(value.zip(sample.as_ref()), |(value, it)| {
            quantity(value, it.unit)
        })
    };
    let mark = or_blank(is_derived.then_some(DERIVED), String::from);
    [
        finding.case.to_owned(),
        or_blank((variants.len() > 2).then_some(finding.variant), |at| {
            variants[at].clone()
        }),
        or_blank(finding.metric, |metric| metric.name.clone()),
        show(base, &finding.baseline),
        mark + &show(new, &finding.candidate),
        throughput(rate(comparison, finding)),
        or_blank(finding.change, |change| percent(change.value)),
        span(finding.interval(), percent),
        finding.verdict.name().to_owned(),
        or_blank(finding.remark, |remark| remark.to_string()),
    ]
}

/// The candidate's throughput.
pub(crate) fn rate<'a>(comparison: &Comparison<'a>, finding: &Finding) -> Option<Throughput<'a>> {
    let time = finding.candidate.as_ref()?;
    let case = &comparison.results.cases[finding.case];
    Throughput::beside(case, finding.variant, time.median()?, time.unit)
}

/// A value for each side that agrees with the change, and whether the candidate's is derived.
///
/// The change comes from all pairs of values, so in noisy data it is not that of the two medians.
pub(crate) fn typical(finding: &Finding) -> ([Option<f64>; 2], bool) {
    let is_rate = (finding.metric).is_some_and(|it| it.direction == Direction::Higher);
    let cost = |value: f64| if is_rate { value.recip() } else { value };
    let centre = |sample: &Option<Sample>| match (sample.as_ref()?, finding.remark) {
        (Sample { values, .. }, Some(Remark::SometimesSlow(_))) => {
            let total: f64 = values.iter().map(|&value| cost(value)).sum();
            Some(cost(total / values.len() as f64))
        }
        (sample, _) => sample.median(),
    };
    let centres = [centre(&finding.baseline), centre(&finding.candidate)];
    if let ([Some(base), Some(new)], Some(change)) = (centres, finding.change)
        && base > 0.0
        && new > 0.0
        && change.value > -1.0
        && seem_to_differ(cost(new) / cost(base) - 1.0, change.value)
    {
        return (
            [Some(base), Some(cost(cost(base) * (1.0 + change.value)))],
            true,
        );
    }
    (centres, false)
}

/// Whether a reader who works out one change would doubt the other.
fn seem_to_differ(one: f64, other: f64) -> bool {
    let gap = (one - other).abs();
    gap > f64::max(0.003, 0.03 * other.abs()) || (one * other < 0.0 && gap > 0.001)
}
