//! Results to stdout or a file, messages to stderr.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use anyhow::Context;
use benchforge_report::JsonArray;
use serde::Serialize;

/// Runs `write` on a buffered stdout.
///
/// A closed pipe ends the output but is no error, so `| head` keeps the verdict's exit code.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to stdout"),
    }
}

/// Prints one JSON array, an object a line.
pub fn print_json<T: Serialize>(rows: impl IntoIterator<Item = T>) -> anyhow::Result<()> {
    print(|out| JsonArray::new(out).write_all(rows))
}

/// Replaces `path` atomically with what `write` produces.
pub fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    benchforge_results::replace_file(path, write)
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Replaces the file if there is one, and else prints.
pub fn write_or_print(
    path: Option<&Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    match path {
        Some(path) => write_file(path, write),
        None => print(write),
    }
}

/// The words as they would be typed into a shell.
pub fn quoted(words: impl IntoIterator<Item = impl Into<OsString>>) -> String {
    benchforge_exec::Command::new(words).to_string()
}

/// `1 task`, `2 tasks`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Whether stdout should be coloured: a terminal, unless `NO_COLOR` and its kin say otherwise.
pub fn use_color() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

/// Prints a line of progress or advice on stderr, without any password or token.
pub fn note(message: impl Display) {
    // With stderr closed there is nobody left to tell.
    let line = format!("{message}\n");
    let _ = anstream::stderr().write_all(benchforge_results::redact(&line).as_bytes());
}

/// Prints `warning: message` on stderr.
pub fn warn(message: impl Display) {
    labelled("warning", AnsiColor::Yellow, message);
}

/// Prints `error: message` on stderr.
pub fn error(message: impl Display) {
    labelled("error", AnsiColor::Red, message);
}

/// An error with its causes. The libraries' errors already end in their own, which is not repeated.
pub fn explained(error: &anyhow::Error) -> String {
    let mut text = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}

fn labelled(label: &str, color: AnsiColor, message: impl Display) {
    let style = Style::new().bold().fg_color(Some(color.into()));
    note(format_args!("{style}{label}:{style:#} {message}"));
}
