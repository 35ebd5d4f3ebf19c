//! The gate: which figures of a kernel moved, and what each move means.

use super::change::{Change, Status, Subject};
use crate::Kernel;
use crate::kernel::USUAL_WORKGROUP_SIZE;
use crate::triton::lacks_its_lds;

#[derive(Clone, Copy)]
struct Measure {
    subject: Subject,
    figure: fn(&Kernel) -> Option<u32>,
}

const fn measure(subject: Subject, figure: fn(&Kernel) -> Option<u32>) -> Measure {
    Measure { subject, figure }
}

const OCCUPANCY: Measure = measure(Subject::Occupancy, |kernel| kernel.occupancy);
const USUAL_OCCUPANCY: Measure = measure(Subject::Occupancy, |kernel| {
    let stated = kernel
        .occupancy
        .filter(|_| kernel.workgroup_size == Some(USUAL_WORKGROUP_SIZE));
    kernel.occupancy_at_256.or(stated)
});
/// Anything above zero is a fault.
const WASTE: [Measure; 4] = [
    measure(Subject::VgprSpills, |kernel| kernel.vgpr_spills),
    measure(Subject::SgprSpills, |kernel| kernel.sgpr_spills),
    measure(Subject::ScratchBytes, |kernel| kernel.scratch_bytes),
    measure(Subject::DynamicStack, |kernel| {
        Some(kernel.dynamic_stack.into())
    }),
];
/// These matter only through occupancy.
const RESOURCES: [Measure; 4] = [
    measure(Subject::Vgprs, |kernel| kernel.vgprs),
    measure(Subject::Agprs, |kernel| kernel.agprs),
    measure(Subject::Sgprs, |kernel| kernel.sgprs),
    measure(Subject::LdsBytes, |kernel| kernel.lds_bytes),
];
const CODE_BYTES: Measure = measure(Subject::CodeBytes, |kernel| kernel.code_bytes);

/// A figure before, and the copy that has another now.
type Move<'a> = (Option<u32>, &'a Kernel);

impl Measure {
    /// The worst figures have the lowest rank, and unknown ones the highest.
    fn rank(self, figure: Option<u32>) -> i64 {
        let sign = if self.subject == Subject::Occupancy {
            1
        } else {
            -1
        };
        figure.map_or(i64::MAX, |figure| sign * i64::from(figure))
    }

    fn worst_first<'a>(self, copies: &[&'a Kernel]) -> Vec<(i64, &'a Kernel)> {
        let mut ranked = Vec::from_iter(
            copies
                .iter()
                .map(|&copy| (self.rank((self.figure)(copy)), copy)),
        );
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked
    }

    /// Nothing tells these copies apart, so equal figures cancel, and the rest are paired from the worst down.
    fn moves<'a>(self, old: &[&Kernel], new: &[&'a Kernel]) -> Vec<Move<'a>> {
        let figure = |copy: &&Kernel| (self.figure)(copy);
        if old.iter().map(figure).eq(new.iter().map(figure)) {
            return Vec::new();
        }
        let old = self.worst_first(old);
        let mut unmatched = old.iter().peekable();
        let (mut gone, mut come) = (Vec::new(), Vec::new());
        for (rank, copy) in self.worst_first(new) {
            while let Some(worse) = unmatched.next_if(|old| old.0 < rank) {
                gone.push(worse);
            }
            if unmatched.next_if(|old| old.0 == rank).is_none() {
                come.push((rank, copy));
            }
        }
        let mut gone = gone.into_iter().chain(unmatched);
        // An added copy is no news if one like it was there, and else is held to the worst that was.
        let pair = |(rank, copy)| {
            let is_news = || old.binary_search_by_key(&rank, |old| old.0).is_err();
            let (_, before) = gone.next().or_else(|| old.first().filter(|_| is_news()))?;
            Some((figure(before), copy))
        };
        come.into_iter().filter_map(pair).collect()
    }

    /// A change for each figure that moved, not yet judged.
    fn changes(self, old: &[&Kernel], new: &[&Kernel]) -> impl Iterator<Item = Change> {
        self.moves(old, new).into_iter().map(move |(old, copy)| {
            Change::of(
                copy,
                Status::Changed,
                self.subject,
                old,
                (self.figure)(copy),
            )
        })
    }

    fn judged(self, change: Change) -> Change {
        let status = match (change.old, change.new) {
            (old @ Some(_), new @ Some(_)) if self.rank(new) < self.rank(old) => Status::Regressed,
            (Some(_), Some(_)) => Status::Improved,
            (None, Some(0)) => Status::Changed,
            _ => Status::Unconfirmed,
        };
        Change { status, ..change }
    }
}

