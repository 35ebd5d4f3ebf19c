//! CSV that a spreadsheet opens without running any of it.

use std::borrow::Cow;
use std::io::{self, Write};

use benchforge_results::is_formula;
use serde::Serialize;

/// One cell of a CSV row. Text, numbers and options of them convert into it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Field<'a> {
    /// Text, which gains a leading `'` if a spreadsheet would take it for a formula.
    Text(Cow<'a, str>),
    /// A whole number.
    Integer(i128),
    /// Any other number, written so that it reads back exactly.
    Number(f64),
    /// Several numbers, which share a cell.
    Numbers(&'a [f64]),
    /// Several words, such as hashes, which share a cell.
    Words(&'a [&'a str]),
    /// Yes or no.
    Flag(bool),
    /// An unknown value.
    Empty,
}

macro_rules! field_from {
    ($variant:ident: $($source:ty),+) => {$(
        impl<'a> From<$source> for Field<'a> {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}
field_from!(Text: &'a str, &'a String, String, Cow<'a, str>);
field_from!(Integer: u8, u16, u32, u64, i32, i64);
field_from!(Number: f64);
field_from!(Flag: bool);

impl From<usize> for Field<'_> {
    fn from(value: usize) -> Self {
        Self::Integer(value as i128)
    }
}

impl<'a, T: Into<Field<'a>>> From<Option<T>> for Field<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// A CSV writer that keeps text from becoming a formula, while numbers stay numbers.
///
/// ```
/// let mut bytes = Vec::new();
/// let mut csv = benchforge_report::Csv::new(&mut bytes, &["case", "change"])?;
/// csv.row(["=1+1".into(), (-0.25).into()])?;
/// csv.finish()?;
/// assert_eq!(bytes, b"case,change\n'=1+1,-0.25\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Csv<W: Write> {
    writer: csv::Writer<W>,
    cell: Vec<u8>,
}

impl<W: Write> Csv<W> {
    /// Starts a file with its row of column names.
    pub fn new(out: W, columns: &[&str]) -> io::Result<Self> {
        let mut csv = Self {
            writer: csv::Writer::from_writer(out),
            cell: Vec::new(),
        };
        csv.row(columns.iter().map(|&name| name.into()))?;
        Ok(csv)
    }

    /// Writes a row, which must have a field for each column.
    pub fn row<'a>(&mut self, fields: impl IntoIterator<Item = Field<'a>>) -> io::Result<()> {
        for field in fields {
            self.cell.clear();
            match field {
                Field::Text(text) => self.push_text(&text)?,
                Field::Words(words) => self.push_text(&words.join(" "))?,
                Field::Integer(number) => write!(self.cell, "{number}")?,
                Field::Number(f64::NEG_INFINITY) => write!(self.cell, "'-inf")?,
                Field::Number(number) => write!(self.cell, "{number}")?,
                Field::Numbers([]) | Field::Empty => {}
                Field::Numbers(numbers) => write!(self.cell, "{numbers:?}")?,
                Field::Flag(flag) => write!(self.cell, "{flag}")?,
            }
            self.writer.write_field(&self.cell).map_err(io_error)?;
        }
        self.writer.write_record(None::<&[u8]>).map_err(io_error)
    }

    fn push_text(&mut self, text: &str) -> io::Result<()> {
        let guard = if is_formula(text) { "'" } else { "" };
        write!(self.cell, "{guard}{text}")
    }

    /// Writes out what is still buffered.
    pub fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// The library's own conversion would hide a closed pipe behind `ErrorKind::Other`.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}
