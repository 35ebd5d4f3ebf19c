//! What a reader makes of one file.

use std::borrow::Cow;
use std::path::Path;

use benchforge_results::{Description, Error, Machine, Outcome, Results};
use rustc_hash::FxHashMap;

/// The [tool](Results::tool) of results that were read from what `benchforge export` wrote.
pub const EXPORT: &str = "export";

/// A kind of text file that [`read`](crate::read) understands.
pub(crate) struct Format {
    pub recognises: fn(&str) -> bool,
    pub read: fn(&Path, &str) -> Result<Parsed, Error>,
}

/// What one file holds.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Parsed {
    /// What it says about the machine.
    pub machine: Machine,
    /// The program that was measured, where it names one.
    pub program: Option<String>,
    /// Each case's name and outcome. A name that repeats was measured by several processes.
    pub cases: Vec<(String, Outcome)>,
    /// What it says about cases, by their names, beyond what the names do.
    pub descriptions: Vec<(String, Description)>,
    /// In place of those, all of a file that may hold several variants. Its origin is optional.
    pub(crate) run: Option<Results>,
}

/// Tells apart the cases of one program or file that share a name.
#[derive(Debug, Default)]
pub(crate) struct CaseNames<'a>(FxHashMap<&'a str, usize>);

impl<'a> CaseNames<'a> {
    /// `name` the first time, then `name #2` and so on.
    pub fn next(&mut self, name: &'a str) -> Cow<'a, str> {
        match *self
            .0
            .entry(name)
            .and_modify(|count| *count += 1)
            .or_insert(1)
        {
            1 => name.into(),
            count => format!("{name} #{count}").into(),
        }
    }
}
