//! Which way a metric is better, and when its name and unit settle that.

use serde::{Deserialize, Serialize};

/// What nobody wants more of.
const COSTS: [&str; 8] = [
    "time",
    "runtime",
    "latency",
    "duration",
    "elapsed",
    "cycles",
    "instructions",
    "misses",
];
/// A lone `s` is left out: in a name such as `tok_s` it means "per second".
const TIME_UNITS: [&str; 9] = [
    "ms", "us", "µs", "μs", "ns", "msec", "usec", "nsec", "seconds",
];
const SIZE_UNITS: [&str; 8] = ["b", "bytes", "kb", "mb", "gb", "kib", "mib", "gib"];
const PERIODS: [&str; 5] = ["s", "sec", "second", "min", "minute"];
const RATES: [&str; 10] = [
    "throughput",
    "bandwidth",
    "speed",
    "speedup",
    "fps",
    "qps",
    "iops",
    "tops",
    "gbps",
    "mbps",
];
/// What may be counted in a second without more being better.
const FAULTS: [&str; 6] = ["errors", "failures", "faults", "drops", "retries", "stalls"];

/// Which way a metric is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// Less is better, as with time.
    Lower,
    /// More is better, as with throughput.
    Higher,
    /// Its source does not say. It gets no verdict until the user does.
    Unknown,
}

impl Direction {
    /// The direction that a metric's unit, or else its name, leaves no doubt about.
    ///
    /// ```
    /// use benchforge_results::Direction;
    ///
    /// assert_eq!(Direction::of("copy", "GB/s"), Direction::Higher);
    /// assert_eq!(Direction::of("cycles_per_flop", ""), Direction::Lower);
    /// assert_eq!(Direction::of("tps", ""), Direction::Unknown);
    /// ```
    pub fn of(name: &str, unit: &str) -> Self {
        let unit = unit.to_lowercase();
        let top = unit.split('/').next().unwrap_or_default();
        if matches!(top, "s" | "sec") || SIZE_UNITS.contains(&&*unit) && is_footprint(name) {
            return Self::Lower;
        }
        match Self::of_text(&unit) {
            // A unit such as `%` or `x` may turn any name round.
            Self::Unknown if unit.is_empty() => Self::of_text(&name.to_lowercase()),
            known => known,
        }
    }

    fn of_text(text: &str) -> Self {
        let text = text.replace('/', " per ");
        let words: Vec<_> = (text.split(|letter: char| !letter.is_alphanumeric()))
            .filter(|word| !word.is_empty())
            .collect();
        let mut parts = words.splitn(2, |word| *word == "per");
        let (top, bottom) = (parts.next().unwrap_or_default(), parts.next());
        let is_cost = |word: &&str| COSTS.contains(word);
        let is_rate = |word: &&str| RATES.contains(word) || word.ends_with("flops");
        let is_period = |word: &&str| PERIODS.contains(word) || TIME_UNITS.contains(word);
        match (top, bottom) {
            ([only], _) if TIME_UNITS.contains(only) => Self::Lower,
            ([.., last], _) if is_cost(last) && !top.iter().any(is_rate) => match bottom {
                // Instructions per cycle, or cycles per second, are no costs.
                Some([word, ..]) if is_period(word) || word.starts_with("cycle") => Self::Unknown,
                _ => Self::Lower,
            },
            ([.., cost, unit], None) if is_cost(cost) && is_period(unit) => Self::Lower,
            _ if top
                .iter()
                .any(|word| is_cost(word) || FAULTS.contains(word)) =>
            {
                Self::Unknown
            }
            ([_, ..], Some([period])) if is_period(period) => Self::Higher,
            ([.., last], None) if is_rate(last) => Self::Higher,
            _ => Self::Unknown,
        }
    }
}

/// Whether a number of bytes is one that a program uses, and not one that it saved or has free.
fn is_footprint(name: &str) -> bool {
    let name = name.to_lowercase();
    let words = ["peak", "rss", "size", "used", "alloc"];
    name == "memory" || words.iter().any(|word| name.contains(word))
}

impl std::fmt::Display for Direction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[cfg(test)]
mod tests {
    use super::Direction::{self, Higher, Lower, Unknown};

    #[test]
    fn only_what_is_certain_gets_a_direction() {
        let lower = "latency time_per_step cycles_per_flop time_per_flop gpu_time_ms time_s ms \
                     speed:ms/step speed:µs/step cost:cycles/flop load:s rss:MB flops:ns";
        let higher = "items_per_second GFLOPS copy:GB/s x:img/min throughput memory_bandwidth \
                      x:TFLOP/s time:tokens/s";
        let unknown = "x tps ips tok_s bw mips score loops frames_ms time_saved errors_per_second \
                       instructions_per_cycle free:MB time:% traffic:bytes/sample flops_per_watt";
        for (heads, direction) in [(lower, Lower), (higher, Higher), (unknown, Unknown)] {
            for head in heads.split_whitespace() {
                let (name, unit) = head.split_once(':').unwrap_or((head, ""));
                assert_eq!(Direction::of(name, unit), direction, "{head}");
            }
        }
    }
}
