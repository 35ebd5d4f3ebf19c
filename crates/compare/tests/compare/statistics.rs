use benchforge_compare::natural_order;
use benchforge_compare::statistics::{
    Estimate, Scale, benjamini_hochberg, hodges_lehmann, mann_whitney, median,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn numbers(values: impl IntoIterator<Item = i32>) -> Vec<f64> {
    let mut numbers: Vec<_> = values.into_iter().map(f64::from).collect();
    numbers.sort_by(f64::total_cmp);
    numbers
}

/// The values are SciPy 1.10's: `mannwhitneyu`, and with ties `permutation_test` on its statistic.
#[test]
fn p_values_are_scipys() {
    for (a, b, expected) in [
        (
            numbers([1, 2, 4, 7, 9]),
            numbers([3, 5, 8, 10, 11, 12]),
            0.12554112554112554,
        ),
        (
            numbers([1, 2, 2, 3, 3]),
            numbers([2, 3, 3, 4, 4, 5]),
            0.1038961038961039,
        ),
        (
            numbers([1, 1, 1, 1, 2]),
            numbers([1, 2, 2]),
            0.5714285714285714,
        ),
        (
            numbers([1, 5, 5]),
            numbers([2, 2, 2, 2, 2, 3, 5]),
            0.6166666666666667,
        ),
        (
            numbers((0..60).map(|n| n / 2)),
            numbers((0..70).map(|n| n / 2 + 3)),
            0.0027260774314962813,
        ),
        (numbers([7; 5]), numbers([7; 5]), 1.0),
    ] {
        for p_value in [mann_whitney(&a, &b), mann_whitney(&b, &a)] {
            assert!(
                (p_value / expected - 1.0).abs() < 1e-9,
                "{a:?} {b:?}: {p_value}"
            );
        }
    }
}

#[test]
fn the_shifts_interval_is_the_tables() {
    // For five against five, the one-sided 5% point of U is 4: the fifth shift from each end.
    let shift = hodges_lehmann(
        &numbers(0..5),
        &numbers([0, 10, 20, 30, 40]),
        Scale::Difference,
    );
    assert_eq!(
        shift,
        Estimate {
            value: 18.0,
            low: 0.0,
            high: 36.0
        }
    );
}

#[test]
fn the_medians_interval_is_the_sign_tests() {
    for (count, low) in [(1, 1), (5, 1), (7, 1), (8, 2), (20, 6), (2000, 963)] {
        let (value, high) = (f64::from(count + 1) / 2.0, f64::from(count + 1 - low));
        assert_eq!(
            median(&numbers(1..=count)),
            Estimate {
                value,
                low: low.into(),
                high
            }
        );
    }
}

#[test]
fn benjamini_hochberg_steps_up() {
    let scores = |p_values: [f64; 4]| p_values.map(|p_value| 4.0 * p_value).to_vec();
    assert_eq!(
        benjamini_hochberg(scores([0.9, 0.03, 0.02, 0.035])),
        Some(4.0 * 0.035)
    );
    assert_eq!(benjamini_hochberg(scores([0.9, 0.03, 0.02, 0.04])), None);
}

/// The p-value by trying every way to split the pooled values.
fn enumerated(a: &[f64], b: &[f64]) -> f64 {
    let pooled = [a, b].concat();
    let u = |chosen: u32| {
        let side = |bit| (0..pooled.len()).filter(move |at| chosen >> at & 1 == bit);
        let pairs = side(1).flat_map(|i| side(0).map(move |j| (i, j)));
        pairs
            .map(|(i, j)| pooled[i].total_cmp(&pooled[j]) as i32)
            .sum::<i32>()
    };
    let splits = (0_u32..1 << pooled.len()).filter(|bits| bits.count_ones() as usize == a.len());
    let (all, seen): (Vec<_>, _) = (splits.map(u).collect(), u((1 << a.len()) - 1));
    let tails = [
        all.iter().filter(|&&u| u <= seen).count(),
        all.iter().filter(|&&u| u >= seen).count(),
    ];
    (2.0 * tails[0].min(tails[1]) as f64 / all.len() as f64).min(1.0)
}

fn sample(values: std::ops::Range<i32>, sizes: std::ops::Range<usize>) -> BoxedStrategy<Vec<f64>> {
    prop::collection::vec(values, sizes)
        .prop_map(numbers)
        .boxed()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn p_values_are_exact(a in sample(0..9, 1..7), b in sample(0..12, 1..7)) {
        prop_assert!((mann_whitney(&a, &b) - enumerated(&a, &b)).abs() < 1e-12);
    }

    #[test]
    fn the_shift_is_the_median_of_all_pairs(a in sample(-99..99, 40..90), b in sample(-99..99, 40..90)) {
        let mut shifts: Vec<_> = a.iter().flat_map(|a| b.iter().map(move |b| b - a)).collect();
        shifts.sort_by(f64::total_cmp);
        let shift = hodges_lehmann(&a, &b, Scale::Difference);
        prop_assert_eq!(shift.value, median(&shifts).value);
        prop_assert!(shift.low <= shift.value && shift.value <= shift.high);
    }

    #[test]
    fn natural_order_is_total(names in prop::collection::vec("[019a/:]{0,4}", 0..40)) {
        let mut names = names;
        names.sort_by(|a, b| natural_order(a, b));
        for (at, first) in names.iter().enumerate() {
            for later in &names[at..] {
                prop_assert!(natural_order(first, later).is_lt() || first == later);
            }
        }
    }
}
