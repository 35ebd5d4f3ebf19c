//! Exit codes, which mean the same in every binary.

use std::process::ExitCode;

use benchforge_results::Results;

/// How a binary ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// Done, and the answer is yes.
    Yes,
    /// Bad input, or something that was run failed.
    Failed,
    /// Wrong usage.
    Usage,
    /// Done, and the answer is no: a regression, a stale file, a lint finding.
    No,
    /// The data cannot tell.
    Unconfirmed,
    /// Stopped by this signal.
    Signal(u8),
}

impl Exit {
    /// A failure, unless all went well.
    pub fn failed_unless(is_sound: bool) -> Self {
        if is_sound { Self::Yes } else { Self::Failed }
    }

    /// How a run ends that gives no verdict: it fails if a case did, or if a part is missing.
    pub fn of_run(results: &Results) -> Self {
        Self::failed_unless(results.failures().next().is_none() && results.gaps.is_empty())
    }

    /// This ending, or `next` if this one is a pass.
    #[must_use]
    pub fn and(self, next: Self) -> Self {
        if self == Self::Yes { next } else { self }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Yes => 0,
            Exit::Failed => 1,
            Exit::Usage => 2,
            Exit::No => 3,
            Exit::Unconfirmed => 4,
            Exit::Signal(number) => 128 + number,
        })
    }
}

/// Wrong usage that the argument parser cannot see by itself. It exits 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);
