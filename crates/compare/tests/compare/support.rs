//! Results made from plain numbers.

use std::sync::Arc;

use benchforge_compare::{Comparison, Conclusion, Options, Stopping, Verdict};
use benchforge_results::{
    Direction, FORMAT_VERSION, Header, Machine, Measurement, Metric, Outcome, Results, Rounds,
    Value,
};

pub fn time() -> Arc<Metric> {
    Metric::gated("time", "ns", Direction::Lower)
}

pub fn measurement(variant: usize, round: u32, outcome: Outcome) -> Measurement {
    Measurement {
        variant,
        round,
        process: 0,
        device: None,
        outcome,
        detail: None,
    }
}

/// Results without a header or cases.
pub fn empty(variants: usize) -> Results {
    Results {
        variants: (0..variants).map(|at| format!("v{at}")).collect(),
        ..Results::default()
    }
}

pub fn push(results: &mut Results, case: &str, variant: usize, outcome: Outcome) {
    let known = results.cases.entry(case.into()).or_default();
    let round = known.iter().filter(|one| one.variant == variant).count() as u32 + 1;
    known.push(measurement(variant, round, outcome));
}

/// Adds a process for each value, with a list of values for each variant.
pub fn add(results: &mut Results, case: &str, metric: &Arc<Metric>, sides: &[&[f64]]) {
    for (variant, values) in sides.iter().enumerate() {
        for &value in *values {
            push(
                results,
                case,
                variant,
                Outcome::Measured(vec![Value::new(metric, value)]),
            );
        }
    }
}

/// One case of times.
pub fn times(sides: &[&[f64]]) -> Results {
    let mut results = empty(sides.len());
    add(&mut results, "case", &time(), sides);
    results
}

/// `count` distinct values just above `level`.
pub fn around(level: f64, count: usize) -> Vec<f64> {
    (0..count)
        .map(|step| level * (1.0 + step as f64 / 1000.0))
        .collect()
}

pub fn judge(results: &Results) -> (Vec<Verdict>, Conclusion) {
    let comparison = Comparison::new(results, &Options::default());
    (
        comparison
            .findings
            .iter()
            .map(|finding| finding.verdict)
            .collect(),
        comparison.conclusion(),
    )
}

/// Measures as the engine does. `outcome` is given the case, the variant and the round from 0.
pub fn sweep(
    rounds: &Rounds,
    cases: usize,
    variants: usize,
    mut outcome: impl FnMut(usize, usize, usize) -> Outcome,
) -> Results {
    let stopping = Stopping::new(rounds, cases, variants);
    let mut results = empty(variants);
    for case in 0..cases {
        let mut taken = Vec::new();
        for round in 1.. {
            let take = |at| measurement(at, round, outcome(case, at, round as usize - 1));
            taken.extend((0..variants).map(take));
            if stopping.is_decided(&taken, round) {
                break;
            }
        }
        results.cases.insert(case.to_string(), taken.into());
    }
    results.header = Some(Header {
        far_machine: None,
        format_version: FORMAT_VERSION,
        benchforge: String::new(),
        started: String::new(),
        machine: Machine::default(),
        invocation: Vec::new(),
        harness: String::new(),
        variants: Vec::new(),
        cases,
        cases_digest: String::new(),
        seed: 0,
        warm_up: false,
        rounds: rounds.clone(),
        exceptions: Default::default(),
        shard: None,
    });
    results
}

/// The rounds that each case took.
pub fn rounds_taken(results: &Results) -> Vec<usize> {
    results
        .cases
        .values()
        .map(|taken| taken.len() / results.variants.len())
        .collect()
}
