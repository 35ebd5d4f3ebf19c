//! Which kernel is fastest for which shape.

use std::collections::HashSet;

use benchforge_results::{Description, Direction, Failure, Results};
use indexmap::{IndexMap, IndexSet};

use crate::comparison::Options;
use crate::finding::describe;
use crate::names::{natural_order, sorted_cases};
use crate::side::{Sample, Side};
use crate::statistics::{ALPHA, mann_whitney, smallest_p_value};
use crate::units::convert;

/// What the user may choose about a ranking.
#[derive(Clone, Debug, Default)]
pub struct RankOptions {
    /// The threshold within which kernels tie, and the metric. The first that a case has is used.
    pub verdicts: Options,
    /// Whether to rank the cases of the last variant even if no two kernels share a shape.
    pub by_case: bool,
}

/// One kernel on one shape.
#[derive(Clone, Debug)]
pub struct Cell<'a> {
    /// An index into [`Ranking::shapes`].
    pub shape: usize,
    /// The values.
    pub sample: Option<Sample<'a>>,
    /// How many times worse it is than the shape's best, which has 1.
    pub ratio: Option<f64>,
    /// Whether it is as good as the best: within the threshold, or within the noise.
    /// The best itself is tied if any other kernel is.
    pub tied: bool,
    /// Why it has no ratio, unless it was only skipped.
    pub failure: Option<&'a str>,
}

impl Cell<'_> {
    /// Whether no kernel does better on this shape.
    pub fn is_best(&self) -> bool {
        self.ratio == Some(1.0)
    }
}

/// One row of a ranking.
#[derive(Clone, Debug)]
pub struct RankedKernel<'a> {
    /// Its name.
    pub name: &'a str,
    /// The geometric mean of its ratios.
    pub mean: Option<f64>,
    /// Its results, in the order of the shapes. Shapes that it lacks have no cell.
    pub cells: Vec<Cell<'a>>,
}

impl RankedKernel<'_> {
    /// On how many shapes it has a ratio.
    pub fn covered(&self) -> usize {
        self.cells
            .iter()
            .filter(|cell| cell.ratio.is_some())
            .count()
    }
}

/// A kernel-by-shape table of kernels that do the same job.
#[derive(Clone, Debug)]
pub struct Ranking<'a> {
    /// The job, such as `f32_rdsum`. It may be empty.
    pub family: &'a str,
    /// The variant that was ranked, where the results have several and kernels are cases.
    pub variant: Option<&'a str>,
    /// The shapes, in natural order.
    pub shapes: Vec<&'a str>,
    /// The kernels that ran every shape, then the others, each by geometric mean.
    pub kernels: Vec<RankedKernel<'a>>,
}

/// Where a case stands in the tables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place<'a> {
    family: &'a str,
    kernel: &'a str,
    shape: &'a str,
}

impl<'a> Place<'a> {
    fn whole(kernel: &'a str, shape: &'a str) -> Self {
        let family = "";
        Self {
            family,
            kernel,
            shape,
        }
    }

    fn of(description: &'a Description, variant: &'a str) -> Self {
        let kernel = &*description.kernel;
        Self {
            family: &description.family,
            kernel: if kernel.is_empty() { variant } else { kernel },
            shape: &description.shape.label,
        }
    }
}

/// A case of one variant, placed in a table.
struct Entry<'a> {
    name: Place<'a>,
    sample: Option<Sample<'a>>,
    failure: Option<&'a Failure>,
}

impl<'a> Ranking<'a> {
    /// A ranking for each family of kernels.
    ///
    /// Kernels and shapes come from the descriptions of the last variant's cases. If there are several
    /// variants and no two kernels share a shape, the variants are the kernels and the cases the
    /// shapes.
    pub fn all(results: &'a Results, options: &RankOptions) -> Vec<Self> {
        let mut cases = sorted_cases(results);
        // A case in whose output others were found is only their source.
        cases.retain(|(case, _)| !results.found.contains_key(*case));
        let last = results.variants.len().saturating_sub(1);
        let ranked = results.variants.last().map_or("", String::as_str);
        let place = |&(case, _): &(&'a str, _)| match results.descriptions.get(case) {
            Some(description) => Place::of(description, ranked),
            None => Place::whole(case, ""),
        };
        let mut names: Vec<_> = cases.iter().map(place).collect();
        // Cases that differ only in how they were timed must not share a cell.
        let mut taken = HashSet::new();
        for (name, (case, _)) in names.iter_mut().zip(&cases) {
            if !taken.insert(*name) {
                name.shape = case;
            }
        }
        let mut seen = HashSet::new();
        let mut shaped = names.iter().filter(|name| !name.shape.is_empty());
        let by_name = last == 0
            || options.by_case
            || shaped.any(|name| !seen.insert((name.family, name.shape)));

        let mut families: IndexMap<&str, Vec<Entry>> = IndexMap::new();
        let mut add = |name: Place<'a>, side: Side<'a>| {
            let mut samples = side.samples.into_values();
            families.entry(name.family).or_default().push(Entry {
                name,
                sample: samples.find(|sample| options.verdicts.wants(sample.metric)),
                failure: side.failure,
            });
        };
        for (name, (case, measurements)) in names.into_iter().zip(cases) {
            if by_name {
                add(name, Side::of(measurements, last));
                continue;
            }
            for (variant, side) in results
                .variants
                .iter()
                .zip(Side::all(measurements, last + 1))
            {
                add(Place::whole(variant, case), side);
            }
        }
        let variant = results
            .variants
            .last()
            .filter(|_| by_name && last > 0)
            .map(String::as_str);
        let threshold = options.verdicts.threshold(results);
        let rank = |(family, entries)| {
            let (shapes, kernels) = rank(entries, threshold);
            Self {
                family,
                variant,
                shapes,
                kernels,
            }
        };
        families.into_iter().map(rank).collect()
    }

