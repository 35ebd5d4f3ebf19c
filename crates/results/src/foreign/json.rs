//! JSON as other tools write it.

use std::borrow::Cow;
use std::path::Path;

use memchr::memmem;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::Error;

/// Whether the text is a JSON object that has this key at any depth.
pub(super) fn has_key(text: &str, key: &str) -> bool {
    let quoted = format!("\"{key}\"");
    text.trim_start().starts_with('{')
        && memmem::find_iter(text.as_bytes(), &quoted)
            .any(|at| text[at + quoted.len()..].trim_start().starts_with(':'))
}

pub(super) fn parse<'a, T: Deserialize<'a>>(path: &Path, text: &'a str) -> Result<T, Error> {
    serde_json::from_str(text).map_err(|error| Error::json(path, 1, &error))
}

/// A JSON file that was cut short deserves that message, not "unknown format".
pub(super) fn check_syntax(path: &Path, text: &str) -> Result<(), Error> {
    if path.extension().is_some_and(|ending| ending == "json") {
        parse::<IgnoredAny>(path, &quote_non_finite(text))?;
    }
    Ok(())
}

/// Quotes the bare `NaN` and `Infinity` that Google Benchmark and Python write and JSON forbids.
pub(super) fn quote_non_finite(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let mut words: Vec<_> = (["NaN", "Infinity"].iter())
        .flat_map(|word| memmem::find_iter(bytes, word).map(|at| at..at + word.len()))
        .collect();
    if words.is_empty() {
        return text.into();
    }
    words.sort_by_key(|word| word.start);
    let mut quoted = String::with_capacity(text.len() + 2 * words.len());
    let (mut copied, mut scanned, mut in_string) = (0, 0, false);
    for word in words {
        // No string spans lines, so only the word's own line needs a look.
        if let Some(line_end) = memchr::memrchr(b'\n', &bytes[scanned.min(word.start)..word.start])
        {
            (scanned, in_string) = (scanned + line_end, false);
        }
        while scanned < word.start {
            in_string ^= bytes[scanned] == b'"';
            scanned += if bytes[scanned] == b'\\' { 2 } else { 1 };
        }
        if !in_string && word.start >= copied {
            let start = word.start - usize::from(text[copied..word.start].ends_with('-'));
            quoted.extend([&text[copied..start], "\"", &text[start..word.end], "\""]);
            copied = word.end;
        }
    }
    (quoted + &text[copied..]).into()
}
