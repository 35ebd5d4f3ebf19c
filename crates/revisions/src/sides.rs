//! The harness that runs a project's benchmarks in several checkouts, each on its own code.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use benchforge_harness::command_line::{self, Side};
use benchforge_results::{Results, UsedFile, redact};
use benchforge_sweep::{Combined, Harness, Part};

use crate::{Benchmark, Built, Cause, Error, Event, Project};

/// The clock that stamps files lags by up to this.
const TICK: Duration = Duration::from_millis(10);

impl Project<'_> {
    /// One harness for all benchmarks, with these checkouts as its variants.
    ///
    /// A benchmark whose program only the first lacks is new, and is left out with a warning.
    pub fn harness<'a>(&'a self, sides: &'a [Built]) -> Result<Combined<'a>, Error> {
        self.harness_of(sides, None)
    }

    pub(crate) fn harness_of<'a>(
        &'a self,
        sides: &'a [Built],
        cases: Option<&BTreeSet<&str>>,
    ) -> Result<Combined<'a>, Error> {
        // A checkout may hold another revision by now, so no far copy of it is kept.
        self.remote.iter().for_each(|it| it.close());
        let (mut parts, mut new) = (Vec::new(), Vec::new());
        for benchmark in &self.benchmarks {
            let label = (self.benchmarks.len() > 1).then(|| redact(&benchmark.name).into_owned());
            if let (Some(cases), Some(label)) = (cases, &label)
                && !cases.iter().any(|case| case.starts_with(label))
            {
                continue;
            }
            let is_new =
                || cases.is_none() && sides.len() > 1 && part(benchmark, &sides[1..]).is_ok();
            match part(benchmark, sides) {
                Ok(harness) => parts.push(Part { label, harness }),
                Err(error) if is_absent(&error) && is_new() => new.push((benchmark, error)),
                Err(error) => return Err(self.blame(benchmark, sides, error)),
            }
        }
        for (benchmark, error) in new {
            if parts.is_empty() {
                return Err(self.blame(benchmark, sides, error));
            }
            let (name, base) = (&benchmark.name, &sides[0].name);
            let message = format!("`{name}` is not measured, as {base} lacks its program");
            (self.observe)(Event::Warning(&message));
        }
        let mut harness = Combined::new(parts);
        if let Some(cases) = cases {
            harness.retain(|name| cases.contains(name));
        }
        for (variant, side) in harness.variants.iter_mut().zip(sides) {
            variant.revision = Some(side.revision.clone());
        }
        let root = self.repository.root();
        harness.vet = Box::new(|file| vet(file, root, sides));
        Ok(harness)
    }

    /// Names the checkout that fails by itself too. If all do, the command or its flags are at fault.
    fn blame(&self, benchmark: &Benchmark, sides: &[Built], error: Cause) -> Error {
        let alone = |one: &[Built]| {
            Some(Error::Unmeasurable {
                source: part(benchmark, one).err()?,
                name: one[0].name.clone(),
                folder: one[0].folder.clone(),
            })
        };
        let failures: Vec<_> = sides.chunks(1).filter_map(alone).collect();
        let is_shared = failures.len() == sides.len() && !is_absent(&error);
        let is_its_fault = !is_shared && !self.remote.as_ref().is_some_and(|it| it.has_failed());
        let first = failures.into_iter().next().filter(|_| is_its_fault);
        first.unwrap_or(Error::Project(error))
    }
}

fn part(benchmark: &Benchmark, sides: &[Built]) -> Result<Box<dyn Harness>, Cause> {
    let side = |built: &Built| Side {
        name: Some(built.name.clone()),
        text: benchmark.command.clone(),
        folder: Some(built.folder.clone()),
        ..Side::default()
    };
    (benchmark.harness)(&Vec::from_iter(sides.iter().map(side)))
}

fn is_absent(error: &Cause) -> bool {
    matches!(error.downcast_ref(), Some(command_line::Error::Program(_)))
}

fn real(file: &UsedFile) -> Option<PathBuf> {
    Path::new(&file.path).canonicalize().ok()
}

/// Refuses a file that all sides would share, although each has, or should have, its own.
fn vet(file: &UsedFile, root: &Path, sides: &[Built]) -> Result<(), String> {
    let built @ Built { name, .. } = &sides[file.variant];
    let path = real(file).filter(|path| file.digest.is_some() && !path.starts_with(&built.folder));
    let Some(path) = path else {
        return Ok(());
    };
    let own = path.strip_prefix(root).map(|it| built.folder.join(it));
    if own.is_ok_and(|own| own.is_file() && fs::read(own).ok() != fs::read(&path).ok()) {
        return Err(format!(
            "{name} uses {} of your working tree in place of its own. Write the path relative to \
             the top folder, also in PATH, LD_LIBRARY_PATH and PYTHONPATH; or, to use one file for \
             all revisions, copy it out of the repository",
            path.display()
        ));
    }
    let Some(changed) = change_time(&path) else {
        return Ok(());
    };
    let has_written = |other: &&Built| {
        let builds = other.earlier.iter().chain([&other.during]);
        let mut later = builds.filter(|build| build.start > built.during.end);
        later.any(|build| (build.start - TICK..=build.end).contains(&changed))
    };
    match sides.iter().find(has_written) {
        None => Ok(()),
        Some(other) => Err(format!(
            "{name} uses {}, which the build of {} wrote. A build must keep its products inside \
             the folder in which it runs",
            path.display(),
            other.name
        )),
    }
}

/// An installer may keep a file's time of modification, but not this one.
fn change_time(path: &Path) -> Option<SystemTime> {
    let file = path.metadata().ok()?;
    let time = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec() as u32);
    Some(UNIX_EPOCH + time)
}

/// Whether a run was seen to use any file of its checkouts. An installed program uses none, and so
/// measures the same code in all of them.
pub fn uses_checkouts(results: &Results) -> bool {
    let variants = results.header.iter().flat_map(|header| &header.variants);
    let folders: Vec<_> = variants.filter_map(|it| it.folder.as_ref()).collect();
    let is_inside = |path: PathBuf| folders.iter().any(|folder| path.starts_with(folder));
    results.used.iter().filter_map(real).any(is_inside)
}
