//! Tiles such as `4x8c4` and `9p16c`: numbers whose meaning follows from the letters around them.

use serde::ser::{Serialize, SerializeStruct, Serializer};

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
fn form(shape: &str, operation: &str) -> (&'static [&'static str], &'static [&'static str]) {
    match shape {
        "NxN" if operation.starts_with("transpose") => (BLOCK, &[]),
        "NxN" | "NxNcN" | "NxNcNsN" => (MATRIX, &[]),
        "NxNsN" => (MATRIX, &["kr"]),
        "xN" | "xNcN" | "xNcNsN" => (&MATRIX[1..], &[]),
        "xNsN" => (&MATRIX[1..], &["kr"]),
        "NpNc" => (&["taps", "channels"], &[]),
        "Np" | "NpNx" => (&["primary", "incremental"], &[]),
        "Nx" => (&["rows"], &[]),
        "cN" => (&["channels"], &[]),
        "pN" => (&["pixels"], &[]),
        "NcNsNr" => (&MULTIPASS[3..], &[]),
        "NfNmNlNcNsNr" => (MULTIPASS, &[]),
        "NxNsNpN" | "NxNsNpNpNcNxN" => (WINDOW, &[]),
        "NxNpN" => (WINDOW, &["stride"]),
        "NxNsNpNcNxN" => (WINDOW, &["padding_end"]),
        _ => (&[], &[]),
    }
}

/// A tile's text, taken apart.
#[derive(Default)]
struct Spelling {
    /// The letters but for `v`, and an `N` for each number.
    shape: String,
    numbers: Vec<u32>,
    /// Which number has a `v` before or after it.
    vector: Option<usize>,
}

impl Spelling {
    /// There is none if a number is too large.
    fn of(mut text: &str) -> Option<Self> {
        let mut this = Self::default();
        while !text.is_empty() {
            let (letters, digits, rest) = split_at_number(text);
            if let Some(at) = letters.rfind('v') {
                let follows_number = at == 0 && !this.numbers.is_empty();
                this.vector = Some(this.numbers.len() - usize::from(follows_number));
            }
            this.shape.extend(letters.chars().filter(|&it| it != 'v'));
            if !digits.is_empty() {
                this.shape.push('N');
                this.numbers.push(digits.parse().ok()?);
            }
            text = rest;
        }
        Some(this)
    }
}

/// Splits `qc4w` into `qc`, `4` and `w`.
pub(crate) fn split_at_number(word: &str) -> (&str, &str, &str) {
    let (letters, rest) = word.split_at(word.bytes().take_while(|b| !b.is_ascii_digit()).count());
    let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    (letters, digits, rest)
}

/// How much of the problem a kernel handles in one step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tile<'a> {
    text: &'a str,
    dimensions: Vec<(&'static str, u32)>,
    vector: Option<&'static str>,
}

impl<'a> Tile<'a> {
    /// Another library may have a form that we do not know. Such a tile has only its text.
    pub(crate) fn parse(text: &'a str, operation: &str) -> Result<Self, &'static str> {
        let spelling = Spelling::of(text).ok_or("its tile has too large a number")?;
        let (names, left_out) = form(&spelling.shape, operation);
        let spelled = names
            .iter()
            .copied()
            .filter(|name| !left_out.contains(name));
        let size = |name| {
            let given = spelled
                .clone()
                .zip(&spelling.numbers)
                .find(|it| it.0 == name);
            let default = matches!(name, "kr" | "sr" | "stride").then_some(1);
            Some((name, given.map(|(_, &number)| number).or(default)?))
        };
        let vector = spelling.vector.filter(|&at| at < spelling.numbers.len());
        Ok(Self {
            text,
            dimensions: names.iter().copied().filter_map(size).collect(),
            vector: vector.and_then(|at| spelled.clone().nth(at)),
        })
    }

    /// Whether a word of a target is a tile such as `4x4` or `8xv1`.
    pub(crate) fn is_block(word: &str) -> bool {
        word.starts_with(|first: char| first.is_ascii_digit())
            && Spelling::of(word).is_some_and(|spelling| spelling.shape == "NxN")
    }

    /// The tile as spelled.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// Each dimension's name and size: `4x8c2` has `mr` 4, `nr` 8, `kr` 2 and `sr` 1.
    pub fn dimensions(&self) -> impl Iterator<Item = (&'static str, u32)> {
        self.dimensions.iter().copied()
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
