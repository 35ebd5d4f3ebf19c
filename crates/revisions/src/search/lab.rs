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
                });
            }
            _ if is_traced || matches!(finding.verdict, Verdict::Failed | Verdict::Missing) => {
                unknown.push(finding.case);
            }
            _ => {}
        }
    }
    let traced: BTreeSet<_> = suspects.iter().map(|it| it.case.as_str()).collect();
    unknown.retain(|case| !traced.contains(case));
    unknown.dedup();
    (suspects, unknown)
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
    /// Two or three revisions, oldest first.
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
