//! Which of our files a command needs on the far machine.
//!
//! A library that stayed behind could be replaced there by a namesake, which both sides would load.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::elf::{self, Needs};
use crate::mentions::{is_gap, is_library};
use crate::{Access, Files};

const MOST_FILES: usize = 10_000;
/// A larger script is an archive with a header.
const LARGEST_SCRIPT: u64 = 1 << 20;
/// Folders of which each machine has its own, except for those below.
const SYSTEM: [&str; 10] = [
    "/bin", "/dev", "/etc", "/lib", "/lib64", "/proc", "/run", "/sbin", "/sys", "/usr",
];
const NOT_SYSTEM: [&str; 3] = ["/dev/shm", "/usr/local", "/usr/src"];
/// How the folders of GPU runtimes begin, which must suit the far machine's driver.
const RUNTIMES: [&str; 2] = ["/opt/rocm", "/usr/local/cuda"];
/// The libraries of the system, of which a cross build may hold stubs.
const C_LIBRARIES: [&str; 6] = ["libc", "libdl", "liblog", "libm", "libpthread", "librt"];

/// Whether a path means the far machine's own file, whatever we have there.
pub fn is_far_path(path: &Path) -> bool {
    let is_in = |folders: &[&str]| folders.iter().any(|it| path.starts_with(it));
    (is_in(&SYSTEM) && !is_in(&NOT_SYSTEM))
        || (RUNTIMES.iter()).any(|it| {
            path.as_os_str()
                .as_encoded_bytes()
                .starts_with(it.as_bytes())
        })
}

/// The files and folders here that a word of a command names, if it runs in `folder`.
pub(super) fn named_by(word: &str, folder: &Path) -> Vec<PathBuf> {
    let relative = ["$PWD/", "${PWD}/"]
        .iter()
        .find_map(|it| word.strip_prefix(it));
    let word = relative.unwrap_or(word);
    let mut paths = vec![tidy(&folder.join(word))];
    if word.contains(['*', '?', '[']) && word.contains(char::is_alphanumeric) {
        let start = glob::Pattern::escape(&folder.to_string_lossy());
        let matches = glob::glob(&Path::new(&start).join(word).to_string_lossy());
        paths.extend(matches.into_iter().flatten().flatten().map(|it| tidy(&it)));
    }
    paths.retain(|path| {
        let is_wide = || folder.starts_with(path) || std::env::temp_dir().starts_with(path);
        (path.starts_with(folder) || !is_far_path(path))
            && (path.is_file() || (path.is_dir() && !is_wide()))
    });
    paths
}

/// A path without `.` and `..`.
pub(super) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(tidy.pop()),
            _ => tidy.push(part),
        }
    }
    tidy
}

/// What one command needs. All paths are ours, and absolute.
#[derive(Debug, Default)]
pub(super) struct Luggage {
    pub files: Files,
    /// The folders that were named, which may be empty.
    pub folders: Vec<PathBuf>,
    /// Where the libraries among the files lie.
    pub library_folders: Vec<PathBuf>,
    /// The libraries that the loader first looks for under their path here, whatever we tell it.
    pub pinned: BTreeSet<PathBuf>,
}

impl Luggage {
    /// The `named` files and folders, and all that those are seen to need.
    pub(super) fn pack(named: &[PathBuf], folder: &Path) -> io::Result<Self> {
        let mut packer = Packer {
            folder,
            luggage: Self::default(),
            unread: Vec::new(),
            search: Vec::new(),
        };
        for path in named {
            packer.add(path)?;
            packer.search.extend(path.is_dir().then(|| path.clone()));
        }
        let inherited = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let inherited = std::env::split_paths(&inherited).filter(|it| it != Path::new(""));
        packer.search.extend(inherited.map(|it| folder.join(it)));
        while let Some(path) = packer.unread.pop() {
            packer.read(&path).map_err(|cause| {
                io::Error::new(cause.kind(), format!("{}: {cause}", path.display()))
            })?;
        }
        Ok(packer.luggage)
    }
}

struct Packer<'a> {
    folder: &'a Path,
    luggage: Luggage,
    unread: Vec<PathBuf>,
    /// The folders that may be on `LD_LIBRARY_PATH`.
    search: Vec<PathBuf>,
}

