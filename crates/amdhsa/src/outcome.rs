//! What came of reading one file, before the files around it are taken into account.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::text::Texts;
use crate::{Error, Inventory};

pub(crate) struct Outcome {
    pub path: PathBuf,
    pub result: Result<Inventory, Error>,
    /// The identities of the files that it includes, directly or not.
    pub included: Vec<PathBuf>,
}

impl Outcome {
    pub fn new(path: &Path, result: Result<Inventory, Error>) -> Self {
        Self {
            path: path.to_owned(),
            result,
            included: Vec::new(),
        }
    }

    /// A file that holds no GPU code.
    pub fn other(path: &Path) -> Self {
        Self::new(path, Ok(Inventory::default())).among_others()
    }

    pub fn cuda(path: &Path) -> Self {
        let mut found = Inventory::default();
        found.cuda_files.push(path.to_owned());
        Self::new(path, Ok(found))
    }

    /// A file that the user did not name need not hold code: a build folder has all sorts.
    pub fn among_others(mut self) -> Self {
        match &mut self.result {
            Ok(found) if found.units.is_empty() && found.cuda_files.is_empty() => {
                found.other_files = vec![self.path.clone()];
            }
            Err(error @ Error::Elsewhere { .. }) => {
                let warnings = vec![error.to_string()];
                self.result = Ok(Inventory {
                    warnings,
                    ..Inventory::default()
                });
            }
            _ => {}
        }
        self
    }
}

/// Drops the files that others include. Files that only include each other all stay.
pub(crate) fn drop_included(outcomes: &mut Vec<Outcome>, texts: &Texts) {
    let included: FxHashSet<_> = outcomes.iter().flat_map(|file| &file.included).collect();
    if included.is_empty() {
        return;
    }
    let is_main = |file: &&Outcome| {
        texts
            .identify(&file.path)
            .is_none_or(|own| !included.contains(&own))
    };
    let mains = outcomes.iter().filter(is_main);
    let parts: FxHashSet<_> = mains.flat_map(|file| &file.included).cloned().collect();
    outcomes.retain(|file| {
        texts
            .identify(&file.path)
            .is_none_or(|own| !parts.contains(&own))
    });
}
