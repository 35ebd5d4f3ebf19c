//! The names of samples, which a run and a saved file share, and what they say.

use std::collections::BTreeMap;
use std::sync::Arc;

use benchforge_results::{Description, Shape};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::saved::CaseNames;

/// Paths that agree in this many last parts are named in full.
const MAX_DEPTH: usize = 16;

/// The flags that read or generate a matrix.
const MATRIX_FLAGS: &str = "--file --rocalution --rocsparseio --mtx --smtx --bsmtx -m --sizem \
    -n --sizen -k --sizek -z --sizennz --dimx --dimy --dimz --diag_ll --diag_l --diag_u --diag_uu";

/// The name of the sample with these arguments, whatever its device and data folder.
///
/// A path keeps its last `depth` parts: 1, unless that gives two samples one name.
pub(super) fn case_name<'a>(arguments: impl IntoIterator<Item = &'a str>, depth: usize) -> String {
    let mut kept = Vec::new();
    let mut keep = true;
    for word in arguments.into_iter().filter(|word| !word.is_empty()) {
        if word.starts_with('-') {
            keep = !matches!(word, "-d" | "--device" | "--matrices-dir")
                && !word.starts_with("--bench-");
        }
        if keep {
            let slash = word.rmatch_indices('/').nth(depth.saturating_sub(1));
            kept.push(slash.map_or(word, |(at, _)| &word[at + 1..]));
        }
    }
    kept.join(" ")
}

/// New names for those of `count` samples that share one at depth 1: they keep more of their
/// paths, or else are numbered. `name` gives a sample's [`case_name`] at a depth.
pub(super) fn tell_apart(
    count: usize,
    name: impl Fn(usize, usize) -> String,
) -> BTreeMap<usize, String> {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for sample in 0..count {
        by_name.entry(name(sample, 1)).or_default().push(sample);
    }
    let mut renamed = BTreeMap::new();
    for namesakes in by_name.into_values().filter(|group| group.len() > 1) {
        let samples = || namesakes.iter().copied();
        let names = |depth| {
            samples()
                .map(|sample| name(sample, depth))
                .collect::<Vec<_>>()
        };
        let distinct = |names: &Vec<String>| names.iter().collect::<FxHashSet<_>>().len();
        let in_full = names(usize::MAX);
        let most = distinct(&in_full);
        let shortest = (1..=MAX_DEPTH)
            .map(names)
            .find(|names| distinct(names) == most)
            .unwrap_or(in_full);
        let mut unique = CaseNames::default();
        renamed.extend(samples().zip(shortest.iter().map(|name| unique.next(name).into_owned())));
    }
    renamed
}

/// The arguments that give the matrix are the shape, and the others are the kernel.
pub(super) fn describe(names: &[&str]) -> impl Iterator<Item = Description> {
    let (mut kernels, mut shapes) = (FxHashMap::default(), FxHashMap::default());
    let describe = move |name: &&str| {
        let (mut kernel, mut shape) = (Vec::new(), Vec::new());
        let mut is_shape = false;
        for word in name.split(' ') {
            if word.starts_with('-') {
                is_shape = MATRIX_FLAGS.split(' ').any(|flag| flag == word);
            }
            if is_shape { &mut shape } else { &mut kernel }.push(word);
        }
        let kernel = kernels.entry(kernel.join(" "));
        let shape = shapes.entry(shape.join(" ")).or_insert_with_key(|label| {
            let options = shape.chunk_by(|_, next| !next.starts_with('-'));
            let named = options.map(|it| (it[0].trim_start_matches('-'), it[1..].join(" ")));
            Arc::new(Shape::labelled(label, named))
        });
        Description {
            kernel: Arc::clone(kernel.or_insert_with_key(|text| Arc::from(text.as_str()))),
            shape: Arc::clone(shape),
            ..Description::default()
        }
    };
    names.iter().map(describe)
}