impl Packer<'_> {
    fn add(&mut self, path: &Path) -> io::Result<()> {
        self.luggage
            .folders
            .extend(path.is_dir().then(|| path.into()));
        for file in files_in(path) {
            if self.luggage.files.len() == MOST_FILES {
                return Err(io::Error::other(format!(
                    "{}: with it, there are more than {MOST_FILES} files",
                    path.display()
                )));
            } else if !self.luggage.files.contains_key(&file) {
                self.luggage.files.insert(file.clone(), Access::Read);
                self.unread.push(file);
            }
        }
        Ok(())
    }

    fn read(&mut self, path: &Path) -> io::Result<()> {
        let head = head(path)?;
        let is_script =
            head.starts_with(b"#!") || path.extension().is_some_and(|it| it == "py" || it == "sh");
        if head.starts_with(elf::MAGIC) {
            self.add_libraries(path, &fs::read(path)?)
        } else if is_script && path.metadata()?.len() <= LARGEST_SCRIPT {
            self.add_neighbours(path, &String::from_utf8_lossy(&fs::read(path)?))
        } else {
            Ok(())
        }
    }

    /// The files and Python modules that a script names, from its own folder or the working one.
    fn add_neighbours(&mut self, script: &Path, text: &str) -> io::Result<()> {
        let bases = [script.parent().unwrap_or(script), self.folder];
        for word in HashSet::<&str>::from_iter(text.split(is_gap)) {
            // `$here/bench` and `$(dirname "$0")/bench` both name `bench`.
            let word = match word.split_once('/') {
                Some((first, rest)) if first.is_empty() || first.starts_with('$') => rest,
                _ => word,
            };
            if !word.contains(char::is_alphanumeric) || word.starts_with('/') {
                continue;
            }
            let module = word.split('.').next().unwrap_or_default();
            for base in bases {
                let (path, package) = (tidy(&base.join(word)), base.join(module));
                let imported = [package.join("__init__.py"), package.with_extension("py")];
                let is_python = script
                    .extension()
                    .is_some_and(|it| it == "py" && !module.is_empty());
                if is_python && imported[0].is_file() {
                    self.add(&package)?;
                } else if is_python && imported[1].is_file() {
                    self.add(&imported[1])?;
                } else if path.is_file() {
                    self.add(&path)?;
                } else if path.is_dir() {
                    self.search.push(path);
                }
            }
        }
        Ok(())
    }

    fn add_libraries(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let needs = Needs::of(bytes);
        if needs.libraries.is_empty() {
            return Ok(());
        }
        let real = path.canonicalize()?;
        let origin = real.parent().unwrap_or(&real);
        let folder = |entry: &String| self.folder.join(elf::expand(entry, origin));
        let early = Vec::from_iter(needs.early_folders.iter().map(folder));
        let late = Vec::from_iter(needs.late_folders.iter().map(folder));
        let fixed = (needs.early_folders.iter().chain(&needs.libraries))
            .map(PathBuf::from)
            .filter(|it| it.is_absolute());
        let fixed = Vec::from_iter(fixed.map(|it| tidy(&it)));
        // A build for Android has no search path, and leaves it to its user to find the libraries.
        let near = ["", "lib", "../lib", "../lib64"].map(|it| origin.join(it));
        let folders = [&early[..], &self.search, &late, &near].concat();

        let mut names = needs.libraries;
        names.extend(plugins(bytes, early.iter().chain(&late).chain(&near)));
        let suits = |library: &PathBuf| {
            (library.starts_with(self.folder) || !is_far_path(library))
                && head(library).is_ok_and(|head| elf::target(&head) == elf::target(bytes))
        };
        let build = std::cell::LazyCell::new(|| libraries_in_build(&real, self.folder));
        let find = |name: &String| {
            let places = folders.iter().map(|folder| tidy(&folder.join(name)));
            let elsewhere = || {
                let namesakes = build.iter().filter(|it| it.ends_with(name) && suits(it));
                let shared =
                    |it: &&PathBuf| it.iter().zip(&real).take_while(|(a, b)| a == b).count();
                namesakes.max_by_key(shared).cloned()
            };
            let as_given = name.contains('/').then(|| tidy(&self.folder.join(name)));
            (as_given.into_iter().chain(places).find(suits)).or_else(elsewhere)
        };
        let is_ours = |name: &&String| !C_LIBRARIES.contains(&name.split('.').next().unwrap_or(""));
        for library in Vec::from_iter(names.iter().filter(is_ours).filter_map(find)) {
            self.add(&library)?;
            let folder = library.parent().unwrap_or(&library).to_owned();
            if fixed.contains(&folder) || fixed.contains(&library) {
                self.luggage.pinned.insert(library);
            }
            if !self.luggage.library_folders.contains(&folder) {
                self.luggage.library_folders.push(folder);
            }
        }
        Ok(())
    }
}

fn head(path: &Path) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    File::open(path)?.take(20).read_to_end(&mut head)?;
    Ok(head)
}

/// A file, or the files of a folder without the hidden ones.
pub(super) fn files_in(path: &Path) -> impl Iterator<Item = PathBuf> {
    let is_shown =
        |it: &DirEntry| it.depth() == 0 || !it.file_name().to_string_lossy().starts_with('.');
    let entries = WalkDir::new(path).follow_links(true).into_iter();
    let entries = entries.filter_entry(is_shown).flatten();
    entries
        .filter(|it| it.file_type().is_file())
        .map(DirEntry::into_path)
}

/// The libraries in these folders whose names a program holds, as it must to call `dlopen`.
fn plugins<'a>(program: &[u8], folders: impl Iterator<Item = &'a PathBuf>) -> BTreeSet<String> {
    let folders = folders.filter(|folder| !is_far_path(&tidy(folder)));
    let entries = folders.flat_map(fs::read_dir).flatten().flatten();
    let names = entries
        .map(|it| it.file_name())
        .filter(|name| is_library(name));
    let mut names = BTreeSet::from_iter(names.filter_map(|name| name.into_string().ok()));
    names.retain(|name| memchr::memmem::find(program, format!("{name}\0").as_bytes()).is_some());
    names
}

/// The libraries in the folder that holds a program and lies directly in the working folder.
fn libraries_in_build(program: &Path, folder: &Path) -> Vec<PathBuf> {
    let top = program
        .ancestors()
        .skip(1)
        .find(|it| it.parent() == Some(folder));
    let entries = top.into_iter().flat_map(WalkDir::new).flatten();
    let libraries = entries.filter(|it| is_library(it.file_name()));
    libraries.map(DirEntry::into_path).collect()
}
