use benchforge_compare::Conclusion::{Incomplete, Pass, Regression};
use benchforge_compare::Verdict::{
    Failed, Improved, Inconclusive, Missing, New, Regressed, Unchanged, Unconfirmed,
};
use benchforge_compare::{Comparison, Conclusion, Costs, Finding, Options, Remark, Summary};
use benchforge_results::{Direction, Metric, Outcome, Results, Value};

use crate::support::{add, around, empty, judge, measurement, push, time, times};

fn change(results: &Results) -> f64 {
    Comparison::new(results, &Options::default()).findings[0]
        .change
        .unwrap()
        .value
}

fn warnings(results: &Results) -> String {
    Comparison::new(results, &Options::default())
        .warnings()
        .join("\n")
}

#[test]
fn a_change_must_be_significant_and_beyond_the_threshold() {
    for (level, verdict, conclusion) in [
        (110.0, Regressed, Regression),
        (90.0, Improved, Pass),
        (103.0, Unchanged, Pass),
    ] {
        let results = times(&[&around(100.0, 5), &around(level, 5)]);
        assert_eq!(judge(&results), (vec![verdict], conclusion));
        assert!((change(&results) - (level / 100.0 - 1.0)).abs() < 1e-9);
    }
    assert_eq!(judge(&times(&[&[100.0; 5], &[105.0; 5]])).0, [Unchanged]);
}

#[test]
fn a_rate_changes_as_its_time_does() {
    let rate = Metric::gated("rate", "GB/s", Direction::Higher);
    let mut results = empty(2);
    add(&mut results, "a", &rate, &[&[100.0; 6], &[80.0; 6]]);
    add(&mut results, "b", &rate, &[&[100.0; 6], &[150.0; 6]]);
    assert_eq!(judge(&results).0, [Regressed, Improved]);
    assert_eq!(change(&results), 0.25);
}

#[test]
fn too_few_processes_confirm_nothing() {
    for count in 1..=3 {
        let against = |level| judge(&times(&[&around(100.0, count), &around(level, count)]));
        assert_eq!(against(200.0), (vec![Unconfirmed], Conclusion::Unconfirmed));
        // Two saved files of one process each pass as they look. Three a side bound the change.
        let (same, conclusion) = match count {
            2 => (Inconclusive, Conclusion::Unconfirmed),
            _ => (Unchanged, Pass),
        };
        assert_eq!(against(50.0), (vec![Unconfirmed], conclusion));
        assert_eq!(against(101.0), (vec![same], conclusion));
    }
}

#[test]
fn noise_is_no_pass_unless_its_whole_interval_is_no_worse() {
    let noisy = [60.0, 80.0, 100.0, 120.0, 140.0];
    let against = |factor: f64| judge(&times(&[&noisy, &noisy.map(|value| value * factor)]));
    assert_eq!(against(1.0), (vec![Inconclusive], Conclusion::Unconfirmed));
    assert_eq!(against(0.9), (vec![Inconclusive], Conclusion::Unconfirmed));
    assert_eq!(against(0.5), (vec![Improved], Pass));
}

#[test]
fn a_slow_mode_counts_unless_the_baseline_has_it_too() {
    let with_slow = |slow| [around(100.0, 40 - slow), around(300.0, slow)].concat();
    let against = |base, new| judge(&times(&[&with_slow(base), &with_slow(new)]));
    assert_eq!(against(0, 12), (vec![Regressed], Conclusion::Regression));
    assert_eq!(against(0, 3), (vec![Inconclusive], Conclusion::Unconfirmed));
    assert_eq!(against(0, 1), (vec![Unchanged], Pass));
    assert_eq!(against(5, 6), (vec![Unchanged], Pass));
    let mean = change(&times(&[
        &[100.0; 40],
        &[[100.0; 28].as_slice(), &[300.0; 12]].concat(),
    ]));
    assert!((mean - 0.6).abs() < 1e-9, "{mean}");
}

