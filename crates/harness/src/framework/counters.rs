//! The figures that a benchmark gives beside its time. None of them gates unless it is chosen.

use std::sync::Arc;

use benchforge_results::{Direction, Metric};

pub(crate) const BYTES_PER_SECOND: &str = "bytes_per_second";
pub(crate) const ITEMS_PER_SECOND: &str = "items_per_second";

/// The metric of a counter. Only its name decides, so that all processes and files agree on it.
pub(crate) fn metric(name: &str) -> Arc<Metric> {
    let is_per_second = |ending: &&str| name.to_lowercase().ends_with(ending);
    let unit = match name {
        BYTES_PER_SECOND => "B/s",
        ITEMS_PER_SECOND => "items/s",
        _ if ["flops", "/s", "_per_second"].iter().any(is_per_second) => "/s",
        _ => "",
    };
    Metric::informative(name, unit, Direction::of(name, ""))
}
