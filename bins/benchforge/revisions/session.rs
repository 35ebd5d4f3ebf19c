//! How `check` and `bisect` begin and end.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use benchforge::Exit;
use benchforge::run::{RunFlags, cancel_on_signals, new_folder};
use benchforge_revisions::{Cancel, Repository};

use super::project::{Project, Typed};

pub struct Session {
    pub repository: Repository,
    pub project: Project,
    pub cancel: Cancel,
}

impl Session {
    /// Finds the repository and its settings, and does `work` there until a signal comes.
    pub fn run(typed: &Typed, work: impl FnOnce(&Self) -> Result<Exit>) -> Result<Exit> {
        keep_cargo_in_each_checkout();
        let cancel = cancel_on_signals()?;
        let start = || {
            let here = std::env::current_dir().context("cannot find the working folder")?;
            let repository = Repository::containing(&here, &cancel)?;
            work(&Self {
                project: Project::read(repository.root(), typed)?,
                repository,
                cancel: cancel.clone(),
            })
        };
        let result = start();
        cancel.signal().map_or(result, |it| Ok(Exit::Signal(it)))
    }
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
