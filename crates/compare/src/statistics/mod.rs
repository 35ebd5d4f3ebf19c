//! The tests and estimates behind verdicts. The tests assume no distribution.
//!
//! Samples must be sorted, finite and not empty.

mod mann_whitney;
mod means;
mod shift;

pub(crate) use mann_whitney::is_void;
pub use mann_whitney::{mann_whitney, smallest_p_value};
pub use means::{change_of_mean, fisher};
pub(crate) use shift::shift_at;
pub use shift::{Scale, hodges_lehmann};

/// The false discovery rate of a comparison, and the chance that an interval misses on one side.
pub const ALPHA: f64 = 0.05;

/// How sure one end of an interval is.
#[derive(Clone, Copy)]
pub(crate) enum Level {
    /// It misses with a chance of [`ALPHA`].
    Usual,
    /// It misses with a chance of 3.5%.
    Strict,
}

impl Level {
    fn alpha(self) -> f64 {
        match self {
            Self::Usual => ALPHA,
            Self::Strict => 0.035,
        }
    }

    /// The standard normal distribution leaves that chance above this.
    pub(crate) fn z(self) -> f64 {
        match self {
            Self::Usual => 1.644_853_626_951_472_2,
            Self::Strict => 1.811_910_672_952_597_7,
        }
    }
}

/// An estimate with its 90% interval, which amounts to two one-sided tests at [`ALPHA`].
///
/// A sample too small for that confidence gets the widest interval that it has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The most likely value.
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

impl Estimate {
    /// What is estimated from no values.
    pub(crate) const UNKNOWN: Self = Self {
        value: f64::NAN,
        low: f64::NAN,
        high: f64::NAN,
    };
}

/// The median, with the interval that the sign test gives. Of no values it is NaN.
pub fn median(sorted: &[f64]) -> Estimate {
    if sorted.is_empty() {
        return Estimate::UNKNOWN;
    }
    let count = sorted.len();
    // Terms of the binomial distribution are kept as logarithms, since 2^-count may underflow.
    let mut log_term = -(count as f64) * std::f64::consts::LN_2;
    let mut tail = log_term.exp();
    let mut outside = 0;
    loop {
        log_term += ((count - outside) as f64 / (outside + 1) as f64).ln();
        tail += log_term.exp();
        if tail > ALPHA {
            break;
        }
        outside += 1;
    }
    Estimate {
        value: middle(sorted),
        low: sorted[outside],
        high: sorted[count - 1 - outside],
    }
}

pub(crate) fn middle(sorted: &[f64]) -> f64 {
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

/// The largest score that the Benjamini-Hochberg procedure accepts as a discovery, if any.
///
/// A score is a p-value divided by its test's share of the family: `p * m` for `m` equal tests.
pub fn benjamini_hochberg(mut scores: Vec<f64>) -> Option<f64> {
    scores.sort_unstable_by(f64::total_cmp);
    let mut ranked = scores.into_iter().enumerate();
    ranked
        .rfind(|&(below, score)| score <= (below + 1) as f64 * ALPHA)
        .map(|(_, score)| score)
}
