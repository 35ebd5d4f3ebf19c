//! What changed between two builds, and whether that should stop a merge.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use crate::{Error, Inventory, Kernel, Target};

/// What a change is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Subject {
    /// A whole target came or went. The figures count its kernels.
    Target,
    /// A kernel came or went. The figures count its copies.
    Kernel,
    /// Waves on a SIMD.
    Occupancy,
    /// Spilled vector registers.
    VgprSpills,
    /// Spilled scalar registers.
    SgprSpills,
    /// Fixed scratch.
    ScratchBytes,
    /// 1 if scratch grows at run time.
    DynamicStack,
    /// Vector registers.
    Vgprs,
    /// Accumulation registers.
    Agprs,
    /// Scalar registers.
    Sgprs,
    /// Static LDS.
    LdsBytes,
}

impl Subject {
    pub(crate) const ALL: [Self; 11] = [
        Self::Target,
        Self::Kernel,
        Self::Occupancy,
        Self::VgprSpills,
        Self::SgprSpills,
        Self::ScratchBytes,
        Self::DynamicStack,
        Self::Vgprs,
        Self::Agprs,
        Self::Sgprs,
        Self::LdsBytes,
    ];

    fn figure(self, kernel: &Kernel) -> Option<u32> {
        match self {
            Self::Target | Self::Kernel => None,
            Self::Occupancy => kernel.occupancy,
            Self::VgprSpills => kernel.vgpr_spills,
            Self::SgprSpills => kernel.sgpr_spills,
            Self::ScratchBytes => kernel.scratch_bytes,
            Self::DynamicStack => Some(kernel.dynamic_stack.into()),
            Self::Vgprs => kernel.vgprs,
            Self::Agprs => kernel.agprs,
            Self::Sgprs => kernel.sgprs,
            Self::LdsBytes => kernel.lds_bytes,
        }
    }

    /// Whether anything above zero is a fault.
    fn is_waste(self) -> bool {
        matches!(
            self,
            Self::VgprSpills | Self::SgprSpills | Self::ScratchBytes | Self::DynamicStack
        )
    }

    /// The figures of a kernel's copies, the worst first and unknown ones last.
    fn worst_first(self, copies: &[&Kernel], figures: &mut Vec<Option<u32>>) {
        figures.clear();
        figures.extend(copies.iter().map(|kernel| self.figure(kernel)));
        figures.sort_unstable_by_key(|&figure| self.rank(figure));
    }

    fn rank(self, figure: Option<u32>) -> i64 {
        let sign = if self == Self::Occupancy { 1 } else { -1 };
        figure.map_or(i64::MAX, |figure| sign * i64::from(figure))
    }

    fn judge(self, old: Option<u32>, new: Option<u32>) -> Status {
        match (old, new) {
            _ if !self.is_waste() && self != Self::Occupancy => Status::Changed,
            (Some(_), Some(_)) if self.rank(new) < self.rank(old) => Status::Regressed,
            (Some(_), Some(_)) => Status::Improved,
            (None, Some(0)) => Status::Changed,
            _ => Status::Unconfirmed,
        }
    }

    /// The name that JSON uses.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Target => "target",
            Self::Kernel => "kernel",
            Self::Occupancy => "occupancy",
            Self::VgprSpills => "vgpr_spills",
            Self::SgprSpills => "sgpr_spills",
            Self::ScratchBytes => "scratch_bytes",
            Self::DynamicStack => "dynamic_stack",
            Self::Vgprs => "vgprs",
            Self::Agprs => "agprs",
            Self::Sgprs => "sgprs",
            Self::LdsBytes => "lds_bytes",
        }
    }
}

impl Serialize for Subject {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// What a change means, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Status {
    /// A kernel or target is gone.
    Lost,
    /// More spills or scratch, or lower occupancy.
    Regressed,
    /// It may have regressed, but one side's figure is unknown.
    Unconfirmed,
    /// One of the above, excused by an [`AllowList`](crate::AllowList).
    Allowed,
    /// Fewer spills, less scratch, or higher occupancy.
    Improved,
    /// A kernel or target was not there before.
    New,
    /// A figure that the gate does not judge.
    Changed,
}

impl Status {
    /// The name that JSON uses.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Lost => "lost",
            Self::Regressed => "regressed",
            Self::Unconfirmed => "unconfirmed",
            Self::Allowed => "allowed",
            Self::Improved => "improved",
            Self::New => "new",
            Self::Changed => "changed",
        }
    }
}

impl Serialize for Status {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// One difference between two builds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What it means.
    pub status: Status,
    /// The kernel, unless the change is to a whole target.
    pub name: Option<String>,
    /// The target.
    pub target: Option<Target>,
    /// What changed.
    pub what: Subject,
    /// The figure before.
    pub old: Option<u32>,
    /// The figure now.
    pub new: Option<u32>,
}

