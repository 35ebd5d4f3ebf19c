//! Where an application's time goes, from the time of each call and how often it is made.

use benchforge_results::{Case, Input, Results};

use crate::comparison::Comparison;
use crate::finding::describe;
use crate::names::sorted_cases;
use crate::side::Side;
use crate::units::seconds;

/// What one case costs. What is unknown is `None`.
#[derive(Clone, Debug)]
pub struct Cost<'a> {
    /// The case's name.
    pub case: &'a str,
    /// The median time of one call, in seconds.
    pub time: Option<f64>,
    /// How often the application calls it.
    pub calls: Option<f64>,
    /// Its part of [`Costs::total`], as a fraction.
    pub share: Option<f64>,
    /// The floating-point operations of one call.
    pub flops: Option<f64>,
    /// The bytes that one call must move.
    pub bytes: Option<f64>,
    /// Why the case failed, if it did.
    pub failure: Option<&'a str>,
    /// Why the case was skipped, if it was.
    pub skipped: Option<&'a str>,
}

impl<'a> Cost<'a> {
    fn of(case: &'a str, own: &'a Case, variant: usize) -> Self {
        let side = Side::of(own, variant);
        let figure = |of: fn(&Input) -> Option<u64>| Some(of(own.input()?)? as f64);
        let mut gated = side.samples.values().filter(|sample| sample.metric.gate);
        let timed = gated.find(|sample| seconds(0.0, sample.unit).is_some());
        let time = timed.and_then(|sample| seconds(sample.median()?, sample.unit));
        let fails = side.failure.is_some() || (timed.is_some() && time.is_none());
        Self {
            case,
            time: time.filter(|_| !fails),
            calls: figure(|it| it.weight),
            share: None,
            flops: figure(|it| it.flops),
            bytes: figure(|it| it.bytes),
            failure: fails.then(|| describe(side.failure)),
            skipped: side.skipped,
        }
    }

    /// The time of all its calls, in seconds.
    pub fn total(&self) -> Option<f64> {
        Some(self.time? * self.calls?)
    }

    /// Its speed in TFLOP/s.
    pub fn tflops(&self) -> Option<f64> {
        Some(self.flops? / self.time? / 1e12).filter(|rate| rate.is_finite())
    }

    /// Its speed in GB/s.
    pub fn gbps(&self) -> Option<f64> {
        Some(self.bytes? / self.time? / 1e9).filter(|rate| rate.is_finite())
    }
}

/// The cost table of one variant.
#[derive(Clone, Debug)]
pub struct Costs<'a> {
    /// The variant's name.
    pub variant: &'a str,
    /// The cases, the costliest first.
    pub rows: Vec<Cost<'a>>,
    /// The time of all calls that were timed, in seconds.
    pub total: f64,
}

impl<'a> Costs<'a> {
    /// The costs of the last variant, if its cases have weights.
    pub fn new(results: &'a Results) -> Option<Self> {
        let variant = results
            .variants
            .len()
            .checked_sub(1)
            .filter(|_| counts_calls(results))?;
        let cost = |(_, name, case)| Cost::of(name, case, variant);
        let mut rows: Vec<_> = sorted_cases(results).map(cost).collect();
        let weight = |row: &Cost| row.total().unwrap_or(f64::NEG_INFINITY);
        rows.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        let total = rows.iter().filter_map(Cost::total).sum::<f64>() + 0.0;
        for row in &mut rows {
            row.share = row
                .total()
                .map(|part| part / total)
                .filter(|share| share.is_finite());
        }
        Some(Self {
            variant: &results.variants[variant],
            rows,
            total,
        })
    }
}

fn counts_calls(results: &Results) -> bool {
    let mut inputs = results.cases.values().filter_map(Case::input);
    inputs.any(|input| input.weight.is_some())
}

impl Comparison<'_> {
    /// The geometric mean of a candidate's changes, one from each case, and their number.
    pub fn mean_change(&self, variant: usize) -> Option<(f64, usize)> {
        let cases = self.findings.chunk_by(|a, b| a.case == b.case);
        let logs = cases.filter_map(|findings| {
            let mut own = findings.iter().filter(|it| it.variant == variant);
            Some(own.find_map(|it| it.change)?.value.ln_1p()).filter(|log| log.is_finite())
        });
        let (sum, count) = logs.fold((0.0, 0), |(sum, count), log| (sum + log, count + 1));
        (count > 0).then(|| ((sum / count as f64).exp_m1(), count))
    }

    /// How much more time all calls take with the last variant than with the first, as a fraction.
    ///
    /// It covers the cases timed on both sides, at the baseline's numbers of calls.
    pub fn call_weighted_change(&self) -> Option<f64> {
        let results = self.results;
        let last = results
            .variants
            .len()
            .checked_sub(1)
            .filter(|_| counts_calls(results))?;
        let totals = sorted_cases(results).filter_map(|(_, name, case)| {
            let [base, new] = [0, last].map(|at| Cost::of(name, case, at));
            let calls = base.calls?;
            Some((calls * base.time?, calls * new.time?))
        });
        let (base, new) = totals.fold((0.0, 0.0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
        Some(new / base - 1.0).filter(|change: &f64| change.is_finite())
    }
}
