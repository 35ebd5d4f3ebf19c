//! The far machine's finest clock that a shell can read.

use std::time::Duration;

/// A time must span this many of the clock's steps, so that rounding stays within 1%.
const STEPS: u32 = 100;
/// It must also be this many times the cost of reading the clock, of which a part remains in it.
const READINGS: u32 = 3;
const UPTIME_STEP: Duration = Duration::from_millis(10);

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Clock {
    /// The shell that can read it.
    pub shell: String,
    /// The command that puts the seconds into the variable `benchforge_now`.
    pub read: &'static str,
    /// What reading it adds to a time, at the least.
    cost: Duration,
    /// The shortest time that it measures well.
    pub shortest: Duration,
}

impl Clock {
    /// `shell` is one that has a clock built in. `dates` are readings of `date`, one after another.
    pub(super) fn choose(shell: Option<&str>, dates: &str) -> Self {
        let clock = |read, cost: Duration, step: Duration| Self {
            shell: shell.unwrap_or("sh").into(),
            read,
            cost,
            shortest: (cost * READINGS).max(step * STEPS),
        };
        if shell.is_some() {
            let step = Duration::from_micros(1);
            return clock("benchforge_now=$EPOCHREALTIME", Duration::ZERO, step);
        }
        let dates: Vec<_> = dates.split(' ').filter_map(seconds).collect();
        let gaps = || dates.windows(2).map(|it| it[1].saturating_sub(it[0]));
        // A `date` may print more digits than its clock has.
        let step = gaps().fold(0, |step, gap| divisor(step, gap.as_nanos() as u64));
        match (gaps().min(), Duration::from_nanos(step)) {
            (Some(cost), step) if !step.is_zero() && step < UPTIME_STEP => {
                clock("benchforge_now=$(date +%s.%N)", cost, step)
            }
            _ => clock(
                "read -r benchforge_now _ </proc/uptime",
                Duration::ZERO,
                UPTIME_STEP,
            ),
        }
    }

    /// The time between two readings.
    pub(super) fn between(&self, start: &str, end: &str) -> Option<Duration> {
        Some(seconds(end)?.saturating_sub(seconds(start)? + self.cost))
    }
}

/// Bash writes the locale's decimal mark.
fn seconds(text: &str) -> Option<Duration> {
    let (whole, fraction) = text.split_once(['.', ','])?;
    let nanoseconds = format!("{fraction:0<9.9}").parse().ok()?;
    Some(Duration::new(whole.parse().ok()?, nanoseconds))
}

fn divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { divisor(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cost_of_date_is_taken_off_and_sets_the_shortest_time() {
        let clock = Clock::choose(None, "5.000000001 5.002000001 5.005000002");
        assert_eq!(clock.shortest, Duration::from_millis(6));
        let time = clock.between("1798909474.9", "1798909475,012");
        assert_eq!(time, Some(Duration::from_millis(110)));
    }

    #[test]
    fn a_coarse_date_is_known_by_its_digits() {
        let shortest = |dates| Clock::choose(None, dates).shortest.as_millis();
        assert_eq!(shortest("5.004000000 5.004000000 5.008000000"), 400);
        for dates in ["5.%N 5.%N", "5.N 5.N", "5. 5. 6.", "5.000 5.000", ""] {
            assert_eq!(shortest(dates), 1000, "{dates}");
        }
    }
}