#[test]
fn cpu_time_stands_for_real_time_only_where_they_are_seen_to_agree() {
    let cpu = Metric::gated("cpu_time", "s", Direction::Lower);
    let real = Metric::informative("real_time", "s", Direction::Lower);
    let judged = |cpu_time: f64, real_times: [[f64; 8]; 2]| {
        let mut results = empty(2);
        for (variant, times) in real_times.into_iter().enumerate() {
            for time in times {
                let values = vec![Value::new(&real, time), Value::new(&cpu, cpu_time)];
                push(&mut results, "case", variant, Outcome::Measured(values));
            }
        }
        let findings = Comparison::new(&results, &Options::default()).findings;
        let row = |it: &Finding| format!("{} {}", it.metric.unwrap().name, it.verdict.name());
        findings.iter().map(row).collect::<Vec<_>>().join(", ")
    };
    let busy = [
        [1., 3., 1., 2., 4., 1., 2., 2.],
        [3., 3., 1., 5., 4., 1., 4., 2.],
    ];
    assert_eq!(judged(1.0, busy), "cpu_time unchanged");
    let pool = "real_time regressed, cpu_time unchanged";
    assert_eq!(judged(1.0, [[2.0; 8], [5.0; 8]]), pool);
    assert_eq!(judged(1.0, [[1.0; 8], [1.2; 8]]), pool);
    assert_eq!(judged(0.01, [[2.0; 8], [5.0; 8]]), "real_time regressed");
    let at_times = [[1.0; 8], [1., 1., 3., 1., 1., 3., 1., 1.]];
    assert!(judged(1.0, at_times).starts_with("real_time inconclusive"));
}

#[test]
fn many_cases_raise_the_bar() {
    let mut results = times(&[&around(100.0, 5), &around(200.0, 5)]);
    for case in 0..10 {
        add(
            &mut results,
            &format!("other {case}"),
            &time(),
            &[&[1.0; 5], &[1.0; 5]],
        );
    }
    let remark = Comparison::new(&results, &Options::default()).findings[0].remark;
    assert_eq!(remark, Some(Remark::MayBeChance));
    let (verdicts, conclusion) = judge(&results);
    assert_eq!(
        (verdicts[0], conclusion),
        (Inconclusive, Conclusion::Unconfirmed)
    );
}

#[test]
fn zero_and_nan_are_never_a_silent_pass() {
    let (good, zero) = ([5.0; 6], [0.0; 6]);
    let nan = [5.0, 5.0, 5.0, 5.0, 5.0, f64::NAN];
    for (base, new, verdict, conclusion) in [
        (good, zero, Inconclusive, Conclusion::Unconfirmed),
        (zero, good, Regressed, Regression),
        (zero, zero, Inconclusive, Pass),
        (good, nan, Failed, Regression),
        (good, [f64::INFINITY; 6], Failed, Regression),
        (nan, good, Failed, Incomplete),
        (nan, nan, Failed, Incomplete),
    ] {
        let results = times(&[&base, &new]);
        assert_eq!(
            judge(&results),
            (vec![verdict], conclusion),
            "{base:?} {new:?}"
        );
        assert_eq!(
            warnings(&results).contains("zero"),
            base == zero || new == zero
        );
    }
}

#[test]
fn values_below_zero_keep_their_direction() {
    let results = times(&[&[-10.0; 6], &[-5.0; 6]]);
    assert_eq!(
        (judge(&results).0, change(&results)),
        (vec![Regressed], 0.5)
    );
}

#[test]
fn failed_skipped_and_absent_sides() {
    let fine = || Some(Outcome::Measured(vec![Value::new(&time(), 1.0)]));
    let fails = || Some(Outcome::failed("crashed"));
    let skips = || Some(Outcome::Skipped("no AVX".into()));
    for (sides, verdict, conclusion) in [
        ([fine(), fails()], Some(Failed), Regression),
        ([None, fails()], Some(Failed), Regression),
        ([fails(), fine()], Some(Failed), Incomplete),
        ([fails(), fails()], Some(Failed), Incomplete),
        ([fine(), None], Some(Missing), Regression),
        ([fine(), skips()], Some(Missing), Regression),
        (
            [fine(), Some(Outcome::Measured(Vec::new()))],
            Some(Missing),
            Regression,
        ),
        ([None, fine()], Some(New), Pass),
        ([skips(), fine()], Some(New), Pass),
        ([skips(), skips()], None, Pass),
    ] {
        let mut results = times(&[&[1.0], &[1.0]]);
        for (variant, outcome) in sides.iter().enumerate() {
            outcome
                .iter()
                .for_each(|it| push(&mut results, "other", variant, it.clone()));
        }
        let expected = [Some(Unchanged), verdict].into_iter().flatten().collect();
        assert_eq!(judge(&results), (expected, conclusion), "{sides:?}");
        assert_eq!(warnings(&results).contains("`other`"), verdict.is_none());
    }
}

#[test]
fn a_skip_in_only_some_processes_is_a_failure() {
    for (variant, conclusion) in [(0, Incomplete), (1, Regression)] {
        let mut results = times(&[&[1.0; 6], &[1.0; 6]]);
        push(
            &mut results,
            "case",
            variant,
            Outcome::Skipped("wrong sum".into()),
        );
        assert_eq!(judge(&results), (vec![Failed], conclusion));
    }
}

