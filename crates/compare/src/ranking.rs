//! Which kernel is fastest for which shape.

use benchforge_results::{Direction, Metric, Results};

use crate::comparison::Options;
use crate::family::{Family, Map, kernel};
use crate::finding::describe;
use crate::names::{case_at, natural_order, sorted_cases};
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

/// How a kernel does on a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing<'a> {
    /// It has a value to compare.
    Ranked {
        /// How many times worse it is than the shape's best, which has 1.
        ratio: f64,
        /// Whether it is as good as the best: within the threshold, or within the noise.
        /// The best itself is tied if any other kernel is.
        tied: bool,
    },
    /// It has none, for this cause.
    Failed(&'a str),
    /// It was skipped, for this reason.
    Skipped(&'a str),
    /// It ran without the metric.
    Unmeasured,
}

/// One kernel on one shape. It is small, as a ranking may have a million.
#[derive(Clone, Copy, Debug)]
pub struct Cell<'a> {
    shape: u32,
    case: u32,
    median: f64,
    /// What was measured.
    pub metric: Option<&'a Metric>,
    /// How it compares.
    pub standing: Standing<'a>,
}

impl<'a> Cell<'a> {
    /// An index into [`Ranking::shapes`].
    pub fn shape(&self) -> usize {
        self.shape as usize
    }

    /// An index into [`Results::cases`].
    pub fn case(&self) -> usize {
        self.case as usize
    }

    /// The median, in the unit of its metric.
    pub fn median(&self) -> Option<f64> {
        Some(self.median).filter(|median| median.is_finite())
    }

    /// The ratio of [`Standing::Ranked`].
    pub fn ratio(&self) -> Option<f64> {
        match self.standing {
            Standing::Ranked { ratio, .. } => Some(ratio),
            _ => None,
        }
    }

    /// The cause of [`Standing::Failed`].
    pub fn failure(&self) -> Option<&'a str> {
        match self.standing {
            Standing::Failed(cause) => Some(cause),
            _ => None,
        }
    }

    /// Whether no kernel does better on this shape.
    pub fn is_best(&self) -> bool {
        self.ratio() == Some(1.0)
    }

    /// Whether it ties with the best or, being the best, with another.
    pub fn is_tied(&self) -> bool {
        matches!(self.standing, Standing::Ranked { tied: true, .. })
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
        self.cells.iter().filter_map(Cell::ratio).count()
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
    /// What was ranked.
    pub results: &'a Results,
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

impl<'a> Ranking<'a> {
    /// A ranking for each family of kernels.
    ///
    /// Kernels and shapes come from the descriptions of the last variant's cases. If there are several
    /// variants and no two kernels share a shape, the variants are the kernels and the cases the
    /// shapes.
    pub fn all(results: &'a Results, options: &RankOptions) -> Vec<Self> {
        let families = Family::all(results);
        let last = results.variants.len().saturating_sub(1);
        let has_rivals = |family: &Family| {
            (family.contested(results)).any(|shape| !shape.is_empty() || !family.name.is_empty())
        };
        if last == 0 || options.by_case || families.iter().any(has_rivals) {
            let rank = |family: Family<'a>| Self {
                family: family.name,
                variant: (last > 0).then(|| &*results.variants[last]),
                ..Self::new(
                    results,
                    &options.verdicts,
                    columns(results, family),
                    |case| [(kernel(results, case), last)],
                )
            };
            return families.into_iter().map(rank).collect();
        }
        let cases = sorted_cases(results).filter(|it| !results.found.contains_key(it.1));
        let columns: Vec<_> = (cases.map(|(index, name, _)| (name, vec![index as u32]))).collect();
        let variants = |_| results.variants.iter().map(String::as_str).zip(0..);
        let rank = || Self::new(results, &options.verdicts, columns, variants);
        Vec::from_iter((!families.is_empty()).then(rank))
    }

    /// Ranks the cases of each shape. `entrants` gives the kernels of a case, each with its variant.
    fn new<Entrants: IntoIterator<Item = (&'a str, usize)>>(
        results: &'a Results,
        options: &Options,
        columns: Vec<(&'a str, Vec<u32>)>,
        entrants: impl Fn(u32) -> Entrants,
    ) -> Self {
        let mut sizes: Map<_, usize> = Map::default();
        for entrant in (columns.iter().flat_map(|it| &it.1)).flat_map(|&case| entrants(case)) {
            *sizes.entry(entrant).or_default() += 1;
        }
        let sized = |(entrant, size)| (entrant, Vec::with_capacity(size));
        let mut rows: Map<_, Vec<Cell>> = sizes.into_iter().map(sized).collect();
        for (shape, (_, cases)) in (0..).zip(&columns) {
            let entries = cases.iter().flat_map(|&case| {
                entrants(case).into_iter().map(move |entrant| {
                    let side = Side::of(case_at(results, case).1, entrant.1);
                    (entrant, unjudged(shape, case, side, options))
                })
            });
            let (owners, mut column): (Vec<_>, Vec<_>) = entries.unzip();
            judge(&mut column, options.threshold(results));
            for (owner, (cell, _)) in owners.iter().zip(column) {
                rows[owner].push(cell);
            }
        }
        let row = |((name, variant), cells): (_, Vec<Cell<'a>>)| {
            let logs = Vec::from_iter(cells.iter().filter_map(Cell::ratio).map(f64::ln));
            let mean = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
            let mean = (!logs.is_empty()).then_some(mean);
            (RankedKernel { name, mean, cells }, variant)
        };
        let mut rows: Vec<_> = rows.into_iter().map(row).collect();
        // A kernel must not win by running only the shapes that suit it.
        let most = rows.iter().map(|(row, _)| row.covered()).max();
        rows.sort_by_cached_key(|(row, _)| {
            let mean = row.mean.unwrap_or(f64::INFINITY);
            (Some(row.covered()) != most, mean.to_bits())
        });
        let mut winners = vec![None; columns.len()];
        for (kernel, (row, variant)) in rows.iter().enumerate() {
            for (cell, it) in row.cells.iter().enumerate().filter(|(_, it)| it.is_best()) {
                let case = &results.cases[it.case()];
                winners[it.shape()].get_or_insert_with(|| Winner {
                    kernel,
                    cell,
                    throughput: (it.metric)
                        .and_then(|time| Throughput::beside(case, *variant, it.median, &time.unit)),
                });
            }
        }
        Self {
            results,
            family: "",
            variant: None,
            shapes: columns.into_iter().map(|(shape, _)| shape).collect(),
            kernels: rows.into_iter().map(|(row, _)| row).collect(),
            winners,
        }
    }

    /// The name of a cell's case.
    pub fn case_name(&self, cell: &Cell) -> &'a str {
        case_at(self.results, cell.case).0
    }

    /// Whether any shape has values from two kernels.
    pub fn has_rivals(&self) -> bool {
        let ranked: usize = self.kernels.iter().map(RankedKernel::covered).sum();
        ranked > self.winners.iter().flatten().count()
    }
}

