//! What can go wrong with Slurm.

use std::io;
use std::path::{Path, PathBuf};

/// Why Slurm could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// `sbatch`, `squeue` or `scancel` refused.
    #[error("{program} failed: {cause}")]
    Client {
        /// Which of them.
        program: String,
        /// What it said.
        cause: String,
    },
    /// The tasks cannot be run as they are given.
    #[error("{0}")]
    Tasks(String),
    /// A client could not be started.
    #[error(transparent)]
    Exec(#[from] benchforge_exec::Error),
    /// A file beside the journals could not be written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        #[source]
        cause: io::Error,
    },
}

impl Error {
    pub(super) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io {
            path: path.to_owned(),
            cause,
        }
    }
}
