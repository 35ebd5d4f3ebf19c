//! Some of an inventory's kernels, in a chosen order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;
use regex::Regex;
use serde::Serialize;
use strum::{EnumString, VariantNames};

use crate::{Inventory, Kernel, demangle};

/// Which kernels a [`List`] holds, and in which order. By default it has all, as in the files.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Keeps the kernels in whose name, stored or demangled, this is found.
    pub name: Option<Regex>,
    /// Keeps those that spill.
    pub spills: bool,
    /// Keeps those that use scratch. Together with `spills`, it keeps those that do either.
    pub scratch: bool,
    /// The keys to sort by, the weightiest first.
    pub sort: Vec<SortKey>,
    /// Whether each row gets its demangled name, and is sorted by that.
    pub demangle: bool,
}

/// A field of [`Kernel`] to sort by. Text is sorted from A, and figures from the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SortKey {
    Name,
    Target,
    File,
    Vgprs,
    Agprs,
    Sgprs,
    Lds,
    Scratch,
    Spills,
    Occupancy,
}

impl SortKey {
    /// The name of each key.
    pub const NAMES: &[&str] = Self::VARIANTS;
}

/// A row of a [`List`]. It serialises as its kernel does.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Listed<'a> {
    /// The kernel.
    #[serde(flatten)]
    pub kernel: &'a Kernel,
    /// Its demangled name, if the selection asks for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub demangled: Option<Arc<str>>,
}

impl Listed<'_> {
    /// The demangled name if it has one, and else the stored one.
    pub fn name(&self) -> &str {
        self.demangled.as_deref().unwrap_or(&self.kernel.name)
    }
}

/// The kernels that a [`Selection`] keeps.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct List<'a> {
    /// The kernels, in order.
    pub rows: Vec<Listed<'a>>,
    /// How many others it might have kept, if their spills were known.
    pub unknown_spills: usize,
}

impl<'a> List<'a> {
    /// Filters and sorts the kernels of an inventory.
    pub fn new(inventory: &'a Inventory, selection: &Selection) -> Self {
        let Selection {
            spills, scratch, ..
        } = *selection;
        let is_wanted = |kernel: &&Kernel| {
            !(spills || scratch)
                || (spills && kernel.spills())
                || (scratch && kernel.uses_scratch())
        };
        let is_unsure = |kernel: &&Kernel| {
            spills && !is_wanted(kernel) && kernel.vgpr_spills.and(kernel.sgpr_spills).is_none()
        };
        let mut kernels: Vec<_> = inventory.kernels().filter(is_wanted).collect();
        let demangled = match selection.demangle || selection.name.is_some() {
            true => demangle_all(&kernels),
            false => HashMap::new(),
        };
        if let Some(pattern) = &selection.name {
            kernels
                .retain(|it| pattern.is_match(&it.name) || pattern.is_match(&demangled[&*it.name]));
        }
        let listed = |kernel| Listed {
            kernel,
            demangled: selection.demangle.then(|| demangled[&*kernel.name].clone()),
        };
        let mut rows = Vec::from_iter(kernels.into_iter().map(listed));
        for &key in selection.sort.iter().rev() {
            sort(&mut rows, key);
        }
        Self {
            rows,
            unknown_spills: inventory.kernels().filter(is_unsure).count(),
        }
    }

    /// The kernels, in order.
    pub fn kernels(&self) -> impl Iterator<Item = &'a Kernel> {
        self.rows.iter().map(|row| row.kernel)
    }

    /// Each reason why a figure is unknown, with the figures that it keeps unknown.
    pub fn unknown(&self) -> BTreeMap<&'a str, BTreeSet<&'a str>> {
        let mut reasons = BTreeMap::<&str, BTreeSet<&str>>::new();
        for (key, reason) in self.kernels().flat_map(|kernel| &kernel.unknown) {
            reasons.entry(reason).or_default().insert(key);
        }
        reasons
    }

    /// How many kernels have metadata that [`lint`](crate::lint) would report.
    pub fn disagreements(&self) -> usize {
        let claims = self.kernels().filter_map(|it| it.metadata_differs.as_ref());
        claims
            .filter_map(|it| it.lds_bytes.or(it.scratch_bytes).or(it.occupancy))
            .count()
    }
}

/// A library repeats each name for every target.
fn demangle_all<'a>(kernels: &[&'a Kernel]) -> HashMap<&'a str, Arc<str>> {
    let names = HashSet::<&str>::from_iter(kernels.iter().map(|kernel| &*kernel.name));
    let demangled = |name| (name, demangle(name).into());
    names.into_par_iter().map(demangled).collect()
}

fn sort(listed: &mut [Listed], key: SortKey) {
    let mut most_first = |figure: fn(&Kernel) -> Option<u32>| {
        listed.sort_by_cached_key(|row| Reverse(figure(row.kernel)))
    };
    match key {
        SortKey::Vgprs => most_first(|kernel| kernel.vgprs),
        SortKey::Agprs => most_first(|kernel| kernel.agprs),
        SortKey::Sgprs => most_first(|kernel| kernel.sgprs),
        SortKey::Lds => most_first(|kernel| kernel.lds_bytes),
        SortKey::Scratch => most_first(|kernel| kernel.scratch_bytes),
        SortKey::Spills => most_first(|kernel| {
            kernel
                .vgpr_spills
                .into_iter()
                .chain(kernel.sgpr_spills)
                .reduce(u32::saturating_add)
        }),
        SortKey::Occupancy => most_first(|kernel| kernel.occupancy.map(|waves| u32::MAX - waves)),
        SortKey::Name => listed.sort_by(|a, b| a.name().cmp(b.name())),
        SortKey::Target => listed.sort_by_key(|row| &row.kernel.target),
        SortKey::File => listed.sort_by_key(|row| &row.kernel.file),
    }
}