/// The cases of each shape. Cases that differ only in how they were timed must not share a cell,
/// so a kernel's further case on a shape gets a column of its own.
fn columns<'a>(results: &'a Results, family: Family<'a>) -> Vec<(&'a str, Vec<u32>)> {
    let mut columns = Vec::new();
    for (shape, mut cases) in family.shapes {
        cases.dedup_by(|&mut further, &mut first| {
            let repeats = kernel(results, further) == kernel(results, first);
            columns.extend(repeats.then(|| (case_at(results, further).0, vec![further])));
            repeats
        });
        columns.push((shape, cases));
    }
    columns.sort_by(|a, b| natural_order(a.0, b.0));
    columns
}

/// A cell that has not met its rivals, with its values if it can compete.
type Entry<'a> = (Cell<'a>, Option<Sample<'a>>);

fn unjudged<'a>(shape: u32, case: u32, side: Side<'a>, options: &Options) -> Entry<'a> {
    let sample = (side.samples.into_values()).find(|sample| options.wants(sample.metric));
    let median = sample.as_ref().map(Sample::median);
    let standing = match median {
        _ if side.failure.is_some() => Standing::Failed(describe(side.failure)),
        Some(None) => Standing::Failed(describe(None)),
        Some(Some(median)) if median <= 0.0 => Standing::Failed("the value is not above zero"),
        _ => side.skipped.map_or(Standing::Unmeasured, Standing::Skipped),
    };
    let cell = Cell {
        shape,
        case,
        median: median.flatten().unwrap_or(f64::NAN),
        metric: sample.as_ref().map(|sample| sample.metric),
        standing,
    };
    (cell, sample.filter(|_| cell.failure().is_none()))
}

/// Sets the ratios and ties of one shape.
fn judge(column: &mut [Entry], threshold: f64) {
    let mut scale = None;
    let mut rivals = Vec::new();
    for (cell, sample) in column {
        let Some(sample) = sample else {
            continue;
        };
        let (unit, direction) = *scale.get_or_insert((sample.unit, sample.metric.direction));
        match convert(cell.median, sample.unit, unit) {
            Some(median) if sample.metric.direction == direction => {
                sample.convert(unit);
                let cost = match direction {
                    Direction::Lower => median,
                    Direction::Higher | Direction::Unknown => median.recip(),
                };
                rivals.push((cost, sample.spread(), &mut cell.standing));
            }
            _ => {
                cell.standing = Standing::Failed("its unit or direction is not that of its rivals")
            }
        }
    }
    rivals.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some(((least, best_values, best), others)) = rivals.split_first_mut() else {
        return;
    };
    let mut has_tie = false;
    for (cost, values, standing) in others {
        let ratio = *cost / *least;
        let tied = ratio <= 1.0 + threshold || !are_apart(best_values, values);
        **standing = Standing::Ranked { ratio, tied };
        has_tie |= tied;
    }
    **best = Standing::Ranked {
        ratio: 1.0,
        tied: has_tie,
    };
}

/// Whether two samples differ significantly or, if they are too small for that, do not overlap.
fn are_apart(a: &[f64], b: &[f64]) -> bool {
    if smallest_p_value(a.len(), b.len()) <= ALPHA {
        mann_whitney(a, b) <= ALPHA
    } else {
        a.last() < b.first() || b.last() < a.first()
    }
}
