//! What can go wrong with driver commands.

use std::io;
use std::path::PathBuf;

use crate::Dialect;

/// The longest line that is read, continuations included.
pub const MAX_LINE_BYTES: usize = 16 << 20;

/// Why a list or log cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The file cannot be opened or read.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        #[source]
        cause: io::Error,
    },
    /// A line is longer than [`MAX_LINE_BYTES`].
    #[error("{}:{line}: the line is longer than the limit of {} MiB", path.display(), MAX_LINE_BYTES >> 20)]
    LongLine {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: u64,
    },
}

/// What is wrong with one command. The [`Line`](crate::Line) that it came from says where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CommandError {
    /// The line cannot be split into words.
    #[error("a quote is not closed, or the last line ends in a backslash")]
    Unfinished,
    /// The line holds only a part of its command.
    #[error(
        "this is only part of a command, as where a console has wrapped the line; join its pieces, or log straight to a file"
    )]
    Cut,
    /// The line is in Fusilli's dialect.
    #[error("this is Fusilli's dialect, which is not supported")]
    Fusilli,
    /// A flag or value that only a newer driver may know.
    #[error("{0}")]
    Unknown(String),
    /// The words describe no problem that can be computed.
    #[error("{0}")]
    Invalid(String),
    /// The driver would run another problem, or none.
    #[error("{driver} {reason}")]
    Refused {
        /// The driver that the command was to be rewritten for.
        driver: Dialect,
        /// The rest of a sentence about that driver, such as "has no op pool".
        reason: String,
    },
}

impl CommandError {
    pub(crate) fn invalid(cause: impl Into<String>) -> Self {
        Self::Invalid(cause.into())
    }

    pub(crate) fn refused(driver: Dialect, reason: impl Into<String>) -> Self {
        Self::Refused {
            driver,
            reason: reason.into(),
        }
    }
}
