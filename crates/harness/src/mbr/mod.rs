//! Python benchmarks in the style of MLIR's mbr: a function returns a compiler and a runner.
//!
//! A [`Listing`] says which benchmarks a path holds. A [`Suite`] gives each its own Python process,
//! and an [`LntReport`] is made from the results.

mod cases;
mod import;
mod listing;
mod lnt;
mod rows;
mod suite;
mod worker;

pub use listing::{ListedFile, Listing, Selection};
pub use lnt::LntReport;
pub use suite::{Limits, Suite, cut_short};

use crate::tool::Tool;

pub(crate) const TOOL: Tool = Tool {
    name: "mbr",
    in_turns: crate::lnt::TOOL.in_turns,
    ..Tool::PLAIN
};

/// Why benchmarks could not be listed at all. A broken file is part of a [`Listing`] instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The selection has `::` more than once.
    #[error("{0}: expected PATH or PATH::FUNCTION")]
    Selector(String),
    /// The path is missing.
    #[error(transparent)]
    Discovery(#[from] benchforge_discovery::Error),
    /// Python could not be started.
    #[error(transparent)]
    Exec(#[from] benchforge_exec::Error),
    /// The program started, but never ran the worker.
    #[error("`{python}` is not Python 3.7 or later, or does not pass on its stdin: {cause}")]
    NotPython {
        /// The words that started it.
        python: String,
        /// How it ended.
        cause: String,
    },
    /// The command of a Python cannot be run.
    #[error(transparent)]
    Command(#[from] crate::command_line::Error),
    /// The runner was cancelled.
    #[error("stopped")]
    Cancelled,
}
