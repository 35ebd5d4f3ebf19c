//! Units, which differ between tools and even between cases.

pub(crate) use benchforge_results::convert;

/// A value in seconds, if its unit is one of time.
pub fn seconds(value: f64, unit: &str) -> Option<f64> {
    convert(value, unit, "s")
}
