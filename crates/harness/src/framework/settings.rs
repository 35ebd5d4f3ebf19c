//! What the caller chooses, and what can go wrong before anything is measured.

use std::io;
use std::time::Duration;

use benchforge_exec::{Command, Outcome, Runner};
use benchforge_results::Variant;

use super::choice::Choice;

/// What applies to every variant.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// A regular expression for the cases to run. For Google Benchmark it is a `--benchmark_filter`,
    /// in place of any in the commands.
    pub filter: Option<String>,
    /// How long each case runs in one process, in place of one that is found for each case.
    pub min_time: Option<Duration>,
    /// How long listing the cases may take.
    pub timeout: Option<Duration>,
    /// The metrics to judge in place of the time.
    pub metrics: Vec<Choice>,
}

impl Settings {
    /// Runs a process that lists a variant's cases.
    pub(crate) fn ask(
        &self,
        variant: &Variant,
        mut command: Command,
        runner: &mut Runner,
    ) -> Result<Outcome, Error> {
        command.timeout = self.timeout;
        command.folder.clone_from(&variant.folder);
        Ok(runner.run(&command)?)
    }
}

/// Why a program's cases are unknown.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It could not be started.
    #[error(transparent)]
    Exec(#[from] benchforge_exec::Error),
    /// It failed when asked for its list.
    #[error("`{variant}` cannot list its benchmarks: {cause}")]
    List {
        /// The variant's name.
        variant: String,
        /// How it ended.
        cause: String,
    },
    /// No variant listed anything.
    #[error("no benchmark is listed: the filter matches none")]
    Empty,
    /// The filter cannot be used, for this reason.
    #[error("the filter is no regular expression: {0}")]
    Filter(String),
    /// The files that a listing needs could not be written.
    #[error("cannot write to a temporary folder: {0}")]
    Scratch(#[from] io::Error),
}

impl Error {
    pub(crate) fn list(variant: &Variant, cause: impl Into<String>) -> Self {
        let (variant, cause) = (variant.name.clone(), cause.into());
        Self::List { variant, cause }
    }
}
