//! Flat records in CSV or JSON: what `benchforge export` writes, and the few columns of it that any
//! tool can write.

mod gather;
mod record;

use std::path::Path;

use benchforge_results::{Error, RawValue};
use csv::{Position, ReaderBuilder, StringRecord};
use rustc_hash::FxHashMap;
use serde::de::IgnoredAny;

use crate::saved::{Format, Parsed};
use crate::tool::Tool;
use gather::Gathered;
use record::Record;

pub(crate) const TOOL: Tool = Tool {
    name: "csv",
    text: Some(Format {
        recognises: |text| is_json(text) || delimiter(text).is_some(),
        read,
    }),
    hint: |head| {
        let mut lines = head.lines().filter(|line| !line.trim().is_empty());
        let has_title = lines.position(|line| delimiter(line).is_some())? > 0;
        has_title.then_some(
            "the names of the columns must be in the first line; remove what is above them",
        )
    },
    ..Tool::PLAIN
};

const NEEDED: [&str; 3] = ["case", "metric", "value"];

fn read(path: &Path, text: &str) -> Result<Parsed, Error> {
    let mut gathered = Gathered::default();
    match delimiter(text) {
        Some(delimiter) => read_csv(path, text, delimiter, &mut gathered)?,
        None => read_json(path, text, &mut gathered)?,
    }
    Ok(Parsed {
        run: Some(gathered.finish(path)),
        ..Parsed::default()
    })
}

/// What separates the columns, if the first line names those that are needed.
fn delimiter(text: &str) -> Option<u8> {
    let header = text.trim_start().split(['\n', '\r']).next()?;
    let has_columns = |&mark: &u8| {
        let names = || {
            header
                .split(char::from(mark))
                .map(|it| it.trim_matches([' ', '"']))
        };
        (NEEDED.iter()).all(|needed| names().any(|name| name.eq_ignore_ascii_case(needed)))
    };
    b",;\t".iter().copied().find(has_columns)
}

fn is_json(text: &str) -> bool {
    let items = text.trim_start().strip_prefix('[').unwrap_or_default();
    let mut items = serde_json::Deserializer::from_str(items).into_iter();
    let has_keys =
        |keys: FxHashMap<String, IgnoredAny>| NEEDED.iter().all(|&it| keys.contains_key(it));
    items.next().is_some_and(|first| first.is_ok_and(has_keys))
}

fn read_csv(path: &Path, text: &str, delimiter: u8, gathered: &mut Gathered) -> Result<(), Error> {
    let mut reader = ReaderBuilder::new();
    reader
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true);
    let mut reader = reader.from_reader(text.as_bytes());
    let (mut row, mut columns) = (StringRecord::new(), None);
    while (reader.read_record(&mut row)).map_err(|cause| Error::invalid(path, None, cause))? {
        if row.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        let Some((header, columns)) = &columns else {
            columns = Some((row.clone(), record::Columns::new(&row)));
            continue;
        };
        let added = match (row.len(), header.len()) {
            // Files that were put one after another repeat it.
            _ if row == *header => Ok(()),
            (cells, names) if cells != names => Err(format!("it has {cells} cells, not {names}")),
            _ => columns.record(&row).and_then(|it| gathered.add(it)),
        };
        added.map_err(|cause| {
            // The reader's place may be that of the blank lines before the row.
            let at = row.position().map_or(0, Position::byte) as usize;
            let start = text.len() - text[at..].trim_start_matches(['\r', '\n']).len();
            Error::invalid(path, Some(line_at(text, start)), cause)
        })?;
    }
    Ok(())
}

fn read_json(path: &Path, text: &str, gathered: &mut Gathered) -> Result<(), Error> {
    let items: Vec<&RawValue> =
        serde_json::from_str(text).map_err(|it| Error::json(path, 1, &it))?;
    for item in items.into_iter().map(RawValue::get) {
        let line = || line_at(text, item.as_ptr().addr() - text.as_ptr().addr());
        let record: Record =
            serde_json::from_str(item).map_err(|it| Error::json(path, line(), &it))?;
        (gathered.add(record)).map_err(|cause| Error::invalid(path, Some(line()), cause))?;
    }
    Ok(())
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count()
}
