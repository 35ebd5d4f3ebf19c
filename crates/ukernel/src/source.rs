//! A text file that problems can point into.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::{Problem, ProblemKind};

/// The largest spec of XNNPACK has less than 0.1 MiB.
const MAX_MEBIBYTES: u64 = 16;

/// The text of a file, with LF line ends.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into()
    }
}

pub(crate) struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, Problem> {
        let limit = MAX_MEBIBYTES << 20;
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
            .map_err(|error| Problem::io(path, "read", error))?;
        if bytes.len() as u64 > limit {
            let message = format_args!("larger than the limit of {MAX_MEBIBYTES} MiB");
            return Err(Problem::new(path, ProblemKind::Limit, message));
        }
        Ok(Self::new(path, decode(&bytes)))
    }

    /// Reads a file that stands where the name of something built in could stand too.
    pub fn read_or_built_in(path: &Path, built_in: &str) -> Result<Self, Problem> {
        Self::read(path).map_err(|mut problem| {
            if path.extension().is_none() {
                problem.message += &format!("; the built-in {built_in}");
            }
            problem
        })
    }

    pub fn new(path: &Path, text: String) -> Self {
        Self {
            path: path.to_owned(),
            text,
        }
    }

    /// The line of the byte at `offset`.
    pub fn line(&self, offset: usize) -> usize {
        1 + self
            .text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count()
    }

    /// The text of a line, which is empty if there is none.
    pub fn line_text(&self, line: Option<usize>) -> &str {
        let index = line.and_then(|line| line.checked_sub(1));
        index
            .and_then(|index| self.text.lines().nth(index))
            .unwrap_or_default()
    }

    /// A problem whose message ends with the beginning of the line at fault.
    pub fn quoting(&self, line: Option<usize>, kind: ProblemKind, cause: impl Display) -> Problem {
        let message = match self.line_text(line).trim() {
            "" => cause.to_string(),
            text => format!("{cause}\n    {text:.200}"),
        };
        Problem {
            line,
            ..Problem::new(&self.path, kind, message)
        }
    }

    pub fn problem(&self, line: usize, kind: ProblemKind, message: impl Display) -> Problem {
        Problem {
            line: Some(line),
            ..Problem::new(&self.path, kind, message)
        }
    }
}
