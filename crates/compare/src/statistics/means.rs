//! What ranks cannot see: a change of the mean, and a change in how often something happens.

use super::{Estimate, Level};

/// The relative change of the mean, with the normal approximation to its interval.
pub fn change_of_mean(base: &[f64], new: &[f64]) -> Estimate {
    let [(base, base_variance), (new, new_variance)] = [base, new].map(|values| {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares = values.iter().map(|value| (value / mean - 1.0).powi(2));
        (mean, squares.sum::<f64>() / (count - 1.0).max(1.0) / count)
    });
    let margin = (Level::Usual.z() * (base_variance + new_variance).sqrt()).exp();
    let ratio = new / base;
    Estimate {
        value: ratio - 1.0,
        low: ratio / margin - 1.0,
        high: ratio * margin - 1.0,
    }
}

/// Twice the one-sided p-value of Fisher's exact test that something happens more often in `new`.
/// Each side is how often it happened, and in how many tries.
pub fn fisher(base: (usize, usize), new: (usize, usize)) -> f64 {
    let log_factorial = |number: usize| libm::lgamma(number as f64 + 1.0);
    let log_choose =
        |from, count| log_factorial(from) - log_factorial(count) - log_factorial(from - count);
    let seen = base.0 + new.0;
    let chance = |in_new| {
        let ways = log_choose(new.1, in_new) + log_choose(base.1, seen - in_new);
        (ways - log_choose(base.1 + new.1, seen)).exp()
    };
    (2.0 * (new.0..=seen.min(new.1)).map(chance).sum::<f64>()).min(1.0)
}
