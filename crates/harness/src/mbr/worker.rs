//! Starts the embedded Python worker, and reads its replies.

use std::ffi::OsString;

use benchforge_exec::{Command, Input};

/// The worker goes to Python on stdin, so no file has to be written or found.
pub(super) fn command(python: &[String], arguments: impl IntoIterator<Item = OsString>) -> Command {
    let mut command = Command::new(python);
    command.arg("-").argv.extend(arguments);
    command.stdin = Input::Bytes(include_bytes!("worker.py").into());
    command
}

/// The key and text of each reply. Other lines come from a wrapper script or from `site`.
pub(super) fn replies(stdout: &str) -> impl Iterator<Item = (&str, &str)> {
    stdout
        .lines()
        .filter_map(|line| line.strip_prefix("mbr ")?.split_once(' '))
}
