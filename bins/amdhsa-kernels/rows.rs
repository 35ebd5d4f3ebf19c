//! Prints rows in each format.

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::Style;
use anyhow::Result;
use benchforge::output;
use benchforge::verdict::Format;
use benchforge_amdhsa::Target;
use benchforge_report::{Records, Table, markdown_text, printable};

/// Prints `rows`, or for people the table that `table` makes, followed by `summary`.
pub fn print(
    format: Format,
    rows: &impl Records,
    table: impl FnOnce() -> Table,
    summary: &str,
) -> Result<()> {
    match format {
        Format::Json => output::print(|out| rows.write_json(out)),
        Format::Csv => output::print(|out| rows.write_csv(out)),
        Format::Table | Format::Markdown => output::print(|out| {
            let table = table();
            if !table.is_empty() {
                write_table(&table, format, out)?;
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
