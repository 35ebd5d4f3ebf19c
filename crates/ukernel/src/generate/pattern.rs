//! The files that a manifest's pattern names.

use std::io::ErrorKind::PermissionDenied;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use walkdir::{DirEntry, WalkDir};

pub(super) const WILDCARDS: [char; 3] = ['*', '?', '['];

/// The files below `root` that match, sorted and relative to it.
pub(super) fn find(root: &Path, pattern: &Path) -> Result<Vec<PathBuf>, String> {
    let matcher = |pattern: &Path| {
        let pattern = pattern.to_string_lossy();
        let glob = GlobBuilder::new(&pattern).literal_separator(true).build();
        glob.map(|glob| glob.compile_matcher())
            .map_err(|error| error.kind().to_string())
    };
    let whole = matcher(pattern)?;
    let prefixes = pattern
        .ancestors()
        .skip(1)
        .filter(|prefix| *prefix != Path::new(""));
    let folders: Vec<_> = prefixes.map(matcher).collect::<Result<_, _>>()?;
    let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
    let hidden = pattern.iter().filter(|part| is_hidden(part));
    let hidden: Vec<_> = hidden
        .map(|part| matcher(part.as_ref()))
        .collect::<Result<_, _>>()?;

    let below = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
    let may_match = |entry: &DirEntry| {
        let (name, path) = (entry.file_name(), below(entry.path()));
        // As in a shell, only a dot matches the dot of a hidden name.
        (!is_hidden(name) || hidden.iter().any(|part| part.is_match(name)))
            && (!entry.file_type().is_dir() || folders.iter().any(|it| it.is_match(&path)))
    };
    let walk = WalkDir::new(root).min_depth(1).follow_links(true);
    let mut found = Vec::new();
    for entry in walk.into_iter().filter_entry(may_match) {
        let path = match &entry {
            Ok(entry) => entry.path(),
            Err(error)
                if error
                    .io_error()
                    .is_some_and(|it| it.kind() == PermissionDenied) =>
            {
                return Err(error.to_string());
            }
            // A dangling link that matches is reported when it is read.
            Err(error) => error.path().unwrap_or(root),
        };
        found.extend(
            Some(below(path)).filter(|it| path != root && whole.is_match(it) && !path.is_dir()),
        );
    }
    found.sort();
    Ok(found)
}
