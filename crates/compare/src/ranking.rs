//! Which kernel is fastest for which shape.

use std::collections::HashSet;

use benchforge_results::{Description, Direction, Results};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::comparison::Options;
use crate::finding::describe;
use crate::names::{natural_order, sorted_cases};
use crate::side::{Sample, Side};
use crate::statistics::{ALPHA, mann_whitney, smallest_p_value};
use crate::throughput::Throughput;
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
    /// The case's name.
    pub case: &'a str,
    /// The values.
    pub sample: Option<Sample<'a>>,
    /// How many times worse it is than the shape's best, which has 1.
    pub ratio: Option<f64>,
    /// Whether it is as good as the best: within the threshold, or within the noise.
    /// The best itself is tied if any other kernel is.
    pub tied: bool,
    /// Why it has no ratio, unless it was only skipped.
    pub failure: Option<&'a str>,
    /// Why it was skipped, if it was.
    pub skipped: Option<&'a str>,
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

/// The best kernel on one shape.
#[derive(Clone, Copy, Debug)]
pub struct Winner<'a> {
    /// An index into [`Ranking::kernels`].
    pub kernel: usize,
    /// An index into that kernel's cells.
    pub cell: usize,
    /// The work that it does in a second, if that is known.
    pub throughput: Option<Throughput<'a>>,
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
    /// For each shape, its best kernel. Of equals, it is the one that ranks first.
    pub winners: Vec<Option<Winner<'a>>>,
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

/// The cells of one family, before its shapes are sorted and its kernels judged.
#[derive(Default)]
struct Entries<'a> {
    shapes: IndexSet<&'a str, FxBuildHasher>,
    kernels: IndexMap<&'a str, Vec<Cell<'a>>, FxBuildHasher>,
}

impl<'a> Entries<'a> {
    fn add(&mut self, place: Place<'a>, case: &'a str, side: Side<'a>, options: &Options) {
        let mut samples = side.samples.into_values();
        let sample = samples.find(|sample| options.wants(sample.metric));
        let failure = match sample.as_ref().map(Sample::median) {
            _ if side.failure.is_some() => Some(describe(side.failure)),
            Some(None) => Some(describe(None)),
            Some(Some(median)) if median <= 0.0 => Some("the value is not above zero"),
            _ => None,
        };
        self.kernels.entry(place.kernel).or_default().push(Cell {
            shape: self.shapes.insert_full(place.shape).0,
            case,
            sample,
            ratio: None,
            tied: false,
            failure,
            skipped: side.skipped,
        });
    }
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
        let descriptions = Vec::from_iter(cases.iter().map(|it| results.descriptions.get(it.0)));
        let described = |at: usize| match descriptions[at] {
            Some(description) => Place::of(description, ranked),
            None => Place::whole(cases[at].0, ""),
        };
        // Cases that differ only in how they were timed must not share a cell.
        let mut taken = FxHashSet::default();
        let repeats = Vec::from_iter((0..cases.len()).map(|at| !taken.insert(described(at))));
        drop(taken);
        let names = (0..cases.len()).map(|at| match described(at) {
            place if repeats[at] => Place {
                shape: cases[at].0,
                ..place
            },
            place => place,
        });
        let mut seen = HashSet::new();
        let mut placed = (names.clone()).filter(|it| !it.shape.is_empty() || !it.family.is_empty());
        let by_name = last == 0
            || options.by_case
            || placed.any(|name| !seen.insert((name.family, name.shape)));

        let mut families: IndexMap<&str, Entries> = IndexMap::new();
        for (name, &(case, measurements)) in names.zip(&cases) {
            let mut add = |place: Place<'a>, side| {
                let family = families.entry(place.family).or_default();
                family.add(place, case, side, &options.verdicts);
            };
            if by_name {
                add(name, Side::of(measurements, last));
                continue;
            }
            let sides = Side::all(measurements, last + 1);
            for (variant, side) in results.variants.iter().zip(sides) {
                add(Place::whole(variant, case), side);
            }
        }
        drop((cases, descriptions));
        let variant = results
            .variants
            .last()
            .filter(|_| by_name && last > 0)
            .map(String::as_str);
        let threshold = options.verdicts.threshold(results);
        let rank = |(family, entries)| {
            let (shapes, kernels) = rank(entries, threshold);
            let mut winners = vec![None; shapes.len()];
            for (kernel, row) in kernels.iter().enumerate() {
                let own = results.variants.iter().position(|name| name == row.name);
                let measured = own.filter(|_| !by_name).unwrap_or(last);
                for (cell, it) in row.cells.iter().enumerate().filter(|(_, it)| it.is_best()) {
                    winners[it.shape].get_or_insert_with(|| Winner {
                        kernel,
                        cell,
                        throughput: (it.sample.as_ref())
                            .and_then(|time| Throughput::beside(results, it.case, measured, time)),
                    });
                }
            }
            Self {
                winners,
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

fn rank<'a>(entries: Entries<'a>, threshold: f64) -> (Vec<&'a str>, Vec<RankedKernel<'a>>) {
    let (unsorted, mut kernels) = (entries.shapes, entries.kernels);
    let mut shapes = unsorted.clone();
    shapes.sort_unstable_by(|a, b| natural_order(a, b));
    let mut columns: Vec<_> = shapes.iter().map(|_| Vec::new()).collect();
    for cells in kernels.values_mut() {
        for cell in cells.iter_mut() {
            let sorted = shapes.get_index_of(unsorted[cell.shape]);
            cell.shape = sorted.expect("every shape was collected");
        }
        cells.sort_unstable_by_key(|cell| cell.shape);
        cells.iter_mut().for_each(|it| columns[it.shape].push(it));
    }
    for column in columns {
        judge(column.into_iter(), threshold);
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
