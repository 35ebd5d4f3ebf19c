//! The keys of a spec's entries, and the values that each may have.

use serde_yaml::Value;

use super::yaml::{Mapping, describe};
use crate::spelling;

#[derive(Clone, Copy)]
enum Due {
    Identifier,
    Expression,
    Anything,
}

/// The keys that XNNPACK's generators of tests and benchmarks read, and `mr-packed`, which its
/// specs set all the same.
const KNOWN: &[(&str, Due)] = &[
    ("name", Due::Anything),
    ("init", Due::Identifier),
    ("pack", Due::Identifier),
    ("k-block", Due::Anything),
    ("packed-stride", Due::Identifier),
    ("pack-lh-fn", Due::Identifier),
    ("pack-lh-size-fn", Due::Identifier),
    ("cpp-check", Due::Expression),
    ("arch-flags", Due::Expression),
    ("mr-packed", Due::Anything),
    ("pipelined", Due::Anything),
    ("planes", Due::Anything),
    ("prototype", Due::Anything),
    ("unsigned-inputs", Due::Anything),
];

/// Why `key` may not stand in `entry`.
///
/// A template of one's own, which reads `own_keys`, gets any extra key, but for a slip in one
/// that the entry lacks.
pub(super) fn refuse_key(
    key: &str,
    entry: &Mapping,
    own_keys: Option<&[String]>,
) -> Option<String> {
    if KNOWN.iter().any(|(name, _)| *name == key) {
        return None;
    }
    let Some(read) = own_keys else {
        let known: Vec<_> = KNOWN.iter().map(|(name, _)| *name).collect();
        return Some(spelling::unknown("key", key, &known));
    };
    if read.iter().any(|name| name == key) {
        return None;
    }
    let wanted = read.iter().map(String::as_str).chain(["name"]);
    let (distance, meant) =
        spelling::nearest(key, wanted.filter(|name| !entry.contains_key(*name)))?;
    (distance <= 1).then(|| spelling::unknown("key", key, &[meant]))
}

/// Checks the value of a known key, and makes an empty one null.
pub(super) fn check_value(key: &str, value: &mut Value) -> Result<(), String> {
    let due = KNOWN
        .iter()
        .find(|(name, _)| *name == key)
        .map_or(Due::Anything, |(_, due)| *due);
    let wrong = |expected| {
        Err(format!(
            "`{key}` must be {expected}, not {}",
            describe(value)
        ))
    };
    *value = match (due, &*value) {
        (Due::Anything, _) | (_, Value::Null | Value::Tagged(_)) => return Ok(()),
        (_, Value::String(text)) if text.is_empty() => Value::Null,
        (Due::Identifier, Value::String(text)) if is_identifier(text) => return Ok(()),
        (Due::Identifier, _) => return wrong("a C identifier"),
        (Due::Expression, Value::Bool(false)) => Value::Null,
        // As text, since a template would take the number 0 for "not given".
        (Due::Expression, Value::Number(number)) if !number.is_f64() => number.to_string().into(),
        // A folded scalar ends in a newline.
        (Due::Expression, Value::String(text)) if is_expression(text.trim()) => text.trim().into(),
        (Due::Expression, _) => return wrong("one line of C identifiers, numbers and operators"),
    };
    Ok(())
}

fn is_identifier(text: &str) -> bool {
    !text.starts_with(|first: char| first.is_ascii_digit())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Whether `text` stays one expression, in an `#if` or among arguments, whatever follows it.
fn is_expression(text: &str) -> bool {
    let depth = text.bytes().try_fold(0_usize, |depth, byte| match byte {
        b'(' => Some(depth + 1),
        b')' => depth.checked_sub(1),
        b',' => (depth > 0).then_some(depth),
        _ => (byte.is_ascii_alphanumeric() || b"_ \t!&|^~<>=+-*/%?:.".contains(&byte))
            .then_some(depth),
    });
    depth == Some(0)
        && !text.is_empty()
        && !["//", "/*", "*/"].iter().any(|mark| text.contains(mark))
}
