//! What changed between two builds, and whether that should stop a merge.

mod change;
mod copies;
mod first_release;
mod judge;
mod renames;
mod signature;
mod words;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

pub use self::change::{Change, Figures, Status, Subject};
use self::copies::Batch;
use self::renames::Matcher;
pub use self::renames::Rename;
pub use self::words::notable;
use crate::{Error, Inventory, Kernel, Launch, Target};

/// Which kernels are compared, and with which.
#[derive(Clone, Copy, Default)]
pub struct Matching<'a> {
    /// Rules for names that are gone. They are tried before the names are matched by their parts.
    pub renames: &'a [Rename],
    /// Keeps the kernels for whose stored name, old or new, this is true.
    pub keep: Option<&'a dyn Fn(&str) -> bool>,
}

/// The comparison of two builds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Diff {
    /// Every difference, the gravest first.
    pub changes: Vec<Change>,
    /// The kernels that were compared, on the old side and on the new.
    pub kernels: [usize; 2],
    /// The kernels whose code may have changed unseen, as a side has no hash of it.
    pub without_code: usize,
    /// The rules that paired no kernels.
    pub unused_renames: Vec<Rename>,
}

/// Every difference, the gravest first. [`Diff::new`] takes rules, and tells more.
pub fn diff(old: &Inventory, new: &Inventory) -> Result<Vec<Change>, Error> {
    Diff::new(old, new, Matching::default()).map(|diff| diff.changes)
}

/// The kernels of one target, by name.
type ByName<'a> = FxHashMap<&'a str, Batch<'a>>;

impl Diff {
    /// Matches kernels on name and target, follows those that were renamed, and judges their figures.
    pub fn new(old: &Inventory, new: &Inventory, matching: Matching) -> Result<Self, Error> {
        let launch = common_launch(old, new)?;
        let mut targets: FxHashMap<Option<&Target>, ByName> = FxHashMap::default();
        for (side, (own, other)) in [(old, new), (new, old)].into_iter().enumerate() {
            for (kernel, target) in first_release::kernels(own, other) {
                targets
                    .entry(target)
                    .or_default()
                    .entry(&kernel.name)
                    .or_default()[side]
                    .push(kernel);
            }
        }
        let mut diff = Self::default();
        let mut matcher = Matcher::new(matching.renames);
        for mut kernels in targets.into_values() {
            follow_renames(&mut kernels, &mut matcher);
            let has_both_sides =
                (0..2).all(|side| kernels.values().any(|batch| !batch[side].is_empty()));
            if let Some(keep) = matching.keep {
                kernels.retain(|_, batch| {
                    batch
                        .iter()
                        .flat_map(|side| side.first())
                        .any(|kernel| keep(&kernel.name))
                });
            }
            let counts = [0, 1].map(|side| kernels.values().map(|batch| batch[side].len()).sum());
            diff.kernels = [0, 1].map(|side| diff.kernels[side] + counts[side]);
            if has_both_sides {
                kernels
                    .into_values()
                    .for_each(|batch| diff.kernel(batch, &launch));
            } else if let Some(first) = kernels
                .values()
                .flatten()
                .flatten()
                .min_by_key(|kernel| &kernel.file)
            {
                diff.changes
                    .push(Change::of_target(first, counts[0], counts[1]));
                kernels
                    .values()
                    .for_each(|[_, new]| judge::newcomer(new, &mut diff.changes));
            }
        }
        diff.changes.sort_unstable();
        diff.changes.dedup();
        let rules = matching.renames.iter().zip(matcher.used);
        diff.unused_renames = rules
            .filter(|(_, used)| !used)
            .map(|(rule, _)| rule.clone())
            .collect();
        Ok(diff)
    }

