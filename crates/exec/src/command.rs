//! What to run.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

/// A program, its arguments and its surroundings. No shell is involved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Command {
    /// The program, then its arguments. A program without a slash is looked for on `PATH`.
    pub argv: Vec<OsString>,
    /// Changes to the inherited environment. `None` removes a variable.
    pub env: Vec<(OsString, Option<OsString>)>,
    /// The working folder, if not ours.
    pub folder: Option<PathBuf>,
    /// What the program reads.
    pub stdin: Input,
    /// Where its stdout goes.
    pub stdout: Output,
    /// Where its stderr goes.
    pub stderr: Output,
    /// How long it may run.
    pub timeout: Option<Duration>,
    /// Whether to start it with `fork`, which takes about 0.3 ms longer. Linux then starts the count
    /// of its peak memory at the size of our heap, not of our whole process with its code.
    pub fork: bool,
    /// Whether to note the [files](crate::Outcome::files) that it opens. Each open then takes some
    /// tens of microseconds longer.
    pub trace: bool,
    /// The cores to which it is pinned, by Linux's numbers. With none, it may use all of ours.
    pub cores: Vec<usize>,
    /// A folder of ours in which it reads and writes. A [`Remote`](crate::Remote) takes the
    /// folder's files along, and brings them back.
    pub scratch: Option<PathBuf>,
}

/// A program's standard input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Input {
    /// Nothing.
    #[default]
    Empty,
    /// Our own, unless that is a terminal, which a background group may not read.
    Inherit,
    /// These bytes.
    Bytes(Vec<u8>),
}

/// Where one of a program's output streams goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    /// Into the [`Outcome`](crate::Outcome).
    #[default]
    Capture,
    /// Where ours goes.
    Inherit,
}

impl Command {
    /// A command that reads nothing, has its output captured and may run for ever.
    pub fn new(argv: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self {
            argv: argv.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Adds an argument.
    pub fn arg(&mut self, word: impl Into<OsString>) -> &mut Self {
        self.argv.push(word.into());
        self
    }

    /// Sets an environment variable.
    pub fn set_env(&mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> &mut Self {
        self.env.push((name.into(), Some(value.into())));
        self
    }
}

/// The command as it would be typed into a shell, with the variables that it sets.
impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, value) in &self.env {
            if let Some(value) = value {
                for (word, end) in [(name, "="), (value, " ")] {
                    write_quoted(f, word)?;
                    f.write_str(end)?;
                }
            }
        }
        for (index, word) in self.argv.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { " " })?;
            write_quoted(f, word)?;
        }
        Ok(())
    }
}

fn write_quoted(f: &mut fmt::Formatter<'_>, word: &OsStr) -> fmt::Result {
    let (quoter, word) = (shlex::Quoter::new().allow_nul(true), word.to_string_lossy());
    f.write_str(&quoter.quote(&word).map_err(|_| fmt::Error)?)
}
