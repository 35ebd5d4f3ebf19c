//! The Hodges-Lehmann estimate of how far one sample lies from another.

use super::mann_whitney::{is_void, outside_interval};
use super::{Estimate, Level};

/// Up to this many pairs are written out. More are only counted.
const MAX_LISTED: usize = 4096;

/// How two values are set against each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// `new / base`, for positive values. It is the shift of their logarithms.
    Ratio,
    /// `new - base`.
    Difference,
}

impl Scale {
    fn shift(self, base: f64, new: f64) -> f64 {
        match self {
            Self::Ratio => new / base,
            Self::Difference => new - base,
        }
    }

    fn between(self, low: f64, high: f64) -> f64 {
        match self {
            _ if low == high => low,
            Self::Ratio => low.sqrt() * high.sqrt(),
            Self::Difference => low.midpoint(high),
        }
    }
}

/// The median shift over all pairs of a `base` and a `new` value, with Moses's interval.
///
/// It is NaN if a sample is empty or holds one.
pub fn hodges_lehmann(base: &[f64], new: &[f64], scale: Scale) -> Estimate {
    if is_void(base) || is_void(new) {
        return Estimate::UNKNOWN;
    }
    shift_at(Level::Usual, base, new, scale)
}

pub(crate) fn shift_at(level: Level, base: &[f64], new: &[f64], scale: Scale) -> Estimate {
    let pairs = base.len() * new.len();
    let outside = outside_interval(level, base.len(), new.len());
    let ranks = [outside, (pairs - 1) / 2, pairs / 2, pairs - 1 - outside];
    let [low, below, above, high] = if pairs <= MAX_LISTED {
        let mut shifts = Vec::with_capacity(pairs);
        for &base in base {
            shifts.extend(new.iter().map(|&new| scale.shift(base, new)));
        }
        let mut done = 0;
        ranks.map(|rank| {
            shifts[done..].select_nth_unstable_by(rank - done, f64::total_cmp);
            done = rank;
            shifts[rank]
        })
    } else {
        ranks.map(|rank| search(base, new, scale, rank))
    };
    Estimate {
        value: scale.between(below, above),
        low,
        high,
    }
}

/// The shift of this rank, by bisection over the floating-point numbers in their order.
fn search(base: &[f64], new: &[f64], scale: Scale, rank: usize) -> f64 {
    // Maps a float's bits to an integer of the same order, and back.
    let flip = |bits: i64| if bits < 0 { bits ^ i64::MAX } else { bits };
    let number = |key: i64| f64::from_bits(flip(key).cast_unsigned());
    let [mut low, mut high] =
        [f64::NEG_INFINITY, f64::INFINITY].map(|end| flip(end.to_bits().cast_signed()));
    while low < high {
        let probe = low.wrapping_add_unsigned(high.abs_diff(low) / 2);
        let (mut within, mut count) = (0, 0);
        for &base in base {
            let rest = new[within..].iter();
            within += rest
                .take_while(|&&new| scale.shift(base, new) <= number(probe))
                .count();
            count += within;
        }
        if count > rank {
            high = probe
        } else {
            low = probe + 1
        }
    }
    // Adding zero turns -0 into 0.
    number(low) + 0.0
}
