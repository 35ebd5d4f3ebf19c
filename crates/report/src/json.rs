//! The JSON that every command prints: one array, with an object on each line.

use std::io::{self, Write};

use serde::Serialize;

/// Writes an array an item at a time, so that none has to be held.
///
/// ```
/// let mut bytes = Vec::new();
/// benchforge_report::JsonArray::new(&mut bytes).write_all([1, 2])?;
/// assert_eq!(bytes, b"[\n1,\n2\n]\n");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct JsonArray<W: Write> {
    out: W,
    /// The last item. serde_json writes in small pieces, which are slow through `dyn Write`.
    line: Vec<u8>,
}

impl<W: Write> JsonArray<W> {
    /// An array that has no item yet.
    pub fn new(out: W) -> Self {
        let line = Vec::new();
        Self { out, line }
    }

    /// Adds an item.
    pub fn push(&mut self, item: &impl Serialize) -> io::Result<()> {
        self.push_with(|line| Ok(serde_json::to_writer(line, item)?))
    }

    /// Adds the item whose JSON `write` appends to the buffer.
    pub fn push_with(
        &mut self,
        write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
    ) -> io::Result<()> {
        let start = if self.line.is_empty() { b"[\n" } else { b",\n" };
        self.line.clear();
        self.line.extend(start);
        write(&mut self.line)?;
        self.out.write_all(&self.line)
    }

    /// Adds these items, and closes the array.
    pub fn write_all(mut self, items: impl IntoIterator<Item = impl Serialize>) -> io::Result<()> {
        items.into_iter().try_for_each(|item| self.push(&item))?;
        self.finish()
    }

    /// Closes the array.
    pub fn finish(mut self) -> io::Result<()> {
        let end = if self.line.is_empty() {
            "[]\n"
        } else {
            "\n]\n"
        };
        self.out.write_all(end.as_bytes())
    }
}
