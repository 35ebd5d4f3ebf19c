//! A value for each distinct line.

use std::hash::{Hash, Hasher};

use indexmap::{Equivalent, IndexMap};
use rustc_hash::FxBuildHasher;

use super::Line;
use super::line::Form;

/// Keeps a value for each distinct command, so that a log's repeats are worked on once.
///
/// Lines are the same if their commands are written the same, whatever stands in front of them,
/// or if they are left out for the same reason.
#[derive(Debug)]
pub struct Memo<T> {
    values: IndexMap<Key<Box<[u8]>>, T, FxBuildHasher>,
    bytes: usize,
}

#[derive(Debug)]
struct Key<Text>(Form, Text);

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
        let index = self
            .values
            .get_index_of(&Key(line.form, line.text))
            .unwrap_or_else(|| {
                self.bytes += line.text.len() + size_of::<(Key<Box<[u8]>>, T, usize, usize)>();
                self.values
                    .insert_full(Key(line.form, line.text.into()), make())
                    .0
            });
        &mut self.values[index]
    }

    /// About how much memory it takes, without what the values point to.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Form, &[u8], &T)> {
        self.values
            .iter()
            .map(|(Key(form, text), value)| (*form, &**text, value))
    }
}

impl<Text: AsRef<[u8]>> Key<Text> {
    fn identity(&self) -> (Form, &[u8]) {
        match self.0 {
            Form::Command(_) => (self.0, self.1.as_ref()),
            Form::LeftOut(_) => (self.0, &[]),
        }
    }
}

impl<Text: AsRef<[u8]>> Hash for Key<Text> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl PartialEq for Key<Box<[u8]>> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Key<Box<[u8]>> {}

impl Equivalent<Key<Box<[u8]>>> for Key<&[u8]> {
    fn equivalent(&self, other: &Key<Box<[u8]>>) -> bool {
        self.identity() == other.identity()
    }
}
