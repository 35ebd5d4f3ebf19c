//! The verdicts on a whole run, and what they add up to.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use benchforge_results::{Direction, Machine, Measurement, Metric, Results};
use rayon::prelude::*;

use crate::clocks::CPU_TIME;
use crate::exceptions::CaseRules;
use crate::finding::{self, Finding, Remark, Verdict};
use crate::names::sorted_cases;
use crate::side::Side;
use crate::statistics::benjamini_hochberg;
use crate::stopping::{DEFAULT_THRESHOLD, penalty};

/// What the user may choose about verdicts.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The smallest change that matters, as a fraction. By default it is the run's own, or 5%.
    pub threshold: Option<f64>,
    /// The metrics to judge, by name. By default they are those that the harness gates on.
    pub metrics: Vec<String>,
    /// The cases that may be missing or have thresholds of their own, beside the run's.
    pub rules: CaseRules,
}

impl Options {
    pub(crate) fn threshold(&self, results: &Results) -> f64 {
        self.threshold
            .or_else(|| results.header.as_ref()?.rounds.threshold())
            .unwrap_or(DEFAULT_THRESHOLD)
    }

    pub(crate) fn wants(&self, metric: &Metric) -> bool {
        if self.metrics.is_empty() {
            metric.gate
        } else {
            self.metrics.contains(&metric.name)
        }
    }

    /// Chooses the metrics to judge, each as `NAME`, `NAME:lower` or `NAME:higher`.
    ///
    /// The ending says which way is better, and the results are changed to match.
    pub fn choose_metrics(
        &mut self,
        results: &mut Results,
        choices: &[String],
    ) -> Result<(), MetricError> {
        for choice in choices {
            let (name, direction) = match choice.rsplit_once(':') {
                Some((name, "lower")) => (name, Some(Direction::Lower)),
                Some((name, "higher")) => (name, Some(Direction::Higher)),
                _ => (choice.as_str(), None),
            };
            if let Some(direction) = direction {
                results.set_direction(name, direction);
            }
            self.metrics.push(name.into());
        }
        self.check(results)
    }

    /// Checks that the results have every metric that was asked for, and know its direction.
    pub fn check(&self, results: &Results) -> Result<(), MetricError> {
        let metrics = || {
            let measurements = results.cases.values().flatten();
            let values = measurements.flat_map(Measurement::values);
            values.map(|value| &*value.metric)
        };
        for name in &self.metrics {
            match metrics().find(|metric| metric.name == *name) {
                Some(metric) if metric.direction != Direction::Unknown => {}
                Some(_) => return Err(MetricError::Undirected { name: name.clone() }),
                None => {
                    let known: BTreeSet<_> = metrics().map(|metric| &metric.name).collect();
                    return Err(MetricError::Unknown {
                        name: name.clone(),
                        known: known.into_iter().cloned().collect(),
                    });
                }
            }
        }
        Ok(())
    }
}

/// A metric was asked for that cannot be judged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MetricError {
    /// No case has it.
    #[error("no case has the metric `{name}`; there are: {}", known.join(", "))]
    Unknown {
        /// The metric.
        name: String,
        /// The metrics that there are.
        known: Vec<String>,
    },
    /// Nothing says which way it is better.
    #[error("nothing says which way `{name}` is better; write `{name}:lower` or `{name}:higher`")]
    Undirected {
        /// The metric.
        name: String,
    },
}

/// What a gate should make of some results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    /// Every case is shown to be no worse than the threshold.
    Pass,
    /// A case regressed, or only the candidate fails or lacks it.
    Regression,
    /// Something else failed, a part of the run is missing, or nothing could be compared.
    Incomplete,
    /// The data show neither that a case is worse than the threshold, nor that it is not.
    Unconfirmed,
}

/// Each candidate set against the first variant, case by case.
#[derive(Clone, Debug)]
pub struct Comparison<'a> {
    /// What was compared.
    pub results: &'a Results,
    /// The smallest change that matters, as a fraction.
    pub threshold: f64,
    /// The findings, by case in natural order, then by candidate.
    pub findings: Vec<Finding<'a>>,
    /// The cases with nothing to judge: skipped on every side, or without a wanted metric.
    pub left_out: Vec<&'a str>,
}

