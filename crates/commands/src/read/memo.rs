//! A value for each distinct line.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use xxhash_rust::xxh3::xxh3_128;

use super::Line;

/// Keeps a value for each distinct command, so that a log's repeats are worked on once.
///
/// Lines are the same if their commands are written the same, whatever stands in front of them,
/// or if they are left out for the same reason.
#[derive(Debug)]
pub struct Memo<T> {
    /// A digest stands for the text. Comparing a log's long lines would take most of the time.
    values: FxHashMap<u128, T>,
    bytes: usize,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self {
            values: FxHashMap::default(),
            bytes: 0,
        }
    }
}

impl<T> Memo<T> {
    /// The value for `line`, which `make` gives the first time.
    pub fn get_or_insert_with(&mut self, line: &Line, make: impl FnOnce() -> T) -> &mut T {
        let digest = line.left_out().map_or_else(|| xxh3_128(line.text), |_| 0);
        let form = u128::from(FxBuildHasher.hash_one(line.form));
        self.values.entry(digest ^ form).or_insert_with(|| {
            self.bytes += line.text.len() + size_of::<(u128, T, Line)>();
            make()
        })
    }

    /// About how much memory it takes, if each value holds as much text as its line.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
