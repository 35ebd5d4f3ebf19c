//! The paths that a command may name.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::Path;

/// Whether a letter ends a path in a script, a flag or a list.
pub(crate) fn is_gap(letter: char) -> bool {
    letter.is_whitespace() || "'\"`;&|<>()=,:@".contains(letter)
}

/// Whether a file is named as a shared library is, such as `libm.so` or `libm.so.6`.
pub fn is_library(path: impl AsRef<Path>) -> bool {
    let name = path.as_ref().file_name().unwrap_or_default();
    let name = name.to_string_lossy();
    name.split('.').skip(1).any(|part| part == "so")
}

/// Whatever may be a path in a command: its words, and their parts in scripts, flags and lists.
pub fn mentions<'a>(words: impl IntoIterator<Item = &'a OsStr>) -> Vec<String> {
    let mut found = Vec::new();
    for word in words.into_iter().map(OsStr::to_string_lossy) {
        let in_script = shlex::split(&word).unwrap_or_default();
        for whole in in_script.iter().map(String::as_str).chain([&*word]) {
            let value = whole.split_once('=').map(|(_, value)| value);
            let parts = whole.split(is_gap).chain(value).chain([whole]);
            found.extend(parts.map(String::from));
        }
    }
    let mut seen = HashSet::new();
    found.retain(|it| !it.is_empty() && seen.insert(it.clone()));
    found
}
