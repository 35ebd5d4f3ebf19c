//! Names such as `f32_rdsum/sse_c16/rows:8`, which hold a family, a kernel and a shape.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::Arc;

use benchforge_results::{Description, Shape};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// A kernel's name is looked for no deeper than this.
const MAX_LABELS: usize = 4;

/// Whether a part of a name says only how the case was timed.
pub(crate) type IsSetting = fn(&str) -> bool;

/// The job that a kernel does, if its own name says.
type JobOf = fn(&str) -> Option<String>;

/// Takes the description of each name in turn. Together they would be as large as the results.
pub(crate) type Take<'a> = &'a mut dyn FnMut(Description);

/// Takes names apart at the given part, or else at the last one at which most cases have a rival.
///
/// Both `family/kernel/shape` and `kernel/network/shape` are in use, and one name alone does not
/// tell which it is.
pub(crate) fn describe<'a>(
    names: &[&'a str],
    kernel_part: Option<usize>,
    is_setting: IsSetting,
    job_of: JobOf,
    take: Take,
) {
    let mut jobs = FxHashMap::default();
    // For each name, the first and the last part that may be its kernel.
    let mut choices = Vec::with_capacity(names.len());
    for name in names {
        let labels = count_labels(name, is_setting);
        let mut parts = name.split('/');
        let mut has_job = |part| jobs.entry(part).or_insert_with(|| job_of(part)).is_some();
        let telling = parts.clone().take(labels).position(&mut has_job);
        let is_last = parts.nth(labels - 1).and_then(template).is_some() || parts.all(is_setting);
        let certain = kernel_part.or(telling).or(is_last.then_some(labels - 1));
        choices.push(certain.map_or((0, labels - 1), |part| (part, part)));
    }
    let split_at = |part: usize| {
        let names = names.iter().zip(&choices);
        names.map(move |(name, &(first, last))| split(name, part.clamp(first, last), is_setting))
    };
    let count_shapes = |&part: &usize| {
        let shapes = split_at(part).map(|(family, _, shape)| (family, shape));
        let mut distinct = FxHashSet::default();
        shapes.for_each(|shape| _ = distinct.insert(FxBuildHasher.hash_one(shape)));
        distinct.len()
    };
    let open = choices.iter().filter(|(first, last)| first < last);
    let deepest = open.map(|&(_, last)| last).max().unwrap_or(0);
    let parts = (0..=deepest.min(MAX_LABELS - 1)).rev();
    let has_rivals = |part: &usize| deepest == 0 || 3 * count_shapes(part) <= 2 * names.len();
    let best = parts.clone().find(has_rivals);
    let best = best.or_else(|| parts.min_by_key(count_shapes)).unwrap_or(0);

    let (mut kernels, mut shapes) = (FxHashMap::default(), FxHashMap::default());
    let describe = |(path, part, label): (_, _, Cow<'a, str>)| {
        let key = (path, part, label.is_empty());
        let (family, kernel): &(Arc<str>, Arc<str>) = kernels.entry(key).or_insert_with(|| {
            let (job, kernel) = match (jobs.get(part), template(part)) {
                _ if kernel_part.is_some() => ("", part),
                (Some(Some(job)), _) => (job.as_str(), part),
                (_, Some(both)) => both,
                // Nothing says that a bare name does the same as another.
                _ if str::is_empty(path) && label.is_empty() => (part, part),
                _ => ("", part),
            };
            let family = match (path, job) {
                ("", only) | (only, "") => only.into(),
                _ if job.starts_with(path) => job.into(),
                _ => format!("{path}/{job}").into(),
            };
            (family, kernel.into())
        });
        Description {
            family: Arc::clone(family),
            kernel: Arc::clone(kernel),
            shape: Arc::clone(shapes.entry(label).or_insert_with_key(|label| shape(label))),
            weight: None,
            flops: None,
            bytes: None,
        }
    };
    split_at(best).map(describe).for_each(take);
}

/// The two parts of `task<kernel>`.
fn template(part: &str) -> Option<(&str, &str)> {
    let (task, kernel) = part.strip_suffix('>')?.split_once('<')?;
    (!task.is_empty() && !kernel.is_empty()).then_some((task, kernel))
}

/// The family, the kernel and the shape's label.
fn split(name: &str, part: usize, is_setting: IsSetting) -> (&str, &str, Cow<'_, str>) {
    let slashes = name.match_indices('/').take(part);
    let start = slashes.last().map_or(0, |(at, _)| at + 1);
    let (kernel, rest) = name[start..]
        .split_once('/')
        .unwrap_or((&name[start..], ""));
    let parts = rest.split('/');
    let label = match parts.clone().any(is_setting) {
        true => Vec::from_iter(parts.filter(|part| !is_setting(part)))
            .join("/")
            .into(),
        false => rest.into(),
    };
    (&name[..start.saturating_sub(1)], kernel, label)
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
