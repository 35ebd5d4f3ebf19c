//! One record, and how it is read from a row of CSV.

use std::borrow::Cow;
use std::str::FromStr;

use benchforge_results::{Direction, is_formula};
use csv::StringRecord;
use serde::Deserialize;

/// One value, failure or skip. JSON has `null` for a number that is not finite.
#[derive(Deserialize)]
pub(super) struct Record<'a> {
    #[serde(borrow)]
    pub case: Cow<'a, str>,
    pub variant: Option<Cow<'a, str>>,
    pub round: Option<u32>,
    pub process: Option<u64>,
    pub device: Option<Cow<'a, str>>,
    pub metric: Option<Cow<'a, str>>,
    pub unit: Option<Cow<'a, str>>,
    pub direction: Option<Direction>,
    pub value: Option<f64>,
    pub samples: Option<Vec<Option<f64>>>,
    pub failure: Option<Cow<'a, str>>,
    pub skipped: Option<Cow<'a, str>>,
    pub detail: Option<Cow<'a, str>>,
    pub gate: Option<bool>,
    pub found_in: Option<Cow<'a, str>>,
    pub incomplete: Option<Cow<'a, str>>,
}

/// The names of a file's columns.
pub(super) struct Columns {
    names: Vec<String>,
    /// Whether `export` wrote it, which pads no cell, and puts a `'` before what looks like a formula.
    is_export: bool,
}

impl Columns {
    pub(super) fn new(header: &StringRecord) -> Self {
        let name = |cell: &str| cell.trim_matches([' ', '"']).to_lowercase();
        let names: Vec<_> = header.iter().map(name).collect();
        Self {
            is_export: names.iter().any(|name| name == "process"),
            names,
        }
    }

    pub(super) fn record<'a>(&self, row: &'a StringRecord) -> Result<Record<'a>, String> {
        let text = |name: &str| self.cell(row, name).map(Cow::Borrowed);
        let direction = match self
            .cell(row, "direction")
            .map(|cell| cell.trim().to_lowercase())
            .as_deref()
        {
            None => None,
            Some("lower") => Some(Direction::Lower),
            Some("higher") => Some(Direction::Higher),
            Some("unknown") => Some(Direction::Unknown),
            Some(other) => {
                return Err(format!(
                    "the direction is `{other:.40}`, not lower or higher"
                ));
            }
        };
        let samples = self
            .cell(row, "samples")
            .filter(|_| self.is_export)
            .map(|list| {
                let numbers = list.trim_matches(['[', ']']).split(',');
                numbers.map(|it| parse("sample", it).map(Some)).collect()
            });
        let value = self.parsed(row, "value")?;
        if value.is_none()
            && text("metric").is_some()
            && text("failure").or(text("skipped")).is_none()
        {
            return Err("it has no value".into());
        }
        Ok(Record {
            case: text("case").ok_or("it names no case")?,
            variant: text("variant"),
            round: self.parsed(row, "round")?,
            process: self.parsed(row, "process")?,
            device: text("device"),
            metric: text("metric"),
            unit: text("unit"),
            direction,
            value,
            samples: samples.transpose()?,
            failure: text("failure"),
            skipped: text("skipped"),
            detail: text("detail"),
            gate: self.parsed(row, "gate")?,
            found_in: text("found_in"),
            incomplete: text("incomplete"),
        })
    }

    fn cell<'a>(&self, row: &'a StringRecord, name: &str) -> Option<&'a str> {
        let cell = &row[self.names.iter().position(|it| it == name)?];
        let cell = match self.is_export {
            true => cell
                .strip_prefix('\'')
                .filter(|rest| is_formula(rest))
                .unwrap_or(cell),
            false => cell.trim(),
        };
        Some(cell).filter(|cell| !cell.is_empty())
    }

    fn parsed<T: FromStr>(&self, row: &StringRecord, name: &str) -> Result<Option<T>, String> {
        self.cell(row, name)
            .map(|cell| parse(name, cell))
            .transpose()
    }
}

/// A spreadsheet saves `true` as `TRUE`.
fn parse<T: FromStr>(name: &str, cell: &str) -> Result<T, String> {
    let cell = cell.trim();
    (cell.parse().or_else(|_| cell.to_lowercase().parse()))
        .map_err(|_| format!("`{cell:.40}` cannot be read as a {name}"))
}
