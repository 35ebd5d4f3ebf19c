//! No public call panics on a number that is none.

use benchforge_compare::statistics::{self, Scale};
use benchforge_compare::{Comparison, Options};

use crate::support::{around, times};

#[test]
fn statistics_take_nan_and_infinity() {
    let (nan, inf) = (f64::NAN, f64::INFINITY);
    let samples: [&[f64]; 6] = [
        &[],
        &[nan],
        &[1.0, 2.0, nan],
        &[-nan, 1.0, inf],
        &[inf; 9],
        &[nan; 70],
    ];
    for a in samples {
        statistics::median(a);
        statistics::benjamini_hochberg(a.to_vec());
        for b in samples.into_iter().chain([&around(1.0, 70)[..]]) {
            assert!((0.0..=1.0).contains(&statistics::mann_whitney(a, b)));
            benchforge_compare::worsening(a, b, benchforge_results::Direction::Higher);
            statistics::change_of_mean(a, b);
            for scale in [Scale::Ratio, Scale::Difference] {
                statistics::hodges_lehmann(a, b, scale);
                statistics::hodges_lehmann(b, a, scale);
            }
        }
    }
}

#[test]
fn a_threshold_that_is_no_number_passes_nothing() {
    let results = times(&[&around(1.0, 8), &around(2.0, 8)]);
    let options = Options {
        threshold: Some(f64::NAN),
        ..Options::default()
    };
    let conclusion = Comparison::new(&results, &options).conclusion();
    assert_ne!(conclusion, benchforge_compare::Conclusion::Pass);
}
