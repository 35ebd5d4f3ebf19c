//! Which cases a shard has, and how they are cut into batches.

use std::ops::Range;

use benchforge_results::Shard;
use indexmap::IndexMap;

use crate::Harness;
use crate::case::Case;

/// The cases of a shard. They are dealt out in turn, so that neighbours of like cost are spread.
pub(crate) fn cases_of(harness: &dyn Harness, shard: Option<Shard>) -> Vec<usize> {
    let all = 0..harness.case_count();
    let Some(Shard { index, count }) = shard else {
        return all.collect();
    };
    let mut turn = 0;
    all.filter(|&case| {
        turn += usize::from(case > 0 && !harness.stays_with_previous(case));
        turn % count == index - 1
    })
    .collect()
}

/// Cuts `cases` into batches, each of which one worker takes through all its rounds.
///
/// A batch is what one job can cover, but small enough that every one of `workers` gets some.
pub(crate) fn batches<'a>(
    harness: &'a dyn Harness,
    cases: &'a [usize],
    workers: usize,
) -> impl Iterator<Item = Range<usize>> + 'a {
    let fair_share = cases.len().div_ceil(workers);
    let mut start = 0;
    std::iter::from_fn(move || {
        let offered = Some(&cases[start..cases.len().min(start + fair_share)])
            .filter(|rest| !rest.is_empty())?;
        let mut end = start + job_len(harness, offered);
        while end < cases.len()
            && (cases[end - 1] + 1..=cases[end]).all(|case| harness.stays_with_previous(case))
        {
            end += 1;
        }
        Some(std::mem::replace(&mut start, end)..end)
    })
}

/// The cases of a batch that a variant must measure in a round, grouped by how they are sampled.
pub(crate) fn alike(
    batch: &[Case],
    variant: usize,
    round: u32,
) -> impl Iterator<Item = Vec<usize>> + use<> {
    let mut groups: IndexMap<u32, Vec<usize>> = IndexMap::new();
    for case in batch.iter().filter(|case| case.needs(variant, round)) {
        groups.entry(case.sampling).or_default().push(case.index);
    }
    groups.into_values()
}

pub(crate) fn job_len(harness: &dyn Harness, cases: &[usize]) -> usize {
    harness.job_len(cases).clamp(1, cases.len())
}
