//! When a case has been measured enough.

use benchforge_results::{Measurement, Rounds};

use crate::exceptions::CaseRules;
use crate::finding::{self, Finding, Verdict};
use crate::side::{Sample, Side};
use crate::statistics::{self, ALPHA, Level};

/// The smallest change that matters unless the user says otherwise.
pub const DEFAULT_THRESHOLD: f64 = 0.05;

/// From this round on, only a case that may be worse goes on.
const PATIENCE: u32 = 30;

/// The rule for runs that were given no number of rounds.
pub fn sequential(threshold: f64) -> Rounds {
    // Fewer than five rounds would often miss a slow mode, and fewer than six confirm no change.
    // Each further look has 40% more.
    Rounds::Sequential {
        threshold,
        min_rounds: 5,
        looks: vec![6, 8, 11, 15, 21, PATIENCE, 42, 60, 85],
        max_rounds: 120,
    }
}

/// What the p-values of a case are multiplied by before they meet [`ALPHA`].
///
/// The error rate is shared equally among the cases, each case's part among its tests, and each
/// test's part among the looks. A case's own data and the number of cases thus fix its bar.
pub(crate) fn penalty(rounds: Option<&Rounds>, cases: usize, findings: &[Finding]) -> f64 {
    let looks = match rounds {
        Some(Rounds::Sequential {
            looks, max_rounds, ..
        }) => {
            let most = findings.iter().map(Finding::processes).max().unwrap_or(0);
            looks.len() + most.div_ceil((*max_rounds).max(1) as usize)
        }
        Some(Rounds::Fixed { .. }) | None => 1,
    };
    let tests = findings
        .iter()
        .filter(|finding| finding.is_testable())
        .count();
    cases as f64 * tests as f64 * looks as f64
}

/// Applies a run's rule to one case at a time, so that a shard can do it alone.
///
/// A case that ends as changed or unchanged gets the same verdict from [`Comparison`](crate::Comparison), whatever
/// the other cases turn out to be.
#[derive(Clone, Debug)]
pub struct Stopping {
    rounds: Rounds,
    rules: CaseRules,
    cases: usize,
    variants: usize,
    /// A case that is open after at most this many rounds goes on, whatever the limit.
    extended_from: u32,
}

impl Stopping {
    /// The rule of a sweep that has this many cases and variants over all its shards.
    pub fn new(rounds: &Rounds, cases: usize, variants: usize) -> Self {
        Self {
            rounds: rounds.clone(),
            rules: CaseRules::default(),
            cases,
            variants,
            extended_from: 0,
        }
    }

    /// The same, for a sweep in which some cases have thresholds of their own.
    #[must_use]
    pub fn with_rules(self, rules: CaseRules) -> Self {
        Self { rules, ..self }
    }

    /// The same, but cases that were left open after `rounds` get as many more as the rule allows.
    #[must_use]
    pub fn extended_from(self, rounds: u32) -> Self {
        Self {
            extended_from: rounds,
            ..self
        }
    }

    /// The rule for each of `found` cases that share the error rate of one planned case.
    #[must_use]
    pub fn shared_among(&self, found: usize) -> Self {
        Self {
            cases: self.cases.saturating_mul(found),
            ..self.clone()
        }
    }

    /// Whether a case needs no more rounds, given its measurements after `rounds` whole rounds.
    pub fn is_decided(&self, measurements: &[Measurement], rounds: u32) -> bool {
        self.rounds_wanted("", measurements, rounds) == 0
    }

    /// Whether, after this many rounds, [`Self::rounds_wanted`] has measurements to go by.
    pub fn can_foresee(&self, rounds: u32) -> bool {
        match self.rounds {
            Rounds::Fixed { .. } => true,
            Rounds::Sequential { min_rounds, .. } => rounds >= min_rounds,
        }
    }

