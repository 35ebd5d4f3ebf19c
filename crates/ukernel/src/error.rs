//! What can be wrong with a name, and with a file.

use std::fmt;
use std::path::{Path, PathBuf};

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
#[derive(Clone, Debug, PartialEq, Eq)]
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
}

impl Problem {
    pub(crate) fn new(path: &Path, kind: ProblemKind, message: impl fmt::Display) -> Self {
        Self {
            path: path.to_owned(),
            line: None,
            kind,
            message: message.to_string(),
        }
    }

    pub(crate) fn unreadable(path: &Path, error: &std::io::Error) -> Self {
        Self::new(
            path,
            ProblemKind::Io,
            format_args!("cannot read it: {error}"),
        )
    }

    pub(crate) fn on_line(self, line: usize) -> Self {
        Self {
            line: Some(line),
            ..self
        }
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
#[derive(thiserror::Error)]
#[error("{}", problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
#[non_exhaustive]
pub struct Error {
    /// At least one, in the order of files and lines.
    pub problems: Vec<Problem>,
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