/// A kernel that was not there before may waste nothing.
pub fn newcomer(copies: &[&Kernel], changes: &mut Vec<Change>) {
    for measure in WASTE {
        let worst = copies
            .iter()
            .map(|&copy| ((measure.figure)(copy), copy))
            .max_by_key(|&(figure, _)| figure);
        if let Some((figure @ Some(1..), copy)) = worst {
            changes.push(Change::of(
                copy,
                Status::Regressed,
                measure.subject,
                None,
                figure,
            ));
        }
    }
}

/// Compares copies of one kernel that nothing tells apart.
pub fn copies(old: &[&Kernel], new: &[&Kernel], changes: &mut Vec<Change>) {
    let first = changes.len();
    for measure in [OCCUPANCY].into_iter().chain(WASTE) {
        changes.extend(measure.changes(old, new).map(|it| measure.judged(it)));
    }
    for measure in RESOURCES {
        changes.extend(measure.changes(old, new));
    }
    let both = || old.iter().chain(new);
    let is_drop =
        |change: &Change| (change.status, change.what) == (Status::Regressed, Subject::Occupancy);
    if !changes[first..].iter().any(is_drop) && both().any(|copy| copy.occupancy_at_256.is_some()) {
        let moved = USUAL_OCCUPANCY.changes(old, new);
        let drops = moved.map(|it| USUAL_OCCUPANCY.judged(it)).filter(is_drop);
        changes.extend(drops.map(|drop| Change {
            workgroup_size: Some(USUAL_WORKGROUP_SIZE),
            ..drop
        }));
    }
    let takes_more = |change: &&Change| {
        matches!(
            change.what,
            Subject::Vgprs | Subject::Sgprs | Subject::LdsBytes
        ) && (change.new.is_none() || change.new > change.old)
    };
    let may_take_more = |copy: &&&Kernel| {
        let is_same = |it: &&Kernel| it.code_hash.is_some() && it.code_hash == copy.code_hash;
        lacks_its_lds(copy) && !old.iter().any(is_same)
    };
    if both().all(|copy| copy.occupancy.is_none()) && !changes[first..].iter().any(is_drop) {
        let (status, what) = (Status::Unconfirmed, Subject::Occupancy);
        let doubt = match changes[first..].iter().find(takes_more) {
            Some(grown) => Some(Change {
                status,
                what,
                old: None,
                new: None,
                ..grown.clone()
            }),
            None => (new.iter().find(may_take_more))
                .map(|copy| Change::of(copy, status, what, None, None)),
        };
        changes.extend(doubt);
    }
    if both().all(|copy| copy.code_hash.is_some()) {
        code(old, new, changes);
    }
}

fn code(old: &[&Kernel], new: &[&Kernel], changes: &mut Vec<Change>) {
    changes.extend(CODE_BYTES.changes(old, new));
    let mut hashes = Vec::from_iter(old.iter().map(|copy| copy.code_hash));
    hashes.sort_unstable();
    let changed = new
        .iter()
        .filter(|copy| hashes.binary_search(&copy.code_hash).is_err());
    changes.extend(
        changed.map(|copy| Change::of(copy, Status::Changed, Subject::CodeHash, None, None)),
    );
}
