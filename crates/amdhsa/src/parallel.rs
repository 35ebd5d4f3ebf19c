//! Work on many files, or on the parts of one.

use rayon::prelude::*;

/// Maps in order, and starts no thread for a single item.
pub(crate) fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    map: impl Fn(&T) -> R + Send + Sync,
) -> Vec<R> {
    match items {
        [] | [_] => items.iter().map(map).collect(),
        // Items differ widely in cost.
        _ => items.par_iter().with_max_len(1).map(map).collect(),
    }
}
