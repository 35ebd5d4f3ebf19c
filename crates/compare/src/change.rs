//! How much worse one set of values is than another.

use benchforge_results::Direction;

use crate::statistics::{self, Estimate, Level, Scale, middle};

/// How much worse `new` is than `base`, as a fraction. Both are sorted, finite and not empty.
///
/// A rate changes by as much as its time does, so half the rate is +100%.
pub fn worsening(base: &[f64], new: &[f64], direction: Direction) -> Estimate {
    if statistics::is_void(base) || statistics::is_void(new) {
        return Estimate::UNKNOWN;
    }
    worsening_at(Level::Usual, base, new, direction)
}

pub(crate) fn worsening_at(
    level: Level,
    base: &[f64],
    new: &[f64],
    direction: Direction,
) -> Estimate {
    let (from, to) = match direction {
        Direction::Higher => (new, base),
        Direction::Lower | Direction::Unknown => (base, new),
    };
    let (scale, origin, unit) = if from[0] > 0.0 && to[0] > 0.0 {
        (Scale::Ratio, 1.0, 1.0)
    } else {
        (Scale::Difference, 0.0, middle(from).abs())
    };
    let shift = statistics::shift_at(level, from, to, scale);
    let [value, low, high] = [shift.value, shift.low, shift.high].map(|shift| {
        if shift == origin {
            return 0.0;
        }
        // Rounding keeps 105 against 100 from being a hair beyond 5%.
        ((shift - origin) / unit * 1e12).round() / 1e12 + 0.0
    });
    Estimate { value, low, high }
}
