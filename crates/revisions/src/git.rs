//! Running git.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use benchforge_exec::{Cancel, Command, Input, Outcome, Runner, Status};

use crate::Error;

/// What git tells its hooks. They would turn a command on a checkout against the user's repository.
pub(crate) const LOCATING_VARIABLES: [&str; 5] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
];

/// With other values, work on an index of ours would write to the user's repository or run hooks.
const SETTINGS: [&str; 7] = [
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.ignoreStat=false",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "index.sparse=false",
    "submodule.recurse=false",
];

/// Starts git in one folder.
#[derive(Clone, Debug)]
pub(crate) struct Git {
    pub folder: PathBuf,
    variables: Vec<(OsString, Option<OsString>)>,
    pub cancel: Cancel,
}

impl Git {
    pub fn new(folder: &Path, cancel: &Cancel) -> Self {
        Self {
            folder: folder.to_owned(),
            variables: LOCATING_VARIABLES.map(|name| (name.into(), None)).into(),
            cancel: cancel.clone(),
        }
    }

    /// A git that knows nothing of this one's repository.
    pub fn elsewhere(&self, folder: &Path) -> Self {
        Self::new(folder, &self.cancel)
    }

    pub fn with(mut self, variable: &str, value: impl Into<OsString>) -> Self {
        self.variables.push((variable.into(), Some(value.into())));
        self
    }

    /// The output of a command that must succeed, given this input.
    pub fn feed(&self, words: &[&str], input: Vec<u8>) -> Result<Vec<u8>, Error> {
        let outcome = self.start(words, input)?;
        if outcome.status.is_success() && !outcome.stdout.truncated {
            return Ok(outcome.stdout.bytes);
        }
        Err(Error::Git {
            verb: words[0].into(),
            folder: self.folder.clone(),
            message: match outcome.stderr.text().trim() {
                _ if outcome.stdout.truncated => "it printed too much".into(),
                "" => outcome.status.to_string(),
                message => message.into(),
            },
        })
    }

    pub fn bytes(&self, words: &[&str]) -> Result<Vec<u8>, Error> {
        self.feed(words, Vec::new())
    }

    pub fn text(&self, words: &[&str]) -> Result<String, Error> {
        let bytes = self.bytes(words)?;
        Ok(String::from_utf8_lossy(&bytes).trim_end().into())
    }

    /// The path that `rev-parse` prints for these words.
    pub fn path(&self, words: &[&str]) -> Result<PathBuf, Error> {
        let line = self.bytes(&[&["rev-parse"], words].concat())?;
        let path = path(line.strip_suffix(b"\n").unwrap_or(&line));
        Ok(self.folder.join(path))
    }

    /// The output of a command whose failure means "there is none".
    pub fn ask(&self, words: &[&str]) -> Result<Option<String>, Error> {
        let outcome = self.start(words, Vec::new())?;
        let text = || outcome.stdout.text().trim_end().into();
        Ok(outcome.status.is_success().then(text))
    }

    /// The full hash of the commit with this name.
    pub fn commit(&self, name: &str) -> Result<Option<String>, Error> {
        let name = format!("{name}^{{commit}}");
        self.ask(&["rev-parse", "-q", "--verify", "--end-of-options", &name])
    }

    fn start(&self, words: &[&str], input: Vec<u8>) -> Result<Outcome, Error> {
        let settings = SETTINGS.iter().flat_map(|&setting| ["-c", setting]);
        let mut command = Command::new(
            ["git", "--no-optional-locks"]
                .into_iter()
                .chain(settings)
                .chain(words.iter().copied()),
        );
        command.env.clone_from(&self.variables);
        command.folder = Some(self.folder.clone());
        command.stdin = Input::Bytes(input);
        let outcome = Runner::with_cancel(self.cancel.clone()).run(&command)?;
        match outcome.status {
            Status::Cancelled => Err(Error::Cancelled),
            _ => Ok(outcome),
        }
    }
}

/// The entries of what git prints with `-z`.
pub(crate) fn entries(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|it| !it.is_empty())
}

pub(crate) fn path(bytes: &[u8]) -> &Path {
    OsStr::from_bytes(bytes).as_ref()
}
