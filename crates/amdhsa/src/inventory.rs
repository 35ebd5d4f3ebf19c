//! The kernels in a set of files and folders.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::{Error, Kernel, Target};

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
    /// Files in folders and packages that hold no GPU code.
    pub other_files: Vec<PathBuf>,
    /// Files with CUDA code, which is not read. They may hold AMD GPU code too.
    pub cuda_files: Vec<PathBuf>,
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
}

impl Inventory {
    /// Every kernel.
    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.units.iter().flat_map(|unit| &unit.kernels)
    }

    /// Drops what is built for other targets. See [`Target::matches`].
    pub fn retain_target(&mut self, wanted: &Target) {
        let is_wanted = |target: &Target| target.matches(wanted);
        self.units
            .retain(|unit| unit.target.as_ref().is_some_and(is_wanted));
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.units.extend(other.units);
        self.errors.extend(other.errors);
        self.warnings.extend(other.warnings);
        self.other_files.extend(other.other_files);
        self.cuda_files.extend(other.cuda_files);
    }
}
