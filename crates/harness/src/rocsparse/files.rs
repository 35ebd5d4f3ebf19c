//! Which result files a run writes, and whether it can.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{self, Path, PathBuf};

use benchforge_commands::case_file::{Command, Sweep};
use benchforge_results::{Results, replace_file};

use super::harness::Rocsparse;
use super::merge::Merged;

/// Why a result file is not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refuses.
    #[error("{place}: cannot write {}: {cause}", path.display())]
    Io {
        /// Where its command stands.
        place: String,
        /// The file.
        path: PathBuf,
        /// What the system said.
        #[source]
        cause: io::Error,
    },
    /// A command cannot be compared with a baseline as it is written.
    #[error("{place}: {cause}")]
    Command {
        /// Where it stands.
        place: String,
        /// Why not.
        cause: String,
    },
    /// The file would hold no sample.
    #[error("{} is not written: no X value has all its samples", .0.display())]
    Empty(PathBuf),
}

fn unwritable(command: &Command, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io {
        place: command.place(),
        path: path.into(),
        cause,
    }
}

fn refusal(command: &Command, cause: String) -> Error {
    let place = command.place();
    Error::Command { place, cause }
}

fn output_of(command: &Command) -> Option<&Path> {
    Some(command.sweep.as_ref()?.output().as_ref())
}

/// Checks that each command's file can be written: `rocsparse-bench` measures everything and then
/// exits 0 if it cannot. `results` is a folder that will be made before then.
pub fn check_outputs(
    commands: &[Command],
    results: Option<&Path>,
    is_split: bool,
) -> Result<(), Error> {
    let mut writable: HashSet<_> = results.into_iter().collect();
    for command in commands {
        let Some(path) = output_of(command) else {
            continue;
        };
        let folder = path.parent().unwrap_or(path);
        let check = match fs::metadata(path) {
            Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            Ok(found) if !found.is_file() => Ok(()),
            // A whole command writes in place; a merged file is replaced.
            Ok(_) if !is_split => File::options().append(true).open(path).map(drop),
            _ if writable.insert(folder) => {
                tempfile::tempfile_in(Path::new(".").join(folder)).map(drop)
            }
            _ => Ok(()),
        };
        check.map_err(unwritable(command, path))?;
    }
    Ok(())
}

/// The result files of a split run, each with the index of its command and of its build.
#[derive(Debug)]
pub struct ResultFiles(Vec<(usize, usize, PathBuf)>);

impl ResultFiles {
    /// The files of a run of one build: those that its commands name.
    pub fn new(commands: &[Command]) -> Self {
        let file = |(index, command)| Some((index, 0, output_of(command)?.into()));
        Self(commands.iter().enumerate().filter_map(file).collect())
    }

    /// The files of a baseline and a candidate, of which none may overwrite another or a case file.
    ///
    /// Every command is made a sweep, as the table of a plain one has too few decimals to compare.
    pub fn with_baseline(commands: &mut [Command], case_files: &[PathBuf]) -> Result<Self, Error> {
        let absolute = |path: &Path| path::absolute(path).unwrap_or_else(|_| path.into());
        let case_files = case_files.iter().map(PathBuf::as_path);
        let taken = commands.iter().filter_map(output_of).chain(case_files);
        let taken: HashSet<_> = taken.map(absolute).collect();
        let mut files = Vec::new();
        for (index, command) in commands.iter_mut().enumerate() {
            let Some(output) = output_of(command) else {
                let cause = "to be compared, this needs --bench-x before an option";
                let sweep = Sweep::of_one_sample(&command.args);
                command.sweep = Some(sweep.ok_or_else(|| refusal(command, cause.into()))?.into());
                continue;
            };
            if let Some(file) = baseline_file(output) {
                if taken.contains(&absolute(&file)) {
                    let cause =
                        format!("the baseline's results would overwrite {}", file.display());
                    return Err(refusal(command, cause));
                }
                files.push((index, 0, file));
            }
            files.push((index, 1, output.into()));
        }
        Ok(Self(files))
    }

    /// Writes each file as it is asked for, and yields what went into it. One that cannot be
    /// written does not cost the others.
    pub fn write<'a>(
        &'a self,
        harness: &'a Rocsparse,
        results: &'a Results,
    ) -> impl Iterator<Item = Result<(&'a Path, Merged<'a>), Error>> {
        self.0.iter().filter_map(|&(command, variant, ref path)| {
            let merged = harness.merge(results, command, variant)?;
            if merged.kept.is_empty() {
                return Some(Err(Error::Empty(path.clone())));
            }
            let written = replace_file(path, |out| merged.write(out));
            let written = written.map_err(unwritable(&harness.commands()[command], path));
            Some(written.map(|()| (path.as_path(), merged)))
        })
    }
}

/// `a.baseline.json` goes beside `a.json`, but nothing beside `/dev/null`.
fn baseline_file(output: &Path) -> Option<PathBuf> {
    (output.is_file() || !output.exists()).then(|| match output.extension() {
        Some(ending) if ending == "json" => output.with_extension("baseline.json"),
        _ => output.with_added_extension("baseline"),
    })
}
