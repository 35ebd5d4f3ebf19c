//! The changes that a build tool overlooks, after which an incremental build is not of its revision.
//!
//! make rebuilds nothing for a new flag in its Makefile, nor for a header that no rule names.
//! CMake and Meson keep an option's first value when its default changes.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use benchforge_exec::Cancel;
use regex::bytes::Regex;
use xxhash_rust::xxh3::Xxh3;

use crate::Error;
use crate::git::{self, Git};

macro_rules! pattern {
    ($name:ident, $text:expr) => {
        static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($text).expect("it is valid"));
    };
}
pattern!(
    MAKEFILE,
    r"(^|/)((GNUm|M|m)akefile(\.\w+)?|[^/]*\.mk|configure(\.ac)?)$"
);
pattern!(HEADER, r"\.(h|hh|hpp|hxx|cuh|inc|inl)$");
pattern!(WRITES_DEPENDENCIES, r"\s-M(M|D|MD)?\s|AM_INIT_AUTOMAKE");
pattern!(
    PRESETS,
    r"(^|/)(CMakePresets\.json|meson\.options|meson_options\.txt)$|^meson\.build$"
);
pattern!(CMAKE_FILE, r"(^|/)CMakeLists\.txt$|\.cmake$");
pattern!(
    CMAKE_CALL,
    r#"(?im-u)^[ \t]*(\w*option|set)\s*\((?:"[^"]*"|[^")])*\)"#
);
pattern!(CMAKE_CACHES, r"(?i-u)^\s*\w*option|\sCACHE\s|_INIT\s");

/// A digest of all that the build `command` would overlook in these checkouts.
pub(crate) fn digest(command: &str, folders: &[PathBuf], cancel: &Cancel) -> Result<String, Error> {
    let mut digest = Xxh3::new();
    for folder in folders {
        let listed = Git::new(folder, cancel).bytes(&["ls-files", "--stage", "-z"])?;
        // Each entry has the hash of a file's content, a tab, and its path.
        let entries = git::entries(&listed);
        let entries: Vec<_> = (entries
            .filter_map(|it| Some((it, it.splitn(2, |&byte| byte == b'\t').nth(1)?))))
        .collect();
        let matching = |pattern: &'static Regex| entries.iter().filter(|it| pattern.is_match(it.1));

        matching(&PRESETS).for_each(|(entry, _)| digest.update(entry));
        for (_, path) in matching(&CMAKE_FILE) {
            let text = read(folder, path);
            let calls = CMAKE_CALL.find_iter(&text).map(|call| call.as_bytes());
            (calls.filter(|call| CMAKE_CACHES.is_match(call))).for_each(|call| digest.update(call));
        }
        // Many projects of CMake have a Makefile as well.
        if !command.contains("cmake") && matching(&MAKEFILE).next().is_some() {
            matching(&MAKEFILE).for_each(|(entry, _)| digest.update(entry));
            if !matching(&MAKEFILE).any(|(_, it)| WRITES_DEPENDENCIES.is_match(&read(folder, it))) {
                matching(&HEADER).for_each(|(entry, _)| digest.update(entry));
            }
        }
    }
    Ok(format!("{:032x}", digest.digest128()))
}

/// A sparse checkout lacks some files, and so does its build.
fn read(folder: &Path, path: &[u8]) -> Vec<u8> {
    fs::read(folder.join(git::path(path))).unwrap_or_default()
}
