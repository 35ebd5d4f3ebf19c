//! Tiles such as `4x8c4` and `9p16c`: numbers whose meaning follows from the letters around them.

use serde::ser::{Serialize, SerializeStruct, Serializer};

const MAX_DIMENSIONS: usize = 7;
const MAX_SHAPE: usize = 16;

const MATRIX: &[&str] = &["mr", "nr", "kr", "sr"];
const BLOCK: &[&str] = &["rows", "columns"];
const MULTIPASS: &[&str] = &["first", "middle", "last", "channels", "subtile", "round"];
const WINDOW: &[&str] = &[
    "height",
    "width",
    "stride",
    "padding",
    "padding_end",
    "input_channels",
    "output_channels",
];

/// The dimensions of a shape, which has an `N` for each number, and those that it leaves out.
fn form(shape: &[u8], operation: &str) -> (&'static [&'static str], &'static [&'static str]) {
    match shape {
        b"NxN" if operation.starts_with("transpose") => (BLOCK, &[]),
        b"NxN" | b"NxNcN" | b"NxNcNsN" => (MATRIX, &[]),
        b"NxNsN" => (MATRIX, &["kr"]),
        b"xN" | b"xNcN" | b"xNcNsN" => (&MATRIX[1..], &[]),
        b"xNsN" => (&MATRIX[1..], &["kr"]),
        b"NpNc" => (&["taps", "channels"], &[]),
        b"Np" | b"NpNx" => (&["primary", "incremental"], &[]),
        b"Nx" => (&["rows"], &[]),
        b"cN" => (&["channels"], &[]),
        b"pN" => (&["pixels"], &[]),
        b"NcNsNr" => (&MULTIPASS[3..], &[]),
        b"NfNmNlNcNsNr" => (MULTIPASS, &[]),
        b"NxNsNpN" | b"NxNsNpNpNcNxN" => (WINDOW, &[]),
        b"NxNpN" => (WINDOW, &["stride"]),
        b"NxNsNpNcNxN" => (WINDOW, &["padding_end"]),
        _ => (&[], &[]),
    }
}

/// A tile's text, taken apart.
#[derive(Default)]
struct Spelling {
    /// The letters but for `v`, and an `N` for each number.
    shape: [u8; MAX_SHAPE],
    length: usize,
    numbers: [u32; MAX_DIMENSIONS],
    count: usize,
    /// Which number has a `v` before or after it.
    vector: Option<usize>,
}

impl Spelling {
    /// There is none if a number, or the count of them, is too large.
    fn of(text: &str) -> Option<Self> {
        let mut this = Self::default();
        let mut in_number = false;
        for byte in text.bytes() {
            if byte == b'v' {
                this.vector = Some(this.count - usize::from(in_number));
            } else if !(in_number && byte.is_ascii_digit()) {
                *this.shape.get_mut(this.length)? = if byte.is_ascii_digit() { b'N' } else { byte };
                this.length += 1;
                this.count += usize::from(byte.is_ascii_digit());
            }
            in_number = byte.is_ascii_digit();
            if in_number {
                let number = this.numbers.get_mut(this.count - 1)?;
                *number = number
                    .checked_mul(10)?
                    .checked_add(u32::from(byte - b'0'))?;
            }
        }
        Some(this)
    }

    fn shape(&self) -> &[u8] {
        &self.shape[..self.length]
    }
}

/// How much of the problem a kernel handles in one step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tile<'a> {
    text: &'a str,
    names: &'static [&'static str],
    sizes: [Option<u32>; MAX_DIMENSIONS],
    vector: Option<&'static str>,
}

impl<'a> Tile<'a> {
    /// Another library may have a form that we do not know. Such a tile has only its text.
    pub(crate) fn parse(text: &'a str, operation: &str) -> Result<Self, &'static str> {
        let spelling =
            Spelling::of(text).ok_or("its tile is too long, or has too large a number")?;
        let (names, left_out) = form(spelling.shape(), operation);
        let mut tile = Self {
            text,
            names,
            sizes: [None; MAX_DIMENSIONS],
            vector: None,
        };
        let mut numbers = spelling.numbers[..spelling.count].iter().enumerate();
        for (size, &name) in tile.sizes.iter_mut().zip(names) {
            let given = if left_out.contains(&name) {
                None
            } else {
                numbers.next()
            };
            if given.is_some_and(|(index, _)| Some(index) == spelling.vector) {
                tile.vector = Some(name);
            }
            let default = matches!(name, "kr" | "sr" | "stride").then_some(1);
            *size = given.map(|(_, number)| *number).or(default);
        }
        Ok(tile)
    }

    /// Whether a word of a target is a tile such as `4x4` or `8xv1`.
    pub(crate) fn is_block(word: &str) -> bool {
        word.starts_with(|first: char| first.is_ascii_digit())
            && Spelling::of(word).is_some_and(|spelling| spelling.shape() == b"NxN")
    }

    /// The tile as spelled.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// Each dimension's name and size: `4x8c2` has `mr` 4, `nr` 8, `kr` 2 and `sr` 1.
    pub fn dimensions(&self) -> impl Iterator<Item = (&'static str, u32)> {
        self.names
            .iter()
            .zip(self.sizes)
            .filter_map(|(name, size)| Some((*name, size?)))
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
