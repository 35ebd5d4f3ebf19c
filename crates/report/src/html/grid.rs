//! The page's tables: finished text by column, and the numbers to sort and draw by.

use std::collections::HashMap;

use benchforge_compare::{Comparison, Costs, Sample, Summary, Trouble, seconds};
use benchforge_results::Results;
use serde::Serialize;

use super::packing::{Steps, Texts};
use crate::number::{or_blank, quantity};
use crate::{costs, finding, summary, verdicts};

/// A plot shows at most this many values of a sample, evenly spread over its order.
const MAX_DOTS: usize = 100;
/// A dot's place is one letter, from the first of these to the second.
const PLACES: (u8, u8) = (b']', b'~');
/// Later rows have no plot, which is most of a row's size.
const MAX_PLOTS: usize = 100_000;

#[derive(Serialize)]
pub(super) struct Grid<'a> {
    #[serde(skip)]
    results: &'a Results,
    caption: String,
    cases: Steps,
    columns: Vec<Column>,
}

#[derive(Default, Serialize)]
struct Column {
    name: &'static str,
    texts: Texts,
    /// For each row, one of `texts`. It is empty if they are all alike.
    cells: Vec<u32>,
}

impl<'a> Grid<'a> {
    fn new(
        results: &'a Results,
        caption: String,
        names: &[&'static str],
        more: &[&'static str],
    ) -> Self {
        let column = |&name| Column {
            name,
            ..Column::default()
        };
        Self {
            results,
            caption,
            cases: Steps::default(),
            columns: names.iter().chain(more).map(column).collect(),
        }
    }

    fn index_of(&self, case: &str) -> usize {
        self.results.cases.get_index_of(case).unwrap_or_default()
    }

    /// Adds a row. `numbers` gives those of a column by its name.
    fn push(
        &mut self,
        case: usize,
        texts: impl IntoIterator<Item = String>,
        numbers: impl Fn(&str) -> [Option<f64>; 2],
    ) {
        let row = self.cases.len();
        self.cases.push(case);
        for (column, text) in self.columns.iter_mut().zip(texts) {
            if column.name != "case" {
                let numbers: Vec<_> = numbers(column.name).into_iter().flatten().collect();
                column.push(row, &text, &numbers);
            }
        }
    }

    fn finish(mut self) -> Option<Self> {
        (self.columns).retain(|column| column.name == "case" || !column.texts.is_blank());
        (self.cases.len() > 0).then_some(self)
    }

    pub fn of_verdicts(comparison: &Comparison<'a>) -> Option<Self> {
        let findings = verdicts::by_urgency(comparison);
        let caption = verdicts::legend(comparison, &findings);
        let more = ["processes", "samples"];
        let mut grid = Self::new(comparison.results, caption, &finding::COLUMNS, &more);
        for (row, it) in findings.into_iter().enumerate() {
            let sides = [it.baseline.as_ref(), it.candidate.as_ref()];
            let [base, new] = sides.map(|side| side.map_or(0, |side| side.values.len()));
            let drawn = sides[0]
                .zip(sides[1])
                .filter(|_| it.change.is_some() && row < MAX_PLOTS);
            let more = [
                format!("{base} + {new}"),
                drawn
                    .and_then(|(base, new)| plot(&[base, new]))
                    .unwrap_or_default(),
            ];
            let (typical, _) = finding::typical(it);
            let texts = finding::cells(comparison, it).into_iter().chain(more);
            grid.push(grid.index_of(it.case), texts, |column| match column {
                "baseline" => [comparable(typical[0], sides[0]), None],
                "candidate" => [comparable(typical[1], sides[1]), None],
                "throughput" => [finding::rate(comparison, it).map(|rate| rate.value), None],
                "change" => [it.change.map(|change| change.value), None],
                "90% interval" => it.interval().unzip().into(),
                "verdict" => [Some(f64::from(it.verdict as u8)), None],
                "processes" => [Some((base + new) as f64), None],
                _ => [None; 2],
            });
        }
        grid.finish()
    }

    /// The figures that have a value, as the others have tables of their own.
    pub fn of_figures(summary: &Summary<'a>, only_gated: bool) -> Option<Self> {
        let mut grid = Self::new(
            summary.results,
            String::new(),
            &summary::COLUMNS,
            &["samples"],
        );
        for (row, figure) in summary.figures().enumerate() {
            let sample = figure.sample.as_ref();
            if figure.failure.or(figure.skipped).is_some()
                || sample.is_some_and(|it| only_gated && !it.metric.gate)
            {
                continue;
            }
            let drawn = sample
                .filter(|_| row < MAX_PLOTS)
                .and_then(|it| plot(&[it]));
            let texts = summary::cells(summary, &figure).into_iter();
            let median = comparable(figure.median.map(|median| median.value), sample);
            grid.push(
                figure.index,
                texts.chain([drawn.unwrap_or_default()]),
                |column| {
                    let number = match column {
                        "median" => median,
                        "90% interval" => figure.interval().and(median),
                        "throughput" => summary::rate(summary, &figure).map(|rate| rate.value),
                        "processes" => sample.map(|it| it.values.len() as f64),
                        _ => None,
                    };
                    [number, None]
                },
            );
        }
        grid.finish()
    }

    pub fn of_costs(
        results: &'a Results,
        table: &Costs,
        commands: &HashMap<&str, String>,
    ) -> Option<Self> {
        let caption = format!("Measured with {}. {}", table.variant, costs::total(table));
        let mut grid = Self::new(results, caption, &costs::COLUMNS, &["command"]);
        for cost in &table.rows {
            let command = commands.get(cost.case).cloned().unwrap_or_default();
            grid.push(
                grid.index_of(cost.case),
                costs::cells(cost).into_iter().chain([command]),
                |column| {
                    let number = match column {
                        "time" => cost.time,
                        "calls" => cost.calls,
                        "total" => cost.total(),
                        "share" => cost.share,
                        "TFLOP/s" => cost.tflops(),
                        "GB/s" => cost.gbps(),
                        _ => None,
                    };
                    [number, None]
                },
            );
        }
        grid.finish()
    }

    /// Failures or skips. The variants that agree on a case share a row.
    pub fn of_troubles(
        results: &'a Results,
        troubles: &[&Trouble],
        logs: &HashMap<(usize, &str), String>,
    ) -> Option<Self> {
        let mut grid = Self::new(
            results,
            String::new(),
            &["case", "variant", "cause", "log"],
            &[],
        );
        for alike in troubles.chunk_by(|a, b| (a.case, a.cause, a.log) == (b.case, b.cause, b.log))
        {
            let (first, variants) = (alike[0], &results.variants);
            let variant = match variants.len() {
                1 => String::new(),
                all if all == alike.len() => "all".into(),
                _ => Vec::from_iter(alike.iter().map(|it| &*variants[it.variant])).join(", "),
            };
            let log = or_blank(first.log, |path| {
                let end = logs.get(&(first.variant, path));
                format!(
                    "{path}\n{}",
                    end.map_or("The log is not at hand.", String::as_str)
                )
            });
            let texts = [String::new(), variant, first.cause.into(), log];
            grid.push(grid.index_of(first.case), texts, |_| [None; 2]);
        }
        grid.finish()
    }
}

impl Column {
    fn push(&mut self, row: usize, text: &str, numbers: &[f64]) {
        let cell = self.texts.add(text, numbers);
        if self.texts.len() > 1 {
            // Until a second text came, every row had the first.
            self.cells.resize(row, 0);
            self.cells.push(cell);
        }
    }
}

/// A value by which times sort, whatever their unit.
fn comparable(value: Option<f64>, sample: Option<&Sample>) -> Option<f64> {
    seconds(value?, sample?.unit).or(value)
}

/// Samples on one axis: a line for each end, and one for each sample, with a letter for each dot.
///
/// A sample's line begins with `r` for the repetitions of one process, and else with `p`.
fn plot(samples: &[&Sample]) -> Option<String> {
    let spreads: Vec<_> = samples.iter().map(|sample| sample.spread()).collect();
    let all = || spreads.iter().flatten().copied();
    let (least, most) = (all().reduce(f64::min)?, all().reduce(f64::max)?);
    if spreads.iter().all(|values| values.len() == 1) || !all().all(f64::is_finite) {
        return None;
    }
    let letter = |value: f64| {
        let part = if most > least {
            (value - least) / (most - least)
        } else {
            0.5
        };
        char::from(PLACES.0 + (part * f64::from(PLACES.1 - PLACES.0)).round() as u8)
    };
    let ends = [least, most].map(|end| quantity(end, samples[0].unit).replace('\n', " "));
    let mut text = ends.join("\n");
    for (sample, values) in samples.iter().zip(&spreads) {
        let count = values.len().min(MAX_DOTS);
        let nth = |dot: usize| values[dot * (values.len() - 1) / (count - 1).max(1)];
        text += if values.len() > sample.values.len() {
            "\nr"
        } else {
            "\np"
        };
        text.extend((0..count).map(nth).map(letter));
    }
    Some(text)
}
