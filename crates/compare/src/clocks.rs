//! When CPU time may stand for wall time.
//!
//! CPU time is the steadier clock, but it misses work on other threads and on devices. So a case
//! that gates on it, and also records real time, is judged by both unless they are seen to agree.

use benchforge_results::{Measurement, median};

use crate::slow_mode::Share;

/// The metric of a benchmark's own thread.
pub(crate) const CPU_TIME: &str = "cpu_time";
/// The metric of the wall clock over the same work.
pub(crate) const REAL_TIME: &str = "real_time";
/// A thread that runs for less of the time than this is waiting, and its CPU time is noise.
const WAITING: f64 = 0.1;
/// The clocks may differ by half the threshold, within these bounds.
const TOLERANCE: [f64; 2] = [0.002, 0.02];

/// A process's CPU time as a share of its real time, if it gates on the first and has both.
pub(crate) fn cpu_share(measurement: &Measurement) -> Option<f64> {
    let find = |name, gate| {
        let mut values = measurement.values().iter();
        values.find(|value| value.metric.gate == gate && value.metric.name == name)
    };
    Some(find(CPU_TIME, true)?.value / find(REAL_TIME, false)?.value)
}

/// The clocks by which a case is judged.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Clocks {
    /// Those that it gates on.
    Own,
    /// Real time as well.
    Both,
    /// Real time in place of CPU time.
    Real,
}

impl Clocks {
    /// Chooses by the [`cpu_share`] of each side's processes.
    pub(crate) fn of(base: &[f64], new: &[f64], threshold: f64) -> Self {
        if base.is_empty() || new.is_empty() {
            return Self::Own;
        }
        let tolerance = (threshold / 2.0).clamp(TOLERANCE[0], TOLERANCE[1]);
        let [base_apart, new_apart] =
            [base, new].map(|shares| Share::among(shares, |share| (share - 1.0).abs() > tolerance));
        // A busy machine parts the clocks on both sides, and not every time.
        let were_seen_to_agree = [base_apart, new_apart].iter().all(|it| it.count < it.of);
        if were_seen_to_agree && !new_apart.stands_out_from(base_apart) {
            Self::Own
        } else if median(base).max(median(new)) < WAITING {
            Self::Real
        } else {
            Self::Both
        }
    }
}
