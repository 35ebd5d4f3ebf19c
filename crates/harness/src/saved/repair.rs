//! What Google Benchmark and Python write that JSON forbids.

use std::borrow::Cow;
use std::fmt::Write;

use memchr::memmem;

/// Makes JSON of text that begins outside a string. Doing it twice changes nothing.
pub(super) fn repair(text: &mut String) {
    for step in [escape_controls, quote_non_finite] {
        if let Cow::Owned(repaired) = step(text) {
            *text = repaired;
        }
    }
}

/// Google Benchmark leaves most control characters as they are, such as the colours of a label.
fn escape_controls(text: &str) -> Cow<'_, str> {
    let is_control = |byte: u8| byte < b' ' && !matches!(byte, b'\t' | b'\n' | b'\r');
    // Unlike `any`, this is vectorised.
    if !text.bytes().fold(false, |any, byte| any | is_control(byte)) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match u8::try_from(character) {
            Ok(byte) if is_control(byte) => drop(write!(escaped, "\\u{byte:04x}")),
            _ => escaped.push(character),
        }
    }
    escaped.into()
}

/// Quotes a bare `NaN` or `Infinity`.
fn quote_non_finite(text: &str) -> Cow<'_, str> {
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
