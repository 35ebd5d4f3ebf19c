//! Which assembly file of a folder defines a kernel.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use walkdir::WalkDir;

use crate::outcome::{Outcome, drop_included};
use crate::parallel::in_parallel;
use crate::text::{self, Texts};
use crate::{Error, Options, assembly};

/// A map from kernel name to file, built on first use and then kept.
#[derive(Debug)]
pub struct Index {
    folder: PathBuf,
    endings: Vec<String>,
    recursive: bool,
    options: Options,
    files: OnceLock<BTreeMap<String, PathBuf>>,
}

impl Index {
    /// An index of the `.txt` files directly in `folder`. Nothing is read yet.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            endings: vec![".txt".to_owned()],
            recursive: false,
            options: Options::default(),
            files: OnceLock::new(),
        }
    }

    /// Takes the files with these endings instead, such as `s` or `.s.txt`. Case matters.
    #[must_use]
    pub fn endings(self, endings: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let dotted = |ending: &str| format!(".{}", ending.trim_start_matches('.'));
        let endings = endings
            .into_iter()
            .map(|ending| dotted(ending.as_ref()))
            .collect();
        Self {
            endings,
            files: OnceLock::new(),
            ..self
        }
    }

    /// Enters sub-folders too.
    #[must_use]
    pub fn recursive(self, recursive: bool) -> Self {
        Self {
            recursive,
            files: OnceLock::new(),
            ..self
        }
    }

    /// Assembles with these options. With a target, files that name another are left out.
    #[must_use]
    pub fn options(self, options: Options) -> Self {
        Self {
            options,
            files: OnceLock::new(),
            ..self
        }
    }

    /// The file that defines `name`: the folder as given, joined with the file's name.
    pub fn get(&self, name: &str) -> Result<Option<&Path>, Error> {
        Ok(self.files()?.get(name).map(PathBuf::as_path))
    }

    /// Every kernel's file. One bad file or duplicate name fails the whole index.
    pub fn files(&self) -> Result<&BTreeMap<String, PathBuf>, Error> {
        match self.files.get() {
            Some(files) => Ok(files),
            None => self.build().map(|files| self.files.get_or_init(|| files)),
        }
    }

    fn build(&self) -> Result<BTreeMap<String, PathBuf>, Error> {
        let texts = Texts::default();
        let mut outcomes = in_parallel(&self.paths()?, |path| match text::read(path) {
            Ok(text) => assembly::read(path, text, &self.options, &texts),
            Err(error) => Outcome::new(path, Err(Error::io(path)(error))),
        });
        drop_included(&mut outcomes, &texts);
        let mut files = BTreeMap::new();
        for Outcome { path, result, .. } in outcomes {
            let mut inventory = result?;
            if inventory.kernels().next().is_none() {
                return Err(Error::NoKernel { path });
            }
            if let Some(target) = &self.options.target {
                inventory.retain_target(target);
            }
            for name in inventory.kernels().map(|kernel| kernel.name.clone()) {
                if let Some(first) = files.insert(name.clone(), path.clone()) {
                    return Err(Error::Duplicate {
                        name,
                        first,
                        second: path,
                    });
                }
            }
        }
        Ok(files)
    }

    fn paths(&self) -> Result<Vec<PathBuf>, Error> {
        // A walk would take a file for an empty folder.
        self.folder.read_dir().map_err(Error::io(&self.folder))?;
        let depth = if self.recursive { usize::MAX } else { 1 };
        let mut paths = Vec::new();
        let walk = WalkDir::new(&self.folder).min_depth(1).max_depth(depth);
        for entry in walk.sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str())) {
            let entry = entry.map_err(Error::walk)?;
            let (path, kind) = (entry.path(), entry.file_type());
            let name = entry.file_name().as_encoded_bytes();
            let ends_with = |ending: &String| name.ends_with(ending.as_bytes());
            if self.endings.iter().any(ends_with)
                && (kind.is_file() || path.metadata().map_err(Error::io(path))?.is_file())
            {
                paths.push(entry.into_path());
            }
        }
        Ok(paths)
    }
}
