//! Exit codes, which mean the same in every binary.

use std::fmt;
use std::process::ExitCode;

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
#[derive(Debug)]
pub struct UsageError(pub String);

impl fmt::Display for UsageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}
