//! What can be wrong with a case file.

use std::io;
use std::path::{Path, PathBuf};

/// The variable that stands for the folder of sparse matrices.
pub const DATA_DIR: &str = "ROCSPARSE_BENCH_DATA_DIR";
/// The size of the largest case file that is read.
pub const MAX_BYTES: u64 = 128 << 20;
/// The most samples that the commands of all files may sweep.
pub const MAX_SAMPLES: usize = 10_000_000;
/// The most that their arguments may take, once wildcards are expanded.
pub const MAX_ARGUMENT_BYTES: usize = 512 << 20;

/// A fault in a case file, and where it is.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {kind}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
#[non_exhaustive]
pub struct Error {
    /// The case file.
    pub path: PathBuf,
    /// The line, counted from 1.
    pub line: Option<usize>,
    /// The cause.
    #[source]
    pub kind: ErrorKind,
}

impl Error {
    pub(super) fn new(path: &Path, line: Option<usize>, kind: ErrorKind) -> Self {
        Self {
            path: path.to_owned(),
            line,
            kind,
        }
    }
}

/// Every fault of some case files, in order. It prints one a line.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.iter().map(Error::to_string).collect::<Vec<_>>().join("\n"))]
pub struct Errors(pub Vec<Error>);

impl std::ops::Deref for Errors {
    type Target = [Error];

    fn deref(&self) -> &[Error] {
        &self.0
    }
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file cannot be read.
    #[error("{0}")]
    Io(#[source] io::Error),
    /// The file is larger than [`MAX_BYTES`].
    #[error("larger than {} MiB, the limit for a case file", MAX_BYTES >> 20)]
    TooLarge,
    /// The file is no JSON object with an array of strings under `cmdlines`.
    #[error("{0}")]
    Format(String),
    /// A command uses the data folder, and none was given.
    #[error("{DATA_DIR} is not set; set it to the folder of sparse matrices")]
    NoDataDir,
    /// A word that names data matches no file.
    #[error("no file matches `{0}`")]
    NoMatch(String),
    /// A wildcard matches a name that no result file could hold.
    #[error("the name of {0:?} is not UTF-8")]
    NotUnicode(PathBuf),
    /// `rocsparse-bench` would refuse this sweep, or crash on it.
    #[error("{0}")]
    Sweep(String),
    /// The commands sweep more than [`MAX_SAMPLES`].
    #[error("sweeps more than {MAX_SAMPLES} samples, the limit for all commands together")]
    TooManySamples,
    /// The commands expand to more than [`MAX_ARGUMENT_BYTES`].
    #[error("expands to more than {} MiB, the limit for all commands together", MAX_ARGUMENT_BYTES >> 20)]
    TooManyArguments,
}
