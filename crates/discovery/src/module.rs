//! What the text of one file tells about the module that importing it would give.

use std::fmt;

/// The benchmarks of a file, given that importing it succeeds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Module {
    /// The names that are, or may be, benchmarks, sorted by code point.
    pub functions: Vec<Function>,
    /// The first sign that importing the file may add names that its text does not show.
    pub open: Option<Hint>,
    /// The most dots in a relative import: how many packages must lie around the file.
    pub package_levels: usize,
}

impl Module {
    /// Whether the text decides the list, so that importing the file would tell no more.
    pub fn is_decided(&self) -> bool {
        self.open.is_none()
            && self
                .functions
                .iter()
                .all(|f| f.certainty == Certainty::Certain)
    }
}

/// An attribute of a module whose name has the prefix.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function {
    /// The attribute's name, NFKC-normalised as by Python.
    pub name: String,
    /// The line that last binds it.
    pub line: usize,
    /// Whether it is sure to be a plain function.
    pub certainty: Certainty,
}

/// How sure it is that a name ends up as a plain function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// It does.
    Certain,
    /// That depends on a decorator, a call, an import or a condition.
    Possible,
}

/// A place where a module may gain or lose names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hint {
    /// What stands there.
    pub kind: HintKind,
    /// Its line.
    pub line: usize,
}

/// The ways in which a module can have names that its text does not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HintKind {
    /// `from m import *`.
    StarImport,
    /// `globals()`, `vars()`, `sys.modules` or another way to the module's own namespace.
    Namespace,
    /// `setattr` or `delattr`, or an assignment to an attribute with the prefix.
    SetAttribute,
    /// `exec` or `eval`.
    Exec,
    /// A module-level `__dir__`.
    Dir,
    /// A coding line that only Python can judge. The text was not read.
    Encoding,
}

impl fmt::Display for HintKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::StarImport => "a star import",
            Self::Namespace => "access to the module's namespace",
            Self::SetAttribute => "an attribute that may be set on the module",
            Self::Exec => "exec or eval",
            Self::Dir => "the module's __dir__",
            Self::Encoding => "an encoding that only Python reads",
        })
    }
}
