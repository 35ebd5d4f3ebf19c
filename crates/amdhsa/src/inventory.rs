//! The kernels in a set of files and folders.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use crate::read::{self, Reached};
use crate::{Error, Kernel, Options, Target};

/// Everything that was read, in the order of the paths and then of each file's contents.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Inventory {
    /// The code objects and assembly files.
    pub units: Vec<Unit>,
    /// Files that could not be read. One such file hides no other.
    pub errors: Vec<Error>,
    /// What was read but deserves a look, each naming its file.
    pub warnings: Vec<String>,
    /// Files in folders that hold no GPU code.
    pub other_files: Vec<PathBuf>,
}

/// One code object or assembly file, or a saved list's run of kernels for one target.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unit {
    /// The file that holds it.
    pub path: PathBuf,
    /// What it is.
    pub form: Form,
    /// What it is built for.
    pub target: Option<Target>,
    /// Its kernels, in order.
    pub kernels: Vec<Kernel>,
    /// Each `.symbol` of its metadata that names no descriptor.
    pub orphans: Vec<String>,
    /// Kernels of an assembly file that others may define too, as template instances do.
    pub(crate) mergeable: FxHashSet<String>,
}

/// What kind of thing a [`Unit`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// Source text.
    Assembly,
    /// Machine code.
    CodeObject {
        /// Its size, unpacked.
        bytes: u64,
    },
    /// Rows of JSON.
    SavedList,
}

impl Unit {
    pub(crate) fn new(path: &Path, form: Form, target: Option<Target>) -> Self {
        let (kernels, orphans, mergeable) = Default::default();
        Self {
            path: path.to_owned(),
            form,
            target,
            kernels,
            orphans,
            mergeable,
        }
    }

    pub(crate) fn is_for(&self, wanted: &Target) -> bool {
        self.target
            .as_ref()
            .is_some_and(|target| target.matches(wanted))
    }
}

impl Inventory {
    /// Reads files, and folders with all below them, in parallel.
    ///
    /// A named file is known by its contents: built code, a saved JSON list, or else assembly.
    /// In a folder, built code is read whatever its name, and so is AMD GPU assembly that ends in
    /// `.s`, `.S`, `.asm`, `.amdgcn` or `.txt`. A file that is reached twice is read once.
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
                        all.warnings.push(Error::from(error).to_string());
                    }
                    Err(error) => all.errors.push(error.into()),
                }
            }
        }
        if files.len() > 1 {
            files.retain(|(path, _)| {
                seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone()))
            });
        }
        let results = read::in_parallel(&files, |(path, reached)| {
            read::file(path, *reached, options)
        });
        for ((path, reached), result) in files.into_iter().zip(results) {
            match result {
                Ok(Some(one)) => all.append(one),
                Ok(None) => all.other_files.push(path),
                // A build folder has such files beside the ones that do hold the code.
                Err(error @ Error::Elsewhere { .. }) if reached == Reached::InFolder => {
                    all.warnings.push(error.to_string());
                }
                Err(error) => all.errors.push(error),
            }
        }
        all
    }

    /// Reads a file's contents from memory. `path` names it, and is where `.include` starts.
    pub fn from_bytes(
        path: impl AsRef<Path>,
        bytes: &[u8],
        options: &Options,
    ) -> Result<Self, Error> {
        read::bytes(path.as_ref(), bytes.to_vec(), options)
    }

    /// Every kernel.
    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.units.iter().flat_map(|unit| &unit.kernels)
    }

    /// Drops what is built for other targets. See [`Target::matches`].
    pub fn retain_target(&mut self, wanted: &Target) {
        self.units.retain(|unit| unit.is_for(wanted));
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.units.extend(other.units);
        self.warnings.extend(other.warnings);
    }
}