impl<'a> Comparison<'a> {
    /// Judges results that have two variants or more.
    pub fn new(results: &'a Results, options: &Options) -> Self {
        let threshold = options.threshold(results);
        let variants = results.variants.len();
        let cases = Vec::from_iter(sorted_cases(results).map(|(_, name, case)| (name, case)));
        let header = results.header.as_ref();
        // A pattern that was damaged in the journal excuses nothing.
        let recorded = header.and_then(|header| CaseRules::new(&header.exceptions).ok());
        let recorded = recorded.unwrap_or_default();
        let mut by_case: Vec<_> = cases
            .par_iter()
            .map(|&(case, measurements)| {
                let own = (options.rules.threshold(case)).or_else(|| {
                    recorded
                        .threshold(case)
                        .filter(|_| options.threshold.is_none())
                });
                let sides = Side::all(measurements, variants);
                let mut findings =
                    finding::untested(case, &sides, own.unwrap_or(threshold), &options.metrics);
                for finding in &mut findings {
                    finding.p_value = finding.test();
                    if header.is_none() {
                        finding.take_at_face_value();
                    }
                    let is_excused = |rules: &CaseRules| rules.may_be_missing(case);
                    if finding.verdict == Verdict::Missing
                        && (is_excused(&options.rules) || is_excused(&recorded))
                    {
                        finding.verdict = Verdict::Removed;
                    }
                }
                findings
            })
            .collect();
        confirm_discoveries(&mut by_case, results);
        by_case.iter_mut().for_each(drop_needless_real_time);
        let empty = cases.iter().zip(&by_case).filter(|((case, _), findings)| {
            findings.is_empty() && !results.found.contains_key(*case)
        });
        let left_out = empty.map(|(&(case, _), _)| case).collect();
        Self {
            results,
            threshold,
            findings: by_case.into_iter().flatten().collect(),
            left_out,
        }
    }

    /// How often each verdict was given, the most urgent first.
    pub fn counts(&self) -> BTreeMap<Verdict, usize> {
        let mut counts = BTreeMap::new();
        for finding in &self.findings {
            *counts.entry(finding.verdict).or_default() += 1;
        }
        counts
    }

    /// The findings that are open: the data show neither a regression nor that there is none.
    pub fn suspects(&self) -> impl Iterator<Item = &Finding<'a>> {
        self.findings.iter().filter(|finding| finding.is_suspect())
    }

    /// What a gate should make of this comparison.
    pub fn conclusion(&self) -> Conclusion {
        let any = |verdict| {
            self.findings
                .iter()
                .any(|finding| finding.verdict == verdict)
        };
        let breaks = |finding: &Finding| matches!(finding.remark, Some(Remark::CandidateFails(_)));
        let is_whole = self.results.gaps.is_empty();
        // A gap may be all that is wrong with a missing case.
        if any(Verdict::Regressed)
            || self.findings.iter().any(breaks)
            || (any(Verdict::Missing) && is_whole)
        {
            Conclusion::Regression
        } else if !is_whole || any(Verdict::Failed) || self.compares_nothing() {
            Conclusion::Incomplete
        } else if self.suspects().next().is_some() {
            Conclusion::Unconfirmed
        } else {
            Conclusion::Pass
        }
    }

    /// Whether some verdict rests on one process a side, which cannot show how processes differ.
    pub fn rests_on_lone_processes(&self) -> bool {
        let mut findings = self.findings.iter();
        findings.any(|finding| finding.change.is_some() && finding.processes() == 1)
    }

    fn compares_nothing(&self) -> bool {
        self.findings.iter().all(|finding| finding.change.is_none())
    }

    /// What weakens the verdicts, a sentence each.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.results.gaps.clone();
        if self.compares_nothing() {
            warnings.push("no case was measured on both sides, so nothing was compared".into());
        }
        // A run of ours measures all variants of a case on one machine, in turns.
        if self.results.header.is_none() {
            if let Some(difference) = difference(&self.results.machines) {
                warnings.push(format!(
                    "the sides come from different machines ({difference})"
                ));
            }
            warnings.push(
                "the sides were not interleaved, so a drift of the machine looks like a change"
                    .into(),
            );
        }
        let is_zero = |finding: &&Finding| {
            use Remark::{BothZero, CandidateZero, SomeZero};
            matches!(finding.remark, Some(BothZero | CandidateZero | SomeZero))
        };
        let zeros = self
            .findings
            .iter()
            .filter(is_zero)
            .map(|finding| finding.case);
        warnings.extend(listing(
            "values of zero, which may not be measurements, in",
            zeros,
        ));
        let left_out = self.left_out.iter().copied();
        warnings.extend(listing(
            "no verdict, as skipped or without the metric, for",
            left_out,
        ));
        warnings
    }
}

