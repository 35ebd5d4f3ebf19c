//! Why a revision could not be found, built or measured.

use std::io;
use std::path::{Path, PathBuf};

use benchforge_exec::Status;

/// An error of the caller's own code.
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why a revision could not be found, built or measured.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// git or the shell could not be started.
    #[error(transparent)]
    Exec(#[from] benchforge_exec::Error),
    /// A file or folder could not be used.
    #[error("cannot use {}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// git failed.
    #[error("`git {verb}` failed in {}: {message}", folder.display())]
    Git {
        /// Its subcommand.
        verb: String,
        /// Where it ran.
        folder: PathBuf,
        /// What it said.
        message: String,
    },
    /// Something in `benchforge.toml` is wrong.
    #[error("{}:{line}: {message}", path.display())]
    Config {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// What is wrong.
        message: String,
    },
    /// No commit has this name.
    #[error("the repository has no commit `{0}`")]
    UnknownRevision(String),
    /// Nothing says which branch is the default one.
    #[error("the repository has no default branch, such as origin/HEAD, main or master")]
    NoDefaultBranch,
    /// Two revisions share no commit.
    #[error("`{0}` and `{1}` have no commit in common")]
    Unrelated(String, String),
    /// The revision that should be the newer one is contained in the other.
    #[error("`{old}` already contains `{new}`, so no commit lies between them")]
    NotNewer {
        /// The one that should be older.
        old: String,
        /// The one that should be newer.
        new: String,
    },
    /// A clone has only a part of the history.
    #[error("this clone lacks {what}. To fetch it:\n  {fetch}")]
    NotFetched {
        /// What is missing.
        what: String,
        /// The command that fetches it, for a shell.
        fetch: String,
    },
    /// The build command failed.
    #[error("{name} does not build: the command {status}. Its whole output is in {}, and ends:\n{tail}", log.display())]
    Build {
        /// The revision.
        name: String,
        /// How it ended.
        status: Status,
        /// The file with its output.
        log: PathBuf,
        /// The last lines of that file.
        tail: String,
    },
    /// A benchmark cannot even be started in one revision.
    #[error("{name} cannot be measured in its checkout {}: {source}", folder.display())]
    Unmeasurable {
        /// The revision.
        name: String,
        /// Its checkout.
        folder: PathBuf,
        /// What its harness said.
        source: Cause,
    },
    /// A harness could not be made or run, through no fault of a single revision.
    #[error(transparent)]
    Project(Cause),
    /// This results folder holds a search, which was not to be resumed.
    #[error("{} already holds a bisect", .0.display())]
    Begun(PathBuf),
    /// A results folder holds another search than the one to resume.
    #[error("{} was begun with {settings}", folder.display())]
    OtherSearch {
        /// The folder.
        folder: PathBuf,
        /// What sets its search apart.
        settings: String,
    },
    /// A [`Cancel`](crate::Cancel) was triggered.
    #[error("stopped")]
    Cancelled,
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Io {
            path: path.to_owned(),
            source,
        }
    }
}
