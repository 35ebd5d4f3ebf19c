//! From paths to an inventory.

use std::path::Path;

use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use crate::gather::gather;
use crate::parallel::in_parallel;
use crate::read::{self, Reached};
use crate::text::Texts;
use crate::{Error, Inventory, Options};

impl Inventory {
    /// Reads files, and folders with all below them, in parallel.
    ///
    /// A named file is known by its contents: built code, a package, a saved JSON list, or else
    /// assembly. In a folder or a package, built code and packages are read whatever their names,
    /// and so is AMD GPU assembly that ends in `.s`, `.S`, `.asm`, `.amdgcn` or `.txt`. A file that
    /// is reached twice is read once, and one that another includes is not read by itself.
    pub fn read(paths: &[impl AsRef<Path>], options: &Options) -> Self {
        let mut all = Self::default();
        let mut files = Vec::new();
        let mut seen = FxHashSet::default();
        for root in paths {
            for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
                match entry {
                    Ok(entry) if entry.file_type().is_dir() => {}
                    Ok(entry) if entry.depth() == 0 => {
                        files.push((entry.into_path(), Reached::ByName))
                    }
                    Ok(entry) if entry.file_type().is_file() => {
                        files.push((entry.into_path(), Reached::InFolder))
                    }
                    Ok(entry) => all.other_files.push(entry.into_path()),
                    // All that such a link leads to is being read anyway.
                    Err(error) if error.loop_ancestor().is_some() => {}
                    Err(error)
                        if error.depth() > 0 && error.path().is_some_and(|path| !path.exists()) =>
                    {
                        all.warnings.push(Error::walk(error).to_string());
                    }
                    Err(error) => all.errors.push(Error::walk(error)),
                }
            }
        }
        files.retain(|(path, _)| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
        let outcomes = in_parallel(&files, |(path, reached)| {
            read::file(path, *reached, options)
        });
        all.append(gather(outcomes, &Texts::default(), &options.launch));
        all
    }

    /// Reads a file's contents from memory. `path` names it, and is where `.include` starts.
    pub fn from_bytes(
        path: impl AsRef<Path>,
        bytes: &[u8],
        options: &Options,
    ) -> Result<Self, Error> {
        let outcome = read::bytes(path.as_ref(), bytes.to_vec(), options);
        let mut found = read::noting_emptiness(outcome).result?;
        // A caller that looks no further must not miss a package's broken member.
        let first = std::mem::take(&mut found.errors).into_iter().next();
        first.map_or(Ok(found), Err)
    }
}
