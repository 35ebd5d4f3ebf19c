use benchforge_compare::{RankOptions, Ranking};
use benchforge_results::{Description, Direction, Metric, Outcome, Results, Shape, Value};

use crate::support::{add, empty, push, time, times};

fn named(cases: &[(&str, f64)]) -> Results {
    let mut results = empty(1);
    cases
        .iter()
        .for_each(|&(case, value)| add(&mut results, case, &time(), &[&[value]]));
    described(results)
}

/// Reads names as `[FAMILY/]KERNEL/SHAPE`, before any `/real_time`.
fn described(mut results: Results) -> Results {
    for name in results.cases.clone().keys() {
        let mut parts = name.trim_end_matches("/real_time").rsplit('/');
        let mut next = || parts.next().unwrap_or_default();
        let description = Description {
            shape: Shape::labelled(next(), [("", ""); 0]).into(),
            kernel: next().into(),
            family: next().into(),
            ..Description::default()
        };
        results.describe(name, description);
    }
    results
}

fn rank(results: &Results) -> Vec<Ranking<'_>> {
    Ranking::all(results, &RankOptions::default())
}

fn order<'a>(ranking: &'a Ranking) -> Vec<&'a str> {
    ranking.kernels.iter().map(|kernel| kernel.name).collect()
}

#[test]
fn kernels_rank_by_geometric_mean_with_ties_marked() {
    let results = named(&[
        ("sum/avx/n:8/real_time", 40.0),
        ("sum/avx/n:16/real_time", 100.0),
        ("sum/sse/n:8/real_time", 10.0),
        ("sum/sse/n:16/real_time", 104.0),
        ("max/sse/n:8/real_time", 1.0),
    ]);
    let [max, sum] = &rank(&results)[..] else {
        panic!("expected two families")
    };
    assert!(!max.has_rivals());
    assert_eq!((sum.family, order(sum)), ("sum", vec!["sse", "avx"]));
    assert_eq!(sum.shapes, ["n:8", "n:16"]);
    assert!((sum.kernels[1].mean.unwrap() - 2.0).abs() < 1e-12);
    let marks = |row: usize| {
        sum.kernels[row]
            .cells
            .iter()
            .map(|cell| (cell.is_best(), cell.is_tied()))
    };
    assert!(marks(0).eq([(true, false), (false, true)]));
    assert!(marks(1).eq([(false, false), (true, true)]));
}

#[test]
fn no_kernel_wins_by_failing_or_giving_zero() {
    let mut results = named(&[
        ("whole/1", 2.0),
        ("whole/2", 2.0),
        ("part/1", 1.0),
        ("zero/1", 0.0),
    ]);
    push(&mut results, "part/2", 0, Outcome::failed("crashed"));
    assert_eq!(
        order(&rank(&described(results))[0]),
        ["whole", "part", "zero"]
    );
}

#[test]
fn more_throughput_ranks_first() {
    let rate = Metric::gated("rate", "GB/s", Direction::Higher);
    let mut results = empty(1);
    add(&mut results, "a/1", &rate, &[&[1.0]]);
    add(&mut results, "b/1", &rate, &[&[3.0]]);
    assert_eq!(order(&rank(&described(results))[0]), ["b", "a"]);
}

#[test]
fn variants_are_ranked_where_names_hold_no_kernels_and_noise_ties_them() {
    let results = times(&[
        &[9.0; 5],
        &[1.0, 2.0, 3.0, 4.0, 5.0],
        &[1.5, 2.5, 3.5, 4.5, 5.5],
    ]);
    let ranking = &rank(&results)[0];
    assert_eq!(order(ranking), ["v1", "v2", "v0"]);
    assert!(
        ranking
            .kernels
            .iter()
            .map(|kernel| kernel.cells[0].is_tied())
            .eq([true, true, false])
    );
}

#[test]
fn overlapping_repetitions_tie() {
    let mut results = empty(1);
    for (case, least) in [("a/1", 10.0), ("b/1", 11.5), ("c/1", 12.5)] {
        let value = Value::from_samples(&time(), vec![least, least + 1.0, least + 2.0]);
        push(&mut results, case, 0, Outcome::Measured(vec![value]));
    }
    let results = described(results);
    let ranking = &rank(&results)[0];
    assert!(
        ranking
            .kernels
            .iter()
            .map(|kernel| kernel.cells[0].is_tied())
            .eq([true, true, false])
    );
}

#[test]
fn one_case_timed_in_two_ways_fills_two_cells() {
    let results = named(&[("a/1", 1.0), ("a/1/real_time", 2.0)]);
    assert_eq!(rank(&results)[0].shapes, ["1", "a/1/real_time"]);
}
