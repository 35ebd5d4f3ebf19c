//! A table and the sentences under it, which a terminal and Markdown show alike.

use std::io::{self, Write};

use crate::screen::Screen;
use crate::table::{Table, markdown_text, printable};

/// In a comment, a table leaves this many bytes for the remarks.
pub(crate) const RESERVE: usize = 4_000;

/// What fits of one table, and what there is to say about the rest.
pub(crate) struct Excerpt {
    pub screen: Screen,
    pub table: Table,
    pub remarks: Vec<String>,
}

impl Excerpt {
    pub fn write_terminal(&self, out: &mut dyn Write, color: bool) -> io::Result<()> {
        if !self.table.is_empty() {
            self.table.write_within(out, color, self.screen.width)?;
            if !self.remarks.is_empty() {
                writeln!(out)?;
            }
        }
        (self.remarks.iter()).try_for_each(|remark| self.screen.say(out, &printable(remark)))
    }

    /// Writes what fits in `room` bytes, which shrinks.
    pub fn write_markdown(&self, out: &mut dyn Write, room: &mut usize) -> io::Result<()> {
        let reserve = RESERVE.min(*room);
        *room -= reserve;
        if !self.table.is_empty() {
            self.table.write_markdown_within(out, room)?;
        }
        *room += reserve;
        for remark in &self.remarks {
            let text = markdown_text(remark);
            let end = text.floor_char_boundary(*room);
            *room -= end;
            if end < text.len() {
                return writeln!(
                    out,
                    "\n{} … The rest does not fit in a comment.",
                    &text[..end]
                );
            }
            writeln!(out, "\n{text}")?;
        }
        Ok(())
    }
}
