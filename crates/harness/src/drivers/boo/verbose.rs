//! The text that BOO prints as it goes.

use benchforge_results::Outcome;

use super::saved::{INCOMPLETE, NOTHING_RECORDED, Row, UNKNOWN_OP};
use crate::drivers::output::{parse_time, timed};

/// The lines that begin as a command's does, and the failures that they report.
const FAILURES: [(&str, &str); 3] = [
    (" Boo op registry failed", UNKNOWN_OP),
    (" FAILED TO COLLECT", NOTHING_RECORDED),
    (" ERROR: Number of dispatches", INCOMPLETE),
];

/// Reads the commands for which verbose text gives a time, or says why there is none.
///
/// The text outlasts a crash that loses the CSV file, and says enough to correct BOO's mean.
pub fn parse_verbose(text: &str) -> Vec<Row> {
    let mut rows = Vec::new();
    let (mut arguments, mut profile) = ("", Profile::default());
    for line in text.lines().filter_map(|line| line.strip_prefix(">>>")) {
        let figure = |label| line.strip_prefix(label)?.split_once("): ");
        let mut add = |backend: &str, outcome| {
            rows.push(Row {
                arguments: arguments.into(),
                backend: backend.into(),
                outcome,
                is_partial: false,
            });
        };
        if let Some((_, failure)) = FAILURES.iter().find(|(start, _)| line.starts_with(start)) {
            add("", Outcome::failed(*failure));
            profile = Profile::default();
        } else if let Some(command) = line.strip_prefix(' ') {
            (arguments, profile) = (command, Profile::default());
        } else if let Some(rest) = line.strip_prefix("\tSynchronizing all devices on iter ") {
            profile
                .pauses
                .extend(rest.split(' ').next().and_then(parse_time));
        } else if let Some(statistics) = line.strip_prefix("\t\tmin=") {
            profile
                .dispatches
                .extend(statistics.rsplit('=').next().and_then(parse_time));
        } else if let Some((_, count)) = figure("\tPer-launch # GPU kernel dispatches (") {
            profile.per_launch = parse_time(count);
        } else if let Some((backend, mean)) = figure("\tPer-launch GPU mean time (")
            && let Some(mean) = mean.strip_suffix("us").and_then(parse_time)
        {
            add(
                backend,
                timed(mean * std::mem::take(&mut profile).correction().unwrap_or(1.0) / 1e6),
            );
        }
    }
    rows
}

/// What is printed about one command before its mean time.
#[derive(Default)]
struct Profile {
    /// The steps at which BOO paused to free memory.
    pauses: Vec<f64>,
    /// How often each kernel was recorded.
    dispatches: Vec<f64>,
    /// Their sum over the iterations that were asked for.
    per_launch: Option<f64>,
}

impl Profile {
    /// What BOO's mean must be multiplied by to give the time of a launch.
    ///
    /// BOO divides the recorded time by the dispatches if there is one kernel, else by the iterations.
    fn correction(&self) -> Option<f64> {
        let iterations = (self.dispatches.iter().sum::<f64>() / self.per_launch?).round();
        let divisor = if let [only] = self.dispatches[..] {
            only
        } else {
            iterations
        };
        let correction = divisor / self.recorded_launches(iterations);
        correction.is_finite().then(|| correction.max(1.0))
    }

    /// Version 3.9 forgets all launches before its last pause.
    fn recorded_launches(&self, iterations: f64) -> f64 {
        let Some(last_pause) = self.pauses.last() else {
            return iterations;
        };
        let since_pause = iterations + self.pauses.len() as f64 - last_pause;
        let fits = |launches: &f64| {
            *launches > 0.0 && self.dispatches.iter().all(|count| count % launches == 0.0)
        };
        let fewest = || self.dispatches.iter().copied().fold(iterations, f64::min);
        [iterations, since_pause]
            .into_iter()
            .find(fits)
            .unwrap_or_else(fewest)
    }
}
