//! Why a file or folder could not be read.

use std::path::PathBuf;
use std::{fmt, io};

use crate::MAX_FILE_BYTES;

/// A cause, with the file and line where it lies.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The file or folder.
    pub path: PathBuf,
    /// The line, counted from 1.
    pub line: Option<usize>,
    /// The cause.
    pub kind: ErrorKind,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system could not read it.
    #[error(transparent)]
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

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.path.display(), self.kind),
            None => write!(f, "{}: {}", self.path.display(), self.kind),
        }
    }
}

/// A cause and its line, before the path is known.
pub(crate) type Fault = (Option<usize>, ErrorKind);
