//! Which files under a path hold benchmarks.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;
use walkdir::WalkDir;

use crate::source::read;
use crate::{Error, Module, Prefixes, scan};

/// Fewer files than this are read sooner than threads are started.
const PARALLEL_FROM: usize = 32;

/// What lies under a path.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Discovery {
    /// The benchmark files, sorted by path.
    pub files: Vec<File>,
    /// Hidden folders, virtual environments and links to folders, which were not entered.
    pub skipped: Vec<PathBuf>,
    /// Folders that could not be read, and so may hide benchmarks.
    pub unreadable: Vec<Error>,
}

/// A benchmark file.
#[derive(Debug)]
#[non_exhaustive]
pub struct File {
    /// Its path as reached from the path that was searched, without `./`.
    pub path: PathBuf,
    /// What its text tells, or why it is broken.
    pub module: Result<Module, Error>,
}

/// Finds and scans the benchmark files in a folder at any depth, or takes one file of any name.
///
/// Links to files are followed; links to folders are not. It fails only if `path` is missing.
pub fn discover(path: impl AsRef<Path>, prefixes: &Prefixes) -> Result<Discovery, Error> {
    let root = path.as_ref();
    let metadata = fs::metadata(root).map_err(|cause| Error::new(root, None, cause.into()))?;
    let mut discovery = Discovery::default();
    let paths = if metadata.is_dir() {
        walk(root, &prefixes.filename, &mut discovery)
    } else {
        vec![(plain(root), metadata.is_file())]
    };
    let load = |(path, is_regular): (PathBuf, bool)| {
        let module =
            read(&path, is_regular).and_then(|bytes| scan(&path, &bytes, &prefixes.function));
        File { path, module }
    };
    discovery.files = if paths.len() < PARALLEL_FROM {
        paths.into_iter().map(load).collect()
    } else {
        paths.into_par_iter().map(load).collect()
    };
    Ok(discovery)
}

/// Each benchmark file, and whether its folder lists it as a regular file.
fn walk(root: &Path, prefix: &str, discovery: &mut Discovery) -> Vec<(PathBuf, bool)> {
    let mut paths = Vec::new();
    let mut entries = WalkDir::new(root).min_depth(1).into_iter();
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let path = plain(error.path().unwrap_or(root));
                let cause = error.into_io_error().unwrap_or(io::ErrorKind::Other.into());
                discovery
                    .unreadable
                    .push(Error::new(path, None, cause.into()));
                continue;
            }
        };
        let (path, name) = (entry.path(), entry.file_name().as_encoded_bytes());
        if entry.file_type().is_dir() {
            if name.starts_with(b".") || is_environment(path) {
                discovery.skipped.push(plain(path));
                entries.skip_current_dir();
            }
        } else if entry.path_is_symlink() && path.is_dir() {
            discovery.skipped.push(plain(path));
        } else if name
            .strip_prefix(prefix.as_bytes())
            .is_some_and(|rest| rest.ends_with(b".py"))
        {
            paths.push((plain(path), entry.file_type().is_file()));
        }
    }
    paths.sort_unstable();
    discovery.skipped.sort();
    paths
}

fn is_environment(folder: &Path) -> bool {
    ["pyvenv.cfg", "conda-meta"]
        .iter()
        .any(|mark| folder.join(mark).exists())
}

fn plain(path: &Path) -> PathBuf {
    path.components()
        .filter(|part| *part != Component::CurDir)
        .collect()
}
