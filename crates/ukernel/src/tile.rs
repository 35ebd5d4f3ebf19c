//! Tiles such as `4x8c4` and `9p16c`: numbers whose meaning follows from the letters around them.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::name::split_at_number;

const MAX_DIMENSIONS: usize = 7;

/// A dimension's name, and the letters before and after its number.
type Dimension = (&'static str, &'static str, &'static str);

const MATRIX: &[Dimension] = &[
    ("mr", "", ""),
    ("nr", "x", ""),
    ("kr", "c", ""),
    ("sr", "s", ""),
];
const BLOCK: &[Dimension] = &[("rows", "", ""), ("columns", "x", "")];

/// Each form, after the number of its dimensions that must be there. The first match wins.
const FORMS: &[(usize, &[Dimension])] = &[
    (2, MATRIX),
    (1, &[("nr", "x", ""), ("kr", "c", ""), ("sr", "s", "")]),
    (2, &[("taps", "", "p"), ("channels", "", "c")]),
    (1, &[("primary", "", "p"), ("incremental", "", "x")]),
    (1, &[("rows", "", "x")]),
    (1, &[("channels", "c", "")]),
    (1, &[("pixels", "p", "")]),
    (
        3,
        &[
            ("channels", "", "c"),
            ("subtile", "", "s"),
            ("round", "", "r"),
        ],
    ),
    (
        6,
        &[
            ("first", "", "f"),
            ("middle", "", "m"),
            ("last", "", "l"),
            ("channels", "", "c"),
            ("subtile", "", "s"),
            ("round", "", "r"),
        ],
    ),
    (
        2,
        &[
            ("height", "", ""),
            ("width", "x", ""),
            ("stride", "s", ""),
            ("padding", "p", ""),
            ("padding_end", "p", ""),
            ("input_channels", "c", ""),
            ("output_channels", "x", ""),
        ],
    ),
];

/// How much of the problem a kernel handles in one step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tile<'a> {
    text: &'a str,
    form: &'static [Dimension],
    sizes: [Option<u32>; MAX_DIMENSIONS],
    vector: Option<&'static str>,
}

impl<'a> Tile<'a> {
    /// Another library may have a form that we do not know. Such a tile has only its text.
    pub(crate) fn parse(text: &'a str, operation: &str) -> Result<Self, &'static str> {
        if text
            .split(|c: char| !c.is_ascii_digit())
            .any(|digits| digits.len() > 9)
        {
            return Err("a number in its tile is too large");
        }
        let block = operation.starts_with("transpose").then_some(&(2, BLOCK));
        let known = block
            .into_iter()
            .chain(FORMS)
            .find_map(|&form| Self::of_form(text, form));
        Ok(known.unwrap_or_else(|| Self::without_sizes(text, &[])))
    }

    /// Whether a word of a target is a tile such as `4x4` or `8xv1`.
    pub(crate) fn is_block(word: &str) -> bool {
        Tile::of_form(word, (2, BLOCK)).is_some()
    }

    fn without_sizes(text: &'a str, form: &'static [Dimension]) -> Self {
        Self {
            text,
            form,
            sizes: [None; MAX_DIMENSIONS],
            vector: None,
        }
    }

    fn of_form(text: &'a str, (required, form): (usize, &'static [Dimension])) -> Option<Self> {
        let mut tile = Self::without_sizes(text, form);
        let mut rest = text;
        for (index, &(name, before, after)) in form.iter().enumerate() {
            match take_dimension(rest, before, after) {
                Some((size, in_vectors, left)) => {
                    tile.sizes[index] = Some(size);
                    tile.vector = tile.vector.or(in_vectors.then_some(name));
                    rest = left;
                }
                None if index < required => return None,
                None => tile.sizes[index] = matches!(name, "kr" | "sr" | "stride").then_some(1),
            }
        }
        rest.is_empty().then_some(tile)
    }

    /// The tile as spelled.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// Each dimension's name and size: `4x8c2` has `mr` 4, `nr` 8, `kr` 2 and `sr` 1.
    pub fn dimensions(&self) -> impl Iterator<Item = (&'static str, u32)> {
        self.form
            .iter()
            .zip(self.sizes)
            .filter_map(|(dimension, size)| Some((dimension.0, size?)))
    }

    /// The size of one dimension.
    pub fn get(&self, dimension: &str) -> Option<u32> {
        self.dimensions()
            .find(|(name, _)| *name == dimension)
            .map(|(_, size)| size)
    }

    /// The dimension that is counted in vectors, not elements: `nr` for `1x4v`.
    pub fn vector(&self) -> Option<&'static str> {
        self.vector
    }
}

/// Reads `before`, a number with an optional `v` on either side, and `after`.
fn take_dimension<'a>(text: &'a str, before: &str, after: &str) -> Option<(u32, bool, &'a str)> {
    let (letters @ ("" | "v"), digits, rest) = split_at_number(text.strip_prefix(before)?) else {
        return None;
    };
    let in_vectors = letters == "v" || rest.starts_with('v');
    let rest = rest.strip_prefix('v').unwrap_or(rest).strip_prefix(after)?;
    Some((digits.parse().ok()?, in_vectors, rest))
}

impl Serialize for Tile<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Tile", self.dimensions().count() + 2)?;
        fields.serialize_field("text", self.text)?;
        for (name, size) in self.dimensions() {
            fields.serialize_field(name, &size)?;
        }
        fields.serialize_field("vector", &self.vector)?;
        fields.end()
    }
}
