//! A side that loads the other side's code in place of its own, and so hides every change in it.
//!
//! The sides' trees are where their paths differ: `old/bin/app` and `new/bin/app` have `old` and `new`.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use benchforge_exec::is_library;
use benchforge_results::Variant;

use super::digest::Digests;
use super::inputs;

/// The code that one variant was seen to use.
pub(super) struct Side<'a> {
    pub variant: &'a Variant,
    /// By canonical path.
    pub files: HashMap<PathBuf, Code<'a>>,
}

pub(super) struct Code<'a> {
    pub digest: &'a str,
    pub is_named: bool,
}

/// A file of the other side's tree that `side` uses, and the one of its own that it should.
pub(super) fn borrowed(
    side: &Side,
    other: &Side,
    digests: &mut Digests,
) -> Option<(PathBuf, Option<PathBuf>)> {
    let contents = |side: &Side| -> BTreeSet<_> {
        side.files.values().map(|it| it.digest.to_owned()).collect()
    };
    let compares_nothing = contents(side) == contents(other);
    let mut files: Vec<_> = side.files.iter().collect();
    files.sort_by_key(|&(path, _)| path);
    // A script that both sides share on purpose imports its neighbours.
    let named = files.iter().filter(|(_, code)| code.is_named);
    let shared: Vec<_> = named.filter_map(|(path, _)| path.parent()).collect();
    for (own_tree, other_tree) in trees(side, other) {
        for &(path, code) in &files {
            let is_own = path.starts_with(&own_tree) && own_tree.starts_with(&other_tree);
            let is_meant = code.is_named
                || (!is_library(path) && path.parent().is_some_and(|it| shared.contains(&it)));
            let (Ok(inside), false) = (path.strip_prefix(&other_tree), is_own || is_meant) else {
                continue;
            };
            let own = own_tree.join(inside);
            let uses_both = own
                .canonicalize()
                .is_ok_and(|it| side.files.contains_key(&it));
            match digests.of(&own) {
                Ok(digest) if digest != code.digest && !uses_both => {
                    return Some((path.clone(), Some(own)));
                }
                // Only the program was copied, and it is the same as the other side's.
                Err(_) if compares_nothing && is_built_in(path, &other_tree, &own_tree) => {
                    return Some((path.clone(), None));
                }
                _ => {}
            }
        }
    }
    None
}

/// Whether a library belongs to the build in `tree`, and is not one that all builds share.
fn is_built_in(path: &Path, tree: &Path, rival: &Path) -> bool {
    is_library(path) && !rival.starts_with(tree) && !inputs::is_system(path)
}

/// Pairs of folders, from what the two commands name and from namesakes among their files.
fn trees(side: &Side, other: &Side) -> BTreeSet<(PathBuf, PathBuf)> {
    let [ours, theirs] = [side, other].map(|side| places(side.variant));
    let only_ours = ours.iter().filter(|path| !theirs.contains(path));
    let only_theirs = theirs.iter().filter(|path| !ours.contains(path));
    let their_files = other
        .files
        .keys()
        .filter(|it| !side.files.contains_key(*it));
    let by_name: HashMap<_, _> = their_files.map(|path| (path.file_name(), path)).collect();
    let namesakes = (side
        .files
        .keys()
        .filter(|it| !other.files.contains_key(*it)))
    .filter(|path| !path.ends_with("__init__.py"))
    .filter_map(|path| Some((path, *by_name.get(&path.file_name())?)));
    let pairs = only_ours.zip(only_theirs).chain(namesakes);
    pairs
        .filter_map(|(ours, theirs)| fork(ours, theirs))
        .collect()
}

/// The files and folders that a variant's command names, in its order.
fn places(variant: &Variant) -> Vec<PathBuf> {
    let start = variant.folder.clone().unwrap_or_default();
    let words = inputs::mentions(variant.command.iter().map(OsStr::new));
    let named = words.iter().map(|word| start.join(word));
    let all = [start.join(".")].into_iter().chain(named);
    all.filter_map(|path| path.canonicalize().ok()).collect()
}

/// The folders of two paths, without the parts in which they end alike.
fn fork(ours: &Path, theirs: &Path) -> Option<(PathBuf, PathBuf)> {
    let [mut ours, mut theirs] = [ours, theirs].map(Path::to_owned);
    for path in [&mut ours, &mut theirs] {
        if !path.is_dir() {
            path.pop();
        }
    }
    while ours.file_name()? == theirs.file_name()? {
        ours.pop();
        theirs.pop();
    }
    Some((ours, theirs))
}
