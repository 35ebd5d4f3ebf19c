//! A value for each distinct line.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use xxhash_rust::xxh3::xxh3_128;

use super::Line;
use super::line::Form;

/// Keeps a value for each distinct command, so that a log's repeats are worked on once.
///
/// Lines are the same if their commands are written the same, whatever stands in front of them,
/// or if they are left out for the same reason.
#[derive(Debug)]
pub struct Memo<T> {
    /// A digest stands for the text. Comparing a log's long lines would take most of the time.
    values: IndexMap<(Form, u128), T, FxBuildHasher>,
    bytes: usize,
}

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
        let digest = line.left_out().map_or_else(|| xxh3_128(line.text), |_| 0);
        self.values.entry((line.form, digest)).or_insert_with(|| {
            self.bytes += line.text.len() + size_of::<(Form, u128, T, usize, usize)>();
            make()
        })
    }

    /// About how much memory it takes, if each value holds as much text as its line.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &T> {
        self.values.values()
    }
}
