//! Tables for people: aligned on a terminal, or in Markdown.

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::Style;
use compact_str::CompactString;
use unicode_width::UnicodeWidthStr;

use crate::screen::wrapped;

/// GitHub takes 65,536 characters in a comment. The rest is for the text around the tables.
pub(crate) const COMMENT_ROOM: usize = 55_000;
/// Longer cells stick out of their column rather than push every other row apart.
const MAX_PADDING: usize = 200;

/// How a column gives way in a narrow terminal.
#[derive(Clone, Copy)]
enum Saving {
    /// All its cells go on lines of their own.
    Move,
    /// Its longest cells do.
    Narrow,
    Drop,
    DropIfUniform,
}

/// The columns that give way, by their headings, in the order in which they do.
const SAVINGS: [(&str, Saving); 9] = [
    ("note", Saving::Move),
    ("metric", Saving::DropIfUniform),
    ("throughput", Saving::Drop),
    ("variant", Saving::Narrow),
    ("case", Saving::Narrow),
    ("kernel", Saving::Narrow),
    ("family", Saving::Narrow),
    ("90% interval", Saving::Drop),
    ("GB/s", Saving::Drop),
];

/// Rows of text under a heading. Whatever a cell holds, it stays text and stays in its row.
///
/// ```
/// use benchforge_report::Table;
///
/// let mut table = Table::new(["kernel", "vgprs"]).align_right([1]);
/// table.row(["a|b", "64"]);
/// let mut text = Vec::new();
/// table.write_terminal(&mut text, false)?;
/// assert_eq!(text, b"kernel  vgprs\na|b        64\n");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table {
    right: Vec<bool>,
    /// The columns that are written.
    shown: Vec<usize>,
    /// The cells of all rows, the heading first.
    cells: Vec<CompactString>,
    styles: Vec<Style>,
}

impl Table {
    /// A table with these columns, all aligned left.
    pub fn new(columns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let columns: Vec<_> = columns.into_iter().collect();
        let right = vec![false; columns.len()];
        let mut table = Self {
            right,
            shown: (0..columns.len()).collect(),
            cells: Vec::new(),
            styles: Vec::new(),
        };
        table.styled_row(Style::new().bold(), columns);
        table
    }

    /// Aligns these columns, counted from 0, to the right.
    #[must_use]
    pub fn align_right(mut self, columns: impl IntoIterator<Item = usize>) -> Self {
        for column in columns {
            self.right[column] = true;
        }
        self
    }

