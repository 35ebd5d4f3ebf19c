//! A case's counters over its repetitions, among them `bytes_per_second` and `items_per_second`.

use std::sync::Arc;

use benchforge_results::{Metric, Value, median};

use super::repetition::Repetition;

/// The library prints 17 digits, so what it has divided is good to about this share.
const ROUNDING: f64 = 1e-13;
/// A larger number is too likely to look whole by chance.
const LARGEST_WHOLE: f64 = 1e11;

/// The medians of the counters, as a file gives them.
pub(super) fn saved(repetitions: &[Repetition]) -> impl Iterator<Item = Value> {
    series(repetitions).map(|(metric, points)| {
        Value::from_samples(metric, points.map(|(value, _)| value).collect())
    })
}

/// The counters that go with `time`, which we made of the repetitions' `clock`.
///
/// The library divides a rate by the time that it saw, which includes other programs' turns.
pub(super) fn at_time(
    repetitions: &[Repetition],
    clock: fn(&Repetition) -> f64,
    time: f64,
) -> impl Iterator<Item = Value> {
    series(repetitions).map(move |(metric, points)| {
        let points: Vec<_> = points
            .map(|(value, repetition)| (value, clock(repetition)))
            .collect();
        let all = |of: fn(&(f64, f64)) -> f64| Vec::from_iter(points.iter().map(of));
        let values = all(|(value, _)| *value);
        let work = all(|(value, time)| value * time);
        let inverted = all(|(value, time)| time / value);
        // A division by a measured time gives no whole number, and never the same one twice.
        let is_constant = match *values {
            [only] => only.fract() == 0.0,
            _ => values.iter().all(|value| *value == values[0]),
        };
        let value = if is_constant {
            values[0]
        } else if metric.unit.ends_with("/s") || is_work(&work) {
            median(&work) / time
        } else if is_work(&inverted) {
            time / median(&inverted)
        } else {
            median(&values)
        };
        Value::new(
            metric,
            if value.is_finite() {
                value
            } else {
                median(&values)
            },
        )
    })
}

/// The JSON does not say which counters are rates. But a rate times the time is the work of one
/// iteration, which is the same in each repetition, and mostly a whole number.
fn is_work(amounts: &[f64]) -> bool {
    let is_near = |amount: f64, other: f64| (amount - other).abs() <= amount.abs() * ROUNDING;
    match *amounts {
        [only] => only < LARGEST_WHOLE && is_near(only, only.round()),
        _ => amounts.iter().all(|&amount| is_near(amount, amounts[0])),
    }
}

/// Each counter of the first repetition, with its value in each that has it.
fn series(
    repetitions: &[Repetition],
) -> impl Iterator<Item = (&Arc<Metric>, impl Iterator<Item = (f64, &Repetition)>)> {
    let counters = repetitions.iter().take(1).flat_map(|first| &first.counters);
    counters.enumerate().map(move |(place, (metric, _))| {
        let points = repetitions.iter().filter_map(move |repetition| {
            let is_same = |counter: &&(Arc<Metric>, f64)| Arc::ptr_eq(&counter.0, metric);
            let in_place = repetition.counters.get(place).filter(is_same);
            let (_, value) = in_place.or_else(|| repetition.counters.iter().find(is_same))?;
            Some((*value, repetition))
        });
        (metric, points)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::framework::counters::metric;

    /// What a counter comes to at 1 ms, given its values at these times.
    fn corrected(name: &str, times: &[f64], value: fn(f64) -> f64) -> f64 {
        let metric = metric(name);
        let repetition = |&real: &f64| Repetition {
            real,
            cpu: 1e-3,
            iterations: 1.0,
            counters: vec![(Arc::clone(&metric), value(real))],
        };
        let repetitions: Vec<_> = times.iter().map(repetition).collect();
        let value = at_time(&repetitions, |it| it.real, 1e-3)
            .next()
            .unwrap()
            .value;
        (value * 1e6).round() / 1e6
    }

    #[test]
    fn only_what_follows_from_the_time_follows_the_corrected_time() {
        for times in [&[3.123_457e-3][..], &[3.123_457e-3, 1.01e-3, 9.7e-3]] {
            assert_eq!(corrected("bytes", times, |time| 64.0 / time), 64e3);
            assert_eq!(corrected("GFLOPS", times, |time| 0.002 / time), 2.0);
            assert_eq!(corrected("per_item", times, |time| time / 4.0), 0.00025);
            assert_eq!(corrected("peak_flops", times, |_| 5.0), 5.0);
            assert_eq!(corrected("cpufreq", times, |_| 2400.0), 2400.0);
        }
    }
}
