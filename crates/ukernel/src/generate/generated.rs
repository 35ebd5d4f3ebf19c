//! Rendered text, and how it reaches the disk.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::paths;
use crate::{Error, Problem};

/// What one spec gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The spec.
    pub spec: PathBuf,
    /// Where the text belongs, if the job says so.
    pub path: Option<PathBuf>,
    /// The whole text.
    pub text: String,
}

/// The outputs of a job or a manifest, all of whose specs are sound. Nothing is written yet.
#[derive(Clone, Debug)]
#[must_use = "nothing is written until `write` is called"]
#[non_exhaustive]
pub struct Generated {
    /// One for each spec, in order.
    pub outputs: Vec<Output>,
    /// Ways in which a benchmark may compile and then crash.
    pub warnings: Vec<Problem>,
    /// The files that were read, and the folders that were searched for specs.
    pub inputs: Vec<PathBuf>,
    pub(super) manifest: Option<PathBuf>,
}

impl Generated {
    pub(super) fn files(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.outputs
            .iter()
            .filter_map(|output| Some((output.path.as_deref()?, &*output.text)))
    }

    /// Writes the files that differ, making their folders, and returns their paths.
    ///
    /// The others keep their modification time. Each new file is complete beside its place before
    /// any is replaced, so a full disk or a read-only folder leaves all as they were.
    pub fn write(&self) -> Result<Vec<&Path>, Error> {
        let unwritable = |path: &Path, error| Problem::io(path, "write", error);
        let mut changes = Vec::new();
        for (path, text) in self.files() {
            if let Some(change) = prepare(path, text).map_err(|error| unwritable(path, error))? {
                changes.push((path, change));
            }
        }
        let apply = |(path, change)| {
            let done = match change {
                Change::Replace { new, old } => new.persist(old).map_err(|failed| failed.error),
                Change::Stream(text) => fs::write(path, text),
            };
            done.map(|()| path)
                .map_err(|error| unwritable(path, error).into())
        };
        changes.into_iter().map(apply).collect()
    }

    /// The lines for a build script to print: `cargo::rerun-if-changed` for each input, and
    /// `cargo::warning` for each warning.
    pub fn cargo_directives(&self) -> String {
        let reruns = self
            .inputs
            .iter()
            .map(|path| format!("rerun-if-changed={}", path.display()));
        let warnings = self
            .warnings
            .iter()
            .map(|warning| format!("warning={warning}"));
        reruns
            .chain(warnings)
            .map(|line| format!("cargo::{}\n", line.replace('\n', " ")))
            .collect()
    }
}

enum Change<'a> {
    Replace {
        new: TempPath,
        old: PathBuf,
    },
    /// A pipe or a device, such as `/dev/stdout`, cannot be replaced.
    Stream(&'a str),
}

fn prepare<'a>(path: &Path, text: &'a str) -> io::Result<Option<Change<'a>>> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(fs::Metadata::is_dir)
        || path.to_string_lossy().ends_with(std::path::is_separator)
    {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    match &existing {
        Some(old) if !old.is_file() => return Ok(Some(Change::Stream(text))),
        Some(old) if old.len() == text.len() as u64 && fs::read(path)? == text.as_bytes() => {
            return Ok(None);
        }
        _ => {}
    }
    let old = paths::resolve(path);
    let folder = old.parent().unwrap_or(&old);
    if existing.is_none() {
        fs::create_dir_all(folder)?;
    }
    // The file can be made again, so it is not synced, which would add half to a manifest's time.
    // Made by `File`, it gets the usual permissions and not a temporary file's.
    let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    new.write_all(text.as_bytes())?;
    if let Some(existing) = existing {
        new.as_file().set_permissions(existing.permissions())?;
    }
    Ok(Some(Change::Replace {
        new: new.into_temp_path(),
        old,
    }))
}
