//! Packages and archives, read like folders and never unpacked to disk.

mod budget;
mod iree;
mod unpack;

use std::path::Path;

use self::budget::Budget;
use self::unpack::{Member, Unpacker};
use crate::built::Source;
use crate::gather::gather;
use crate::magic::Format;
use crate::outcome::Outcome;
use crate::parallel::in_parallel;
use crate::text::{Texts, without_dots};
use crate::{Error, Inventory, Options, assembly, ending};

/// A damaged package is an error. A damaged file in a sound one is among the inventory's errors.
pub(crate) fn read(
    path: &Path,
    format: Format,
    source: Source,
    options: &Options,
) -> Result<Inventory, Error> {
    let budget = Budget::new(source.len());
    let members = Unpacker { budget, options }.package(path, format, source, 0)?;
    let mut texts = Texts::default();
    let mut outcomes = Vec::new();
    let mut sources = Vec::new();
    for member in members {
        match member {
            Member::Read(outcome) => outcomes.push(outcome),
            Member::Text(path, text) => {
                if ending::is_assembly(&path, &text) {
                    sources.push(path.clone());
                } else {
                    outcomes.push(Outcome::other(&path));
                }
                texts.in_package.insert(without_dots(&path), text);
            }
        }
    }
    // Assembly comes last, when all that it may include is at hand.
    outcomes.extend(in_parallel(&sources, |path| {
        let text = texts.in_package[&without_dots(path)].clone();
        assembly::read(path, text, options, &texts)
    }));
    Ok(gather(outcomes, &texts, &options.launch))
}