    /// Adds a row. Cells that it lacks are empty.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.styled_row(Style::new(), cells);
    }

    /// Adds a row that a colour terminal shows in this style.
    pub fn styled_row(&mut self, style: Style, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let mut cells = cells.into_iter();
        for _ in 0..self.right.len() {
            let cell = cells.next().map(|cell| printable(cell.as_ref()).into());
            self.cells.push(cell.unwrap_or_default());
        }
        debug_assert!(cells.next().is_none(), "a row is longer than the heading");
        self.styles.push(style);
    }

    /// Whether it has no row but its heading.
    pub fn is_empty(&self) -> bool {
        self.styles.len() == 1
    }

    fn cell(&self, row: usize, column: usize) -> &str {
        &self.cells[row * self.right.len() + column]
    }

    /// Writes columns two spaces apart, with no borders, so that `grep` and `cut` work on them.
    pub fn write_terminal(&self, out: &mut dyn Write, color: bool) -> io::Result<()> {
        self.write_within(out, color, None)
    }

    /// As [`Self::write_terminal`]. Text that would make a line wider than `room` gets its own.
    pub(crate) fn write_within(
        &self,
        out: &mut dyn Write,
        color: bool,
        room: Option<usize>,
    ) -> io::Result<()> {
        let layout = self.layout(room.unwrap_or(usize::MAX));
        let spaces = " ".repeat(MAX_PADDING);
        let mut line = String::new();
        for (row, &style) in self.styles.iter().enumerate() {
            line.clear();
            let (mut above, mut below) = (String::new(), String::new());
            for &(column, widest) in &layout {
                let mut cell = self.cell(row, column);
                if let Some(room) = room.filter(|_| width(cell) > widest) {
                    if column == layout[0].0 && row > 0 {
                        above = wrapped(cell, room, ["", "  "]) + "\n";
                    } else if row > 0 || widest > 0 {
                        below.extend(["\n", &wrapped(cell, room, ["    "; 2])]);
                    }
                    cell = "";
                }
                let padding = &spaces[..widest.saturating_sub(width(cell))];
                line.extend(match self.right[column] {
                    true => [padding, cell, "  "],
                    false => [cell, padding, "  "],
                });
            }
            let style = if color { style } else { Style::new() };
            writeln!(out, "{style}{above}{}{below}{style:#}", line.trim_end())?;
        }
        Ok(())
    }

    /// The columns with their widths, which add up to no more than `room` if that can be.
    fn layout(&self, room: usize) -> Vec<(usize, usize)> {
        let cells = |column| (0..self.styles.len()).map(move |row| self.cell(row, column));
        let widest = |column, most| cells(column).map(width).filter(|&it| it <= most).max();
        let natural = |&column: &usize| (column, widest(column, MAX_PADDING).unwrap_or(0));
        let mut layout: Vec<_> = self.shown.iter().map(natural).collect();
        let excess = |layout: &[(usize, usize)]| {
            let taken = layout.iter().filter(|it| it.1 > 0).map(|it| it.1 + 2);
            taken.sum::<usize>().saturating_sub(room.saturating_add(2))
        };
        for (heading, saving) in SAVINGS {
            let found = layout.iter().position(|it| self.cell(0, it.0) == heading);
            let Some(at) = found.filter(|_| excess(&layout) > 0) else {
                continue;
            };
            let (column, own) = layout[at];
            let is_uniform = || {
                cells(column)
                    .skip(1)
                    .filter(|it| !it.is_empty())
                    .is_sorted_by(|a, b| a == b)
            };
            match saving {
                Saving::Move => layout[at].1 = 0,
                Saving::Narrow => {
                    let most = own.saturating_sub(excess(&layout));
                    layout[at].1 = widest(column, most).unwrap_or(heading.len());
                }
                Saving::DropIfUniform if !is_uniform() => {}
                Saving::Drop | Saving::DropIfUniform => drop(layout.remove(at)),
            }
        }
        // What is still too wide, such as the long name of a shape, also stands under its row.
        while excess(&layout) > 0 {
            let over = excess(&layout);
            let Some((_, widest)) = layout.iter_mut().max_by_key(|it| it.1) else {
                break;
            };
            *widest = widest.saturating_sub(over);
        }
        layout
    }

    /// Writes a GitHub-flavoured Markdown table.
    pub fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut unlimited = usize::MAX;
        self.write_markdown_within(out, &mut unlimited)
    }

    /// Writes as much of the Markdown table as leaves room for a summary in a GitHub comment.
    pub fn write_markdown_comment(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_markdown_within(out, &mut { COMMENT_ROOM })
    }

    /// Writes the rows that fit in `room` bytes, which shrinks, and says how many do not.
    pub(crate) fn write_markdown_within(
        &self,
        out: &mut dyn Write,
        room: &mut usize,
    ) -> io::Result<()> {
        for row in 0..self.styles.len() {
            let mut line = String::new();
            for &column in &self.shown {
                line.extend(["| ", &markdown_text(self.cell(row, column)), " "]);
            }
            line.push_str("|\n");
            if row == 0 {
                let rule = |&column: &usize| if self.right[column] { "|--:" } else { "|---" };
                line.extend(self.shown.iter().map(rule));
                line.push_str("|\n");
            }
            if line.len() > *room {
                *room = 0;
                let rest = self.styles.len() - row.max(1);
                return writeln!(out, "\n{rest} more rows do not fit in a comment.");
            }
            *room -= line.len();
            out.write_all(line.as_bytes())?;
        }
        Ok(())
    }

    /// Drops the columns in which no row has anything.
    pub(crate) fn without_empty_columns(mut self) -> Self {
        let rows = self.styles.len();
        let is_used = |&column: &usize| (1..rows).any(|row| !self.cell(row, column).is_empty());
        let used: Vec<_> = (0..self.right.len()).filter(is_used).collect();
        if !used.is_empty() {
            self.shown = used;
        }
        self
    }
}

fn width(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.width()
    }
}

/// Besides controls, these break a line or reverse the order in which it is shown.
fn is_hidden(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out control characters, which would break a line or drive the terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut shown = String::new();
    for character in text.chars() {
        if is_hidden(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown.into()
}

/// Escapes text so that Markdown shows it as it is, in a table's cell or within a paragraph.
pub fn markdown_text(text: &str) -> String {
    let text = printable(text);
    let is_word = |neighbour: Option<char>| neighbour.is_some_and(char::is_alphanumeric);
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        match character {
            // Inside a word, as in most kernel names, an underscore starts no emphasis.
            '_' if is_word(text[..at].chars().next_back())
                && is_word(text[at + 1..].chars().next()) =>
            {
                escaped.push('_');
            }
            '\\' | '|' | '`' | '*' | '_' | '[' | ']' | '~' | '$' | '#' | '@' => {
                escaped.extend(['\\', character]);
            }
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            _ => escaped.push(character),
        }
    }
    escaped
}
