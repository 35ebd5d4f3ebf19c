//! How `check` and `bisect` begin and end.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use benchforge::run::{RunFlags, cancel_on_signals, new_folder};
use benchforge::{Exit, UsageError, output};
use benchforge_report::printable;
use benchforge_revisions::{Benchmark, Cancel, Cause, Error, Event, Project, Recipe, Repository};

use super::settings::{Settings, Typed};

/// Finds the repository and its settings, and does `work` there until a signal comes.
pub fn run(
    typed: &Typed,
    work: impl FnOnce(&Project, &Settings, &Cancel) -> Result<Exit>,
) -> Result<Exit> {
    keep_cargo_in_each_checkout();
    let cancel = &cancel_on_signals()?;
    let start = || {
        let here = std::env::current_dir().context("cannot find the working folder")?;
        let repository = Repository::containing(&here, cancel)?;
        let settings = &Settings::read(repository.root(), typed)?;
        let benchmarks = settings.benchmarks.iter().map(|(it, flags)| Benchmark {
            name: it.name.clone(),
            command: it.command.clone(),
            harness: Box::new(|sides| flags.harness(sides, &settings.run, cancel).map_err(cause)),
        });
        let project = Project {
            repository,
            recipe: Recipe::new(settings.build.as_deref(), std::env::vars_os()),
            benchmarks: benchmarks.collect(),
            cache: cache_folder()?,
            remote: settings.run.remote.clone(),
            observe: &tell,
        };
        work(&project, settings, cancel)
    };
    let result = start().map_err(with_advice);
    cancel.signal().map_or(result, |it| Ok(Exit::Signal(it)))
}

/// An error on its way through the library, which keeps its type.
pub fn cause(error: anyhow::Error) -> Cause {
    error.reallocate_into_boxed_dyn_error_without_backtrace()
}

/// The library knows no flags, so the way out is named here.
fn with_advice(error: anyhow::Error) -> anyhow::Error {
    let advice = match error.downcast_ref() {
        Some(Error::NoDefaultBranch) => "name a revision with --base",
        Some(Error::Begun(_)) => "add --resume to continue it, or choose another --out",
        Some(Error::OtherSearch { .. }) => "choose another --out",
        Some(Error::NotNewer { .. }) => {
            return UsageError(format!("{error}; --good must be older than --bad")).into();
        }
        Some(Error::Project(cause)) if cause.is::<UsageError>() => {
            return UsageError(cause.to_string()).into();
        }
        _ => return error,
    };
    anyhow!("{error}; {advice}")
}

fn cache_folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let caches = (chosen.filter(|path| path.is_absolute()))
        .or_else(|| Some(std::env::home_dir()?.join(".cache")))
        .context("there is no home folder for the builds; set XDG_CACHE_HOME")?;
    Ok(caches.join("benchforge/checkouts"))
}

fn tell(event: Event) {
    output::note(printable(&match event {
        Event::Waiting(folder) => {
            format!(
                "Waiting for another check or bisect, which uses {}",
                folder.display()
            )
        }
        Event::Building(name, log) => {
            format!("Building {name}, with its output in {}", log.display())
        }
        Event::Measuring(rounds, names) => {
            format!(
                "Measuring {} of {}",
                output::counted(rounds as usize, "round"),
                names.join(", ")
            )
        }
        Event::SteppingRound(reason) => format!("{reason}; stepping round it"),
        Event::Warning(message) => return output::warn(printable(message)),
        _ => return,
    }));
}

/// In one target folder, Cargo would take one side's program for the other's.
fn keep_cargo_in_each_checkout() {
    for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"] {
        if std::env::var_os(name).is_some_and(|it| PathBuf::from(it).is_absolute()) {
            // SAFETY: no other thread has been started yet.
            #[allow(unsafe_code)]
            unsafe {
                std::env::set_var(name, "target")
            };
        }
    }
}

/// The folder `--out`, or a new one. git ignores it, so that results are no change to the working tree.
pub fn results_folder(flags: &RunFlags) -> Result<PathBuf> {
    let folder = flags.out.clone().map_or_else(new_folder, Ok)?;
    let prepare = || {
        fs::create_dir_all(&folder)?;
        match fs::read_dir(&folder)?.next() {
            None => fs::write(folder.join(".gitignore"), "*\n"),
            Some(_) => Ok(()),
        }
    };
    prepare().with_context(|| format!("cannot write to {}", folder.display()))?;
    Ok(folder)
}
