//! The ways in which all sides may come to run the same code, which would hide every change.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use benchforge_exec::is_library;
use benchforge_results::{Results, UsedFile};
use walkdir::WalkDir;

use crate::Built;

/// The clock that stamps files lags by up to this.
const TICK: Duration = Duration::from_millis(10);
/// The folders in which a repository keeps its own Python packages.
const PYTHON_ROOTS: [&str; 4] = ["", "lib", "python", "src"];

/// Checks the files that the sides use against those that they have.
pub(crate) struct OwnCode<'a> {
    working_tree: &'a Path,
    sides: &'a [Built],
    /// The paths within the last side's checkout, by their file names.
    namesakes: OnceLock<HashMap<OsString, Vec<PathBuf>>>,
}

impl<'a> OwnCode<'a> {
    pub fn new(working_tree: &'a Path, sides: &'a [Built]) -> Self {
        Self {
            working_tree,
            sides,
            namesakes: OnceLock::new(),
        }
    }

    /// Refuses a file that all sides would share, although each has, or should have, its own.
    pub fn vet(&self, files: &[UsedFile]) -> Result<(), String> {
        let read = files.iter().filter(|file| file.digest.is_some());
        let read = Vec::from_iter(read.filter_map(|file| Some((file, real(file)?))));
        for (file, path) in &read {
            let side @ Built { name, folder, .. } = &self.sides[file.variant];
            let is_used = |own: &Path| {
                let own = folder.join(own).canonicalize().ok();
                read.iter().any(|(_, path)| Some(path) == own.as_ref())
            };
            let shown = path.display();
            if path.starts_with(folder) {
                continue;
            } else if let Ok(own) = path.strip_prefix(self.working_tree)
                && folder.join(own).is_file()
                && differ(&folder.join(own), path)
            {
                return Err(format!(
                    "{name} uses {shown} of your working tree in place of its own. Write the path \
                     relative to the top folder, also in PATH, LD_LIBRARY_PATH and PYTHONPATH; or, \
                     to use one file for all revisions, copy it out of the repository"
                ));
            } else if let Some(Built { name: other, .. }) = self.writer(path, side) {
                return Err(format!(
                    "{name} uses {shown}, which the build of {other} wrote. A build must keep its \
                     products inside the folder in which it runs"
                ));
            } else if let Some(own) = self.originals(file, path).find(|own| !is_used(own)) {
                return Err(format!(
                    "{name} uses the installed {shown} in place of its own {}, so all revisions \
                     would measure the same. Name its own in the command, or put its folder in \
                     PATH, LD_LIBRARY_PATH or PYTHONPATH, relative to the top folder",
                    own.display()
                ));
            }
        }
        Ok(())
    }

    /// The side whose build changed a file after that of `side` had ended.
    fn writer(&self, path: &Path, side: &Built) -> Option<&Built> {
        let changed = change_time(path)?;
        self.sides.iter().find(|other| {
            let builds = other.earlier.iter().chain([&other.during]);
            let mut later = builds.filter(|build| build.start > side.during.end);
            later.any(|build| (build.start - TICK..=build.end).contains(&changed))
        })
    }

    /// The files of the last side of which `path` is an installed copy, and in which a change may hide.
    fn originals(&self, file: &UsedFile, path: &Path) -> impl Iterator<Item = &PathBuf> {
        let [first, last] = [0, self.sides.len() - 1].map(|at| &self.sides[at].folder);
        let is_last = file.variant > 0 && file.variant == self.sides.len() - 1;
        let module = python_module(path);
        let name = Path::new(&file.path).file_name();
        let name = name.filter(|_| is_last && (module.is_some() || is_installable(file, path)));
        let namesakes = name.and_then(|name| self.namesakes.get_or_init(|| index(last)).get(name));
        let has_changed = |own: &Path| differ(&first.join(own), &last.join(own));
        let is_original = move |own: &&PathBuf| match module {
            // The change may be in the source of a compiled part of the package.
            Some(module) => {
                (PYTHON_ROOTS.iter()).any(|root| **own == Path::new(root).join(module))
                    || (own.ends_with(module) && has_changed(own))
            }
            None => is_program(&last.join(own)) && has_changed(own),
        };
        namesakes.into_iter().flatten().filter(is_original)
    }
}

/// The path by which Python imports an installed file.
fn python_module(path: &Path) -> Option<&Path> {
    let is_site = |it: &&Path| it.ends_with("site-packages") || it.ends_with("dist-packages");
    path.strip_prefix(path.ancestors().find(is_site)?).ok()
}

/// Whether this is a program or a library, and not one of the system's tools that a script calls.
fn is_installable(file: &UsedFile, path: &Path) -> bool {
    let is_tool = path.starts_with("/usr/bin") || path.starts_with("/bin");
    is_program(path) && (file.named || !is_tool)
}

fn is_program(path: &Path) -> bool {
    (path.metadata()).is_ok_and(|it| it.is_file() && (is_library(path) || it.mode() & 0o100 != 0))
}

fn index(checkout: &Path) -> HashMap<OsString, Vec<PathBuf>> {
    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    let entries = WalkDir::new(checkout).into_iter();
    for entry in entries
        .filter_entry(|it| it.file_name() != ".git")
        .flatten()
    {
        let paths = by_name.entry(entry.file_name().into()).or_default();
        paths.extend(entry.path().strip_prefix(checkout).map(PathBuf::from));
    }
    by_name
}

fn differ(one: &Path, other: &Path) -> bool {
    fs::read(one).ok() != fs::read(other).ok()
}

fn real(file: &UsedFile) -> Option<PathBuf> {
    Path::new(&file.path).canonicalize().ok()
}

/// An installer may keep a file's time of modification, but not this one.
fn change_time(path: &Path) -> Option<SystemTime> {
    let file = path.metadata().ok()?;
    let time = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec() as u32);
    Some(UNIX_EPOCH + time)
}

/// Rules out a pass for a run that was seen to use no file of its checkouts, as an installed program does.
pub fn require_own_code(results: &mut Results) {
    let variants = results.header.iter().flat_map(|header| &header.variants);
    let folders: Vec<_> = variants.filter_map(|it| it.folder.as_ref()).collect();
    let is_inside = |path: PathBuf| folders.iter().any(|folder| path.starts_with(folder));
    if !results.used.iter().filter_map(real).any(is_inside) && results.failures().next().is_none() {
        results.gaps.push(
            "the command was seen to use no file of the revisions, so they may all measure the \
             same. Name a file of the repository in the command, or run it from a script there"
                .into(),
        );
    }
}
