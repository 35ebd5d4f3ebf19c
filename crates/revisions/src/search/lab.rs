//! What the search is given, and what it asks for.

use std::collections::BTreeSet;

use benchforge_compare::statistics::Estimate;
use benchforge_compare::{Comparison, Verdict};
use benchforge_results::Direction;

/// One metric of one case that is worse at the last revision than at the first.
#[derive(Clone, Debug)]
pub struct Suspect {
    /// The case's name.
    pub case: String,
    /// The metric's name.
    pub metric: String,
    /// Which way the metric is better.
    pub direction: Direction,
    /// The smallest change that matters, as a fraction.
    pub threshold: f64,
    /// How much worse it is, as a fraction.
    pub change: Estimate,
    /// Its values at the first revision and at the last, each in rising order.
    pub values: [Vec<f64>; 2],
}

/// What a comparison of the two ends gives to trace, and the other cases that may have got slower.
pub fn suspects<'a>(comparison: &Comparison<'a>) -> (Vec<Suspect>, Vec<&'a str>) {
    let (mut suspects, mut unknown) = (Vec::new(), Vec::new());
    for finding in &comparison.findings {
        let is_traced = finding.verdict == Verdict::Regressed || finding.is_suspect();
        match finding.metric.zip(finding.change) {
            Some((metric, change)) if is_traced && change.value > finding.threshold => {
                suspects.push(Suspect {
                    case: finding.case.into(),
                    metric: metric.name.clone(),
                    direction: metric.direction,
                    threshold: finding.threshold,
                    change,
                    values: [&finding.baseline, &finding.candidate]
                        .map(|sample| sample.iter().flat_map(|it| it.values.clone()).collect()),
                });
            }
            _ if is_traced || matches!(finding.verdict, Verdict::Failed | Verdict::Missing) => {
                unknown.push(finding.case);
            }
            _ => {}
        }
    }
    drop_second_clocks(&mut suspects);
    let traced: BTreeSet<_> = suspects.iter().map(|it| it.case.as_str()).collect();
    unknown.retain(|case| !traced.contains(case));
    unknown.dedup();
    (suspects, unknown)
}

/// Where a case's wall clock and its CPU time show the same change, keeps only the first,
/// unless the other is far sharper, as CPU time is on a busy machine.
fn drop_second_clocks(suspects: &mut Vec<Suspect>) {
    let is_clock = |it: &Suspect| matches!(&*it.metric, "wall_time" | "real_time" | "cpu_time");
    let width = |it: &Suspect| it.change.high - it.change.low;
    suspects.dedup_by(|second, kept| {
        let is_echo = second.case == kept.case
            && (is_clock(second) && is_clock(kept))
            && (second.change.low <= kept.change.high && kept.change.low <= second.change.high);
        if is_echo && 2.0 * width(second) < width(kept) {
            std::mem::swap(second, kept);
        }
        is_echo
    });
}

/// Builds and measures revisions.
pub trait Lab {
    /// What ends the search.
    type Error;

    /// Measures the trial's revisions in turns, in fresh processes.
    fn measure(&mut self, trial: &Trial) -> Result<Answer, Self::Error>;
}

/// One request for measurements.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Trial<'a> {
    /// One, two or three revisions, oldest first.
    pub revisions: &'a [usize],
    /// What to measure in each.
    pub suspects: &'a [&'a Suspect],
    /// How many values to take of each.
    pub rounds: u32,
    /// Other revisions that later trials will name, soonest first. Their builds are worth keeping.
    pub later: &'a [usize],
}

/// What came of a [`Trial`].
#[derive(Clone, Debug)]
pub enum Answer {
    /// For each suspect and then for each revision, its values. A case that fails there has none.
    Values(Vec<Vec<Vec<f64>>>),
    /// This revision does not build, or cannot be measured at all.
    Unusable(usize),
}
