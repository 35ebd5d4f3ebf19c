//! What the outputs of BOO and MIOpenDriver have in common.

use std::sync::{Arc, LazyLock};

use benchforge_commands::{Command, Dialect};
use benchforge_results::{Direction, Metric, Outcome, Value};
use benchforge_timing_args::Flags;

/// The GPU time of one launch of a driver's command, in seconds.
pub static GPU_TIME: LazyLock<Arc<Metric>> =
    LazyLock::new(|| Metric::gated("gpu_time", "s", Direction::Lower));

pub(super) fn timed(seconds: f64) -> Outcome {
    Outcome::Measured(vec![Value::new(&GPU_TIME, seconds)])
}

/// Splits a command into its timing flags, which differ from run to run, and its case's name.
pub(super) fn name_case(command: &str) -> (Flags, String) {
    let Some((flags, words)) = shlex::split(command).and_then(|words| Flags::lift(words).ok())
    else {
        return (Flags::default(), command.trim().to_owned());
    };
    // Either dialect is quoted alike, and as `boo-commands run` names its cases.
    (flags, Command::new(Dialect::Boo, &words).to_string())
}

/// A time, which is a finite number and not negative.
pub(super) fn parse_time(text: &str) -> Option<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|time| (0.0..f64::INFINITY).contains(time))
}
