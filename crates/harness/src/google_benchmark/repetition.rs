//! What the library measured once.

use std::sync::Arc;

use benchforge_results::Metric;

/// One repetition of a case. Its times are those of one iteration, in seconds.
#[derive(Clone, Debug)]
pub(super) struct Repetition {
    pub real: f64,
    pub cpu: f64,
    /// 0 where that is not known.
    pub iterations: f64,
    pub counters: Vec<(Arc<Metric>, f64)>,
}
