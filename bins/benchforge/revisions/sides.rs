//! The harness that runs a project's benchmarks in several checkouts, each on its own code.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use benchforge::output;
use benchforge_harness::command_line::{self, Side};
use benchforge_report::printable;
use benchforge_results::{Results, UsedFile, redact};
use benchforge_sweep::{Combined, Harness, Part};

use super::builds::Checkout;
use super::project::Benchmark;
use super::session::Session;

/// The clock that stamps files lags by up to this.
const TICK: Duration = Duration::from_millis(10);

/// A checkout in which a benchmark cannot even be started.
#[derive(Debug)]
pub struct Lacking {
    /// An index into the checkouts.
    pub side: usize,
    message: String,
}

impl std::fmt::Display for Lacking {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Lacking {}

impl Session {
    /// The harness of all benchmarks, or of only these cases.
    pub fn harness<'a>(
        &'a self,
        checkouts: &'a [Checkout],
        cases: Option<&[&str]>,
    ) -> Result<Combined<'a>> {
        // A checkout may hold another revision by now, so no far copy of it is kept.
        self.project.run.remote.iter().for_each(|it| it.close());
        let (mut parts, mut new) = (Vec::new(), Vec::new());
        for benchmark in &self.project.benchmarks {
            let label = (self.project.benchmarks.len() > 1).then(|| redact(&benchmark.name).into());
            let is_wanted = |(cases, label): (&[&str], &String)| {
                cases.iter().any(|case| case.starts_with(label))
            };
            if !cases.zip(label.as_ref()).is_none_or(is_wanted) {
                continue;
            }
            match self.part(benchmark, checkouts) {
                Ok(harness) => parts.push(Part { label, harness }),
                Err(error) => {
                    let is_new = is_absent(&error)
                        && cases.is_none()
                        && self.part(benchmark, &checkouts[1..]).is_ok();
                    let error = self.blame(benchmark, checkouts, error);
                    if !is_new {
                        return Err(error);
                    }
                    new.push((&benchmark.name, error));
                }
            }
        }
        for (name, error) in new {
            if parts.is_empty() {
                return Err(error);
            }
            let (name, base) = (printable(name), &checkouts[0].name);
            output::warn(format_args!(
                "`{name}` is not measured, as {base} lacks its program"
            ));
        }
        let mut harness = Combined::new(parts);
        if let Some(cases) = cases {
            harness.retain(|name| cases.binary_search(&name).is_ok());
        }
        for (variant, checkout) in harness.variants.iter_mut().zip(checkouts) {
            variant.revision = Some(checkout.revision.clone());
        }
        harness.vet = Box::new(|file| vet(file, self.repository.root(), checkouts));
        Ok(harness)
    }

    fn part(&self, benchmark: &Benchmark, checkouts: &[Checkout]) -> Result<Box<dyn Harness>> {
        let side = |checkout: &Checkout| Side {
            name: Some(checkout.name.clone()),
            text: benchmark.command.clone(),
            folder: Some(checkout.built.folder.clone()),
            ..Side::default()
        };
        let sides: Vec<_> = checkouts.iter().map(side).collect();
        (benchmark.flags).harness(&sides, &self.project.run, &self.cancel)
    }

    /// Names the checkout that fails by itself too. If all do, the command or its flags are at fault.
    fn blame(
        &self,
        benchmark: &Benchmark,
        checkouts: &[Checkout],
        error: anyhow::Error,
    ) -> anyhow::Error {
        let alone = (checkouts.chunks(1).enumerate())
            .filter_map(|(side, one)| Some((side, self.part(benchmark, one).err()?)));
        let failures: Vec<_> = alone.collect();
        let is_shared = failures.len() == checkouts.len() && !is_absent(&error);
        let is_its_fault = !is_shared && !self.project.run.has_lost_connection();
        let Some((side, error)) = failures.first().filter(|_| is_its_fault) else {
            return error;
        };
        let Checkout { name, built, .. } = &checkouts[*side];
        let (folder, cause) = (built.folder.display(), output::explained(error));
        anyhow::Error::new(Lacking {
            side: *side,
            message: format!("{name} cannot be measured in its checkout {folder}: {cause}"),
        })
    }
}

fn is_absent(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(command_line::Error::Program(_)))
}

fn real(file: &UsedFile) -> Option<PathBuf> {
    Path::new(&file.path).canonicalize().ok()
}

/// Refuses a file that all sides would share, although each has, or should have, its own.
fn vet(file: &UsedFile, root: &Path, checkouts: &[Checkout]) -> Result<(), String> {
    let Checkout { name, built, .. } = &checkouts[file.variant];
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
    let has_written = |other: &&Checkout| {
        let builds = other.built.earlier.iter().chain([&other.built.during]);
        let mut later = builds.filter(|build| build.start > built.during.end);
        later.any(|build| (build.start - TICK..=build.end).contains(&changed))
    };
    match checkouts.iter().find(has_written) {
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

/// A command such as an installed program measures the same code in every checkout.
pub fn warn_if_unused(results: &Results) {
    let variants = results.header.iter().flat_map(|header| &header.variants);
    let folders: Vec<_> = variants.filter_map(|it| it.folder.as_ref()).collect();
    let is_inside = |path: PathBuf| folders.iter().any(|folder| path.starts_with(folder));
    if !results.used.iter().filter_map(real).any(is_inside) {
        output::warn(
            "the command was seen to run no code of the checkouts; if it starts an installed \
             program, all revisions measure the same",
        );
    }
}
