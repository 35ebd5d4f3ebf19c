//! A value for each distinct line.

use std::hash::BuildHasher;

use indexmap::IndexMap;
use indexmap::map::raw_entry_v1::{RawEntryApiV1, RawEntryMut};
use rustc_hash::FxBuildHasher;

use super::Line;
use super::line::Form;

/// Keeps a value for each distinct command, so that a log's repeats are worked on once.
///
/// Lines are the same if their commands are written the same, whatever stands in front of them,
/// or if they are left out for the same reason.
#[derive(Debug)]
pub struct Memo<T> {
    values: IndexMap<Key, T, FxBuildHasher>,
    bytes: usize,
}

type Key = (Form, Box<[u8]>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self {
            values: IndexMap::default(),
            bytes: 0,
        }
    }
}

impl<T> Memo<T> {
    /// The value for `line`, which `make` gives the first time.
    pub fn get_or_insert_with(&mut self, line: &Line, make: impl FnOnce() -> T) -> &mut T {
        let is_command = line.left_out().is_none();
        let hash = FxBuildHasher.hash_one((line.form, is_command.then_some(line.text)));
        let is_same =
            |(form, text): &Key| *form == line.form && (!is_command || **text == *line.text);
        match self.values.raw_entry_mut_v1().from_hash(hash, is_same) {
            RawEntryMut::Occupied(known) => known.into_mut(),
            RawEntryMut::Vacant(new) => {
                self.bytes += line.text.len() + size_of::<(Key, T, usize, usize)>();
                new.insert_hashed_nocheck(hash, (line.form, line.text.into()), make())
                    .1
            }
        }
    }

    /// About how much memory it takes, without what the values point to.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Form, &[u8], &T)> {
        self.values
            .iter()
            .map(|((form, text), value)| (*form, &**text, value))
    }
}
