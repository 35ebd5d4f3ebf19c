//! The keys of a spec's entries, and the values that each may have.

use super::template::Template;
use super::yaml::{Mapping, Yaml};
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

fn known_names() -> impl Iterator<Item = &'static str> {
    KNOWN.iter().map(|(name, _)| *name)
}

pub(super) fn is_known(key: &str) -> bool {
    known_names().any(|name| name == key)
}

/// Why `key`, which is not a known one, may not stand in `entry`.
///
/// A template of one's own gets any extra key, but for a slip in one that the entry lacks.
pub(super) fn refuse_key(
    key: &str,
    entry: &Mapping,
    template: Option<&Template>,
) -> Option<String> {
    let Some(read) = template.and_then(Template::own_keys) else {
        return Some(spelling::unknown(
            "key",
            key,
            &known_names().collect::<Vec<_>>(),
        ));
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
pub(super) fn check_value(key: &str, value: &mut Yaml) -> Result<(), String> {
    let due = KNOWN
        .iter()
        .find(|(name, _)| *name == key)
        .map_or(Due::Anything, |(_, due)| *due);
    match (due, &*value) {
        (Due::Anything, _) | (_, Yaml::Null) => {}
        (_, Yaml::Text(text)) if text.is_empty() => *value = Yaml::Null,
        (Due::Identifier, Yaml::Text(text)) if is_identifier(text) => {}
        (Due::Identifier, _) => return Err(format!("`{key}` must be a C identifier, not {value}")),
        (Due::Expression, Yaml::Bool(false)) => *value = Yaml::Null,
        // As text, since a template would take the number 0 for "not given".
        (Due::Expression, Yaml::Integer(number)) => *value = Yaml::Text(number.to_string().into()),
        // A folded scalar ends in a newline.
        (Due::Expression, Yaml::Text(text)) if is_expression(text.trim()) => {
            *value = Yaml::Text(text.trim().to_owned().into());
        }
        (Due::Expression, _) => {
            return Err(format!(
                "`{key}` must be one line of C identifiers, numbers and operators, not {value}"
            ));
        }
    }
    Ok(())
}

fn is_identifier(text: &str) -> bool {
    !text.starts_with(|first: char| first.is_ascii_digit())
        && text.bytes().fold(true, |all, byte| {
            all & (byte.is_ascii_alphanumeric() | (byte == b'_'))
        })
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
