//! Numbers as people read them.

use benchforge_compare::{Throughput, seconds};

const TIMES: [(f64, &str); 4] = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")];
const SIZES: [(f64, &str); 4] = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1.0, "B")];
const PREFIXES: [(f64, &str); 4] = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
const RATES: [&str; 5] = ["B/s", "items/s", "FLOP/s", "FLOPS", "flops"];

/// A value to four digits, with times, sizes and rates in the unit that suits it: `12.35 ms`.
pub fn quantity(value: f64, unit: &str) -> String {
    if RATES.contains(&unit)
        && let Some((size, prefix)) = PREFIXES.iter().find(|(size, _)| value >= size * 0.999_95)
    {
        return quantity(value / size, &format!("{prefix}{unit}"));
    }
    let scaled = |value: f64, units: [(f64, &'static str); 4]| {
        let fits = units
            .into_iter()
            .find(|(size, _)| value.abs() >= size * 0.999_95);
        let (size, unit) = fits.unwrap_or(units[3]);
        (value / size, unit)
    };
    let (value, unit) = match seconds(value, unit) {
        _ if value == 0.0 || !value.is_finite() => (value, unit),
        Some(seconds) => scaled(seconds, TIMES),
        None if unit == "B" => scaled(value, SIZES),
        None => (value, unit),
    };
    let space = if unit.is_empty() { "" } else { " " };
    let decimals = match value.abs() {
        0.0 => 0,
        ..0.001 | 1e9.. => return format!("{value:.3e}{space}{unit}"),
        size => (3.0 - (size / 0.999_95).log10().floor()).max(0.0) as usize,
    };
    format!("{value:.decimals$}{space}{unit}")
}

/// A throughput as a [`quantity`], or nothing.
pub(crate) fn throughput(rate: Option<Throughput>) -> String {
    or_blank(rate, |rate| quantity(rate.value, rate.unit))
}

/// A fraction as a signed percentage: `+12.3%`.
pub fn percent(fraction: f64) -> String {
    format!("{:+.1}%", fraction * 100.0)
}

/// A fraction as a percentage with all its digits, as a threshold is typed: `2.5%`.
pub fn exact_percent(fraction: f64) -> String {
    format!("{}%", (fraction * 1e12).round() / 1e10)
}

/// The ends of an interval, each written by `end`, or nothing.
pub(crate) fn span(interval: Option<(f64, f64)>, end: impl Fn(f64) -> String) -> String {
    interval.map_or_else(String::new, |(low, high)| {
        format!("{} to {}", end(low), end(high))
    })
}

/// What `show` makes of a value, or nothing.
pub(crate) fn or_blank<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map_or_else(String::new, show)
}
