//! What can be wrong with a name, and with a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

/// Why a kernel's name was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NameError {
    /// It does not follow the grammar.
    #[error("malformed name `{}`: {reason}", name.escape_debug())]
    Malformed {
        /// The whole name.
        name: String,
        /// The rule that it breaks.
        reason: &'static str,
    },
    /// The ISA table knows no word of its target.
    #[error(
        "the target `{target}` has no known architecture or ISA, and is not `scalar`{}",
        hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default()
    )]
    UnknownTarget {
        /// The part after `__`.
        target: String,
        /// What may have been meant.
        hint: Option<String>,
    },
    /// No machine satisfies its target.
    #[error(
        "the target `{target}` is contradictory: `{first}` and `{second}` share no architecture"
    )]
    ContradictoryTarget {
        /// The part after `__`.
        target: String,
        /// The earlier of two words that exclude each other.
        first: String,
        /// The later one.
        second: String,
    },
}

/// The sort of a [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProblemKind {
    /// A file cannot be read or written.
    Io,
    /// A file is larger, or more deeply nested, than the limits allow.
    Limit,
    /// A file is not YAML or JSON of the expected shape.
    Syntax,
    /// A kernel's name is refused.
    Name,
    /// A key is unknown or missing.
    Key,
    /// A key's value does not suit it.
    Value,
    /// A kernel, label or key appears twice.
    Repeated,
    /// No built-in template serves these kernels.
    NoTemplate,
    /// A template does not compile or render.
    Template,
    /// An output would replace an input or another output.
    Output,
}

/// One thing that is wrong, and where. It prints as `path:line: message`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Problem {
    /// The file.
    pub path: PathBuf,
    /// The line, counted from 1.
    pub line: Option<usize>,
    /// The sort of problem.
    pub kind: ProblemKind,
    /// The cause.
    pub message: String,
    pub(crate) cause: Option<Arc<io::Error>>,
}

impl Problem {
    pub(crate) fn new(path: &Path, kind: ProblemKind, message: impl fmt::Display) -> Self {
        Self {
            path: path.to_owned(),
            line: None,
            kind,
            message: message.to_string(),
            cause: None,
        }
    }

    /// The file cannot be read or written, as `verb` says.
    pub(crate) fn io(path: &Path, verb: &str, cause: io::Error) -> Self {
        let problem = Self::new(path, ProblemKind::Io, format!("cannot {verb} it: {cause}"));
        let cause = Some(Arc::new(cause));
        Self { cause, ..problem }
    }
}

impl PartialEq for Problem {
    fn eq(&self, other: &Self) -> bool {
        (&self.path, self.line, &self.message) == (&other.path, other.line, &other.message)
    }
}

impl Eq for Problem {}

impl std::error::Error for Problem {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.cause.as_deref()?)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.message)
    }
}

/// Every problem that was found. It prints one a line.
#[non_exhaustive]
pub struct Error {
    /// At least one, in the order of files and lines.
    pub problems: Vec<Problem>,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.problems.iter().map(Problem::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Error {
    /// The first error that the system gave, if any.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.problems.iter().find_map(Problem::source)
    }
}

/// As `Display`, since this is what a build script shows when `main` returns the error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    /// Fails if there are problems.
    pub(crate) fn unless_empty(mut problems: Vec<Problem>) -> Result<(), Self> {
        problems.sort_by(|a, b| (&a.path, a.line, &a.message).cmp(&(&b.path, b.line, &b.message)));
        // An anchor's fault is met at each alias, and a template's at each spec.
        problems.dedup();
        if problems.is_empty() {
            Ok(())
        } else {
            Err(Self { problems })
        }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self {
            problems: vec![problem],
        }
    }
}
