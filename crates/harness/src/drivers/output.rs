//! What the outputs of BOO and MIOpenDriver have in common.

use std::sync::{Arc, LazyLock};

use benchforge_results::{Direction, Metric, Outcome, Value};

/// The GPU time of one launch of a driver's command, in seconds.
pub static GPU_TIME: LazyLock<Arc<Metric>> =
    LazyLock::new(|| Metric::gated("gpu_time", "s", Direction::Lower));

pub(super) fn timed(seconds: f64) -> Outcome {
    Outcome::Measured(vec![Value::new(&GPU_TIME, seconds)])
}

/// A time, which is a finite number and not negative.
pub(super) fn parse_time(text: &str) -> Option<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|time| (0.0..f64::INFINITY).contains(time))
}
