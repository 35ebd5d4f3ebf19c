//! The grammar of names: `<prefix>_<stem>_ukernel[_<tile>]__<target>`.

use crate::tile::split_at_number;
use crate::{NameError, Tile};

const ACTIVATIONS: &[&str] = &["minmax", "relu", "linear"];
const REQUANTIZATIONS: &[&str] = &["fp32", "fp16", "rndnu", "rndnu16"];
const TYPE_KINDS: &[&str] = &[
    "f", "bf", "fp", "tf", "s", "u", "i", "x", "c", "cs", "int", "uint", "q", "qs", "qu", "qd",
    "qp", "qc", "qb", "pf", "pqs",
];
const TYPE_BITS: &[&str] = &["1", "2", "4", "8", "16", "24", "32", "64", "128"];

/// The parts of a name that need no ISA table.
///
/// The examples are those of `xnn_qs8_qc8w_gemm_minmax_fp32_ukernel_4x8c4__neondot_ld64`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Name<'a> {
    /// The whole name.
    pub text: &'a str,
    /// The words before the first data type, or else the first word: `xnn`.
    pub prefix: &'a str,
    /// The data types and the operation, as spelled: `qs8_qc8w_gemm`.
    pub routine: &'a str,
    /// One or more words: `gemm`.
    pub operation: &'a str,
    /// `minmax`.
    pub activation: Option<&'a str>,
    /// `fp32`.
    pub requantization: Option<&'a str>,
    /// `4x8c4`. Transposes spell it as the first word of their target.
    pub tile: Option<Tile<'a>>,
    /// Everything after the two underscores: `neondot_ld64`.
    pub target: &'a str,
}

impl<'a> Name<'a> {
    /// Splits a name into its parts.
    pub fn parse(text: &'a str) -> Result<Self, NameError> {
        Self::split(text).map_err(|reason| NameError::Malformed {
            name: text.to_owned(),
            reason,
        })
    }

    fn split(text: &'a str) -> Result<Self, &'static str> {
        let allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_');
        if !text.bytes().all(allowed) {
            return Err("it may hold only lower-case letters, digits and underscores");
        }
        if !text.starts_with(|first: char| first.is_ascii_lowercase()) {
            return Err("it must begin with a letter");
        }
        let (head, target) = text
            .split_once("__")
            .ok_or("expected two underscores before the target, as in `__avx2_u16`")?;
        if words(target).any(str::is_empty) {
            return Err("the target must be words joined by single underscores");
        }
        if target.ends_with("_get_mr") || target.ends_with("_get_nr") {
            return Err("this is a kernel's accessor, not a kernel");
        }

        let (head, tile) = match head.rsplit_once('_') {
            Some((head, "ukernel")) => (head, None),
            other => other
                .and_then(|(head, tile)| Some((head.strip_suffix("_ukernel")?, Some(tile))))
                .ok_or("expected `_ukernel` or `_ukernel_TILE` before the two underscores")?,
        };
        let (prefix, stem) = split_prefix(head)?;
        let (types, rest) = stem.split_at(leading_types(stem));
        let (rest, requantization) = strip_last(rest, |word| REQUANTIZATIONS.contains(&word));
        let (rest, activation) = strip_last(rest, |word| ACTIVATIONS.contains(&word));
        let (operation, _) = strip_last(rest, is_type_pair);
        if operation.is_empty() {
            return Err("expected an operation after the data types");
        }
        let tile = tile.or_else(|| words(target).next().filter(|word| Tile::is_block(word)));
        Ok(Self {
            text,
            prefix,
            routine: &stem[..types.len() + rest.len()],
            operation,
            activation,
            requantization,
            tile: tile.map(|tile| Tile::parse(tile, operation)).transpose()?,
            target,
        })
    }

    /// The name without its prefix.
    pub fn short(&self) -> &'a str {
        &self.text[self.prefix.len() + 1..]
    }

    /// The data types, in order: `qs8`, `qc8w`.
    pub fn types(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        let (leading, rest) = self.routine.split_at(leading_types(self.routine));
        let trailing = &rest[self.operation.len()..];
        words(leading)
            .chain(words(trailing))
            .filter(|word| !matches!(*word, "" | "to"))
    }
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(['_'])
}

/// Takes the last of several words off `text`, if it is `wanted`.
fn strip_last(text: &str, wanted: impl Fn(&str) -> bool) -> (&str, Option<&str>) {
    match text.rsplit_once('_') {
        Some((rest, word)) if wanted(word) => (rest, Some(word)),
        _ => (text, None),
    }
}

fn split_prefix(head: &str) -> Result<(&str, &str), &'static str> {
    const MISSING: &str = "expected a prefix and an operation, as in `xnn_f32_rsum_ukernel`";
    let mut start = 0;
    for word in words(head) {
        // A last word such as the `x2` of `zip_x2` belongs to the operation.
        if is_type(word) && (start + word.len() < head.len() || !word.starts_with('x')) {
            return Ok((
                &head[..start.checked_sub(1).ok_or(MISSING)?],
                &head[start..],
            ));
        }
        start += word.len() + 1;
    }
    head.split_once('_').ok_or(MISSING)
}

/// The length of the data types that open `stem`, with the underscore after them.
fn leading_types(stem: &str) -> usize {
    let types = words(stem).take_while(|word| is_type(word) || *word == "to");
    types
        .map(|word| word.len() + 1)
        .sum::<usize>()
        .min(stem.len())
}

/// What follows the kind and the bits of a data type.
fn after_type(word: &str) -> Option<&str> {
    let (kind, bits, rest) = split_at_number(word);
    (TYPE_KINDS.contains(&kind) && TYPE_BITS.contains(&bits)).then_some(rest)
}

fn is_type(word: &str) -> bool {
    word == "xx" || matches!(after_type(word), Some("" | "acc" | "w" | "uw"))
}

/// A conversion such as `f32qp8`, which may follow the operation.
fn is_type_pair(word: &str) -> bool {
    after_type(word).is_some_and(is_type)
}
