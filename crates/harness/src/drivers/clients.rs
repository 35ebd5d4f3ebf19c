//! Starting `rocblas-bench` and `hipblaslt-bench`, one command a process, and reading how it went.

use benchforge_commands::{Command, Dialect};
use benchforge_exec as exec;
use benchforge_results::Outcome;
use benchforge_sweep::Reading;

use super::output::timed;
use crate::blas::table;

/// Gives a line the timing flags of the other drivers, and drops what a log says of no run.
///
/// hipBLASLt logs `--rotating 0 --cold_iters 0 --iters 0`, with which its client times an empty loop.
pub(super) fn with_common_timing(written: &Command) -> Command {
    let respell = |word| match word {
        "--iters" | "-i" => "--iter",
        "-t" if written.dialect == Dialect::Rocblas => "--test",
        word => word,
    };
    let words: Vec<_> = written.words().map(respell).collect();
    let mut command = Command::new(written.dialect, &words);
    if words.windows(2).any(|pair| pair == ["--iter", "0"]) {
        let is_timing =
            |flag: &str| matches!(flag, "--iter" | "--cold_iters" | "-j" | "--rotating");
        command.remove_flags(|flag, value| value == "0" && is_timing(flag));
    }
    command
}

/// Lets the library's heuristic choose. An index names a kernel only in the build that logged it.
pub(super) fn drop_solution_index(command: &mut Command) {
    command.remove_flags(|flag, value| {
        matches!(
            (flag, value),
            ("--solution_index" | "--algo", _) | ("--algo_method", "index" | "2")
        )
    });
}

pub(super) fn prepare(process: &mut exec::Command, mut command: Command) {
    // The run chooses the GPU.
    command.remove_flags(|flag, _| flag == "--device");
    process.argv.extend(command.words().skip(1).map(Into::into));
    // Left on from taking the log, these would time the logger, and overwrite the log.
    for variable in [
        "ROCBLAS_LAYER",
        "HIPBLASLT_LOG_MASK",
        "HIPBLASLT_LOG_LEVEL",
        "HIPBLASLT_LOG_FILE",
    ] {
        process.env.push((variable.into(), None));
    }
}

/// Gives nothing if only the way in which the process ended says what went wrong.
pub(super) fn read(process: &exec::Outcome, is_timed: bool) -> Option<Reading> {
    if !process.status.is_success() {
        return None;
    }
    let outcome = match seconds(process) {
        Ok(seconds) if is_timed => timed(seconds),
        Ok(_) => Outcome::Measured(Vec::new()),
        Err(cause) => Outcome::failed(cause),
    };
    Some(outcome.into())
}

fn seconds(process: &exec::Outcome) -> Result<f64, String> {
    let (printed, stderr) = (process.stdout.text(), process.stderr.text());
    match &table::rows(&printed).map_err(|fault| fault.to_string())?[..] {
        [row] => row.seconds(),
        [] => {
            let mut lines = printed.lines().chain(stderr.lines()).map(str::trim);
            let last = lines.rfind(|line| !line.is_empty()).unwrap_or_default();
            Err(format!(
                "the client printed no time; its last line is `{last:.200}`"
            ))
        }
        rows => Err(format!(
            "the client printed {} times for one problem",
            rows.len()
        )),
    }
}
