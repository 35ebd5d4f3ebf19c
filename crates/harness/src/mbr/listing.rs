//! Which benchmarks a path holds, from the text of its files and from importing them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use benchforge_discovery::{Certainty, Config, ErrorKind, File, Hint, Prefixes, discover};
use benchforge_exec::Runner;
use benchforge_results::Variant;

use super::Error;
use super::import::{Import, Importer};
use crate::command_line;

/// `PATH[::FUNCTION]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection {
    /// A folder or a file.
    pub path: PathBuf,
    /// The one attribute that is wanted, in whichever files have it.
    pub function: Option<String>,
}

impl Selection {
    /// Splits at `::`, unless the whole word is a path that exists.
    pub fn parse(word: &OsStr) -> Result<Self, Error> {
        let bytes = word.as_bytes();
        let split = bytes
            .windows(2)
            .rposition(|pair| pair == b"::")
            .filter(|_| !Path::new(word).exists());
        let Some(at) = split else {
            return Ok(Self {
                path: word.into(),
                function: None,
            });
        };
        let path = PathBuf::from(OsStr::from_bytes(&bytes[..at]));
        if path.to_string_lossy().contains("::") && !path.exists() {
            return Err(Error::Selector(word.to_string_lossy().into()));
        }
        let function = String::from_utf8_lossy(&bytes[at + 2..]).into_owned();
        Ok(Self {
            path,
            function: Some(function).filter(|name| !name.is_empty()),
        })
    }

    /// The path if it is a folder, or else the folder that it lies in.
    pub fn folder(&self) -> &Path {
        if self.path.is_dir() {
            &self.path
        } else {
            self.path.parent().unwrap_or(&self.path)
        }
    }

    /// The settings in `file`, or else in the `config.ini` of its folder, or else the defaults.
    pub fn config(&self, file: Option<&Path>) -> Result<Config, Error> {
        let beside = Some(self.folder().join("config.ini")).filter(|path| path.is_file());
        let path = file.or(beside.as_deref());
        path.inspect(|path| tracing::info!("reading {}", path.display()));
        Ok(path.map(Config::read).transpose()?.unwrap_or_default())
    }

    fn wants(&self, name: &str) -> bool {
        self.function.as_deref().is_none_or(|wanted| wanted == name)
    }
}

/// The selected benchmarks, file by file.
#[derive(Clone, Debug)]
pub struct Listing {
    /// What was asked for.
    pub selection: Selection,
    /// The files, sorted by path.
    pub files: Vec<ListedFile>,
    /// Why some folders could not be searched.
    pub unreadable: Vec<String>,
    prefix: String,
}

/// What is known of one file.
#[derive(Clone, Debug, Default)]
pub struct ListedFile {
    /// Its path, as reached from the selection's.
    pub path: PathBuf,
    /// Its benchmarks, by code point. A broken file keeps those that its text shows.
    pub functions: Vec<(String, Certainty)>,
    /// Attributes with the prefix that can be called, but are no plain function and so no benchmark.
    pub callables: Vec<String>,
    /// Why importing it may add other names, until it has been imported.
    pub open: Option<Hint>,
    /// Why it cannot be imported, beginning with its path.
    pub broken: Option<String>,
    /// Whether it is past a limit, unreadable or hangs, so that Python is not given it again.
    pub(super) refused: bool,
    pub(super) package_levels: usize,
}

impl ListedFile {
    /// Whether only importing it can tell its benchmarks.
    pub fn is_undecided(&self) -> bool {
        let possible = self
            .functions
            .iter()
            .any(|(_, certainty)| *certainty == Certainty::Possible);
        self.broken.is_none() && (possible || self.open.is_some())
    }

    fn from_text(File { path, module, .. }: File, selection: &Selection) -> Self {
        match module {
            Ok(module) => Self {
                path,
                functions: (module.functions.into_iter())
                    .filter(|function| selection.wants(&function.name))
                    .map(|function| (function.name, function.certainty))
                    .collect(),
                open: module.open,
                package_levels: module.package_levels,
                ..Self::default()
            },
            Err(error) => Self {
                path,
                broken: Some(error.to_string()),
                refused: !matches!(error.kind, ErrorKind::Syntax(_)),
                ..Self::default()
            },
        }
    }

    fn learn(&mut self, import: Import, selection: &Selection) {
        match import {
            Ok(mut attributes) => {
                attributes.functions.retain(|name| selection.wants(name));
                attributes.functions.dedup();
                attributes.callables.retain(|name| selection.wants(name));
                self.functions = attributes
                    .functions
                    .into_iter()
                    .map(|name| (name, Certainty::Certain))
                    .collect();
                self.callables = attributes.callables;
                (self.open, self.broken) = (None, None);
            }
            Err(failure) => {
                self.broken.get_or_insert(failure.message);
                self.refused = failure.timed_out;
            }
        }
    }
}

impl Listing {
    /// Reads the text of the files, and starts no process.
    pub fn from_text(selection: Selection, prefixes: &Prefixes) -> Result<Self, Error> {
        let discovery = discover(&selection.path, prefixes)?;
        for folder in &discovery.skipped {
            tracing::info!(
                "not entering {}: hidden, a link, or a Python environment",
                folder.display()
            );
        }
        Ok(Self {
            files: discovery
                .files
                .into_iter()
                .map(|file| ListedFile::from_text(file, &selection))
                .collect(),
            unreadable: discovery
                .unreadable
                .iter()
                .map(ToString::to_string)
                .collect(),
            prefix: prefixes.function.clone(),
            selection,
        })
    }

    /// Gives each Python, named by its command, a copy of this. For the files that are `wanted`,
    /// what that Python tells replaces what the text told.
    pub fn imported_by(
        &self,
        pythons: &[String],
        timeout: Duration,
        runner: &mut Runner,
        wanted: impl Fn(&ListedFile) -> bool,
    ) -> Result<Vec<(Variant, Self)>, Error> {
        let is_asked = |file: &ListedFile| !file.refused && wanted(file);
        let asked = self.files.iter().filter(|file| is_asked(file));
        let paths = Vec::from_iter(asked.map(|file| (file.path.as_path(), file.package_levels)));
        let mut listings = Vec::new();
        for variant in command_line::direct(pythons)? {
            let mut importer = Importer {
                python: &variant.command,
                timeout,
                runner,
            };
            let imports = importer.import(&paths, &self.prefix)?;
            let mut listing = self.clone();
            let asked = listing.files.iter_mut().filter(|file| is_asked(file));
            for (file, import) in asked.zip(imports) {
                file.learn(import, &self.selection);
            }
            listings.push((variant, listing));
        }
        Ok(listings)
    }

    /// Whether it is sure that there is no benchmark.
    pub fn is_empty(&self) -> bool {
        let is_empty = |file: &ListedFile| {
            file.functions.is_empty() && file.open.is_none() && file.broken.is_none()
        };
        self.unreadable.is_empty() && self.files.iter().all(is_empty)
    }
}
