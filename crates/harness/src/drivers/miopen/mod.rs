//! Starting MIOpenDriver, one command a process, and reading how it went.

pub(crate) mod saved;

pub use saved::Run;

use benchforge_commands::{Command, Dialect};
use benchforge_exec as exec;
use benchforge_results::Outcome;
use benchforge_sweep::Reading;

use super::names;
use crate::tool::Tool;

pub(crate) const TOOL: Tool = Tool {
    name: "miopen",
    text: Some(saved::FORMAT),
    upgrade: |results| names::upgrade(Dialect::Miopen, results),
    describe: |all, _, take| {
        all.iter()
            .for_each(|it| take(names::describe(Dialect::Miopen, it)))
    },
    in_turns: "boo-commands run --baseline BASE_DRIVER --driver NEW_DRIVER FILE",
    ..Tool::PLAIN
};

pub(super) fn prepare(process: &mut exec::Command, command: &Command) {
    process.argv.extend(command.words().map(Into::into));
    // With this set, JSON replaces the timing lines.
    process.env.push(("MIOPEN_PERFORMANCE_LOGS".into(), None));
}

/// Gives nothing if only the way in which the process ended says what went wrong.
pub(super) fn read(process: &exec::Outcome, is_timed: bool) -> Option<Reading> {
    let printed = format!("{}\n{}", process.stdout.text(), process.stderr.text());
    let run = Run::parse(&printed);
    let outcome = match run.failure {
        None if !process.status.is_success() => return None,
        None if !is_timed => Outcome::Measured(Vec::new()),
        _ => run.outcome(),
    };
    let detail = serde_json::value::to_raw_value(&serde_json::json!({ "solvers": run.solvers }));
    Some(Reading {
        detail: detail.ok().filter(|_| !run.solvers.is_empty()),
        ..outcome.into()
    })
}
