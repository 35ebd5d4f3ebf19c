//! How long a command is measured.

/// The most iterations that `min_time` can ask for. Only `min_iter` goes beyond it.
///
/// BOO's profiler keeps every launch in memory, and a trial time can be near zero.
pub const MAX_CALIBRATED_ITERATIONS: u32 = 100_000;

/// Timing flags with their defaults filled in and `--iter` resolved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Policy {
    /// The value of `--time`, where 0 is off.
    pub time: u32,
    /// The fewest iterations.
    pub min_iter: u32,
    /// The seconds that the iterations should fill together.
    pub min_time: f64,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            time: 1,
            min_iter: 100,
            min_time: 3.0,
        }
    }
}

impl Policy {
    /// Whether the command is timed at all.
    pub fn is_timed(&self) -> bool {
        self.time != 0
    }

    /// Whether the number of iterations depends on a trial.
    pub fn needs_trial(&self) -> bool {
        self.is_timed() && self.min_time > 0.0
    }

    /// How many iterations to run if one takes `trial` seconds.
    ///
    /// That is `max(min_iter, ceil(min_time / trial))`, with the second term capped at
    /// [`MAX_CALIBRATED_ITERATIONS`]. A trial that is not positive says nothing, and gives `min_iter`.
    pub fn iterations(&self, trial: f64) -> u32 {
        if self.needs_trial() && trial > 0.0 {
            // Without the nudge, 0.9 s of 0.03 s launches would be 31 of them.
            let filling = (self.min_time / trial * (1.0 - 1e-12)).ceil() as u32;
            filling.min(MAX_CALIBRATED_ITERATIONS).max(self.min_iter)
        } else {
            self.min_iter
        }
    }

    /// The least policy that satisfies both, for a problem that is listed twice.
    pub fn covering(self, other: Self) -> Self {
        match (self.is_timed(), other.is_timed()) {
            (true, false) => self,
            (false, true) => other,
            _ => Self {
                time: self.time,
                min_iter: self.min_iter.max(other.min_iter),
                min_time: self.min_time.max(other.min_time),
            },
        }
    }
}
