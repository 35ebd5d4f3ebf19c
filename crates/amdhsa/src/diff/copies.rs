//! Which of the old kernels of one name and target is which of the new.
//!
//! A name recurs in the libraries of a package, in the code objects of a library, and in the
//! configurations of a Triton kernel.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::Kernel;

/// Old and new copies that nothing tells apart.
pub type Batch<'a> = [Vec<&'a Kernel>; 2];

/// What copies may have in common, the surest sign first.
const SIGNS: [fn(&Kernel) -> Option<u64>; 7] = [
    |copy| sign((copy.code_hash?, config(copy))),
    |copy| sign((path_end(copy, 2), config(copy))),
    |copy| sign((path_end(copy, 1), config(copy))),
    // Lists of the first release have no configuration, but they have its folder and its figures.
    |copy| sign(path_end(copy, 2)),
    |copy| {
        sign((
            copy.vgprs,
            copy.sgprs,
            copy.scratch_bytes,
            copy.workgroup_size,
        ))
    },
    |copy| sign(copy.triton.as_ref()?.options()),
    |copy| sign(&copy.triton.as_ref()?.tiles),
];

fn sign(value: impl Hash) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    Some(hasher.finish())
}

fn config(copy: &Kernel) -> Option<impl Hash> {
    copy.triton
        .as_ref()
        .map(|config| (config.options(), &config.tiles))
}

fn path_end(copy: &Kernel, names: usize) -> impl Hash {
    Vec::from_iter(Path::new(&*copy.file).iter().rev().take(names))
}

/// Each batch but the last has as many old copies as new ones.
pub fn pair(mut rest: Batch) -> Vec<Batch> {
    let mut batches = Vec::new();
    for sign in SIGNS {
        if rest.iter().all(|side| side.len() == 1) || rest.iter().any(Vec::is_empty) {
            break;
        }
        let mut alike: FxHashMap<u64, Batch> = FxHashMap::default();
        for (side, copies) in rest.iter().enumerate() {
            for (sign, &copy) in copies.iter().filter_map(|copy| Some((sign(copy)?, copy))) {
                alike.entry(sign).or_default()[side].push(copy);
            }
        }
        alike.retain(|_, [old, new]| old.len() == new.len());
        for copies in &mut rest {
            copies.retain(|copy| sign(copy).is_none_or(|sign| !alike.contains_key(&sign)));
        }
        batches.extend(alike.into_values());
    }
    batches.push(rest);
    batches
}
