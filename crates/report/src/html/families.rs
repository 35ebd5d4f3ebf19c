//! What the page shows of each family: a heat map of its ranking, and its charts.

use std::io;

use benchforge_compare::{Options, Ranking, Scaling};
use benchforge_results::Results;
use serde::Serialize;

use super::packing::{Steps, Texts};
use crate::chart::Chart;
use crate::names::shared_start;
use crate::number::throughput;
use crate::ranking;

/// Charts beyond this many bytes are left out, so that the page opens quickly.
const CHARTS_ROOM: usize = 12 << 20;

#[derive(Default, Serialize)]
pub(super) struct HeatMaps<'a> {
    texts: Texts,
    maps: Vec<HeatMap<'a>>,
}

#[derive(Serialize)]
struct HeatMap<'a> {
    family: &'a str,
    variant: Option<&'a str>,
    shapes: Vec<&'a str>,
    /// For each shape, its best kernel and that one's throughput.
    winners: Vec<Option<(&'a str, String)>>,
    kernels: Vec<HeatRow<'a>>,
}

/// The lists have an item for each cell.
#[derive(Default, Serialize)]
struct HeatRow<'a> {
    name: &'a str,
    mean: String,
    shapes: Steps,
    cases: Steps,
    ratios: Vec<u32>,
    /// The value, or the failure.
    details: Vec<u32>,
}

impl<'a> HeatMaps<'a> {
    pub fn new(rankings: Vec<Ranking<'a>>) -> Self {
        let mut all = Self::default();
        for mut table in rankings {
            let mut kernels = Vec::new();
            // Each kernel's cells make room for the next one's row.
            for kernel in std::mem::take(&mut table.kernels) {
                let mut row = HeatRow {
                    name: kernel.name,
                    mean: ranking::mean(&table, &kernel),
                    ..HeatRow::default()
                };
                for cell in &kernel.cells {
                    let detail =
                        (cell.failure().map(String::from)).or_else(|| ranking::value(cell));
                    row.shapes.push(cell.shape());
                    row.cases.push(cell.case());
                    row.ratios.push(all.texts.add(&ranking::ratio(cell), &[]));
                    row.details
                        .push(all.texts.add(&detail.unwrap_or_default(), &[]));
                }
                kernels.push(row);
            }
            let shared = shared_start(kernels.iter().map(|kernel| kernel.name));
            let name = |kernel: usize| &kernels[kernel].name[shared..];
            let winners = table.winners.iter();
            all.maps.push(HeatMap {
                family: table.family,
                variant: table.variant,
                shapes: table
                    .shapes
                    .iter()
                    .map(|it| ranking::shape_title(it))
                    .collect(),
                winners: winners
                    .map(|it| it.map(|it| (name(it.kernel), throughput(it.throughput))))
                    .collect(),
                kernels,
            });
        }
        all
    }
}

#[derive(Serialize)]
pub(super) struct Charts<'a> {
    size: (u32, u32),
    drawn: Vec<DrawnChart<'a>>,
    left_out: usize,
}

#[derive(Serialize)]
struct DrawnChart<'a> {
    family: &'a str,
    title: String,
    drawing: String,
    /// For each line, the case of each point.
    lines: Vec<Steps>,
}

impl<'a> Charts<'a> {
    pub fn new(results: &'a Results, options: &'a Options) -> io::Result<Self> {
        let mut scalings = Scaling::all(results, options);
        let (mut drawn, mut bytes) = (Vec::new(), 0);
        while bytes < CHARTS_ROOM
            && let Some(scaling) = scalings.next()
        {
            let chart = Chart::new(&scaling)?;
            let lines = chart.lines.iter().map(|points| {
                let mut cases = Steps::default();
                points.iter().for_each(|it| cases.push(it.case));
                cases
            });
            bytes += chart.drawing.len();
            drawn.push(DrawnChart {
                family: scaling.family,
                lines: lines.collect(),
                title: chart.title,
                drawing: chart.drawing,
            });
        }
        Ok(Self {
            size: Chart::SIZE,
            drawn,
            left_out: scalings.count(),
        })
    }
}
