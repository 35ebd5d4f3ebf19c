//! The far copies of our files. Each lies at its own absolute path below one far folder, so that
//! namesakes stay apart, and relative paths and `$ORIGIN` keep their meaning.

use std::collections::{BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::link::call;
use super::luggage::{self, Luggage};
use super::shell::Shell;
use crate::mentions::{is_gap, mentions};
use crate::{Command, Error};

/// What changes when a file is written or replaced.
type Stamp = (u64, u64, i64, i64);

#[derive(Debug)]
pub(super) struct Mirror {
    root: PathBuf,
    copied: HashMap<PathBuf, Stamp>,
    /// By the working folder and the paths that a command names.
    packed: HashMap<(PathBuf, Vec<PathBuf>), Arc<Luggage>>,
}

/// Why a command's files are not there.
pub(super) enum Fault {
    Link(io::Error),
    Files(Error),
}

impl From<io::Error> for Fault {
    fn from(cause: io::Error) -> Self {
        Self::Link(cause)
    }
}

fn cannot_copy(cause: impl ToString) -> Fault {
    Fault::Files(Error::Copy(cause.to_string()))
}

impl Mirror {
    pub(super) fn new(root: PathBuf) -> Self {
        Self {
            root,
            copied: HashMap::new(),
            packed: HashMap::new(),
        }
    }

    pub(super) fn far(&self, path: &Path) -> PathBuf {
        self.root.join(path.strip_prefix("/").unwrap_or(path))
    }

    /// Copies what a command needs and is not there yet, and returns the command for the far side.
    pub(super) fn prepare(
        &mut self,
        shell: &mut Shell,
        command: &Command,
        extra: &[PathBuf],
    ) -> Result<(Command, Arc<Luggage>), Fault> {
        let folder = command.folder.as_deref().unwrap_or(Path::new("."));
        let folder = (folder.canonicalize())
            .map_err(|cause| cannot_copy(format!("{}: {cause}", folder.display())))?;
        let scratch = command.scratch.as_deref();
        let mut named = Vec::new();
        for path in extra {
            named.push(luggage::tidy(&folder.join(path)));
            (folder.join(path).metadata())
                .map_err(|cause| cannot_copy(format!("{}: {cause}", path.display())))?;
        }
        let mut spelled = Vec::from_iter(scratch.map(|it| it.to_string_lossy().into_owned()));
        let values = command.env.iter().filter_map(|(_, value)| value.as_deref());
        for word in mentions(command.argv.iter().map(AsRef::as_ref).chain(values)) {
            if scratch.is_some_and(|it| Path::new(&word).starts_with(it)) {
                continue;
            }
            let paths = luggage::named_by(&word, &folder);
            if word.starts_with('/') && (!paths.is_empty() || folder == Path::new(&word)) {
                spelled.push(word);
            }
            named.extend(paths);
        }

        let luggage = self.bring(shell, named, &folder)?;
        for file in scratch.into_iter().flat_map(luggage::files_in) {
            self.put(shell, &file)?;
        }
        let mut far = command.clone();
        let values = far.env.iter_mut().filter_map(|(_, value)| value.as_mut());
        for word in far.argv.iter_mut().chain(values) {
            *word = self.redirect(word, &spelled);
        }
        // Android keeps its shell elsewhere.
        if let Some(program) = far.argv.first_mut().filter(|it| *it == "/bin/sh") {
            *program = "sh".into();
        }
        far.folder = Some(self.far(&folder));
        far.scratch = scratch.map(|it| self.far(it));
        Ok((far, luggage))
    }

    fn bring(
        &mut self,
        shell: &mut Shell,
        named: Vec<PathBuf>,
        folder: &Path,
    ) -> Result<Arc<Luggage>, Fault> {
        let key = (folder.to_owned(), named);
        let is_current = |path: &PathBuf| {
            path.metadata().ok().map(|it| stamp(&it)).as_ref() == self.copied.get(path)
        };
        if let Some(luggage) = self
            .packed
            .get(&key)
            .filter(|it| it.files.keys().all(is_current))
        {
            return Ok(luggage.clone());
        }
        let luggage = Arc::new(Luggage::pack(&key.1, folder).map_err(cannot_copy)?);
        for file in Vec::from_iter(luggage.files.keys().filter(|it| !is_current(it))) {
            // What an earlier command has made there outranks our file of that name.
            let is_there = !self.copied.contains_key(file)
                && shell.holds(r#"[ -e "$1" ]"#, &[&self.far(file)])?;
            let stamp = match is_there {
                true => stamp(&file.metadata().map_err(cannot_copy)?),
                false => self.put(shell, file)?,
            };
            self.copied.insert(file.clone(), stamp);
        }
        for folder in &luggage.folders {
            shell.link.ask(&call("mkdir -p", &[&self.far(folder)]))?;
        }
        for library in &luggage.pinned {
            let differs = r#"[ -e "$1" ] && ! cmp -s "$1" "$2""#;
            if shell.holds(differs, &[library, &self.far(library)])? {
                return Err(Fault::Files(Error::Shadowed(library.clone())));
            }
        }
        self.packed.insert(key, luggage.clone());
        Ok(luggage)
    }

    fn put(&self, shell: &mut Shell, path: &Path) -> Result<Stamp, Fault> {
        let opened = File::open(path).and_then(|file| Ok((file.metadata()?, file)));
        let (about, file) =
            opened.map_err(|cause| cannot_copy(format!("{}: {cause}", path.display())))?;
        shell.put(
            file,
            about.len(),
            about.mode() & 0o111 != 0,
            &self.far(path),
        )?;
        Ok(stamp(&about))
    }

    /// A word in which these absolute paths lead to their copies.
    fn redirect(&self, word: &OsStr, paths: &[String]) -> OsString {
        let Some(text) = word.to_str() else {
            return word.into();
        };
        let is_whole = |(start, path): &(usize, &str)| {
            let (before, after) = (&text[..*start], &text[start + path.len()..]);
            before.chars().next_back().is_none_or(is_gap)
                && after
                    .chars()
                    .next()
                    .is_none_or(|it| is_gap(it) || it == '/')
        };
        let places = paths
            .iter()
            .flat_map(|path| text.match_indices(path.as_str()));
        let starts = BTreeSet::from_iter(places.filter(is_whole).map(|(start, _)| start));
        let mut text = text.to_owned();
        for start in starts.into_iter().rev() {
            text.insert_str(start, &self.root.to_string_lossy());
        }
        text.into()
    }
}

fn stamp(file: &Metadata) -> Stamp {
    (file.ino(), file.len(), file.ctime(), file.ctime_nsec())
}
