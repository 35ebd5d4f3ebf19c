use benchforge_compare::{RankOptions, Ranking};
use benchforge_results::{Direction, Metric, Origin, Outcome, Results, Value};

use crate::support::{add, empty, push, time, times};

fn named(cases: &[(&str, f64)]) -> Results {
    let mut results = empty(1);
    cases
        .iter()
        .for_each(|&(case, value)| add(&mut results, case, &time(), &[&[value]]));
    results
}

fn rank(results: &Results) -> Vec<Ranking<'_>> {
    Ranking::all(results, &RankOptions::default())
}

fn order<'a>(ranking: &'a Ranking) -> Vec<&'a str> {
    ranking.kernels.iter().map(|kernel| &*kernel.name).collect()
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
            .map(|cell| (cell.is_best(), cell.tied))
    };
    assert!(marks(0).eq([(true, false), (false, true)]));
    assert!(marks(1).eq([(false, false), (true, true)]));
}

#[test]
fn the_kernel_may_come_first() {
    let results = named(&[
        ("gemm_4x8/resnet/M:1", 2.0),
        ("gemm_4x8/mobilenet/M:2", 2.0),
        ("gemm_6x8/resnet/M:1", 1.0),
        ("gemm_6x8/mobilenet/M:2", 1.0),
    ]);
    let ranking = &rank(&results)[0];
    assert_eq!(order(ranking), ["gemm_6x8", "gemm_4x8"]);
    assert_eq!(ranking.shapes, ["mobilenet/M:2", "resnet/M:1"]);
    let options = RankOptions {
        kernel_part: Some(1),
        ..RankOptions::default()
    };
    assert_eq!(
        order(&Ranking::all(&results, &options)[0]),
        ["mobilenet", "resnet"]
    );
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
    assert_eq!(order(&rank(&results)[0]), ["whole", "part", "zero"]);
}

#[test]
fn more_throughput_ranks_first() {
    let rate = Metric::gated("rate", "GB/s", Direction::Higher);
    let mut results = empty(1);
    add(&mut results, "a/1", &rate, &[&[1.0]]);
    add(&mut results, "b/1", &rate, &[&[3.0]]);
    assert_eq!(order(&rank(&results)[0]), ["b", "a"]);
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
            .map(|kernel| kernel.cells[0].tied)
            .eq([true, true, false])
    );
}

#[test]
fn rocsparses_matrix_is_the_shape() {
    let mut results = named(&[
        ("-f csrmv --mtx a.mtx -r d", 2.0),
        ("-f csrmv --mtx a.mtx -r s", 1.0),
        ("-f csrmv -m 8 -n 4 -r d", 2.0),
        ("-f csrmv -m 8 -n 4 -r s", 1.0),
    ]);
    results.origin = Some(Origin {
        tool: "rocsparse-bench",
        program: None,
    });
    let ranking = &rank(&results)[0];
    assert_eq!(order(ranking), ["-f csrmv -r s", "-f csrmv -r d"]);
    assert_eq!(ranking.shapes, ["--mtx a.mtx", "-m 8 -n 4"]);
}

#[test]
fn overlapping_repetitions_tie() {
    let mut results = empty(1);
    for (case, least) in [("a/1", 10.0), ("b/1", 11.5), ("c/1", 12.5)] {
        let value = Value::from_samples(&time(), vec![least, least + 1.0, least + 2.0]);
        push(&mut results, case, 0, Outcome::Measured(vec![value]));
    }
    let ranking = &rank(&results)[0];
    assert!(
        ranking
            .kernels
            .iter()
            .map(|kernel| kernel.cells[0].tied)
            .eq([true, true, false])
    );
}

#[test]
fn one_case_timed_in_two_ways_fills_two_cells() {
    let results = named(&[("a/1", 1.0), ("a/1/real_time", 2.0)]);
    assert_eq!(rank(&results)[0].shapes, ["1", "a/1/real_time"]);
}