/// Applies the Benjamini-Hochberg procedure over all cases.
fn confirm_discoveries<'a>(by_case: &mut [Vec<Finding<'a>>], results: &'a Results) {
    let rounds = results.header.as_ref().map(|header| &header.rounds);
    let tested = by_case
        .iter()
        .filter_map(|findings| findings.iter().find(|one| one.p_value.is_some()));
    // As in the stopping rule, the cases that were found in a planned one share its part.
    let found = results.found.iter();
    let sources: HashMap<_, _> = found
        .flat_map(|(planned, found)| found.iter().map(move |case| (&**case, &**planned)))
        .collect();
    let planned = |case| sources.get(case).copied().unwrap_or(case);
    let mut shares = HashMap::<_, usize>::new();
    tested.for_each(|finding| *shares.entry(planned(finding.case)).or_default() += 1);
    let mut scored = Vec::new();
    for findings in by_case {
        let share = findings.first().and_then(|it| shares.get(planned(it.case)));
        let penalty = penalty(rounds, shares.len() * share.unwrap_or(&1), findings);
        scored.extend(
            findings
                .iter_mut()
                .filter_map(|one| Some((one.p_value? * penalty, one))),
        );
    }
    let bar = benjamini_hochberg(scored.iter().map(|(score, _)| *score).collect());
    for (score, finding) in scored {
        finding.settle(Some(score) <= bar);
    }
}

/// Real time that is a check on CPU time needs a row of its own only if it tells another story.
fn drop_needless_real_time(findings: &mut Vec<Finding>) {
    let story = |finding: &Finding| (finding.verdict, finding.is_suspect());
    let on_cpu: Vec<_> = (findings.iter())
        .filter(|finding| finding.metric.is_some_and(|it| it.name == CPU_TIME))
        .map(|finding| (finding.variant, story(finding)))
        .collect();
    findings.retain(|finding| {
        let is_told = |&(variant, told): &(usize, _)| {
            variant == finding.variant
                && (finding.verdict == Verdict::Unchanged || told == story(finding))
        };
        !finding.checks_cpu_time || !on_cpu.iter().any(is_told)
    });
    for check in findings.iter_mut().filter(|it| it.checks_cpu_time) {
        check.remark.get_or_insert(Remark::WorksElsewhere);
    }
}

/// The first thing in which two machines are known to differ.
fn difference(machines: &[Machine]) -> Option<String> {
    let facts: [fn(&Machine) -> Option<String>; 5] = [
        |machine| machine.gpu.clone(),
        |machine| machine.cpu.clone(),
        |machine| machine.host.clone(),
        |machine| machine.cpus.map(|count| format!("{count} processors")),
        |machine| machine.system.clone(),
    ];
    facts.iter().find_map(|fact| {
        let mut known = machines.iter().filter_map(fact);
        let first = known.next()?;
        known
            .find(|other| *other != first)
            .map(|other| format!("{first}, {other}"))
    })
}

/// `lead` and the first of some cases, with the number of the others.
pub(crate) fn listing<'a>(lead: &str, cases: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut cases: Vec<_> = cases.collect();
    cases.dedup();
    Some(match cases[..] {
        [] => return None,
        [only] => format!("{lead} `{only}`"),
        [first, ..] => format!("{lead} `{first}` and {} more", cases.len() - 1),
    })
}