    /// Compares the copies of one kernel.
    fn kernel(&mut self, all: Batch, launch: &Launch) {
        let (Some(&before), Some(&now)) = (all[0].first(), all[1].first()) else {
            return self.came_or_went(&all[0], &all[1]);
        };
        let first = self.changes.len();
        let is_outdated = all.iter().flatten().any(|copy| copy.is_outdated());
        let batches = copies::pair(all);
        if is_outdated {
            let updated = Vec::from_iter(
                batches
                    .iter()
                    .map(|batch| first_release::update(batch, launch)),
            );
            self.batches(&Vec::from_iter(
                updated
                    .iter()
                    .map(|batch| batch.each_ref().map(Vec::from_iter)),
            ));
        } else {
            self.batches(&batches);
        }
        if before.name != now.name {
            self.changes
                .push(Change::of(now, Status::Changed, Subject::Name, None, None));
            for change in &mut self.changes[first..] {
                change.old_name = Some(before.name.clone());
            }
        }
    }

    fn batches(&mut self, batches: &[Batch]) {
        for [old, new] in batches {
            let is_triton = old.iter().chain(new).any(|copy| copy.triton.is_some());
            // Each configuration is a kernel of its own, whereas mere copies may come and go.
            if is_triton && (old.is_empty() || new.is_empty()) {
                self.came_or_went(old, new);
                continue;
            }
            if is_triton && new.len() < old.len() {
                let lost = Change::of_presence(old[0], old.len(), new.len());
                self.changes.push(Change {
                    config: None,
                    figures: None,
                    ..lost
                });
            }
            if old.iter().chain(new).any(|copy| copy.code_hash.is_none()) {
                self.without_code += new.len();
            }
            if old.is_empty() && !new.is_empty() {
                // Added copies are held to all the old ones, which cancel against themselves.
                let old = Vec::from_iter(batches.iter().flat_map(|[old, _]| old).copied());
                judge::copies(&old, &[&old[..], new].concat(), &mut self.changes);
            } else {
                judge::copies(old, new, &mut self.changes);
            }
        }
    }

    /// One side is empty.
    fn came_or_went(&mut self, old: &[&Kernel], new: &[&Kernel]) {
        let is_copy = |a: &&Kernel, b: &&Kernel| a.triton.is_none() && b.triton.is_none();
        for copies in old.chunk_by(is_copy) {
            self.changes
                .push(Change::of_presence(copies[0], copies.len(), 0));
        }
        for copies in new.chunk_by(is_copy) {
            self.changes
                .push(Change::of_presence(copies[0], 0, copies.len()));
            judge::newcomer(copies, &mut self.changes);
        }
    }
}

/// Files the old copies of each renamed kernel under its new name.
fn follow_renames(kernels: &mut ByName, matcher: &mut Matcher) {
    let (mut gone, mut come, mut kept) = (Vec::new(), Vec::new(), Vec::new());
    for (&name, [old, new]) in &*kernels {
        match (old.is_empty(), new.is_empty()) {
            (_, true) => gone.push(name),
            (true, _) => come.push(name),
            _ => kept.push(name),
        }
    }
    if gone.is_empty() || come.is_empty() {
        return;
    }
    for [old, new] in matcher.pair(&gone, &come, &kept) {
        let [copies, _] = kernels.remove(gone[old]).unwrap_or_default();
        kernels.entry(come[new]).or_default()[0] = copies;
    }
}

/// What the occupancy of both sides assumes.
fn common_launch(old: &Inventory, new: &Inventory) -> Result<Launch, Error> {
    let models = [old, new].map(|side| {
        let mut models = BTreeSet::new();
        models.extend(side.kernels().filter_map(|kernel| kernel.model.as_deref()));
        models
    });
    let launches = models.each_ref().map(|models| {
        let current = |&model: &&str| {
            Launch::from_model(model).map_or_else(|| model.to_owned(), |launch| launch.model())
        };
        BTreeSet::from_iter(models.iter().map(current))
    });
    if launches[0] == launches[1] || launches.iter().any(BTreeSet::is_empty) {
        let launch = models
            .iter()
            .flatten()
            .find_map(|model| Launch::from_model(model));
        return Ok(launch.unwrap_or_default());
    }
    let [old, new] = models.map(|models| Vec::from_iter(models).join("; "));
    Err(Error::Models { old, new })
}
