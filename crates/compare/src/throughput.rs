//! How much work a case does in a second.

use benchforge_results::{Case, Direction, Metric, median};

use crate::units::seconds;

/// Work in a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Throughput<'a> {
    /// The figure, which is finite and above zero.
    pub value: f64,
    /// Its unit, such as `FLOP/s` or `B/s`. A counter without a unit gives its name.
    pub unit: &'a str,
}

impl<'a> Throughput<'a> {
    /// What goes with a variant's `time` in `unit`: a rate that was recorded beside it, or else the
    /// case's work divided by it. FLOPs go before any other work. A value that is no time has none.
    pub fn beside(case: &'a Case, variant: usize, time: f64, unit: &str) -> Option<Self> {
        let time = seconds(time, unit)?;
        let described = || {
            let input = case.input()?;
            let flops = input.flops.filter(|&flops| flops > 0);
            let (work, unit) = (flops.zip(Some("FLOP/s"))).or(input.bytes.zip(Some("B/s")))?;
            let value = work as f64 / time;
            Some(Self { value, unit })
        };
        Self::recorded(case, variant)
            .or_else(described)
            .filter(|it| it.value.is_finite() && it.value > 0.0)
    }

    fn recorded(case: &'a Case, variant: usize) -> Option<Self> {
        let mut own = case
            .iter()
            .filter(|it| it.variant == variant && !it.is_warm_up());
        let all = own.clone().flat_map(|measurement| measurement.values());
        let metrics = own.next()?.values().iter().map(|value| &*value.metric);
        let metric = metrics
            .filter(|metric| is_rate(metric))
            .min_by_key(|metric| !counts_flops(metric))?;
        let values = all.filter(|value| value.metric.name == metric.name);
        Some(Self {
            value: median(&Vec::from_iter(values.map(|it| it.value))),
            unit: match &*metric.unit {
                "" => &metric.name,
                unit => unit,
            },
        })
    }
}

fn is_rate(metric: &Metric) -> bool {
    !metric.gate
        && metric.direction == Direction::Higher
        && (metric.unit.ends_with("/s") || counts_flops(metric))
}

fn counts_flops(metric: &Metric) -> bool {
    metric.name.to_ascii_lowercase().ends_with("flops")
}
