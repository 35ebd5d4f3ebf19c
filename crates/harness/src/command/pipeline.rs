//! A command that fails inside a pipeline, which a shell passes over in silence.
//!
//! `pipefail` would change what a script does: it would end `a | head && b` before `b`. So the
//! shell only reports how each command of a pipeline ended, and that is judged here.

use benchforge_exec::{self as exec, Command, Status};
use benchforge_results::Variant;

use super::template::SCRIPT_NAME;
use crate::command_line::PIPELINE_SHELL;

/// How the shell's report begins. The codes of a pipeline's commands follow.
const REPORT: &str = "benchforge: a pipeline ended with";
/// Bash runs the trap before each command and at each shell's end, with the last pipeline's codes.
const PRELUDE: &str = concat!(
    r#"exec 9>&2; set -T; _seen() { [[ " ${*:1:$#-1}" != *" "[1-9]* ]] || echo "$0: a pipeline ended with $*" >&9; }; "#,
    r#"_look='_seen "${PIPESTATUS[@]}"'; "#,
    r#"trap "$_look"'; [[ $_shell = "$BASHPID" ]] || { _shell=$BASHPID; trap "$_look" EXIT; }' DEBUG; "#,
);
/// The code of a command that SIGPIPE ended, because the next had read all that it wanted.
const READER_LEFT: i32 = 128 + 13;

/// The command of one of the variants. If any has a pipeline, all scripts pay for the report.
pub(super) fn watched(variants: &[Variant], mut words: Vec<String>) -> Command {
    let has_pipe = |variant: &Variant| variant.command.iter().any(|word| word.contains('|'));
    if let [shell, flag, script, arguments @ ..] = &mut words[..]
        && shell == PIPELINE_SHELL
        && flag == "-c"
        && arguments.first().is_none_or(|name| name == SCRIPT_NAME)
        && variants.iter().any(has_pipe)
    {
        script.insert_str(0, PRELUDE);
        let name = arguments.is_empty().then(|| SCRIPT_NAME.into());
        words.extend(name);
    }
    Command::new(words)
}

/// Fails if a command of a pipeline did, other than the last, which the script itself can see.
pub(super) fn check(process: &exec::Outcome, accepted: &[i32]) -> Result<(), String> {
    let stderr = process.stderr.text();
    // Python and Rust ignore SIGPIPE, and end with an error of their own.
    let is_excused = |code: i32| {
        code == READER_LEFT
            || accepted.contains(&code)
            || (code < 128 && stderr.contains("Broken pipe"))
    };
    for (_, codes) in stderr.lines().filter_map(|line| line.split_once(REPORT)) {
        let codes: Vec<i32> = codes.split(' ').filter_map(|it| it.parse().ok()).collect();
        let mut inner = codes.iter().enumerate().rev().skip(1).rev();
        if let Some((place, &code)) = inner.find(|&(_, &code)| code != 0 && !is_excused(code)) {
            let status = Status::Exited(code);
            return Err(format!("command {} of a pipeline {status}", place + 1));
        }
    }
    Ok(())
}
