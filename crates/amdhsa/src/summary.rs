//! Kernels and bytes by target.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::{Form, Inventory, Target, Unit};

/// What an inventory holds for one target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TargetSummary {
    /// `None` for assembly that names no target.
    pub target: Option<Target>,
    /// Kernels, counting each copy.
    pub kernels: usize,
    /// Kernels, counting each name once.
    pub unique_names: usize,
    /// Code objects, with or without kernels.
    pub code_objects: usize,
    /// Their size, unpacked. Assembly and saved lists have none.
    pub bytes: Option<u64>,
    /// Kernels that are known to spill.
    pub with_spills: usize,
    /// Kernels that are known to use scratch.
    pub with_scratch: usize,
}

/// A summary for each target, oldest processor first.
pub fn summarize(inventory: &Inventory) -> Vec<TargetSummary> {
    let mut groups: BTreeMap<_, Vec<&Unit>> = BTreeMap::new();
    for unit in &inventory.units {
        groups.entry(&unit.target).or_default().push(unit);
    }
    let mut summaries: Vec<_> = groups
        .into_iter()
        .map(|(target, units)| summary(target, &units))
        .collect();
    summaries.retain(|summary| summary.kernels + summary.code_objects > 0);
    summaries.sort_by_key(|summary| {
        let processor = summary.target.as_ref().and_then(Target::processor);
        processor.map_or([u32::MAX; 3], |processor| processor.version)
    });
    summaries
}

fn summary(target: &Option<Target>, units: &[&Unit]) -> TargetSummary {
    let kernels = || units.iter().flat_map(|unit| &unit.kernels);
    let sizes = units.iter().filter_map(|unit| match unit.form {
        Form::CodeObject { bytes } => Some(bytes),
        _ => None,
    });
    TargetSummary {
        target: target.clone(),
        kernels: kernels().count(),
        unique_names: kernels()
            .map(|kernel| &kernel.name)
            .collect::<FxHashSet<_>>()
            .len(),
        code_objects: sizes.clone().count(),
        bytes: sizes.reduce(u64::saturating_add),
        with_spills: kernels().filter(|kernel| kernel.spills()).count(),
        with_scratch: kernels().filter(|kernel| kernel.uses_scratch()).count(),
    }
}
