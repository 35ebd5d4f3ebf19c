//! Asks Python what importing each file gives.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use benchforge_exec::{Runner, Status};
use benchforge_sweep::explain_failure;

use super::{Error, worker};

/// The files on one command line, few enough for any system's limit.
const BATCH: usize = 1024;
/// What Python may take to start, beyond the time of the imports.
const START_UP: Duration = Duration::from_secs(10);

/// Imports files one after the other, so that none can change or end another.
pub(super) struct Importer<'a> {
    /// The words that start Python.
    pub python: &'a [String],
    /// How long one import may take.
    pub timeout: Duration,
    /// What runs Python.
    pub runner: &'a mut Runner,
}

/// The attributes of an imported module that have the prefix.
#[derive(Debug, Default)]
pub(super) struct Attributes {
    pub functions: Vec<String>,
    /// Those that can be called, but are no plain function.
    pub callables: Vec<String>,
}

/// Why an import failed.
#[derive(Debug)]
pub(super) struct Failure {
    pub message: String,
    pub timed_out: bool,
}

pub(super) type Import = Result<Attributes, Failure>;

impl Importer<'_> {
    /// One answer for each file, which is given with its number of package levels.
    pub(super) fn import(
        &mut self,
        files: &[(&Path, usize)],
        prefix: &str,
    ) -> Result<Vec<Import>, Error> {
        let mut imports = Vec::with_capacity(files.len());
        // An import can kill the worker itself. The next one then starts after that file.
        while imports.len() < files.len() {
            let left = &files[imports.len()..];
            imports.extend(self.batch(&left[..left.len().min(BATCH)], prefix)?);
        }
        Ok(imports)
    }

    /// Answers for the first few files, at least one.
    fn batch(&mut self, files: &[(&Path, usize)], prefix: &str) -> Result<Vec<Import>, Error> {
        let seconds = self
            .timeout
            .as_secs_f64()
            .min(f64::from(u32::MAX))
            .to_string();
        let words = files
            .iter()
            .flat_map(|(path, levels)| [levels.to_string().into(), path.into()]);
        let arguments = ["list", prefix, &seconds]
            .map(OsString::from)
            .into_iter()
            .chain(words);
        let mut command = worker::command(self.python, arguments);
        command.timeout = self
            .timeout
            .checked_mul(files.len() as u32)
            .and_then(|all| all.checked_add(START_UP));
        let outcome = self.runner.run(&command)?;
        if outcome.status == Status::Cancelled {
            return Err(Error::Cancelled);
        }
        let (stdout, stderr) = (outcome.stdout.text(), outcome.stderr.text());
        if !stderr.is_empty() {
            tracing::info!("importing printed:\n{}", stderr.trim_end());
        }

        let replies: Vec<_> = worker::replies(&stdout).collect();
        let per_file = replies.split(|(key, _)| *key == "file").skip(1);
        let imports: Vec<_> = (per_file.zip(files))
            .map(|(replies, (path, _))| self.read(path, replies, outcome.status))
            .collect();
        if imports.is_empty() {
            let cause = explain_failure(&outcome);
            return Err(Error::NotPython {
                python: self.python.join(" "),
                cause,
            });
        }
        Ok(imports)
    }

    fn read(&self, path: &Path, replies: &[(&str, &str)], mut status: Status) -> Import {
        let mut attributes = Attributes::default();
        for &(key, text) in replies {
            match key {
                "function" => attributes.functions.push(text.into()),
                "callable" => attributes.callables.push(text.into()),
                "done" => return Ok(attributes),
                "error" => {
                    return Err(Failure {
                        message: text.into(),
                        timed_out: false,
                    });
                }
                "status" => {
                    let ended = text.parse().map(|raw| ExitStatus::from_raw(raw).into());
                    status = ended.unwrap_or(Status::TimedOut(self.timeout));
                }
                _ => {}
            }
        }
        Err(Failure {
            message: format!("{}: {status} in the import", path.display()),
            timed_out: matches!(status, Status::TimedOut(_)),
        })
    }
}
