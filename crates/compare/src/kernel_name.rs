//! Which part of a case's name is the kernel, and which the shape.

use std::borrow::Cow;
use std::collections::HashSet;

/// What Google Benchmark adds to a name to say how it was timed.
const CLOCKS: [&str; 3] = ["real_time", "manual_time", "process_time"];
const SETTINGS: [&str; 4] = ["min_time:", "min_warmup_time:", "iterations:", "repeats:"];

/// The flags of rocsparse-bench that read or generate a matrix.
const MATRIX_FLAGS: &str = "--file --rocalution --rocsparseio --mtx --smtx --bsmtx -m --sizem \
    -n --sizen -k --sizek -z --sizennz --dimx --dimy --dimz --diag_ll --diag_l --diag_u --diag_uu";
/// A kernel's name is looked for no deeper than this.
const MAX_LABELS: usize = 4;

/// A name such as `f32_rdsum/sse_c16/rows:8/real_time`, taken apart.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct KernelName<'a> {
    pub family: &'a str,
    pub kernel: Cow<'a, str>,
    pub shape: String,
}

impl<'a> KernelName<'a> {
    pub fn whole(kernel: &'a str, shape: &str) -> Self {
        Self {
            family: "",
            kernel: kernel.into(),
            shape: shape.to_owned(),
        }
    }

    /// Takes apart rocsparse-bench's arguments: those that give the matrix are the shape.
    pub fn of_rocsparse(name: &str) -> Self {
        let (mut kernel, mut shape) = (Vec::new(), Vec::new());
        let mut is_shape = false;
        for word in name.split(' ') {
            if word.starts_with('-') {
                is_shape = MATRIX_FLAGS.split(' ').any(|flag| flag == word);
            }
            if is_shape { &mut shape } else { &mut kernel }.push(word);
        }
        Self {
            family: "",
            kernel: kernel.join(" ").into(),
            shape: shape.join(" "),
        }
    }

    /// Takes names apart at the given part, or else at the one that leaves the fewest shapes.
    ///
    /// Both `family/kernel/shape` and `kernel/network/shape` are in use, and one name alone does
    /// not tell which it is.
    pub fn split_all(names: impl Iterator<Item = &'a str>, part: Option<usize>) -> Vec<Self> {
        let names: Vec<_> = names.collect();
        if let Some(part) = part {
            return names.iter().map(|name| Self::split(name, part)).collect();
        }
        let labels: Vec<_> = names.iter().map(|name| count_labels(name)).collect();
        let split_at = |part: usize| -> Vec<_> {
            let names = names.iter().zip(&labels);
            names
                .map(|(name, labels)| Self::split(name, part.min(labels - 1)))
                .collect()
        };
        let shapes = |names: &Vec<Self>| {
            names
                .iter()
                .map(|name| (name.family, &name.shape))
                .collect::<HashSet<_>>()
                .len()
        };
        let parts = labels.iter().copied().max().unwrap_or(0).min(MAX_LABELS);
        (0..parts)
            .rev()
            .map(split_at)
            .min_by_key(shapes)
            .unwrap_or_default()
    }

    fn split(name: &'a str, part: usize) -> Self {
        let slashes = name.match_indices('/').take(part);
        let start = slashes.last().map_or(0, |(at, _)| at + 1);
        let mut rest = name[start..].split('/');
        let kernel = rest.next().unwrap_or_default().into();
        let shape: Vec<_> = rest.filter(|part| !is_setting(part)).collect();
        Self {
            family: &name[..start.saturating_sub(1)],
            kernel,
            shape: shape.join("/"),
        }
    }
}

/// How many parts come before the first argument, such as `8` or `rows:8`. It is at least one.
fn count_labels(name: &str) -> usize {
    let is_argument = |part: &str| {
        let value = part.rsplit([':', '=']).next().unwrap_or(part);
        value.parse::<i64>().is_ok() || is_setting(part)
    };
    1 + name
        .split('/')
        .skip(1)
        .take_while(|part| !is_argument(part))
        .count()
}

fn is_setting(part: &str) -> bool {
    CLOCKS.contains(&part) || SETTINGS.iter().any(|setting| part.starts_with(setting))
}
