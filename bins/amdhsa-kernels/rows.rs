//! Prints rows in each format.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

use anstyle::Style;
use anyhow::Result;
use benchforge::output::{self, counted};
use benchforge::verdict::Format;
use benchforge_amdhsa::{Inventory, Target};
use benchforge_report::{Records, Table, markdown_text, printable};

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
    pub fn print(&self, rows: &impl Records, table: impl FnOnce() -> Table) -> Result<()> {
        let cuda = match self.inventory.cuda_files.len() {
            0 => None,
            count => Some(format!(
                "CUDA code was found in {}, and not checked",
                counted(count, "file")
            )),
        };
        if matches!(self.format, Format::Json | Format::Csv) {
            cuda.iter().for_each(output::note);
        }
        output::print(|out| match self.format {
            Format::Json => rows.write_json(out),
            Format::Csv => rows.write_csv(out),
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

/// A kernel's name, and which of its configurations this is.
pub fn with_config(name: Cow<str>, config: Option<impl Display>) -> Cow<str> {
    match config {
        Some(config) => format!("{name} [{config}]").into(),
        None => name,
    }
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
