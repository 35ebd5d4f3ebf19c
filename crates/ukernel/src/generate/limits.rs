//! Refuses YAML that would cost the parser far more time or memory than its size suggests.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

pub(super) const TOO_MANY: &str =
    "with its aliases expanded, it holds more values than the limit allows";
/// The parser's own limit.
pub(super) const TOO_DEEP: &str = "nested more than 128 levels deep";
/// With a margin for brackets in bare strings, which are taken for real ones.
const MAX_BRACKETS: usize = 256;
/// With aliases expanded, a file may hold this many values, and four more for each of its bytes.
const BASE_VALUES: usize = 100_000;
const MAX_VALUES: usize = 2_000_000;
/// Each this many bytes of a string count as one more value.
const BYTES_PER_VALUE: usize = 64;

/// Counts the values of `text`, if it may have aliases, and fails with [`TOO_MANY`].
pub(super) fn count_values(text: &str) -> Result<(), serde_yaml::Error> {
    if !text.contains('*') {
        return Ok(());
    }
    let mut budget = Budget((BASE_VALUES + 4 * text.len()).min(MAX_VALUES));
    (&mut budget).deserialize(serde_yaml::Deserializer::from_str(text))
}

/// The first bracket that is nested too deeply, outside comments and quotes.
///
/// The parser scans a whole file before its limit applies, in time that is quadratic in the depth.
pub(super) fn deep_bracket(text: &str) -> Option<usize> {
    let (mut depth, mut skipping_to, mut previous) = (0_usize, None, b'\n');
    for (offset, byte) in text.bytes().enumerate() {
        match (skipping_to, byte) {
            (Some(end), _) if byte == end || byte == b'\n' => skipping_to = None,
            (Some(_), _) => {}
            (None, b'#') if previous.is_ascii_whitespace() => skipping_to = Some(b'\n'),
            (None, b'"' | b'\'') if !previous.is_ascii_alphanumeric() => skipping_to = Some(byte),
            (None, b'[' | b'{') if depth == MAX_BRACKETS => return Some(offset),
            (None, b'[' | b'{') => depth += 1,
            (None, b']' | b'}') => depth = depth.saturating_sub(1),
            (None, _) => {}
        }
        previous = byte;
    }
    None
}

/// How many more values a file may hold.
struct Budget(usize);

impl Budget {
    fn spend<E: de::Error>(&mut self, values: usize) -> Result<(), E> {
        self.0 = (self.0.checked_sub(values)).ok_or_else(|| E::custom(TOO_MANY))?;
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Budget {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.spend(1)?;
        deserializer.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($visit:ident($($scalar:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $scalar)?) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for &mut Budget {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a plain value")
    }

    accept! { visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64) }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.spend(text.len() / BYTES_PER_VALUE)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<(), A::Error> {
        while seq.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while map.next_key_seed(&mut *self)?.is_some() {
            map.next_value_seed(&mut *self)?;
        }
        Ok(())
    }
}
