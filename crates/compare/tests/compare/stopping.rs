use benchforge_compare::{Comparison, Conclusion, Options, Stopping, Verdict, sequential};
use benchforge_results::{Direction, Metric, Outcome, Rounds, Value};

use crate::support::{judge, measurement, rounds_taken, sweep, time};

fn timed(value: f64) -> Outcome {
    Outcome::Measured(vec![Value::new(&time(), value)])
}

/// A little noise that differs from round to round and from side to side.
fn jitter(variant: usize, round: usize) -> f64 {
    1.0 + ((round * 7 + variant * 3) % 11) as f64 / 1000.0
}

#[test]
fn one_command_with_three_metrics_stops_at_the_first_look_that_can_confirm_it() {
    let metrics = ["wall_time", "cpu_time", "peak_memory"]
        .map(|name| Metric::gated(name, "", Direction::Lower));
    let results = sweep(&sequential(0.05), 1, 2, |_, variant, round| {
        let time = (1 + variant) as f64 * jitter(variant, round);
        let values = metrics.iter().zip([time, time, 4096.0]);
        Outcome::Measured(
            values
                .map(|(metric, value)| Value::new(metric, value))
                .collect(),
        )
    });
    assert_eq!(rounds_taken(&results), [8]);
    assert_eq!(
        judge(&results).0,
        [Verdict::Regressed, Verdict::Regressed, Verdict::Unchanged]
    );
}

#[test]
fn one_regression_among_thousands_gets_the_rounds_that_it_needs() {
    let results = sweep(&sequential(0.05), 3000, 2, |case, variant, round| {
        timed(if (case, variant) == (0, 1) { 1.1 } else { 1.0 } * jitter(variant, round))
    });
    let (rounds, (verdicts, _)) = (rounds_taken(&results), judge(&results));
    assert_eq!((rounds[0], verdicts[0]), (15, Verdict::Regressed));
    assert!(rounds[1..].iter().all(|&rounds| rounds == 5));
    assert!(
        verdicts[1..]
            .iter()
            .all(|&verdict| verdict == Verdict::Unchanged)
    );
}

#[test]
fn a_case_that_ends_early_is_never_left_in_doubt() {
    let mut random = fastrand::Rng::with_seed(1);
    let metrics = [time(), Metric::gated("rate", "", Direction::Higher)];
    let mut early = 0;
    for _ in 0..20 {
        let (cases, variants) = (random.usize(1..20), random.usize(2..4));
        let results = sweep(&sequential(0.05), cases, variants, |case, variant, _| {
            let level = 1.0 + (case % 5 * variant) as f64 * 0.04;
            let noise = (case % 3 + 1) as f64 * 0.04;
            let value = |metric| Value::new(metric, level + noise * random.f64());
            Outcome::Measured(metrics[..1 + case % 2].iter().map(value).collect())
        });
        for finding in Comparison::new(&results, &Options::default()).findings {
            if finding.baseline.unwrap().values.len() < 30 {
                let decided = [Verdict::Regressed, Verdict::Improved, Verdict::Unchanged];
                assert!(decided.contains(&finding.verdict), "{:?}", finding.verdict);
                early += 1;
            }
        }
    }
    assert!(early > 100);
}

#[test]
fn repeated_looks_cost_significance() {
    let outcome = |_, variant, round| timed((1 + variant) as f64 * jitter(variant, round));
    let fixed = sweep(&Rounds::fixed(4), 1, 2, outcome);
    assert_eq!(judge(&fixed).0, [Verdict::Regressed]);
    let mut looked = fixed;
    looked.header.as_mut().unwrap().rounds = sequential(0.05);
    assert_eq!(judge(&looked).0, [Verdict::Inconclusive]);
}

#[test]
fn the_threshold_is_the_runs_own() {
    let results = sweep(&sequential(0.2), 1, 2, |_, variant, _| {
        timed([1.0, 1.1][variant])
    });
    assert_eq!(
        (rounds_taken(&results), judge(&results).0),
        (vec![5], vec![Verdict::Unchanged])
    );
}

#[test]
fn one_variant_stops_once_it_is_steady() {
    let results = sweep(&sequential(0.05), 5, 1, |case, _, round| match case {
        0 => timed(jitter(0, round)),
        1 => timed(0.0),
        2 => timed(1.0 + (round % 2) as f64),
        3 => Outcome::Measured(Vec::new()),
        _ => Outcome::Skipped("no AVX".into()),
    });
    assert_eq!(rounds_taken(&results), [5, 5, 30, 1, 1]);
}

#[test]
fn what_more_rounds_cannot_help_stops() {
    let results = sweep(&sequential(0.05), 5, 2, |case, variant, _| {
        match (case, variant) {
            (0, 0) | (1, 1) => Outcome::failed("crashed"),
            (2, _) | (3, 1) => timed(0.0),
            (4, 1) => timed(f64::NAN),
            _ => timed(1.0),
        }
    });
    assert_eq!(rounds_taken(&results), [1, 1, 5, 5, 5]);
}

#[test]
fn a_failed_candidate_does_not_stop_the_others() {
    let results = sweep(&sequential(0.05), 1, 3, |_, variant, round| match variant {
        1 => Outcome::failed("crashed"),
        _ => timed((1 + variant) as f64 * jitter(variant, round)),
    });
    assert_eq!(judge(&results).0, [Verdict::Failed, Verdict::Regressed]);
}

#[test]
fn an_open_case_goes_on_to_the_limit_and_a_resumed_run_gives_it_as_many_again() {
    let noisy = |_, variant: usize, round: usize| {
        timed(1.0 + ((round + variant) % 7) as f64 * 0.3 + variant as f64 * 0.1)
    };
    let results = sweep(&sequential(0.05), 1, 2, noisy);
    assert_eq!(rounds_taken(&results), [120]);
    assert_eq!(judge(&results).1, Conclusion::Unconfirmed);
    let stopping = Stopping::new(&sequential(0.05), 1, 2);
    assert!(
        !stopping
            .extended_from(120)
            .is_decided(&results.cases[0], 120)
    );
}

#[test]
fn a_warm_up_decides_nothing() {
    for variants in [1, 2] {
        let warm_ups: Vec<_> = (0..variants)
            .map(|at| measurement(at, 0, timed(1.0)))
            .collect();
        assert!(!Stopping::new(&sequential(0.05), 1, variants).is_decided(&warm_ups, 0));
    }
}
