//! Units of time, which differ between tools and even between cases.

fn per_second(unit: &str) -> Option<f64> {
    match unit {
        "s" => Some(1.0),
        "ms" => Some(1e3),
        "us" | "µs" | "μs" => Some(1e6),
        "ns" => Some(1e9),
        _ => None,
    }
}

/// A value in seconds, if its unit is one of time.
pub fn seconds(value: f64, unit: &str) -> Option<f64> {
    Some(value / per_second(unit)?)
}

/// A value in another unit, if the two measure the same thing.
pub(crate) fn convert(value: f64, from: &str, to: &str) -> Option<f64> {
    if from == to {
        return Some(value);
    }
    let (from, to) = (per_second(from)?, per_second(to)?);
    // Powers of ten are exact only from 1 up.
    Some(if to > from {
        value * (to / from)
    } else {
        value / (from / to)
    })
}
