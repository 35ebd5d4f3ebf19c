//! Output for programs: the same flat records as CSV or as JSON.

use std::io::{self, Write};

use crate::{Csv, Field};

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
    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let keys: Vec<_> = self
            .columns()
            .iter()
            .map(|key| format!("\"{key}\":"))
            .collect();
        let mut line = Vec::new();
        out.write_all(b"[")?;
        self.records(&mut |fields| {
            let start: &[u8] = if line.is_empty() { b"\n{" } else { b",\n{" };
            line.clear();
            line.extend(start);
            for (key, field) in keys.iter().zip(fields) {
                line.extend(key.as_bytes());
                serde_json::to_writer(&mut line, field)?;
                line.push(b',');
            }
            line.pop();
            line.push(b'}');
            out.write_all(&line)
        })?;
        out.write_all(if line.is_empty() { b"]\n" } else { b"\n]\n" })
    }
}
