#![doc = include_str!("../README.md")]

mod case;
mod description;
mod direction;
mod error;
mod folder;
mod header;
mod journal;
mod measurement;
mod model;
mod record;
mod replace;
mod replay;
mod secrets;
mod text;
mod units;

use std::path::{Path, PathBuf};

pub use case::Case;
pub use description::{Described, Describer, Description, Input, Kernel, Shape};
pub use direction::Direction;
pub use error::Error;
pub use folder::{entries, journal_path, read_header, read_shard};
pub use header::{
    Exceptions, FORMAT_VERSION, Header, Machine, Program, Revision, Rounds, Shard, UsedFile,
    Variant,
};
/// The map of [`Results::cases`].
pub use indexmap::IndexMap;
pub use journal::{Journal, lock};
pub use measurement::{Failure, Measurement, Metric, Outcome, Value, median};
pub use model::{Origin, Results};
pub use record::Number;
pub use replace::replace_file;
pub use secrets::{Secrets, redact};
/// The JSON of [`Measurement::detail`].
pub use serde_json::value::RawValue;
pub use text::{is_formula, open_text};
pub use units::{convert, usual_unit};

/// Whether `path` is a journal, or a folder that holds one.
pub fn is_run(path: &Path) -> Result<bool, Error> {
    Ok(!journals_at(path)?.is_empty())
}

/// Reads a results folder with all its shards, or one journal.
pub fn read(path: impl AsRef<Path>) -> Result<Results, Error> {
    let path = path.as_ref();
    match journals_at(path)?.as_slice() {
        [] => Err(Error::invalid(path, None, "holds no run of benchforge")),
        journals => folder::read_journals(path, journals),
    }
}

fn journals_at(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if path.metadata().map_err(Error::io(path))?.is_dir() {
        return folder::journals(path);
    }
    let is_journal = path.extension().is_some_and(|ending| ending == "jsonl");
    Ok(Vec::from_iter(is_journal.then(|| path.to_owned())))
}
