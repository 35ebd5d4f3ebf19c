//! Building revisions in the user's cache, and saying so.

use std::path::PathBuf;

use anyhow::{Context, Result};
use benchforge::output;
use benchforge_report::printable;
use benchforge_results::Revision;
use benchforge_revisions::{Built, Cache, Error, Event, Recipe, Source};
use serde::{Deserialize, Serialize};

use super::session::Session;

/// A built revision, as one side of a comparison.
#[derive(Serialize, Deserialize)]
pub struct Checkout {
    pub name: String,
    pub revision: Revision,
    pub built: Built,
}

/// While this lives, no other `check` or `bisect` of this user builds or measures.
pub struct Builds {
    pub cache: Cache,
    pub recipe: Recipe,
}

impl Builds {
    pub fn open(session: &Session) -> Result<Self> {
        let recipe = Recipe::new(session.project.build.as_deref(), std::env::vars_os());
        let Session {
            repository, cancel, ..
        } = session;
        let cache = Cache::open(&folder()?, repository, &recipe, cancel, &|it| tell("", it))?;
        Ok(Self { cache, recipe })
    }

    /// Builds `source` unless it is built, and spares the checkouts of `needed`.
    pub fn build(
        &mut self,
        name: &str,
        source: &Source,
        needed: &[&Source],
    ) -> Result<Checkout, Error> {
        Ok(Checkout {
            name: name.into(),
            revision: Revision {
                commit: source.commit().into(),
                dirty: source.is_dirty(),
            },
            built: self.cache.build(source, needed, &|it| tell(name, it))?,
        })
    }
}

fn folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let caches = (chosen.filter(|path| path.is_absolute()))
        .or_else(|| Some(std::env::home_dir()?.join(".cache")))
        .context("there is no home folder for the builds; set XDG_CACHE_HOME")?;
    Ok(caches.join("benchforge/checkouts"))
}

fn tell(name: &str, event: Event) {
    match event {
        Event::Waiting(folder) => output::note(format_args!(
            "Waiting for another check or bisect, which uses {}",
            folder.display()
        )),
        Event::Building(log) => output::note(format_args!(
            "Building {}, with its output in {}",
            printable(name),
            log.display()
        )),
        _ => {}
    }
}
