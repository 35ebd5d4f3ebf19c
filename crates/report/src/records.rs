//! What can be printed: flat records as CSV or JSON for programs, and text for people.

use std::io::{self, Write};

use crate::csv::{Csv, Field};
use crate::json::JsonArray;

/// Something that is a list of records with the same keys.
pub trait Records {
    /// The keys.
    fn columns(&self) -> &'static [&'static str];

    /// Hands each record to `write`, with a field for each key.
    fn records(&self, write: &mut dyn FnMut(&[Field]) -> io::Result<()>) -> io::Result<()>;

    /// Writes CSV with a row of keys.
    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut csv = Csv::new(out, self.columns())?;
        self.records(&mut |fields| csv.row(fields.iter().cloned()))?;
        csv.finish()
    }

    /// Writes one JSON array, an object a line, with `null` for what is unknown or not finite.
    /// Records whose JSON is nested override this with a [`JsonArray`] of their own.
    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let keys: Vec<_> = self
            .columns()
            .iter()
            .map(|key| format!("\"{key}\":"))
            .collect();
        let mut array = JsonArray::new(out);
        self.records(&mut |fields| {
            array.push_with(|line| {
                line.push(b'{');
                for (key, field) in keys.iter().zip(fields) {
                    line.extend(key.as_bytes());
                    serde_json::to_writer(&mut *line, field)?;
                    line.push(b',');
                }
                line.pop_if(|last| *last == b',');
                line.push(b'}');
                Ok(())
            })
        })?;
        array.finish()
    }
}

/// Something that can be shown to people as well as to programs.
pub trait Render: Records {
    /// Writes aligned text.
    fn write_terminal(&self, out: &mut dyn Write, color: bool) -> io::Result<()>;

    /// Writes Markdown that fits a pull-request comment, and says what it leaves out.
    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()>;
}
