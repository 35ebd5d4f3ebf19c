//! Where a statement ends, given comments and strings.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr3, memmem};

use super::cursor::{is_blank, quoted_length};
use crate::cause::Result;

/// The first statement of some text.
pub struct Statement<'a> {
    /// Without comments, except perhaps one that starts with `;`: the cursor stops at that.
    pub code: Cow<'a, str>,
    /// The bytes and the lines that it takes up.
    pub length: usize,
    pub lines: u32,
}

/// Most lines have no string and no block comment, and take one vectorised search.
#[inline(always)]
pub fn first(text: &str) -> Result<Statement<'_>> {
    let bytes = text.as_bytes();
    let stop = memchr3(b'\n', b'/', b'"', bytes).unwrap_or(bytes.len());
    let length = match bytes[stop..] {
        [] | [b'\n', ..] => stop + 1,
        [b'/', b'/', ..] => next_line(bytes, stop),
        _ => return with_strings_and_comments(text),
    };
    Ok(Statement {
        code: text[..stop].into(),
        length,
        lines: 1,
    })
}

fn next_line(bytes: &[u8], from: usize) -> usize {
    memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |offset| from + offset + 1)
}

#[inline(never)]
fn with_strings_and_comments(text: &str) -> Result<Statement<'_>> {
    let bytes = text.as_bytes();
    let mut before_comments = String::new();
    let (mut start, mut at, mut has_code) = (0, 0, false);
    loop {
        match bytes[at..] {
            [] | [b'\n' | b';', ..] | [b'/', b'/', ..] => break,
            [b'#', ..] if !has_code => break,
            [b'/', b'*', ..] => {
                let inside = memmem::find(&bytes[at + 2..], b"*/")
                    .ok_or("this comment has no closing */")?;
                if has_code {
                    before_comments.extend([&text[start..at], " "]);
                }
                at += inside + 4;
                start = at;
            }
            [b'"' | b'\'', ..] => {
                at += quoted_length(&bytes[at..]).ok_or("this string has no closing quote")?;
                has_code = true;
            }
            [byte, ..] => {
                has_code |= !is_blank(byte);
                at += 1;
            }
        }
    }
    let last = &text[start..at];
    Ok(Statement {
        code: if before_comments.is_empty() {
            last.into()
        } else {
            (before_comments + last).into()
        },
        length: next_line(bytes, at),
        lines: 1 + memchr_iter(b'\n', &bytes[..at]).count() as u32,
    })
}
