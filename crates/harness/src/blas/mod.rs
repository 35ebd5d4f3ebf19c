//! The output of `rocblas-bench` and `hipblaslt-bench`, live or saved.

pub(crate) mod found;
pub(crate) mod table;

use std::path::Path;

use benchforge_results::{Error, Shape};

use crate::saved::{Format, Parsed};
use crate::tool::Tool;

pub(crate) const TOOL: Tool = Tool {
    name: "blas",
    text: Some(Format {
        recognises: |text| text.split(['\n', '\r']).any(table::is_header),
        read: saved,
    }),
    describe: |names, _, take| names.iter().for_each(|name| take(found::describe(name))),
    in_turns: "boo-commands run --baseline BASE_CLIENT --driver NEW_CLIENT FILE",
    ..Tool::PLAIN
};

/// A row is named by all of its problem, as files with other rows may be read beside it.
fn saved(path: &Path, text: &str) -> Result<Parsed, Error> {
    let rows = table::rows(text).map_err(|fault| Error::invalid(path, Some(fault.line), fault))?;
    let case = |row: &table::Row| (Shape::of(row.problem()).label.to_string(), row.outcome());
    Ok(Parsed {
        cases: rows.iter().map(case).collect(),
        ..Parsed::default()
    })
}
