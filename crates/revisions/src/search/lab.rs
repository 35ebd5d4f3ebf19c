//! What the search is given, and what it asks for.

use std::collections::{BTreeSet, HashMap};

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
    let cpu_times = suspects.iter().filter(|it| it.metric == "cpu_time");
    let cpu_times: HashMap<_, _> = cpu_times.map(|it| (it.case.clone(), it.change)).collect();
    suspects.retain(|it| !(cpu_times.get(&it.case)).is_some_and(|&cpu| only_blurs(it, cpu)));
    let traced: BTreeSet<_> = suspects.iter().map(|it| it.case.as_str()).collect();
    unknown.retain(|case| !traced.contains(case));
    unknown.dedup();
    (suspects, unknown)
}

/// Whether this is the wall clock of a busy machine, which adds only noise to the change in CPU time.
fn only_blurs(Suspect { metric, change, .. }: &Suspect, cpu_time: Estimate) -> bool {
    let width = |it: &Estimate| it.high - it.low;
    matches!(&**metric, "wall_time" | "real_time")
        && width(change) > 2.0 * width(&cpu_time)
        && change.low <= cpu_time.high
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
