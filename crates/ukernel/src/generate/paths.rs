//! Comparing paths of files that may not exist yet.

use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

/// `path`, or `.` for the empty parent of a bare file name.
pub(super) fn or_here(path: &Path) -> &Path {
    if path.as_os_str().is_empty() {
        Path::new(".")
    } else {
        path
    }
}

/// The one spelling of a path: absolute, with links followed as far as they exist.
pub(super) fn resolve(path: &Path) -> PathBuf {
    if let Ok(existing) = fs::canonicalize(or_here(path)) {
        return existing;
    }
    // A link to a file that is yet to be written. Links that loop give another error.
    if fs::metadata(path).is_err_and(|error| error.kind() == ErrorKind::NotFound)
        && let Ok(target) = fs::read_link(path)
    {
        return resolve(&path.with_file_name(target));
    }
    let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else {
        return path.to_owned();
    };
    let mut resolved = resolve(parent);
    if last == Component::ParentDir {
        resolved.pop();
    } else {
        resolved.push(last);
    }
    // After `missing/..`, the rest may exist again.
    fs::canonicalize(&resolved).unwrap_or(resolved)
}
