//! One metric of one case, set against the baseline.

use std::fmt;

use benchforge_results::{Direction, Failure, Metric};

use crate::change::{worsening, worsening_at};
use crate::clocks::{CPU_TIME, Clocks, REAL_TIME};
use crate::side::{Sample, Side};
use crate::slow_mode::SlowMode;
use crate::statistics::{self, ALPHA, Estimate, Level, middle};

/// What a comparison says of one metric of one case. The order is that of urgency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    /// Significantly worse, by more than the threshold.
    Regressed,
    /// A side crashed, hung, reported an error or gave no usable number.
    Failed,
    /// Only the baseline has it.
    Missing,
    /// It moved, but there are too few processes for a test.
    Unconfirmed,
    /// The data show neither a change nor its absence.
    Inconclusive,
    /// Significantly better, by more than the threshold.
    Improved,
    /// Only the candidate has it.
    New,
    /// Only the baseline has it, and the user said that it may be missing.
    Removed,
    /// The whole interval lies within the threshold.
    Unchanged,
}

impl Verdict {
    /// Its name in every output format.
    pub fn name(self) -> &'static str {
        match self {
            Self::Regressed => "regressed",
            Self::Failed => "failed",
            Self::Missing => "missing",
            Self::Unconfirmed => "unconfirmed",
            Self::Inconclusive => "inconclusive",
            Self::Improved => "improved",
            Self::New => "new",
            Self::Removed => "removed",
            Self::Unchanged => "unchanged",
        }
    }
}

/// What a verdict's numbers do not say.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Remark<'a> {
    /// Only the candidate fails. No [`Failure`] means a value that is NaN or infinite.
    CandidateFails(Option<&'a Failure>),
    /// Only the baseline fails.
    BaselineFails(Option<&'a Failure>),
    /// Both sides fail; this is the candidate's failure.
    BothFail(Option<&'a Failure>),
    /// The side that lacks the case skipped it, for this reason.
    Skipped(&'a str),
    /// The sides disagree on the unit, or do not both know which way is better.
    Incomparable,
    /// Both sides are zero, so nothing was learnt.
    BothZero,
    /// The candidate fell to zero, which is more often a broken benchmark than a gain.
    CandidateZero,
    /// Some values are zero.
    SomeZero,
    /// The interval alone shows a change, but among so many tests that may be chance.
    MayBeChance,
    /// There are too few processes to show anything.
    TooFewProcesses,
    /// It may be better, and is shown to be no worse than the threshold.
    NoWorse,
    /// Only some processes are much slower. The change is then that of the mean.
    SometimesSlow(SlowMode),
    /// Real time is judged, because the benchmark's own thread does not do all the work.
    WorksElsewhere,
}

impl fmt::Display for Remark<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::CandidateFails(failure) => write!(f, "candidate: {}", describe(failure)),
            Self::BaselineFails(failure) => write!(f, "only the baseline: {}", describe(failure)),
            Self::BothFail(failure) => write!(f, "both sides: {}", describe(failure)),
            Self::Skipped(reason) => write!(f, "skipped on one side: {reason}"),
            Self::Incomparable => f.write_str("the sides differ in unit or direction"),
            Self::BothZero => f.write_str("zero on both sides"),
            Self::CandidateZero => f.write_str("the candidate gives zero"),
            Self::SomeZero => f.write_str("some values are zero"),
            Self::MayBeChance => f.write_str("too few rounds to rule out chance"),
            Self::TooFewProcesses => f.write_str("too few processes to tell"),
            Self::NoWorse => f.write_str("no worse, and perhaps better"),
            Self::SometimesSlow(SlowMode {
                baseline,
                candidate,
            }) => write!(
                f,
                "on average: {} of {} processes are much slower, against {} of {}",
                candidate.count, candidate.of, baseline.count, baseline.of
            ),
            Self::WorksElsewhere => f.write_str("its own thread does not run all this time"),
        }
    }
}

/// A failure in one line. Its log is left out, as that name depends on the order of the jobs.
pub(crate) fn describe(failure: Option<&Failure>) -> &str {
    failure.map_or("a value is NaN or infinite", |failure| &failure.message)
}

/// The verdict on one metric of one case of one candidate.
#[derive(Clone, Debug)]
pub struct Finding<'a> {
    /// The case's name.
    pub case: &'a str,
    /// The candidate, as an index into the results' variants.
    pub variant: usize,
    /// The metric, unless neither side got as far as a value.
    pub metric: Option<&'a Metric>,
    /// The baseline's values.
    pub baseline: Option<Sample<'a>>,
    /// The candidate's values.
    pub candidate: Option<Sample<'a>>,
    /// How much worse the candidate is, as a fraction of the baseline; below zero it is better.
    /// It is infinite where the baseline is zero.
    pub change: Option<Estimate>,
    /// The two-sided Mann-Whitney p-value before any correction, if a test was possible.
    pub p_value: Option<f64>,
    /// The smallest change that matters in this case, as a fraction.
    pub threshold: f64,
    /// The verdict.
    pub verdict: Verdict,
    /// Anything else that a reader must know.
    pub remark: Option<Remark<'a>>,
    /// Whether it is on real time only because CPU time cannot stand for that.
    pub(crate) checks_cpu_time: bool,
}