    /// Whether any shape has values from two kernels.
    pub fn has_rivals(&self) -> bool {
        let mut seen = HashSet::new();
        let cells = self.kernels.iter().flat_map(|kernel| &kernel.cells);
        cells
            .filter(|cell| cell.ratio.is_some())
            .any(|cell| !seen.insert(cell.shape))
    }
}

fn rank<'a>(entries: Vec<Entry<'a>>, threshold: f64) -> (Vec<&'a str>, Vec<RankedKernel<'a>>) {
    let mut shapes: IndexSet<_> = entries.iter().map(|entry| entry.name.shape).collect();
    shapes.sort_unstable_by(|a, b| natural_order(a, b));
    let mut kernels = IndexMap::new();
    let mut columns = vec![Vec::new(); shapes.len()];
    for Entry {
        name,
        sample,
        failure,
    } in entries
    {
        let shape = shapes
            .get_index_of(name.shape)
            .expect("every shape was collected");
        let failure = match sample.as_ref().map(Sample::median) {
            _ if failure.is_some() => Some(describe(failure)),
            Some(None) => Some(describe(None)),
            Some(Some(median)) if median <= 0.0 => Some("the value is not above zero"),
            _ => None,
        };
        let (kernel, _) = kernels.insert_full(name.kernel, Vec::new());
        columns[shape].push((
            kernel,
            Cell {
                shape,
                sample,
                ratio: None,
                tied: false,
                failure,
            },
        ));
    }
    for mut column in columns {
        judge(column.iter_mut().map(|(_, cell)| cell), threshold);
        column
            .into_iter()
            .for_each(|(kernel, cell)| kernels[kernel].push(cell));
    }
    let row = |(name, cells): (_, Vec<Cell<'a>>)| {
        let logs: Vec<_> = cells
            .iter()
            .filter_map(|cell| cell.ratio)
            .map(f64::ln)
            .collect();
        let mean = (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp());
        RankedKernel { name, mean, cells }
    };
    let mut kernels: Vec<_> = kernels.into_iter().map(row).collect();
    // A kernel must not win by running only the shapes that suit it.
    let most = kernels.iter().map(RankedKernel::covered).max();
    kernels.sort_by_cached_key(|kernel| {
        (
            Some(kernel.covered()) != most,
            kernel.mean.unwrap_or(f64::INFINITY).to_bits(),
        )
    });
    (shapes.into_iter().collect(), kernels)
}

/// Sets the ratios and ties of one shape.
fn judge<'b, 'a: 'b>(cells: impl Iterator<Item = &'b mut Cell<'a>>, threshold: f64) {
    let mut scale = None;
    let mut rivals = Vec::new();
    for cell in cells.filter(|cell| cell.failure.is_none()) {
        let Some(sample) = &mut cell.sample else {
            continue;
        };
        let (unit, direction) = *scale.get_or_insert((sample.unit, sample.metric.direction));
        match sample
            .median()
            .and_then(|median| convert(median, sample.unit, unit))
        {
            Some(median) if sample.metric.direction == direction => {
                sample.convert(unit);
                let cost = if direction == Direction::Lower {
                    median
                } else {
                    median.recip()
                };
                rivals.push((cost, sample.spread(), cell));
            }
            _ => cell.failure = Some("its unit or direction is not that of its rivals"),
        }
    }
    rivals.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some(((least, best_values, best), others)) = rivals.split_first_mut() else {
        return;
    };
    best.ratio = Some(1.0);
    for (cost, values, cell) in others {
        let ratio = *cost / *least;
        cell.ratio = Some(ratio);
        cell.tied = ratio <= 1.0 + threshold || !are_apart(best_values, values);
        best.tied |= cell.tied;
    }
}

/// Whether two samples differ significantly or, if they are too small for that, do not overlap.
fn are_apart(a: &[f64], b: &[f64]) -> bool {
    if smallest_p_value(a.len(), b.len()) <= ALPHA {
        mann_whitney(a, b) <= ALPHA
    } else {
        a.last() < b.first() || b.last() < a.first()
    }
}