    /// A guess at how many more rounds a case needs. It is 0 only if the case needs none.
    pub fn rounds_wanted(&self, case: &str, measurements: &[Measurement], rounds: u32) -> u32 {
        let (threshold, min_rounds, looks, max_rounds) = match self.rounds {
            Rounds::Fixed { rounds: all, .. } => return all.saturating_sub(rounds),
            Rounds::Sequential {
                threshold,
                min_rounds,
                ref looks,
                max_rounds,
            } => (threshold, min_rounds, looks, max_rounds.max(1)),
        };
        let threshold = self.rules.threshold(case).unwrap_or(threshold);
        let sides = Side::all(measurements, self.variants);
        let Some((base, candidates)) = sides.split_first() else {
            return 0;
        };
        if !base.is_live() || (self.variants > 1 && !candidates.iter().any(Side::is_live)) {
            return 0;
        }
        let is_untimed = || base.samples.values().all(|sample| !sample.metric.gate);
        if self.variants == 1 && rounds > 0 && is_untimed() {
            return 0;
        } else if rounds < min_rounds {
            return min_rounds + 2 - rounds;
        }
        let is_at_limit = rounds.is_multiple_of(max_rounds);
        if is_at_limit && rounds > self.extended_from {
            return 0;
        }
        let (needed, limit) = if self.variants == 1 {
            let gated = base.samples.values().filter(|sample| sample.metric.gate);
            let needed = gated.filter_map(|sample| growth_to_steady(sample, threshold));
            (needed.reduce(f64::max), PATIENCE.min(max_rounds))
        } else {
            let findings = finding::untested(case, &sides, threshold, &[]);
            let look = Look {
                rounds,
                is_at_limit,
                may_confirm: is_at_limit || looks.contains(&rounds),
                penalty: penalty(Some(&self.rounds), self.cases, &findings),
            };
            let open = findings.iter().filter(|finding| !look.settles(finding));
            let needed = open.map(|finding| growth_to_verdict(finding, rounds));
            let limit = (rounds / max_rounds + 1).saturating_mul(max_rounds);
            (needed.reduce(f64::max), limit)
        };
        needed.map_or(0, |growth| {
            let all = (growth * f64::from(rounds)) as u32;
            all.max(rounds + 2).min(limit).saturating_sub(rounds)
        })
    }
}

/// A look at a case's findings after some round.
struct Look {
    rounds: u32,
    is_at_limit: bool,
    /// Whether a change may be declared now.
    may_confirm: bool,
    penalty: f64,
}

impl Look {
    fn settles(&self, finding: &Finding) -> bool {
        let is_unchanged = finding.verdict == Verdict::Unchanged;
        let Some(change) = finding.change.filter(|_| is_unchanged || finding.is_open()) else {
            return true;
        };
        let (threshold, is_late) = (finding.threshold, self.rounds >= PATIENCE);
        // A pass may come after any round, so it must meet a stricter bar than a single look's.
        let passes = !finding.is_suspect()
            && (is_unchanged || is_late)
            && (self.is_at_limit || finding.upper_bound(Level::Strict) <= threshold);
        let is_clear = change.low > threshold
            || change.high < -threshold
            || (is_late && change.value > threshold);
        let is_significant = |p_value| p_value * self.penalty <= ALPHA;
        passes || (self.may_confirm && is_clear && finding.test().is_some_and(is_significant))
    }
}

/// By what factor the rounds must grow for the interval to clear the threshold, as it shrinks.
fn growth_to_verdict(finding: &Finding, rounds: u32) -> f64 {
    let Some(change) = finding.change else {
        return 1.0;
    };
    let half_width = (change.high - change.low) / 2.0;
    let to_reach = |margin: f64, widths: f64| (widths * half_width / margin).powi(2);
    if change.value <= finding.threshold {
        // The estimate is as likely to move away from the threshold as towards it.
        let margin =
            (finding.threshold - change.value).max(half_width.min(finding.threshold) / 2.0);
        return to_reach(margin, Level::Strict.z() / Level::Usual.z());
    }
    let late = to_reach(change.value, 2.0).max(f64::from(PATIENCE) / f64::from(rounds));
    to_reach(change.value - finding.threshold, 1.0).min(late)
}

/// The same until the median is known to within the threshold, unless it is, or never will be.
fn growth_to_steady(sample: &Sample, threshold: f64) -> Option<f64> {
    let median = sample
        .is_finite()
        .then(|| statistics::median(&sample.values))?;
    let doubt = (median.high - median.value).max(median.value - median.low);
    let allowed = threshold * median.value.abs();
    (doubt > allowed).then(|| (doubt / allowed).powi(2))
}
