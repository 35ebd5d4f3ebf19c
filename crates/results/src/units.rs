//! Units that differ only by a factor, such as `µs` and `ns`, or `GFLOP/s` and `TFLOPS`.

/// Nanoseconds in each unit of time.
const TIMES: [(f64, &[&str]); 7] = [
    (1e9, &["s", "sec", "secs", "second", "seconds"]),
    (1e6, &["ms", "msec", "msecs", "milliseconds"]),
    (1e3, &["us", "µs", "μs", "usec", "usecs", "microseconds"]),
    (1.0, &["ns", "nsec", "nsecs", "nanoseconds"]),
    (1e-3, &["ps"]),
    (60e9, &["min", "minute", "minutes"]),
    (3600e9, &["h", "hour", "hours"]),
];
const PREFIXES: [(&str, f64); 11] = [
    ("", 1.0),
    ("Ki", (1u64 << 10) as f64),
    ("Mi", (1u64 << 20) as f64),
    ("Gi", (1u64 << 30) as f64),
    ("Ti", (1u64 << 40) as f64),
    ("k", 1e3),
    ("K", 1e3),
    ("M", 1e6),
    ("G", 1e9),
    ("T", 1e12),
    ("P", 1e15),
];
/// What may follow a prefix. The first spelling stands for the others.
const COUNTS: [&[&str]; 8] = [
    &[""],
    &["B", "byte", "bytes", "Byte", "Bytes"],
    &["bit", "b", "bits"],
    &["FLOP", "flop", "Flop"],
    &["OP", "op", "Op", "ops", "Ops"],
    &["items", "item", "elem", "elements"],
    &["tokens", "tok"],
    &["cycles"],
];
/// What may follow a prefix too, and is one of those in each second.
const RATES: [(&str, &[&str]); 5] = [
    ("FLOP", &["FLOPS", "flops", "Flops", "FLOPs"]),
    ("OP", &["OPS"]),
    ("B", &["Bps"]),
    ("bit", &["bps"]),
    ("", &["Hz"]),
];
const SECOND: (&str, f64) = ("s", 1e9);

/// A value in another unit, if the two measure the same thing.
///
/// ```
/// use benchforge_results::convert;
///
/// assert_eq!(convert(1.5, "µs", "ns"), Some(1500.0));
/// assert_eq!(convert(900.0, "GFLOP/s", "TFLOPS"), Some(0.9));
/// assert_eq!(convert(2.0, "KiB/ms", "kB/s"), Some(2048.0));
/// assert_eq!(convert(8.0, "Gb/s", "GB/s"), None);
/// assert_eq!(convert(1.0, "ms/step", "ms"), None);
/// ```
pub fn convert(value: f64, from: &str, to: &str) -> Option<f64> {
    if from == to {
        return Some(value);
    }
    let ([top, bottom], [new_top, new_bottom]) = (parts(from), parts(to));
    let (from, to) = (top.1 * new_bottom.1, new_top.1 * bottom.1);
    // Powers of ten are exact only from 1 up.
    (top.0 == new_top.0 && bottom.0 == new_bottom.0).then(|| match from > to {
        true => value * (from / to),
        false => value / (to / from),
    })
}

/// The unit in which to keep what was printed in this one: `s` for a time, `B` for a size.
pub fn usual_unit(unit: &str) -> &str {
    let is_alike = |usual: &&str| convert(1.0, unit, usual).is_some();
    ["s", "B"].into_iter().find(is_alike).unwrap_or(unit)
}

/// What is above and below the line, each with its factor.
fn parts(unit: &str) -> [(&str, f64); 2] {
    let (top, bottom) = unit.split_once('/').unwrap_or((unit, ""));
    let (top, bottom) = (top.trim(), bottom.trim());
    let rate = prefixed(top, |rest| {
        Some(RATES.iter().find(|(_, all)| all.contains(&rest))?.0)
    });
    match rate {
        Some(rate) if bottom.is_empty() => [rate, SECOND],
        // `GFLOPS/s` is a common slip.
        _ => [rate.unwrap_or_else(|| part(top)), part(bottom)],
    }
}

fn part(text: &str) -> (&str, f64) {
    let time = TIMES.iter().find(|(_, all)| all.contains(&text));
    let count = |rest: &str| Some(COUNTS.iter().find(|all| all.contains(&rest))?[0]);
    (time.map(|&(factor, _)| (SECOND.0, factor)))
        .or_else(|| prefixed(text, count))
        .unwrap_or((text, 1.0))
}

fn prefixed(
    text: &str,
    known: impl Fn(&str) -> Option<&'static str>,
) -> Option<(&'static str, f64)> {
    let mut prefixes = PREFIXES.iter();
    prefixes.find_map(|&(prefix, factor)| Some((known(text.strip_prefix(prefix)?)?, factor)))
}
