//! One ranking as kernel-by-shape tables.

use benchforge_compare::{Cell, RankedKernel, Ranking, Winner};

use crate::names::{SHORT, shared_start};
use crate::number::{or_blank, quantity, throughput};
use crate::table::Table;

/// Without a terminal, shapes go on in another table once their columns are this wide.
const SHAPES_WIDTH: usize = 90;
/// The rank, the mean and the gaps.
const START_WIDTH: usize = 14;
const CELL_WIDTH: usize = 10;

pub(crate) const LEGEND: &str = "Each figure says how many times worse a kernel is than the \
    shape's best; the mean is geometric. * marks the best, = a tie with it.";

pub(crate) fn title(ranking: &Ranking) -> String {
    let variant = ranking.variant.map(|variant| format!("({variant})"));
    format!("{} {}", ranking.family, variant.unwrap_or_default())
        .trim()
        .to_owned()
}

pub(crate) fn shape_title(shape: &str) -> &str {
    if shape.is_empty() { "ratio" } else { shape }
}

/// The mean, and the shapes that it covers if they are not all.
pub(crate) fn mean(ranking: &Ranking, kernel: &RankedKernel) -> String {
    let (covered, shapes) = (kernel.covered(), ranking.shapes.len());
    let part = if covered < shapes {
        format!(" ({covered} of {shapes})")
    } else {
        String::new()
    };
    or_blank(kernel.mean, |mean| format!("{mean:.2}{part}"))
}

pub(crate) fn ratio(cell: &Cell) -> String {
    match cell.ratio() {
        Some(_) if cell.is_best() => "*1.00".into(),
        Some(ratio) => format!("{}{ratio:.2}", if cell.is_tied() { "=" } else { "" }),
        None if cell.failure().is_some() => "failed".into(),
        None => "-".into(),
    }
}

pub(crate) fn value(cell: &Cell) -> Option<String> {
    Some(quantity(cell.median()?, &cell.metric?.unit))
}

/// Tables that each hold some of the shapes and the kernels that ran any of those, and how many
/// results they hold. Given the `most` kernels to show, there is one, of evenly spread shapes.
pub(crate) fn tables(
    ranking: &Ranking,
    width: Option<usize>,
    most: Option<usize>,
) -> (Vec<Table>, usize) {
    let kernels = &ranking.kernels[..ranking.kernels.len().min(most.unwrap_or(usize::MAX))];
    let shared = shared_start(ranking.kernels.iter().map(|kernel| kernel.name));
    let feet: Vec<_> = ranking
        .winners
        .iter()
        .map(|&it| foot(ranking, it, shared))
        .collect();
    let texts = ranking
        .shapes
        .iter()
        .copied()
        .chain(feet.iter().flatten().map(String::as_str));
    let column = texts
        .map(|text| text.chars().count())
        .fold(CELL_WIDTH, usize::max)
        + 2;
    let names = kernels
        .iter()
        .map(|it| it.name.len() + mean(ranking, it).len());
    let start = names.fold(SHORT, usize::max) + START_WIDTH;
    let per_table = match width {
        Some(width) => (width.saturating_sub(start) / column).max(1),
        None => (SHAPES_WIDTH / column).max(3),
    };
    let count = ranking.shapes.len();
    let shapes: Vec<_> = match most {
        Some(_) if count > per_table => {
            Vec::from_iter((0..per_table).map(|at| at * (count - 1) / (per_table - 1).max(1)))
        }
        _ => (0..count).collect(),
    };
    let mut tables = Vec::from_iter(shapes.chunks(per_table).map(|shapes| {
        let titles = shapes.iter().map(|&at| shape_title(ranking.shapes[at]));
        let table = Table::new(["rank", "kernel", "mean"].into_iter().chain(titles));
        table.align_right([0].into_iter().chain(2..3 + shapes.len()))
    }));
    let mut results = 0;
    for (place, kernel) in (1..).zip(kernels) {
        let start = [
            format!("{place}"),
            kernel.name.into(),
            mean(ranking, kernel),
        ];
        let placed = |cell: &Cell| Some((shapes.binary_search(&cell.shape()).ok()?, ratio(cell)));
        let cells: Vec<_> = kernel.cells.iter().filter_map(placed).collect();
        results += cells.len();
        for cells in cells.chunk_by(|a, b| a.0 / per_table == b.0 / per_table) {
            let mut row = start.to_vec();
            for (at, text) in cells {
                row.resize(3 + at % per_table, String::new());
                row.push(text.clone());
            }
            tables[cells[0].0 / per_table].row(row);
        }
    }
    for (table, shapes) in tables.iter_mut().zip(shapes.chunks(per_table)) {
        for (row, name) in ["(best)", "(throughput)", "(winner)"]
            .into_iter()
            .enumerate()
        {
            let texts = shapes.iter().map(|&shape| feet[shape][row].as_str());
            if texts.clone().any(|text| !text.is_empty()) {
                table.row(["", name, ""].into_iter().chain(texts));
            }
        }
    }
    (tables, results)
}

/// What stands under a shape: the best value, its throughput, and whose it is.
fn foot(ranking: &Ranking, winner: Option<Winner>, shared: usize) -> [String; 3] {
    let Some(winner) = winner else {
        return Default::default();
    };
    let kernel = &ranking.kernels[winner.kernel];
    let name = match kernel.name.len() - shared {
        _ if ranking.kernels.len() == 1 => String::new(),
        ..=SHORT => kernel.name[shared..].into(),
        _ => format!("rank {}", winner.kernel + 1),
    };
    let best = value(&kernel.cells[winner.cell]).unwrap_or_default();
    [best, throughput(winner.throughput), name]
}
