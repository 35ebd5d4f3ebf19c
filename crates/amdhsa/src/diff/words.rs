//! What a person is told of a comparison.

use std::fmt;

use rustc_hash::FxHashSet;

use super::change::{Change, Figures, Status, Subject};
use crate::demangle;

/// The changes that bear on the gate. Of the harmless ones, these are only those that may explain
/// why their kernel fails.
pub fn notable(changes: &[Change]) -> Vec<&Change> {
    let kernel = |index: usize| {
        let change = &changes[index];
        (&change.name, &change.target, &change.file)
    };
    let all = || changes.iter().enumerate();
    let failing = all().filter(|(_, change)| change.status < Status::Allowed);
    let failing: FxHashSet<_> = failing.map(|(index, _)| kernel(index)).collect();
    let is_notable = |&(index, change): &(usize, &Change)| {
        let is_code = matches!(change.what, Subject::CodeBytes | Subject::CodeHash);
        change.status != Status::Changed || (!is_code && failing.contains(&kernel(index)))
    };
    all().filter(is_notable).map(|(_, change)| change).collect()
}

impl Change {
    /// The kernel as people read it, with its configuration, and with its figures or its old name.
    pub fn kernel_in_words(&self) -> String {
        let mut name = self
            .name
            .as_deref()
            .map_or("(all)".into(), demangle)
            .into_owned();
        name.extend(self.config.iter().map(|config| format!(" [{config}]")));
        match (&self.figures, &self.old_name) {
            (Some(figures), _) => format!("{name}: {figures}"),
            (_, Some(old)) if self.what == Subject::Name => {
                format!("{name}, was {}", demangle(old))
            }
            _ => name,
        }
    }
}

/// Such as `occupancy 8, vgprs 24, sgprs 30, lds 0, scratch 0, spills 0/?`.
impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            ("occupancy ", self.occupancy),
            (", vgprs ", self.vgprs),
            (", sgprs ", self.sgprs),
            (", lds ", self.lds_bytes),
            (", scratch ", self.scratch_bytes),
            (", spills ", self.vgpr_spills),
            ("/", self.sgpr_spills),
        ];
        parts.iter().try_for_each(|(label, figure)| match figure {
            Some(figure) => write!(f, "{label}{figure}"),
            None => write!(f, "{label}?"),
        })
    }
}