impl<'a> Finding<'a> {
    /// The ends of the change's interval. One process a side gives none.
    pub fn interval(&self) -> Option<(f64, f64)> {
        let (base, new) = self.values()?;
        self.change
            .filter(|_| base.len() * new.len() > 1)
            .map(|change| (change.low, change.high))
    }

    /// Whether the data show neither a regression nor that there is none.
    pub fn is_suspect(&self) -> bool {
        matches!(self.verdict, Verdict::Unconfirmed | Verdict::Inconclusive)
            && (self.change.is_some_and(|it| it.high > self.threshold)
                || matches!(
                    self.remark,
                    Some(Remark::CandidateZero | Remark::TooFewProcesses)
                ))
    }

    /// The processes of the side that has more.
    pub(crate) fn processes(&self) -> usize {
        self.values()
            .map_or(0, |(base, new)| base.len().max(new.len()))
    }

    /// The most by which the candidate may be worse, at another level than the interval's.
    pub(crate) fn upper_bound(&self, level: Level) -> f64 {
        let bound = |((base, new), metric): (_, &Metric)| {
            worsening_at(level, base, new, metric.direction).high
        };
        self.values().zip(self.metric).map_or(f64::INFINITY, bound)
    }

    fn values(&self) -> Option<(&[f64], &[f64])> {
        Some((
            &self.baseline.as_ref()?.values,
            &self.candidate.as_ref()?.values,
        ))
    }

    /// Whether this is one of the tests that share the false discovery rate.
    pub(crate) fn is_testable(&self) -> bool {
        let enough = |(base, new): (&[f64], &[f64])| {
            statistics::smallest_p_value(base.len(), new.len()) <= ALPHA
        };
        self.change.is_some() && self.values().is_some_and(enough)
    }

    pub(crate) fn test(&self) -> Option<f64> {
        let (base, new) = self.values().filter(|_| self.is_testable())?;
        Some(match self.remark {
            Some(Remark::SometimesSlow(mode)) => mode.p_value(),
            _ => statistics::mann_whitney(base, new),
        })
    }

    /// Whether more values, or a significant test, could still change the verdict.
    pub(crate) fn is_open(&self) -> bool {
        matches!(self.verdict, Verdict::Unconfirmed | Verdict::Inconclusive)
            && !matches!(self.remark, Some(Remark::BothZero | Remark::CandidateZero))
    }

    /// Takes note of the test's outcome.
    pub(crate) fn settle(&mut self, is_significant: bool) {
        let Some(change) = self.change.filter(|_| self.is_open()) else {
            return;
        };
        let is_large = change.value.abs() > self.threshold;
        if is_significant && is_large && change.value > 0.0 {
            self.verdict = Verdict::Regressed;
        } else if !self.is_suspect() && is_significant && is_large {
            self.verdict = Verdict::Improved;
        } else if !self.is_suspect() {
            self.remark.get_or_insert(Remark::NoWorse);
        } else if is_large && change.low > 0.0 {
            self.remark.get_or_insert(Remark::MayBeChance);
        }
    }

    /// Lets one process a side stand as it looks, which is all that two saved files can give.
    pub(crate) fn take_at_face_value(&mut self) {
        if self.remark == Some(Remark::TooFewProcesses) && self.processes() == 1 {
            self.remark = None;
            if self.verdict == Verdict::Inconclusive {
                self.verdict = Verdict::Unchanged;
            }
        }
    }

    /// Gives every verdict that needs no test.
    fn weigh(&mut self, base: &Side<'a>, new: &Side<'a>) {
        let fails = |side: &Side, sample: &Option<Sample>| {
            side.failure.is_some() || sample.as_ref().is_some_and(|sample| !sample.is_finite())
        };
        let failure = match (fails(base, &self.baseline), fails(new, &self.candidate)) {
            (true, true) => Some(Remark::BothFail(new.failure)),
            (false, true) => Some(Remark::CandidateFails(new.failure)),
            (true, false) => Some(Remark::BaselineFails(base.failure)),
            (false, false) => None,
        };
        (self.verdict, self.remark) = match (&self.baseline, &mut self.candidate) {
            (_, None) if new.failure.is_none() && !new.ran => (
                Verdict::Missing,
                new.skipped.map(Remark::Skipped).or(failure),
            ),
            _ if failure.is_some() => (Verdict::Failed, failure),
            (None, None) => (Verdict::New, base.skipped.map(Remark::Skipped)),
            (Some(_), None) => (Verdict::Missing, None),
            (None, Some(_)) => (Verdict::New, base.skipped.map(Remark::Skipped)),
            (Some(base), Some(new)) => {
                let direction = base.metric.direction;
                let agree = direction == new.metric.direction && direction != Direction::Unknown;
                if !agree || new.convert(base.unit).is_none() {
                    (Verdict::Failed, Some(Remark::Incomparable))
                } else {
                    let (change, remark) =
                        estimate(&base.values, &new.values, direction, self.threshold);
                    self.change = Some(change);
                    (self.untested_verdict(change, remark), remark)
                }
            }
        };
    }

