//! Files as text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

/// The most that is read into memory at once: a text file, a pipe or an unpacked code object.
pub(crate) const MAX_BYTES: u64 = 2 << 30;

/// The files that a file may refer to: those of its package, if it is in one, and those on disk.
#[derive(Default)]
pub(crate) struct Texts {
    pub in_package: FxHashMap<PathBuf, String>,
}

impl Texts {
    /// One path for all the ways to reach a file, if there is such a file.
    pub fn identify(&self, path: &Path) -> Option<PathBuf> {
        let plain = without_dots(path);
        if self.in_package.contains_key(&plain) {
            return Some(plain);
        }
        path.canonicalize().ok().filter(|path| path.is_file())
    }

    pub fn read(&self, identity: &Path) -> io::Result<String> {
        match self.in_package.get(identity) {
            Some(text) => Ok(text.clone()),
            None => read(identity),
        }
    }
}

/// Works out `.` and `..` without asking the file system.
pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}

/// A whole text file.
pub(crate) fn read(path: &Path) -> io::Result<String> {
    let mut contents = Vec::new();
    read_rest(&File::open(path)?, &mut contents)?;
    Ok(decode(contents))
}

pub(crate) fn read_rest(file: &File, contents: &mut Vec<u8>) -> io::Result<()> {
    read_within(MAX_BYTES, file, file.metadata()?.len(), contents)
}

/// Reads to the end of `input`, which is said to have `size` bytes, unless it is over `limit`.
pub(crate) fn read_within(
    limit: u64,
    input: impl Read,
    size: u64,
    contents: &mut Vec<u8>,
) -> io::Result<()> {
    if size <= limit {
        contents.try_reserve_exact(size as usize)?;
        input.take(limit + 1).read_to_end(contents)?;
    }
    if size.max(contents.len() as u64) > limit {
        let cause = format!("it is over the limit of {} GiB", limit >> 30);
        return Err(io::Error::other(cause));
    }
    Ok(())
}

/// Text whose lines all end in `\n`.
pub(crate) fn decode(contents: Vec<u8>) -> String {
    let text = match encoding_rs::UTF_8.decode(&contents).0 {
        // Nothing changed, so the buffer need not be copied.
        Cow::Borrowed(same) if same.len() == contents.len() => {
            String::from_utf8(contents).unwrap_or_default()
        }
        changed => changed.into_owned(),
    };
    match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").replace('\r', "\n"),
        None => text,
    }
}

/// An unsigned literal of the assembler: decimal, `0x`, `0b`, or octal after a `0`.
pub(crate) fn integer(word: &str) -> Option<u64> {
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&word[2..], 16),
        [b'0', b'b' | b'B', ..] => (&word[2..], 2),
        [b'0', _, ..] => (&word[1..], 8),
        _ => (word, 10),
    };
    u64::from_str_radix(digits, radix).ok()
}
