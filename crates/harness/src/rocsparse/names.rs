//! The names of samples, which a run and a saved file share, and what they say.

use benchforge_results::{Description, Shape};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::saved::CaseNames;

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

/// The names of `count` samples. Those that would share one at depth 1 keep more of their
/// paths, or else are numbered. `name` gives a sample's [`case_name`] at a depth.
pub(super) fn tell_apart(count: usize, name: impl Fn(usize, usize) -> String) -> Vec<String> {
    let mut all: Vec<_> = (0..count).map(|sample| name(sample, 1)).collect();
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for (sample, name) in all.iter().enumerate() {
        by_name.entry(name).or_default().push(sample);
    }
    let shared = Vec::from_iter(by_name.into_values().filter(|group| group.len() > 1));
    for namesakes in shared {
        let samples = || namesakes.iter().copied();
        let names = |depth| {
            samples()
                .map(|sample| name(sample, depth))
                .collect::<Vec<_>>()
        };
        let distinct = |names: &Vec<String>| names.iter().collect::<FxHashSet<_>>().len();
        let most = distinct(&names(usize::MAX));
        let shortest = (1..).map(names).find(|names| distinct(names) == most);
        let shortest = shortest.expect("at some depth, every path is whole");
        let mut unique = CaseNames::default();
        for (sample, name) in samples().zip(&shortest) {
            all[sample] = unique.next(name).into_owned();
        }
    }
    all
}

/// The arguments that give the matrix are the shape, and the others are the kernel.
pub(super) fn describe(name: &str) -> Description {
    let words: Vec<_> = name.split(' ').collect();
    let (shape, kernel): (Vec<_>, Vec<_>) = words
        .chunk_by(|_, next| !next.starts_with('-'))
        .partition(|option| MATRIX_FLAGS.split(' ').any(|flag| flag == option[0]));
    let parameters = (shape.iter()).map(|it| (it[0].trim_start_matches('-'), it[1..].join(" ")));
    Description {
        kernel: kernel.concat().join(" ").into(),
        shape: Shape::labelled(&shape.concat().join(" "), parameters).into(),
        ..Description::default()
    }
}
