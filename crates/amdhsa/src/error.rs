//! Why a file could not be read, or two builds not compared.

use std::io;
use std::path::{Path, PathBuf};

/// What went wrong, and where.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        #[source]
        cause: io::Error,
    },
    /// A line of assembly, of a saved list or of an allow-list is wrong.
    #[error("{}:{line}: {cause}", path.display())]
    Text {
        /// The file that holds the line, which may be an included one.
        path: PathBuf,
        /// Counted from 1.
        line: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// A file is truncated, inconsistent or of a kind that is not read.
    #[error("{}: {cause}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A package, or a file in one, is truncated, damaged, encrypted or too large.
    #[error("cannot unpack {}: {cause}", path.display())]
    Unpack {
        /// The package or the file.
        path: PathBuf,
        /// What is wrong with it.
        #[source]
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// A file has GPU code, but not in itself or not yet as machine code.
    #[error("{}: its GPU code is elsewhere: {cause}", path.display())]
    Elsewhere {
        /// The file.
        path: PathBuf,
        /// Where to look instead.
        cause: String,
    },
    /// A file of an [`Index`](crate::Index) defines no kernel.
    #[error("{}: no kernel is defined (no .amdhsa_kernel is assembled)", path.display())]
    NoKernel {
        /// The file.
        path: PathBuf,
    },
    /// Two files of an [`Index`](crate::Index) define the same name.
    #[error("duplicate kernel {name}: defined in {} and {}", first.display(), second.display())]
    Duplicate {
        /// The kernel.
        name: String,
        /// One file.
        first: PathBuf,
        /// The other.
        second: PathBuf,
    },
    /// Text that should name a target does not.
    #[error("`{0}` is not a target such as gfx942 or gfx90a:xnack-")]
    Target(String),
    /// Text that should be a [`Rename`](crate::Rename) is not.
    #[error("expected REGEX=REPLACEMENT: {0}")]
    Rename(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// The two sides of a diff had their occupancy worked out differently.
    #[error("occupancy cannot be compared: the old side's model is `{old}`, the new one's `{new}`")]
    Models {
        /// The old side's model.
        old: String,
        /// The new side's model.
        new: String,
    },
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io {
            path: path.to_owned(),
            cause,
        }
    }

    pub(crate) fn walk(error: walkdir::Error) -> Self {
        let path = error.path().map(Path::to_owned).unwrap_or_default();
        let cause = error.into_io_error();
        Self::io(&path)(cause.unwrap_or_else(|| io::Error::other("links form a loop")))
    }

    pub(crate) fn text(path: &Path, line: usize, cause: String) -> Self {
        let path = path.to_owned();
        Self::Text { path, line, cause }
    }

    pub(crate) fn invalid(path: &Path, cause: impl Into<String>) -> Self {
        Self::Invalid {
            path: path.to_owned(),
            cause: cause.into(),
        }
    }
}

/// A parser's message without its own idea of the line, which [`Error::Text`] gives.
pub(crate) fn without_position(error: &impl ToString) -> String {
    let mut message = error.to_string();
    message.truncate(message.find(" at line ").unwrap_or(message.len()));
    message
}
