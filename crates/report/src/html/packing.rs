//! Short forms for what a large page would otherwise repeat a million times.

use benchforge_results::Results;
use compact_str::CompactString;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Serialize, Serializer};

/// The first names stand whole, so that an ordinary page can be searched as text.
const WHOLE_NAMES: usize = 10_000;

/// Each distinct text once, as `[text, numbers…]`, for others to point at.
#[derive(Default)]
pub(super) struct Texts(IndexMap<CompactString, Box<[f32]>, FxBuildHasher>);

impl Texts {
    /// The index of a text. The numbers, which sort and draw it, are those of its first use.
    pub fn add(&mut self, text: &str, numbers: &[f64]) -> u32 {
        // JSON has no infinity.
        let finite = |&number: &f64| (number as f32).clamp(f32::MIN, f32::MAX);
        let known = self.0.get_index_of(text);
        let add = || {
            (self.0)
                .insert_full(text.into(), numbers.iter().map(finite).collect())
                .0
        };
        known.unwrap_or_else(add) as u32
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_blank(&self) -> bool {
        self.0.keys().all(CompactString::is_empty)
    }
}

impl Serialize for Texts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(
            self.0
                .iter()
                .map(|(text, numbers)| (text.as_str(), numbers)),
        )
    }
}

/// Indexes, each written as the step from the one before.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub(super) struct Steps {
    steps: Vec<i32>,
    #[serde(skip)]
    last: usize,
}

impl Steps {
    pub fn push(&mut self, index: usize) {
        self.steps.push(index as i32 - self.last as i32);
        self.last = index;
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }
}

/// The names of all cases, each as how much it shares with the one before, and the rest.
pub(super) struct Names<'a>(pub &'a Results);

impl Serialize for Names<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut previous = "";
        serializer.collect_seq(self.0.cases.keys().enumerate().map(|(index, name)| {
            // In ASCII, the script counts as we do.
            let pairs = name.bytes().zip(previous.bytes());
            let is_shared = |(a, b): &(u8, u8)| index >= WHOLE_NAMES && a == b && a.is_ascii();
            let shared = pairs.take_while(is_shared).count();
            previous = name;
            (shared, &name[shared..])
        }))
    }
}
