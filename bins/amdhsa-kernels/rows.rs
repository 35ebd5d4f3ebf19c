//! Prints rows in each format.

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::Style;
use anyhow::Result;
use benchforge::output;
use benchforge::verdict::Format;
use benchforge_amdhsa::Target;
use benchforge_report::{Csv, Field, Table, markdown_text, printable};
use serde::Serialize;

/// What a subcommand prints. JSON and CSV are for programs, and tables for people.
pub trait Row: Serialize {
    const CSV_COLUMNS: &[&str];

    fn csv(&self) -> impl IntoIterator<Item = Field<'_>>;
}

/// Prints `rows`, or for people the table that `table` makes, followed by `summary`.
pub fn print<R: Row>(
    format: Format,
    rows: &[R],
    table: impl FnOnce() -> Table,
    summary: &str,
) -> Result<()> {
    match format {
        Format::Json => output::print_json(rows),
        Format::Csv => output::print(|out| {
            let mut csv = Csv::new(out, R::CSV_COLUMNS)?;
            rows.iter().try_for_each(|row| csv.row(row.csv()))?;
            csv.finish()
        }),
        Format::Table | Format::Markdown => output::print(|out| {
            if !rows.is_empty() {
                write_table(&table(), format, out)?;
                writeln!(out)?;
            }
            summary.lines().try_for_each(|line| match format {
                Format::Markdown => writeln!(out, "{}.", markdown_text(line)),
                _ => writeln!(out, "{}", printable(line)),
            })
        }),
    }
}

fn write_table(table: &Table, format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Markdown => table.write_markdown(out),
        _ => table.write_terminal(out, output::use_color()),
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
