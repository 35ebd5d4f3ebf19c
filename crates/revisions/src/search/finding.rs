//! What the search concludes, and what it makes of a slowdown that no commit explains.

use benchforge_compare::statistics::Estimate;

use super::evidence::bar;
use super::lab::Suspect;

/// Where a suspect's slowdown, or a part of it, came in.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// An index into the suspects.
    pub suspect: usize,
    /// What is known.
    pub kind: Kind,
    /// The revisions that may be to blame, oldest first. A [`Kind::Culprit`] has one.
    pub revisions: Vec<usize>,
    /// How much worse they made it, as a fraction.
    pub change: Estimate,
}

/// How far a slowdown could be traced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// One commit is slower than its parent, in a measurement made only to confirm that.
    Culprit,
    /// The slowdown is confirmed, but all these commits except the last cannot be measured.
    Untestable,
    /// Most of it came in here, but that part alone is not above the threshold.
    Slight,
    /// It came in steps that are each below the threshold.
    Gradual,
    /// The measurements are too noisy, or they did not show it again.
    Unconfirmed,
}

/// The commits after `old` up to `new`, which hold no culprit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cleared {
    pub old: usize,
    pub new: usize,
    pub change: Estimate,
    /// Whether more rounds would hardly say otherwise.
    pub is_firm: bool,
}

/// The part of a suspect's slowdown that its findings leave, if that matters.
pub(super) fn unexplained(suspect: &Suspect, findings: &[Finding]) -> Option<Estimate> {
    if findings.is_empty() {
        return Some(suspect.change);
    }
    // Changes multiply, and their independent errors add as squares.
    let parts = findings.iter().map(|finding| &finding.change);
    let rest = suspect.change.value.ln_1p() - parts.clone().map(|it| it.value.ln_1p()).sum::<f64>();
    let error = (squared_error(&suspect.change) + parts.map(squared_error).sum::<f64>()).sqrt();
    let [value, low, high] = [rest, rest - error, rest + error].map(f64::exp_m1);
    (value > suspect.threshold && low > suspect.threshold / 2.0).then_some(Estimate {
        value,
        low,
        high,
    })
}

fn squared_error(change: &Estimate) -> f64 {
    ((change.high.ln_1p() - change.low.ln_1p()) / 2.0).powi(2)
}

/// The finding for an unexplained `change`: gradual if the cleared commits' steps add up to most of it.
pub(super) fn spread(
    index: usize,
    suspect: &Suspect,
    change: Estimate,
    cleared: &[Cleared],
) -> Finding {
    let mut cleared = cleared.to_vec();
    cleared.sort_by_key(|it| it.old);
    let rises = |it: &Cleared| it.change.low > 0.0 || it.change.value > bar(suspect) / 4.0;
    let adds_up = |steps: &[Cleared]| {
        let sum: f64 = steps.iter().map(|it| it.change.value.ln_1p()).sum();
        let error: f64 = steps.iter().map(|it| squared_error(&it.change)).sum();
        steps.len() > 1 && sum >= (change.value.ln_1p() / 2.0).max(2.0 * error.sqrt())
    };
    let ends = (cleared.iter().position(rises)).zip(cleared.iter().rposition(rises));
    let (kind, span) = match ends {
        Some((first, last)) if adds_up(&cleared[first..=last]) => {
            (Kind::Gradual, &cleared[first..=last])
        }
        _ => (Kind::Unconfirmed, &cleared[..]),
    };
    Finding {
        suspect: index,
        kind,
        revisions: span.iter().flat_map(|it| it.old + 1..=it.new).collect(),
        change,
    }
}

/// Leaves one finding where several metrics of a case, such as its clocks, tell the same story.
pub(super) fn one_for_each_case(mut findings: Vec<Finding>, suspects: &[Suspect]) -> Vec<Finding> {
    let case = |finding: &Finding| &suspects[finding.suspect].case;
    findings.sort_by_key(|it| (case(it), it.kind == Kind::Unconfirmed, it.suspect));
    let mut kept: Vec<Finding> = Vec::new();
    for finding in findings {
        let mut others = kept
            .iter()
            .rev()
            .take_while(|it| case(it) == case(&finding));
        let is_told = others.any(|other| {
            (other.kind == finding.kind || finding.kind == Kind::Unconfirmed)
                && (other.revisions.iter()).any(|it| finding.revisions.binary_search(it).is_ok())
        });
        if !is_told {
            kept.push(finding);
        }
    }
    kept.sort_by_key(|it| (it.revisions.first().copied(), it.suspect));
    kept
}