    fn untested_verdict(&self, change: Estimate, remark: Option<Remark>) -> Verdict {
        let is_within = -self.threshold <= change.low && change.high <= self.threshold;
        if matches!(remark, Some(Remark::BothZero | Remark::CandidateZero)) {
            Verdict::Inconclusive
        } else if is_within && remark != Some(Remark::TooFewProcesses) {
            Verdict::Unchanged
        } else if change.value.abs() > self.threshold && !self.is_testable() {
            Verdict::Unconfirmed
        } else {
            Verdict::Inconclusive
        }
    }
}

/// The findings of one case, before any test. They are on `metrics`, or else on those that gate.
pub(crate) fn untested<'a>(
    case: &'a str,
    sides: &[Side<'a>],
    threshold: f64,
    metrics: &[String],
) -> Vec<Finding<'a>> {
    let Some(base) = sides.first() else {
        return Vec::new();
    };
    // No change is above NaN, so it would pass everything.
    let threshold = threshold.max(0.0);
    let mut findings = Vec::with_capacity(1);
    for (variant, new) in sides.iter().enumerate().skip(1) {
        let clocks = match metrics {
            [] => Clocks::of(&base.cpu_shares, &new.cpu_shares, threshold),
            _ => Clocks::Own,
        };
        let wanted = |metric: &Metric| match (clocks, metric.name.as_str()) {
            (Clocks::Both | Clocks::Real, REAL_TIME) => true,
            (Clocks::Real, CPU_TIME) => false,
            _ if metrics.is_empty() => metric.gate,
            _ => metrics.contains(&metric.name),
        };
        let is_listed = |name: &str| base.samples.get(name).is_some_and(|it| wanted(it.metric));
        let others = new.samples.iter().filter(|&(name, _)| !is_listed(name));
        let all = base.samples.iter().chain(others).map(|(_, it)| it.metric);
        let mut metrics: Vec<_> = all.filter(|metric| wanted(metric)).map(Some).collect();
        let fails = base.failure.or(new.failure).is_some();
        if metrics.is_empty() && (fails || base.ran != new.ran) {
            metrics.push(None);
        }
        for metric in metrics {
            let sample = |side: &Side<'a>| side.samples.get(&*metric?.name).cloned();
            let mut finding = Finding {
                case,
                variant,
                metric,
                baseline: sample(base),
                candidate: sample(new),
                change: None,
                p_value: None,
                threshold,
                verdict: Verdict::Inconclusive,
                remark: None,
                checks_cpu_time: false,
            };
            finding.weigh(base, new);
            if clocks != Clocks::Own && metric.is_some_and(|metric| metric.name == REAL_TIME) {
                finding.checks_cpu_time = true;
            }
            findings.push(finding);
        }
    }
    findings
}

/// The change, and what a reader must know about it.
fn estimate(
    base: &[f64],
    new: &[f64],
    direction: Direction,
    threshold: f64,
) -> (Estimate, Option<Remark<'static>>) {
    let change = worsening(base, new, direction);
    let zeros = zeros(base, new, change.value);
    // Each end of the interval is a one-sided test. The margin is for rounding.
    let can_bound = statistics::smallest_p_value(base.len(), new.len()) <= 2.001 * ALPHA;
    if !can_bound && matches!(zeros, None | Some(Remark::SomeZero)) {
        (change, Some(Remark::TooFewProcesses))
    } else if change.value <= threshold
        && let Some((mode, change)) = SlowMode::find(base, new, direction, threshold)
    {
        (change, Some(Remark::SometimesSlow(mode)))
    } else {
        (change, zeros)
    }
}

fn zeros(base: &[f64], new: &[f64], change: f64) -> Option<Remark<'static>> {
    match (middle(base) == 0.0, middle(new) == 0.0) {
        (true, true) if change == 0.0 => Some(Remark::BothZero),
        (false, true) if change < 0.0 && middle(base) > 0.0 => Some(Remark::CandidateZero),
        _ => (base.contains(&0.0) || new.contains(&0.0)).then_some(Remark::SomeZero),
    }
}
