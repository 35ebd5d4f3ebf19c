//! Names such as `f32_rdsum/sse_c16/rows:8`, which hold a family, a kernel and a shape.

use std::collections::HashSet;
use std::sync::Arc;

use benchforge_results::{Description, Shape};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A kernel's name is looked for no deeper than this.
const MAX_LABELS: usize = 4;

/// Whether a part of a name says only how the case was timed.
pub(crate) type IsSetting = fn(&str) -> bool;

/// Takes names apart at the given part, or else at the one that leaves the fewest shapes.
///
/// Both `family/kernel/shape` and `kernel/network/shape` are in use, and one name alone does not
/// tell which it is.
pub(crate) fn describe(
    names: &[&str],
    kernel_part: Option<usize>,
    is_setting: IsSetting,
) -> Vec<Description> {
    let labels: Vec<_> = names
        .iter()
        .map(|name| count_labels(name, is_setting))
        .collect();
    let split_at = |part: usize| {
        names.iter().zip(&labels).map(move |(name, labels)| {
            split(
                name,
                kernel_part.unwrap_or(part.min(labels - 1)),
                is_setting,
            )
        })
    };
    let count_shapes = |&part: &usize| {
        let shapes = split_at(part).map(|(family, _, shape)| (family, shape));
        shapes.collect::<HashSet<_, FxBuildHasher>>().len()
    };
    let parts = labels.iter().copied().max().unwrap_or(0).min(MAX_LABELS);
    let best = (0..parts).rev().min_by_key(count_shapes).unwrap_or(0);

    let (mut texts, mut shapes) = (FxHashMap::default(), FxHashMap::default());
    let mut shared = |text| Arc::clone(texts.entry(text).or_insert_with(|| Arc::from(text)));
    let describe = |(family, kernel, label): (_, _, String)| Description {
        family: shared(family),
        kernel: shared(kernel),
        shape: Arc::clone(shapes.entry(label).or_insert_with_key(|label| shape(label))),
        weight: None,
        flops: None,
        bytes: None,
    };
    split_at(best).map(describe).collect()
}

/// The family, the kernel and the shape's label.
fn split(name: &str, part: usize, is_setting: IsSetting) -> (&str, &str, String) {
    let slashes = name.match_indices('/').take(part);
    let start = slashes.last().map_or(0, |(at, _)| at + 1);
    let mut rest = name[start..].split('/');
    let kernel = rest.next().unwrap_or_default();
    let shape: Vec<_> = rest.filter(|part| !is_setting(part)).collect();
    (&name[..start.saturating_sub(1)], kernel, shape.join("/"))
}

/// A parameter without a name is called after its place: `arg1`, `arg2` and so on.
pub(crate) fn shape(label: &str) -> Arc<Shape> {
    let parts = (1..).zip(label.split_terminator('/'));
    let parameters = parts.map(|(place, part)| match part.rsplit_once([':', '=']) {
        Some((name, value)) => (name.to_owned(), value),
        None => (format!("arg{place}"), part),
    });
    Shape::labelled(label, parameters).into()
}

/// How many parts come before the first argument, such as `8` or `rows:8`. It is at least one.
fn count_labels(name: &str, is_setting: IsSetting) -> usize {
    let is_argument = |part: &str| {
        let value = part.rsplit([':', '=']).next().unwrap_or(part);
        value.parse::<i64>().is_ok() || is_setting(part)
    };
    let rest = name.split('/').skip(1);
    1 + rest.take_while(|part| !is_argument(part)).count()
}