#[test]
fn a_warm_up_counts_only_if_it_fails() {
    let mut results = times(&[&[1.0], &[1.0]]);
    let slow = Outcome::Measured(vec![Value::new(&time(), 99.0)]);
    results.cases[0].push(measurement(1, 0, slow));
    assert_eq!(judge(&results).0, [Unchanged]);
    results.cases[0].push(measurement(1, 0, Outcome::failed("crashed")));
    assert_eq!(judge(&results).0, [Failed]);
}

#[test]
fn a_gap_or_nothing_in_common_is_no_pass() {
    let mut results = times(&[&[1.0], &[1.0]]);
    results.gaps.push("shard 2/2 is missing".into());
    assert_eq!(judge(&results).1, Incomplete);
    assert!(warnings(&results).contains("shard 2/2"));
    assert_eq!(judge(&times(&[&[], &[1.0]])), (vec![New], Incomplete));
    assert_eq!(judge(&empty(2)), (vec![], Incomplete));
}

#[test]
fn units_of_time_are_reconciled_and_others_refused() {
    for (unit, verdict) in [("us", Unchanged), ("ms", Regressed), ("GB/s", Failed)] {
        let mut results = times(&[&[2000.0; 5], &[]]);
        let other = Metric::gated("time", unit, Direction::Lower);
        add(&mut results, "case", &other, &[&[], &[2.0; 5]]);
        assert_eq!(judge(&results).0, [verdict], "{unit}");
    }
}

#[test]
fn the_order_of_records_does_not_matter() {
    let mut results = empty(2);
    for case in ["n:16", "n:8", "m"] {
        add(
            &mut results,
            case,
            &time(),
            &[&around(1.0, 6), &around(2.0, 6)],
        );
    }
    let findings = |results: &Results| {
        let findings = Comparison::new(results, &Options::default()).findings;
        findings
            .iter()
            .map(|it| (it.case.to_owned(), it.change, it.verdict))
            .collect::<Vec<_>>()
    };
    let before = findings(&results);
    assert_eq!(
        before.iter().map(|it| &*it.0).collect::<Vec<_>>(),
        ["m", "n:8", "n:16"]
    );
    results.cases.reverse();
    results
        .cases
        .values_mut()
        .for_each(|measurements| measurements.reverse());
    assert_eq!(findings(&results), before);
}

#[test]
fn a_summary_fails_with_any_case() {
    let mut results = times(&[&[3.0, 1.0, 2.0]]);
    let summary = Summary::new(&results, &Options::default());
    assert_eq!(
        (
            summary.figures().next().unwrap().median.unwrap().value,
            summary.conclusion()
        ),
        (2.0, Pass)
    );
    push(&mut results, "other", 0, Outcome::failed("crashed"));
    assert_eq!(
        Summary::new(&results, &Options::default()).conclusion(),
        Incomplete
    );
}

#[test]
fn costs_and_changes_are_weighted_by_calls() {
    let gpu_time = Metric::gated("gpu_time", "us", Direction::Lower);
    let mut results = empty(2);
    for (case, calls, times) in [("a rare one", 1, [100.0, 100.0]), ("hot", 30, [5.0, 10.0])] {
        add(&mut results, case, &gpu_time, &[&times[..1], &times[1..]]);
        let description = benchforge_results::Description {
            weight: Some(calls),
            flops: Some(20_000_000),
            bytes: Some(50_000),
            ..Default::default()
        };
        results.describe(case, description);
    }
    let close = |value: Option<f64>, expected: f64| (value.unwrap() - expected).abs() < 1e-9;
    let costs = Costs::new(&results).unwrap();
    let hot = &costs.rows[0];
    assert_eq!(hot.case, "hot");
    assert!(close(hot.share, 0.75) && close(hot.tflops(), 2.0) && close(hot.gbps(), 5.0));
    assert!(close(
        Comparison::new(&results, &Options::default()).call_weighted_change(),
        0.6
    ));
    assert!(Costs::new(&times(&[&[1.0]])).is_none());
}

#[test]
fn a_summary_has_its_figures_and_failures_in_natural_order() {
    let mut results = times(&[&[1.0]]);
    results.cases.clear();
    push(&mut results, "n:16", 0, Outcome::failed("crashed"));
    push(&mut results, "n:10", 0, Outcome::Skipped("no AVX".into()));
    push(&mut results, "n:8", 0, Outcome::failed("hung"));
    let summary = Summary::new(&results, &Options::default());
    let cases: Vec<_> = summary.figures().map(|figure| figure.case).collect();
    assert_eq!(cases, ["n:8", "n:10", "n:16"]);
    assert_eq!(summary.failed, ["n:8", "n:16"]);
}
