//! Driver commands, through the public interface.

mod blas;
mod problems;
mod properties;
mod reading;
mod rewriting;
mod wrapped;

use std::ops::ControlFlow;

use benchforge_commands::{Command, Problem, Reader, Source};

/// The one command in `line`.
fn command(line: &str) -> Command {
    let mut found = None;
    let visit = |line: benchforge_commands::Line| {
        found = Some(line.command());
        ControlFlow::Continue(())
    };
    Reader::default()
        .each_line(Source::new("list", format!("{line}\n").as_bytes()), visit)
        .unwrap();
    found
        .unwrap()
        .unwrap_or_else(|error| panic!("{line}: {error}"))
}

fn problem(line: &str) -> Problem {
    Problem::parse(&command(line)).unwrap_or_else(|error| panic!("{line}: {error}"))
}
