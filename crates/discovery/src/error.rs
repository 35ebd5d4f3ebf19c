//! Why a file or folder could not be read.

use std::io;
use std::path::PathBuf;

use crate::MAX_FILE_BYTES;

/// A cause, with the file and line where it lies.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {kind}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
#[non_exhaustive]
pub struct Error {
    /// The file or folder.
    pub path: PathBuf,
    /// The line, counted from 1.
    pub line: Option<usize>,
    /// The cause.
    #[source]
    pub kind: ErrorKind,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system could not read it.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// It is larger than [`MAX_FILE_BYTES`].
    #[error("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// Something is nested past a limit.
    #[error("nested too deeply: the limit is {limit} {of}")]
    TooDeep {
        /// The limit.
        limit: usize,
        /// What it counts.
        of: &'static str,
    },
    /// Python would refuse to compile it.
    #[error("not valid Python: {0}")]
    Syntax(String),
    /// A line of `config.ini` is wrong.
    #[error("{0}")]
    Config(String),
}

impl Error {
    pub(crate) fn new(path: impl Into<PathBuf>, line: Option<usize>, kind: ErrorKind) -> Self {
        Self {
            path: path.into(),
            line,
            kind,
        }
    }
}

/// A cause and its line, before the path is known.
pub(crate) type Fault = (Option<usize>, ErrorKind);
