//! The cases that gave no value, and why.

use benchforge_results::Results;

use crate::finding::describe;
use crate::names::natural_order;
use crate::side::{Side, is_sound};

/// A case that one variant failed or skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trouble<'a> {
    /// The case's name.
    pub case: &'a str,
    /// An index into the results' variants.
    pub variant: usize,
    /// Whether it failed. Otherwise it was skipped.
    pub failed: bool,
    /// The cause, in one line.
    pub cause: &'a str,
    /// The file with the job's output, relative to the results folder.
    pub log: Option<&'a str>,
}

impl<'a> Trouble<'a> {
    /// Every failure and skip, by case in natural order and then by variant.
    pub fn all(results: &'a Results) -> Vec<Self> {
        let mut troubles = Vec::new();
        for (case, measurements) in &results.cases {
            if !is_sound(measurements) {
                let sides = Side::all(measurements, results.variants.len());
                let sides = sides.iter().enumerate();
                troubles.extend(sides.filter_map(|(variant, side)| Self::of(case, variant, side)));
            }
        }
        troubles.sort_by(|a, b| natural_order(a.case, b.case));
        troubles
    }

    fn of(case: &'a str, variant: usize, side: &Side<'a>) -> Option<Self> {
        let mut gated = side.samples.values().filter(|sample| sample.metric.gate);
        let failed = side.failure.is_some() || gated.any(|sample| !sample.is_finite());
        Some(Self {
            case,
            variant,
            failed,
            cause: failed.then(|| describe(side.failure)).or(side.skipped)?,
            log: side.failure.and_then(|failure| failure.log.as_deref()),
        })
    }
}
