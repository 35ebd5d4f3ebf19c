//! Files into source text, by Python's rules (PEP 263), and offsets into lines.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use ruff_text_size::TextSize;

use crate::error::Fault;
use crate::{Error, ErrorKind, MAX_FILE_BYTES};

/// The text of a Python file.
pub(crate) struct Source<'a> {
    pub text: Cow<'a, str>,
    /// Where bytes that are not UTF-8 were replaced. CPython lets them pass in comments.
    pub replaced: Vec<TextSize>,
}

/// Decodes a file, or gives `None` for a declared encoding that only Python can judge.
pub(crate) fn decode(bytes: &[u8]) -> Result<Option<Source<'_>>, Fault> {
    let refuse = |line, cause: &str| Err((Some(line), ErrorKind::Syntax(cause.into())));
    let (marked, bytes) = match Encoding::for_bom(bytes) {
        None => (false, bytes),
        Some((encoding, length)) if encoding == UTF_8 => (true, &bytes[length..]),
        Some(_) => return refuse(1, "Python cannot read UTF-16; save the file as UTF-8"),
    };
    if bytes.contains(&0) {
        let before = bytes.iter().take_while(|&&byte| byte != 0).count();
        return refuse(line_ends(&bytes[..before]).count() + 1, "a NUL byte");
    }
    Ok(
        match declared_encoding(bytes).filter(|name| !is_utf8(name)) {
            None => Some(lossy(bytes)),
            Some(name) if marked => {
                return refuse(1, &format!("a UTF-8 mark, but the coding line says {name}"));
            }
            Some(name) => decode_as(&name, bytes).map(|text| Source {
                text,
                replaced: Vec::new(),
            }),
        },
    )
}

fn lossy(bytes: &[u8]) -> Source<'_> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Source {
            text: text.into(),
            replaced: Vec::new(),
        };
    }
    let (mut text, mut replaced) = (String::new(), Vec::new());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        if !chunk.invalid().is_empty() {
            replaced.push(TextSize::of(&text));
            text.push('?');
        }
    }
    Source {
        text: text.into(),
        replaced,
    }
}

/// The name in a coding line: the first line, or the second after a comment or a blank.
fn declared_encoding(bytes: &[u8]) -> Option<String> {
    let mut start = 0;
    for end in line_ends(bytes).chain([bytes.len()]).take(2) {
        let line = bytes[start..end].trim_ascii_start();
        if line.first().is_some_and(|&byte| byte != b'#') {
            break;
        }
        let comment = String::from_utf8_lossy(line);
        let name = comment.split("coding").skip(1).find_map(|rest| {
            let rest = rest
                .strip_prefix([':', '='])?
                .trim_start_matches([' ', '\t']);
            let name = rest
                .split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c))
                .next();
            name.filter(|name| !name.is_empty())
        });
        if let Some(name) = name {
            return Some(name.to_ascii_lowercase().replace('_', "-"));
        }
        start = end;
    }
    None
}

fn is_utf8(name: &str) -> bool {
    name == "utf-8" || name.starts_with("utf-8-")
}

fn decode_as<'a>(name: &str, bytes: &'a [u8]) -> Option<Cow<'a, str>> {
    // The web's labels, which encoding_rs knows, take the first two rows for Windows-1252.
    match name {
        "latin-1" | "latin1" | "iso-8859-1" => Some(encoding_rs::mem::decode_latin1(bytes)),
        "ascii" | "us-ascii" if !bytes.is_ascii() => None,
        _ => Encoding::for_label(name.as_bytes())
            .filter(|encoding| encoding.is_ascii_compatible())?
            .decode_without_bom_handling_and_without_replacement(bytes),
    }
}

/// The offset after each LF, CRLF or lone CR.
pub(crate) fn line_ends(bytes: &[u8]) -> impl Iterator<Item = usize> {
    memchr::memchr2_iter(b'\n', b'\r', bytes)
        .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'))
        .map(|at| at + 1)
}

/// Turns offsets into line numbers.
pub(crate) struct Lines(Vec<usize>);

impl Lines {
    pub fn new(text: &str) -> Self {
        Self(line_ends(text.as_bytes()).collect())
    }

    pub fn line(&self, offset: TextSize) -> usize {
        self.0.partition_point(|&end| end <= offset.to_usize()) + 1
    }
}

/// The content of a regular file that is within the size limit. `is_regular` says that it is
/// already known to be one.
pub(crate) fn read(path: &Path, is_regular: bool) -> Result<Vec<u8>, Error> {
    let read = || {
        // Asked before opening, which would wait for ever on a named pipe.
        if !is_regular && !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("not a regular file").into());
        }
        let file = fs::File::open(path)?;
        let length = file.metadata()?.len();
        if length > MAX_FILE_BYTES as u64 {
            return Err(ErrorKind::TooLarge);
        }
        let mut bytes = Vec::with_capacity(length as usize);
        file.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|kind| Error::new(path, None, kind))
}
