//! What can go wrong with stored results.

use std::io;
use std::path::{Path, PathBuf};

/// An error that names the file, the line where there is one, and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        #[source]
        cause: io::Error,
    },
    /// A file does not hold what it should.
    #[error("{}{}: {cause}", path.display(), line.map(|n| format!(":{n}")).unwrap_or_default())]
    Invalid {
        /// The file or folder.
        path: PathBuf,
        /// The line, counted from 1.
        line: Option<usize>,
        /// What is wrong with it.
        cause: String,
    },
    /// Another process is writing the journal.
    #[error("{}: another run is writing to it", path.display())]
    Busy {
        /// The journal.
        path: PathBuf,
    },
    /// The folder holds a run, and resuming was not asked for.
    #[error("{} already holds a run", folder.display())]
    Used {
        /// The results folder.
        folder: PathBuf,
    },
    /// The folder holds a run that this one cannot continue.
    #[error("{} holds a different run: {difference}", folder.display())]
    Changed {
        /// The results folder.
        folder: PathBuf,
        /// The first thing that differs.
        difference: String,
    },
}

impl Error {
    /// Adds to the cause what the user can do about it.
    pub(crate) fn with_remedy(mut self, remedy: &str) -> Self {
        if let Self::Invalid { cause, .. } = &mut self {
            cause.extend(["; ", remedy]);
        }
        self
    }

    /// Makes the error of a failed read or write of `path`.
    pub fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io {
            path: path.to_owned(),
            cause,
        }
    }

    /// An error in JSON text that begins on `first_line` of its file.
    pub fn json(path: &Path, first_line: usize, error: &serde_json::Error) -> Self {
        let message = error.to_string();
        let cause = message
            .rsplit_once(" at line ")
            .map_or(&*message, |(cause, _)| cause);
        Self::invalid(
            path,
            Some(first_line + error.line().saturating_sub(1)),
            cause,
        )
    }

    /// An error in what a file holds.
    pub fn invalid(path: &Path, line: Option<usize>, cause: impl ToString) -> Self {
        Self::Invalid {
            path: path.to_owned(),
            line,
            cause: cause.to_string(),
        }
    }
}
