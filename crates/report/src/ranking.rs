//! Rankings as kernel-by-shape tables and as records.

use std::io::{self, Write};

use benchforge_compare::{Cell, RankedKernel, Ranking, Sample};

use crate::number::{or_blank, quantity};
use crate::table::COMMENT_ROOM;
use crate::{Field, Records, Render, Table, markdown_text, printable};

/// Shapes go on in another table once their columns are this wide.
const SHAPES_WIDTH: usize = 90;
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
    match cell.ratio {
        Some(_) if cell.is_best() => "*1.00".into(),
        Some(ratio) => format!("{}{ratio:.2}", if cell.tied { "=" } else { "" }),
        None if cell.failure.is_some() => "failed".into(),
        None => "-".into(),
    }
}

pub(crate) fn value(cell: &Cell) -> Option<String> {
    let sample = cell.sample.as_ref()?;
    Some(quantity(sample.median()?, sample.unit))
}

/// Tables that each hold some of the shapes, and the kernels that ran any of those.
fn tables(ranking: &Ranking) -> Vec<Table> {
    let widest = ranking
        .shapes
        .iter()
        .map(|shape| shape.len())
        .fold(CELL_WIDTH, usize::max);
    let per_table = (SHAPES_WIDTH / (widest + 2)).max(3);
    let mut tables: Vec<_> = ranking
        .shapes
        .chunks(per_table)
        .map(|shapes| {
            let titles = shapes.iter().map(|shape| shape_title(shape));
            let table = Table::new(["rank", "kernel", "mean"].into_iter().chain(titles));
            let mut best = vec![String::new(); 3 + shapes.len()];
            best[1] = "(best)".into();
            (
                table.align_right([0].into_iter().chain(2..best.len())),
                best,
            )
        })
        .collect();
    for (place, kernel) in (1..).zip(&ranking.kernels) {
        let start = [
            format!("{place}"),
            kernel.name.to_string(),
            mean(ranking, kernel),
        ];
        for cells in kernel
            .cells
            .chunk_by(|a, b| a.shape / per_table == b.shape / per_table)
        {
            let (table, best) = &mut tables[cells[0].shape / per_table];
            let mut row = start.to_vec();
            row.resize(best.len(), String::new());
            for cell in cells {
                let column = 3 + cell.shape % per_table;
                row[column] = ratio(cell);
                if cell.is_best() {
                    best[column] = value(cell).unwrap_or_default();
                }
            }
            table.row(row);
        }
    }
    let finish = |(mut table, best): (Table, _)| {
        table.row(best);
        table
    };
    tables.into_iter().map(finish).collect()
}

impl Render for Vec<Ranking<'_>> {
    fn write_terminal(&self, out: &mut dyn Write, color: bool) -> io::Result<()> {
        for ranking in self {
            let title = title(ranking);
            if !title.is_empty() {
                writeln!(out, "{}", printable(&title))?;
            }
            for table in tables(ranking) {
                table.write_terminal(out, color)?;
                writeln!(out)?;
            }
        }
        writeln!(out, "{LEGEND}")
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", markdown_text(LEGEND))?;
        let mut room = COMMENT_ROOM;
        for ranking in self {
            let heading = format!("\n#### Ranking {}\n\n", markdown_text(&title(ranking)));
            for table in tables(ranking) {
                let Some(left) = room.checked_sub(heading.len()) else {
                    return writeln!(out, "\nFurther tables do not fit in a comment.");
                };
                room = left;
                out.write_all(heading.as_bytes())?;
                table.write_markdown_within(out, &mut room)?;
            }
        }
        Ok(())
    }
}

impl Records for Vec<Ranking<'_>> {
    fn columns(&self) -> &'static [&'static str] {
        &[
            "family", "kernel", "rank", "geomean", "shape", "metric", "median", "unit", "ratio",
            "best", "tied", "failure",
        ]
    }

    fn records(&self, write: &mut dyn FnMut(&[Field]) -> io::Result<()>) -> io::Result<()> {
        for ranking in self {
            for (place, kernel) in (1_usize..).zip(&ranking.kernels) {
                for cell in &kernel.cells {
                    let sample = cell.sample.as_ref();
                    write(&[
                        ranking.family.into(),
                        kernel.name.into(),
                        place.into(),
                        kernel.mean.into(),
                        ranking.shapes[cell.shape].into(),
                        sample.map(|sample| &sample.metric.name).into(),
                        sample.and_then(Sample::median).into(),
                        sample.map(|sample| sample.unit).into(),
                        cell.ratio.into(),
                        cell.is_best().into(),
                        cell.tied.into(),
                        cell.failure.into(),
                    ])?;
                }
            }
        }
        Ok(())
    }
}
