//! Starting BOO on a batch of commands, and reading how each went.

pub(crate) mod saved;
mod verbose;

use saved::LAUNCH_FAILED;
pub use saved::{Row, parse_csv};
pub use verbose::parse_verbose;

use std::collections::HashMap;
use std::path::Path;
use std::{fs, io};

use benchforge_commands::{Command, Dialect};
use benchforge_exec as exec;
use benchforge_results::Outcome;
use benchforge_sweep::Reading;

use super::names;
use crate::tool::Tool;

const CSV_FILE: &str = "times.csv";

/// Errors after which a process's later launches may fail through no fault of their own.
const LASTING_ERRORS: [&str; 3] = ["CUDA error", "HIP error", "hipError"];

pub(crate) const TOOL: Tool = Tool {
    name: "boo",
    text: Some(saved::CSV_FORMAT),
    upgrade: |results| names::upgrade(Dialect::Boo, results),
    describe: |all, _, take| {
        all.iter()
            .for_each(|it| take(names::describe(Dialect::Boo, it)))
    },
    in_turns: "boo-commands run --baseline BASE_DRIVER --driver NEW_DRIVER FILE",
    ..Tool::PLAIN
};

pub(super) fn prepare(
    process: &mut exec::Command,
    commands: &[Command],
    scratch: &Path,
) -> io::Result<()> {
    let list = scratch.join("commands.txt");
    fs::write(
        &list,
        commands
            .iter()
            .map(|command| format!("{command}\n"))
            .collect::<String>(),
    )?;
    process
        .arg("--commands-file")
        .arg(list)
        .arg("--csv")
        .arg(scratch.join(CSV_FILE));
    // Only then does BOO say why a launch failed, and what it measured before a crash.
    process.arg("--verbose").set_env("PYTHONUNBUFFERED", "1");
    Ok(())
}

/// Gives nothing for a command that did not finish, or that an earlier one may have spoilt.
pub(super) fn read(
    process: &exec::Outcome,
    commands: &[Command],
    scratch: Option<&Path>,
) -> Vec<Option<Reading>> {
    let printed = by_command(parse_verbose(&process.stdout.text()));
    let written = by_command(
        scratch
            .and_then(|folder| read_csv(&folder.join(CSV_FILE)))
            .unwrap_or_default(),
    );
    let outcome = |command: &Command| {
        let words: Vec<_> = command.words().map(String::from).collect();
        let [printed, written] =
            [&printed, &written].map(|rows| rows.get(&words).map_or(&[][..], Vec::as_slice));
        reconcile(printed, written)
    };
    let mut outcomes: Vec<_> = commands.iter().map(outcome).collect();
    explain_launch_failures(&mut outcomes, &process.stderr.text());
    outcomes
        .into_iter()
        .map(|outcome| outcome.map(Reading::from))
        .collect()
}

/// One command's outcome. The text has the better times, and the CSV file the failures.
fn reconcile(printed: &[Row], written: &[Row]) -> Option<Outcome> {
    match (printed, written) {
        ([], []) => None,
        ([_, _, ..], _) | (_, [_, _, ..]) => Some(Outcome::failed(
            "BOO ran several backends; compare two with --baseline",
        )),
        (_, [row]) if matches!(row.outcome, Outcome::Failed(_)) => Some(row.outcome.clone()),
        ([row], _) | (_, [row]) => Some(row.sound_outcome()),
    }
}

/// The whole rows of a file that a crash may have cut short.
fn read_csv(path: &Path) -> Option<Vec<Row>> {
    let text = fs::read_to_string(path).ok()?;
    parse_csv(path, &text[..=text.rfind('\n')?]).ok()
}

/// An unknown op may have no row, so positions mean nothing.
fn by_command(rows: Vec<Row>) -> HashMap<Vec<String>, Vec<Row>> {
    let mut grouped = HashMap::<_, Vec<_>>::new();
    for row in rows {
        grouped
            .entry(shlex::split(&row.arguments).unwrap_or_default())
            .or_default()
            .push(row);
    }
    grouped
}

/// Gives each failed launch its exception, and takes back failures that may be another's fault.
fn explain_launch_failures(outcomes: &mut [Option<Outcome>], stderr: &str) {
    let launch_failed = Some(Outcome::failed(LAUNCH_FAILED));
    let failed: Vec<_> = (0..outcomes.len())
        .filter(|&at| outcomes[at] == launch_failed)
        .collect();
    let exceptions = exceptions(stderr);
    if exceptions.len() == failed.len() {
        for (&at, exception) in failed.iter().zip(exceptions) {
            outcomes[at] = Some(Outcome::failed(format!(
                "{LAUNCH_FAILED}: {exception:.200}"
            )));
        }
    }
    let last_success = outcomes
        .iter()
        .rposition(|outcome| matches!(outcome, Some(Outcome::Measured(_))));
    if last_success.is_some() || LASTING_ERRORS.iter().any(|error| stderr.contains(error)) {
        for at in failed
            .into_iter()
            .filter(|&at| Some(at) > last_success)
            .skip(1)
        {
            outcomes[at] = None;
        }
    }
}

/// The line that names the exception of each of Python's tracebacks.
fn exceptions(stderr: &str) -> Vec<&str> {
    let mut exceptions = Vec::new();
    let mut in_traceback = false;
    for line in stderr.lines() {
        if line.starts_with("Traceback (most recent call last)") {
            in_traceback = true;
        } else if line.starts_with("During handling of the above")
            || line.starts_with("The above exception")
        {
            exceptions.pop();
        } else if in_traceback && !line.starts_with(' ') {
            exceptions.push(line);
            in_traceback = false;
        }
    }
    exceptions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_over_forgotten_launches_fails_unless_the_text_corrects_it() {
        let csv = "arguments,a min,a mean,a num_dispatches\nconv --iter 400,unsupported,6,80\n";
        let written = parse_csv("csv".as_ref(), csv).unwrap();
        assert!(matches!(reconcile(&[], &written), Some(Outcome::Failed(_))));

        let printed = parse_verbose(">>> conv\n>>>\tPer-launch GPU mean time (a): 60us\n");
        let corrected = printed[0].outcome.clone();
        assert_eq!(reconcile(&printed, &written), Some(corrected));
    }
}
