//! What the values at two revisions say about the commits between them.

use benchforge_compare::statistics::{Estimate, mann_whitney};
use benchforge_compare::worsening;

use super::lab::Suspect;

/// A slowdown just beyond the threshold is followed even where its main part reads just below.
const MAIN_SHARE: f64 = 0.75;
/// The chance that noise alone sets a commit and its parent so far apart, at one look.
const BLAME_P_VALUE: f64 = 0.005;

/// A change, with what it shows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Evidence {
    pub change: Estimate,
    pub shows: Shows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shows {
    Slower,
    /// Confirmed to hold most of the slowdown, but not more than the threshold.
    Slight,
    /// Not slower by enough to hold a culprit.
    Level,
    Nothing,
}

/// How sure the search must be, and how many rounds it spends on that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Choosing where to look. A mistake costs time, and is found out later.
    Narrow,
    /// Looking again at commits that a few rounds had cleared.
    Review,
    /// Blaming a commit.
    Confirm,
}

impl Purpose {
    /// From this many rounds on, commits that are cleared stay so.
    pub const THOROUGH_ROUNDS: u32 = 12;

    /// The rounds before the first look, and in all. Each further look doubles them.
    pub fn rounds(self) -> (u32, u32) {
        match self {
            // The fewest that give a 90% interval.
            Self::Narrow => (3, 48),
            Self::Review => (Self::THOROUGH_ROUNDS, 48),
            // The fewest that can reach the p-value.
            Self::Confirm => (6, 96),
        }
    }
}

/// The smallest change that the search follows.
pub(super) fn bar(suspect: &Suspect) -> f64 {
    suspect.threshold.min(MAIN_SHARE * suspect.change.value)
}

/// Weighs sorted values. At the last look, the estimate decides what its interval cannot.
pub(super) fn weigh(
    suspect: &Suspect,
    [old, new]: [&[f64]; 2],
    purpose: Purpose,
    is_last_look: bool,
) -> Evidence {
    let (change, bar) = (worsening(old, new, suspect.direction), bar(suspect));
    let least = match purpose {
        _ if is_last_look => 0.0,
        Purpose::Confirm => suspect.threshold,
        Purpose::Narrow | Purpose::Review => bar / 2.0,
    };
    let is_significant = || purpose != Purpose::Confirm || mann_whitney(old, new) <= BLAME_P_VALUE;
    // No commit is blamed for a change that a comparison with its parent would let pass.
    let is_slight = purpose == Purpose::Confirm
        && (change.high <= suspect.threshold
            || (is_last_look && change.value <= suspect.threshold));
    let shows = if change.value > bar && (is_slight || change.low > least) && is_significant() {
        if is_slight {
            Shows::Slight
        } else {
            Shows::Slower
        }
    } else if change.high <= bar || (is_last_look && change.value <= bar) {
        Shows::Level
    } else {
        Shows::Nothing
    };
    Evidence { change, shows }
}
