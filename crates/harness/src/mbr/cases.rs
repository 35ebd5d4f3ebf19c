//! The cases of a sweep and their names, from what each variant's Python listed.

use std::collections::{BTreeSet, HashMap};
use std::path::{Component, Path};

use benchforge_discovery::Certainty;

use super::{ListedFile, Listing};

/// One benchmark, or a broken file whose benchmarks are not all known.
#[derive(Debug)]
pub(super) struct Case {
    pub name: String,
    /// An index into the files of every listing.
    pub file: usize,
    pub function: Option<String>,
}

/// The cases in the order of files, then functions. The listings must have the same files.
pub(super) fn cases(listings: &[Listing]) -> Vec<Case> {
    let Some(first) = listings.first() else {
        return Vec::new();
    };
    let mut cases = Vec::new();
    for (file, listed) in first.files.iter().enumerate() {
        let module = listed
            .path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let views: Vec<_> = listings
            .iter()
            .map(|listing| &listing.files[file])
            .collect();
        cases.extend(functions(&views).into_iter().map(|function| Case {
            name: function.map_or_else(|| module.to_string(), |name| format!("{module}:{name}")),
            file,
            function: function.map(String::from),
        }));
    }

    let mut uses = HashMap::<String, usize>::new();
    cases
        .iter()
        .for_each(|case| *uses.entry(case.name.clone()).or_default() += 1);
    let root = first
        .selection
        .folder()
        .components()
        .filter(|part| *part != Component::CurDir)
        .count();
    for case in cases.iter_mut().filter(|case| uses[&case.name] > 1) {
        let folder = first.files[case.file]
            .path
            .parent()
            .unwrap_or(Path::new(""));
        let folders: String = folder
            .iter()
            .skip(root)
            .map(|part| format!("{}/", part.display()))
            .collect();
        case.name.insert_str(0, &folders);
    }
    cases
}

/// The functions of one file under any variant. `None` stands for those that stay unknown.
fn functions<'a>(views: &[&'a ListedFile]) -> BTreeSet<Option<&'a str>> {
    let all_broken = views.iter().all(|view| view.broken.is_some());
    let known = views
        .iter()
        .filter(|view| all_broken || view.broken.is_none());
    let mut names: BTreeSet<_> = (known.flat_map(|view| &view.functions))
        .map(|(name, certainty)| (*certainty == Certainty::Certain).then_some(name.as_str()))
        .collect();
    let may_hide = |view: &&ListedFile| {
        view.broken.is_some() && (names.is_empty() || all_broken && view.open.is_some())
    };
    if views.iter().any(may_hide) {
        names.insert(None);
    }
    names
}
