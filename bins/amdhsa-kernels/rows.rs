//! Prints rows in each format.

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::Style;
use anyhow::Result;
use benchforge::output::{self, counted};
use benchforge::verdict::Format;
use benchforge_amdhsa::{Inventory, Kernel, Target};
use benchforge_report::{Csv, Field, JsonArray, Table, markdown_text, printable};
use serde::Serialize;

/// A column of CSV: its name, and how a row fills it.
pub type Column<T> = (&'static str, fn(&T) -> Field);

/// What a subcommand prints. JSON and CSV are for programs, and tables for people.
pub struct Page<'a> {
    pub format: Format,
    /// The lines after a table.
    pub summary: String,
    /// What was read, for what could not be checked in it.
    pub inventory: &'a Inventory,
    /// Whether Markdown is cut down to what a comment on a pull request may hold.
    pub is_comment: bool,
}

impl Page<'_> {
    /// Prints `rows`, or the table that `table` makes.
    pub fn print<T: Serialize>(
        &self,
        rows: &[T],
        columns: &[Column<T>],
        table: impl FnOnce() -> Table,
    ) -> Result<()> {
        let files = self.inventory.cuda_files.len();
        let cuda = (files > 0).then(|| counted(files, "file"));
        let cuda = cuda.map(|files| format!("CUDA code was found in {files}, and not checked"));
        if matches!(self.format, Format::Json | Format::Csv) {
            cuda.iter().for_each(output::note);
        }
        output::print(|out| match self.format {
            Format::Json => JsonArray::new(out).write_all(rows),
            Format::Csv => {
                let mut csv = Csv::new(out, &Vec::from_iter(columns.iter().map(|it| it.0)))?;
                for row in rows {
                    csv.row(columns.iter().map(|(_, field)| field(row)))?;
                }
                csv.finish()
            }
            Format::Table | Format::Markdown => {
                self.write_table(&table(), out)?;
                self.summary
                    .lines()
                    .chain(cuda.as_deref())
                    .try_for_each(|line| match self.format {
                        Format::Markdown => writeln!(out, "{}.", markdown_text(line)),
                        _ => writeln!(out, "{}", printable(line)),
                    })
            }
        })
    }

    fn write_table(&self, table: &Table, out: &mut dyn Write) -> io::Result<()> {
        match self.format {
            _ if table.is_empty() => return Ok(()),
            Format::Markdown if self.is_comment => table.write_markdown_comment(out)?,
            Format::Markdown => table.write_markdown(out)?,
            _ => table.write_terminal(out, output::use_color())?,
        }
        writeln!(out)
    }
}

/// Whether a table needs a column for the file.
pub fn has_many_files<'a>(kernels: impl Iterator<Item = &'a Kernel>) -> bool {
    !kernels.is_sorted_by(|one, next| one.file == next.file)
}

/// A table's cell for a figure that may be unknown.
pub fn figure(figure: Option<impl ToString>) -> Cow<'static, str> {
    figure.map_or("?".into(), |figure| figure.to_string().into())
}

pub fn target_name(target: &Option<Target>) -> Option<&str> {
    target.as_ref().map(Target::as_str)
}

pub fn colored(color: anstyle::AnsiColor) -> Style {
    Style::new().fg_color(Some(color.into()))
}
