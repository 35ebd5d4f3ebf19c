//! Telling from one or two processes at which of two known levels a revision is.
//!
//! A glance sets values against others that were measured earlier, so a change in the machine's
//! speed can mislead it. It therefore only chooses where to look, and never blames a commit.

use benchforge_compare::statistics::median;
use benchforge_compare::worsening;

use super::evidence::{Evidence, Shows};
use super::lab::Suspect;

/// With more rounds than this, measuring the revisions alternately costs little more.
const MAX_ROUNDS: u32 = 3;
/// A value is at a level if it is off by at most this share of the gap between the two levels,
const SHARE_OF_GAP: f64 = 0.4;
/// and by at most this share of the threshold, so that no second culprit hides there.
const SHARE_OF_THRESHOLD: f64 = 0.8;
/// How many times the usual error of a glance must fit into that tolerance.
const MARGIN: f64 = 1.5;

/// How many rounds tell these two levels apart, unless the noise is too large for a glance.
pub(super) fn rounds(suspect: &Suspect, levels: [&[f64]; 2]) -> Option<u32> {
    let mut deviations = Vec::new();
    for values in &suspect.values {
        let typical = median(values).value;
        let deviation = |&it: &f64| {
            if it == typical {
                0.0
            } else {
                (it / typical - 1.0).abs()
            }
        };
        deviations.extend(values.iter().map(deviation));
    }
    deviations.sort_by(f64::total_cmp);
    // A few outliers cost only the glances that they hit.
    let error = MARGIN * deviations.get(deviations.len() * 3 / 4)?;
    let tolerance = tolerance(suspect, levels);
    (1..=MAX_ROUNDS).find(|&rounds| error < tolerance * f64::from(rounds).sqrt())
}

/// The evidence before and after the middle revision, if that is plainly at one of the levels.
pub(super) fn place(suspect: &Suspect, [old, middle, new]: [&[f64]; 3]) -> Option<Vec<Evidence>> {
    let tolerance = tolerance(suspect, [old, new]);
    let parts = [[old, middle], [middle, new]].map(|[old, new]| {
        let change = worsening(old, new, suspect.direction);
        let is_level = change.value.abs() <= tolerance;
        let shows = if is_level {
            Shows::Level
        } else {
            Shows::Slower
        };
        Evidence { change, shows }
    });
    (parts[0].shows != parts[1].shows).then(|| parts.into())
}

fn tolerance(suspect: &Suspect, [old, new]: [&[f64]; 2]) -> f64 {
    let gap = worsening(old, new, suspect.direction).value;
    (SHARE_OF_GAP * gap).min(SHARE_OF_THRESHOLD * suspect.threshold)
}