/// Every difference, the gravest first. Kernels are matched on name and target.
pub fn diff(old: &Inventory, new: &Inventory) -> Result<Vec<Change>, Error> {
    check_models(old, new)?;
    let mut kernels: FxHashMap<_, [Vec<&Kernel>; 2]> = FxHashMap::default();
    let mut targets: FxHashMap<_, [u32; 2]> = FxHashMap::default();
    for (side, inventory) in [old, new].into_iter().enumerate() {
        for kernel in inventory.kernels() {
            kernels.entry((&kernel.name, &kernel.target)).or_default()[side].push(kernel);
            targets.entry(&kernel.target).or_default()[side] += 1;
        }
    }
    let mut changes = Vec::new();
    for (&target, &[old, new]) in targets.iter().filter(|(_, counts)| counts.contains(&0)) {
        let status = if new == 0 { Status::Lost } else { Status::New };
        let (old, new) = (Some(old), Some(new));
        changes.push(Change {
            status,
            name: None,
            target: target.clone(),
            what: Subject::Target,
            old,
            new,
        });
    }
    let mut figures = Figures::default();
    for (&(name, target), [old, new]) in &kernels {
        let mut report = |status, what, old, new| {
            changes.push(Change {
                status,
                name: Some(name.clone()),
                target: target.clone(),
                what,
                old,
                new,
            });
        };
        if (old.is_empty() || new.is_empty()) && !targets[target].contains(&0) {
            let status = if new.is_empty() {
                Status::Lost
            } else {
                Status::New
            };
            report(
                status,
                Subject::Kernel,
                Some(old.len() as u32),
                Some(new.len() as u32),
            );
        }
        if !new.is_empty() {
            figures.compare(old, new, report);
        }
    }
    changes.sort_unstable();
    changes.dedup();
    Ok(changes)
}

fn check_models(old: &Inventory, new: &Inventory) -> Result<(), Error> {
    let [old, new] = [old, new].map(|side| {
        side.kernels()
            .filter_map(|kernel| kernel.model.as_deref())
            .fold(BTreeSet::new(), |mut models, model| {
                models.insert(model);
                models
            })
    });
    if old == new || old.is_empty() || new.is_empty() {
        return Ok(());
    }
    let [old, new] = [old, new].map(|models| Vec::from_iter(models).join("; "));
    Err(Error::Models { old, new })
}

/// One subject's figures for the copies of one kernel. The buffers serve every kernel in turn.
#[derive(Default)]
struct Figures {
    old: Vec<Option<u32>>,
    new: Vec<Option<u32>>,
}

impl Figures {
    fn compare(
        &mut self,
        old: &[&Kernel],
        new: &[&Kernel],
        mut report: impl FnMut(Status, Subject, Option<u32>, Option<u32>),
    ) {
        let mut takes_more = false;
        for subject in Subject::ALL {
            subject.worst_first(old, &mut self.old);
            subject.worst_first(new, &mut self.new);
            if old.is_empty() {
                if subject.is_waste() && self.new[0] > Some(0) {
                    report(Status::Regressed, subject, None, self.new[0]);
                }
            } else if self.old != self.new {
                for (before, after) in self.pairs(subject) {
                    report(subject.judge(before, after), subject, before, after);
                    takes_more |= after > before
                        && matches!(subject, Subject::Vgprs | Subject::Sgprs | Subject::LdsBytes);
                }
            }
        }
        if takes_more
            && old
                .iter()
                .chain(new)
                .all(|kernel| kernel.occupancy.is_none())
        {
            report(Status::Unconfirmed, Subject::Occupancy, None, None);
        }
    }

    /// Pairs the copies that changed. Nothing identifies a copy, as link order may change, so
    /// equal figures cancel, and the rest are paired from the worst down.
    fn pairs(&self, subject: Subject) -> Vec<(Option<u32>, Option<u32>)> {
        let mut unmatched = self.old.iter().copied().peekable();
        let (mut gone, mut come) = (Vec::new(), Vec::new());
        for &figure in &self.new {
            while let Some(worse) =
                unmatched.next_if(|&old| subject.rank(old) < subject.rank(figure))
            {
                gone.push(worse);
            }
            if unmatched.next_if_eq(&figure).is_none() {
                come.push(figure);
            }
        }
        let mut gone = gone.into_iter().chain(unmatched);
        // An added copy is no news if one like it was there, and else is held to the worst that was.
        let pair = |figure| {
            let is_news = || {
                self.old
                    .binary_search_by_key(&subject.rank(figure), |&old| subject.rank(old))
                    .is_err()
            };
            Some((
                gone.next().or_else(|| is_news().then_some(self.old[0]))?,
                figure,
            ))
        };
        come.into_iter().filter_map(pair).collect()
    }
}
