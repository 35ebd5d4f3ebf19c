//! Generated files that a manifest no longer covers.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::banner::{self, Origin};
use super::paths::{or_here, resolve};
use crate::Problem;
use crate::source::decode;

/// Room for a long licence, the notice and the first includes.
const HEAD_BYTES: u64 = 16 << 10;
/// Files that mark a build folder of Cargo or CMake.
const BUILD_MARKS: &[&str] = &["CACHEDIR.TAG", "CMakeCache.txt"];

/// Beside an output, any generated benchmark counts that is not another manifest's. Elsewhere
/// below the manifest, only one whose banner names this manifest does.
pub(super) fn orphans<'a>(
    manifest: &Path,
    outputs: impl Iterator<Item = &'a Path>,
) -> Result<Vec<PathBuf>, Problem> {
    let (mut covered, mut folders) = (BTreeSet::new(), BTreeSet::new());
    let mut endings = BTreeSet::from(["c", "cc", "cpp", "cxx"].map(|ending| Some(ending.as_ref())));
    for output in outputs {
        covered.insert(resolve(output));
        folders.extend(output.parent());
        endings.insert(output.extension());
    }
    let name = manifest.file_name().unwrap_or_default();
    let shown_name = banner::one_line(&name.to_string_lossy());
    let belongs_here = |entry: &DirEntry| {
        let has = |file: &Path| entry.path().join(file).exists();
        entry.depth() == 0
            || !entry.file_type().is_dir()
            || !(entry.file_name().as_encoded_bytes().starts_with(b".")
                || has(name.as_ref())
                || BUILD_MARKS.iter().any(|mark| has(mark.as_ref())))
    };

    let root = manifest.parent().unwrap_or(Path::new(""));
    let searches = folders
        .into_iter()
        .map(|folder| (folder, true))
        .chain([(root, false)]);
    let mut orphans = BTreeMap::new();
    for (folder, beside_output) in searches {
        let depth = if beside_output { 1 } else { usize::MAX };
        let walk = WalkDir::new(or_here(folder)).max_depth(depth).into_iter();
        // A folder that is missing or closed to us holds nothing that we wrote.
        for entry in walk.filter_entry(belongs_here).flatten() {
            let path = entry.path().strip_prefix(".").unwrap_or(entry.path());
            if !entry.file_type().is_file() || !endings.contains(&path.extension()) {
                continue;
            }
            let head = head(path).map_err(|error| Problem::io(path, "read", error))?;
            let ours = match banner::origin(&head) {
                Some(Origin::Manifest(named)) => named == shown_name,
                Some(Origin::Command) => beside_output,
                None => false,
            };
            if let Some(file) = ours.then(|| resolve(path)).filter(|f| !covered.contains(f)) {
                orphans.entry(file).or_insert_with(|| path.to_owned());
            }
        }
    }
    Ok(orphans.into_values().collect())
}

fn head(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::with_capacity(HEAD_BYTES as usize);
    File::open(path)?.take(HEAD_BYTES).read_to_end(&mut bytes)?;
    Ok(decode(&bytes))
}
