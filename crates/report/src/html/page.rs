//! What the page's script is given: finished text, and the numbers to sort and draw by.

use benchforge_compare::{
    Comparison, Conclusion, Costs, RankOptions, Ranking, Sample, Summary, Verdict,
};
use benchforge_results::{Results, Rounds};
use serde::Serialize;

use crate::number::{percent, quantity};
use crate::{Content, Report, costs, ranking, summary, verdicts};

/// A plot shows at most this many values of a sample, evenly spread over its order.
const MAX_DOTS: usize = 100;
/// Dots are placed from 0 to this.
const PLOT_STEPS: f64 = 999.0;

#[derive(Serialize)]
pub(super) struct Page<'a> {
    pub headline: &'static str,
    tone: &'static str,
    roles: Vec<(&'a str, &'a str)>,
    counts: Vec<(&'static str, usize)>,
    weighted: Option<String>,
    warnings: &'a [String],
    advice: &'a [(String, String)],
    threshold: Option<f64>,
    verdicts: Option<Grid>,
    figures: Option<Grid>,
    costs: Option<Grid>,
    rankings: Vec<HeatMap<'a>>,
    ranking_legend: &'static str,
    facts: Vec<(&'static str, String)>,
}

#[derive(Serialize)]
struct Grid {
    caption: String,
    columns: &'static [&'static str],
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    /// The text of each column.
    text: Vec<String>,
    /// What each column sorts by, where that is not its text.
    keys: Vec<Option<f64>>,
    /// The change and the ends of its interval.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    change: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plot: Option<Plot>,
}

/// The distributions of a row's samples on one axis.
#[derive(Serialize)]
struct Plot {
    ends: [String; 2],
    /// For each sample: where its values lie, and whether they are repetitions of one process.
    samples: Vec<(Vec<u16>, bool)>,
}

#[derive(Serialize)]
struct HeatMap<'a> {
    title: String,
    shapes: Vec<String>,
    kernels: Vec<HeatRow<'a>>,
}

#[derive(Serialize)]
struct HeatRow<'a> {
    name: &'a str,
    mean: String,
    /// The shape, the text, the ratio and the value or failure.
    cells: Vec<(usize, String, Option<f64>, Option<String>)>,
}

impl<'a> Page<'a> {
    pub fn new(report: &'a Report<'a>) -> Self {
        let results = report.results;
        let options = RankOptions {
            verdicts: report.options.clone(),
            by_case: false,
        };
        let mut rankings = Ranking::all(results, &options);
        // Cases without a shape need not do the same job.
        rankings.retain(|ranking| ranking.has_rivals() && ranking.shapes != [""]);
        let conclusion = report.conclusion();
        let mut page = Self {
            headline: match conclusion {
                Conclusion::Pass => "Measurements",
                _ => "Incomplete measurements",
            },
            tone: match conclusion {
                Conclusion::Pass => "good",
                Conclusion::Regression | Conclusion::Incomplete => "bad",
                Conclusion::Unconfirmed => "doubt",
            },
            roles: results
                .variants
                .iter()
                .map(|name| ("Measured", name.as_str()))
                .collect(),
            counts: Vec::new(),
            weighted: None,
            warnings: &report.warnings,
            advice: &report.advice,
            threshold: None,
            verdicts: None,
            figures: None,
            costs: Costs::new(results).as_ref().map(cost_grid),
            rankings: rankings.iter().map(heat_map).collect(),
            ranking_legend: ranking::LEGEND,
            facts: facts(results),
        };
        match &report.content {
            Content::Verdicts(comparison) => {
                let counts = comparison.counts().into_iter();
                page.headline = verdicts::headline(comparison);
                page.roles = verdicts::roles(comparison).collect();
                page.counts = counts
                    .map(|(verdict, n)| (Verdict::name(verdict), n))
                    .collect();
                page.weighted = comparison.call_weighted_change().map(percent);
                page.threshold = Some(comparison.threshold);
                page.verdicts = Some(verdict_grid(comparison));
            }
            Content::Summary(summary) | Content::Costs(summary, _) => {
                page.figures = Some(figure_grid(summary, page.costs.is_some()));
            }
        }
        page
    }
}

/// JSON has no infinity, and a page needs no more than six digits.
fn key(number: f64) -> f64 {
    format!("{:.5e}", number.clamp(-1e300, 1e300))
        .parse()
        .unwrap_or(number)
}

fn median_key(sample: Option<&Sample>) -> Option<f64> {
    let (sample, median) = sample.zip(sample?.median())?;
    Some(key(
        benchforge_compare::seconds(median, sample.unit).unwrap_or(median)
    ))
}

fn verdict_grid(comparison: &Comparison) -> Grid {
    let rows = verdicts::by_urgency(comparison).into_iter().map(|finding| {
        let (base, new) = (finding.baseline.as_ref(), finding.candidate.as_ref());
        let change = finding.change.map(|change| key(change.value));
        let (low, high) = finding
            .interval()
            .map(|(low, high)| (key(low), key(high)))
            .unzip();
        let urgency = Some(f64::from(finding.verdict as u8));
        Row {
            text: verdicts::cells(comparison, finding).into(),
            keys: vec![
                None,
                None,
                None,
                median_key(base),
                median_key(new),
                change,
                low,
                urgency,
            ],
            change: [change, low, high].into_iter().flatten().collect(),
            plot: base
                .zip(new)
                .filter(|_| change.is_some())
                .and_then(|(a, b)| plot(&[a, b])),
        }
    });
    Grid {
        caption: verdicts::legend(comparison),
        columns: &verdicts::COLUMNS,
        rows: rows.collect(),
    }
}

fn figure_grid(summary: &Summary, only_gated: bool) -> Grid {
    let is_shown = |sample: &Sample| sample.metric.gate || !only_gated;
    let figures = summary
        .figures
        .iter()
        .filter(|figure| figure.sample.as_ref().is_none_or(is_shown));
    let rows = figures.map(|figure| {
        let sample = figure.sample.as_ref();
        let (median, count) = (median_key(sample), sample.map(|it| it.values.len() as f64));
        Row {
            text: summary::cells(figure).into(),
            keys: vec![None, None, median, median, count],
            change: Vec::new(),
            plot: sample.and_then(|sample| plot(&[sample])),
        }
    });
    Grid {
        caption: String::new(),
        columns: &summary::COLUMNS,
        rows: rows.collect(),
    }
}

fn cost_grid(table: &Costs) -> Grid {
    let rows = table.rows.iter().map(|cost| {
        let keys = [
            cost.time,
            cost.calls,
            cost.total(),
            cost.share,
            cost.tflops(),
            cost.gbps(),
        ];
        let keys = keys.map(|number| number.map(key)).into();
        Row {
            text: costs::cells(cost).into(),
            keys,
            change: Vec::new(),
            plot: None,
        }
    });
    let caption = format!("Measured with {}. {}", table.variant, costs::total(table));
    Grid {
        caption,
        columns: &costs::COLUMNS,
        rows: rows.collect(),
    }
}

fn plot(samples: &[&Sample]) -> Option<Plot> {
    let dots = |sample: &&Sample| {
        let spread = sample.spread();
        let repeated = spread.len() > sample.values.len();
        (spread, repeated)
    };
    let dots: Vec<_> = samples.iter().map(dots).collect();
    let all = || dots.iter().flat_map(|(values, _)| values).copied();
    let (least, most) = (all().reduce(f64::min)?, all().reduce(f64::max)?);
    let place = |value: f64| {
        let part = if most > least {
            (value - least) / (most - least)
        } else {
            0.5
        };
        (part * PLOT_STEPS).round() as u16
    };
    let thin = |(values, repeated): &(Vec<f64>, bool)| {
        let count = values.len().min(MAX_DOTS);
        let nth = |dot: usize| values[dot * (values.len() - 1) / (count - 1).max(1)];
        ((0..count).map(nth).map(place).collect(), *repeated)
    };
    all().all(f64::is_finite).then(|| Plot {
        ends: [least, most].map(|end| quantity(end, samples[0].unit)),
        samples: dots.iter().map(thin).collect(),
    })
}

fn heat_map<'a>(table: &Ranking<'a>) -> HeatMap<'a> {
    let kernels = table.kernels.iter().map(|kernel| {
        let cells = kernel.cells.iter().map(|cell| {
            let detail = cell
                .failure
                .map(String::from)
                .or_else(|| ranking::value(cell));
            (
                cell.shape,
                ranking::ratio(cell),
                cell.ratio.map(key),
                detail,
            )
        });
        HeatRow {
            name: kernel.name,
            mean: ranking::mean(table, kernel),
            cells: cells.collect(),
        }
    });
    HeatMap {
        title: ranking::title(table),
        shapes: table
            .shapes
            .iter()
            .map(|shape| ranking::shape_title(shape).into())
            .collect(),
        kernels: kernels.collect(),
    }
}

/// How and where the results were measured.
fn facts(results: &Results) -> Vec<(&'static str, String)> {
    let mut facts = vec![("Cases", results.cases.len().to_string())];
    if let Some(header) = &results.header {
        let rounds = match header.rounds {
            Rounds::Fixed { rounds, .. } => rounds.to_string(),
            Rounds::Sequential { max_rounds, .. } => {
                format!("until a case is decided, at most {max_rounds}")
            }
        };
        facts.extend([
            ("Rounds", rounds),
            ("Harness", header.harness.clone()),
            ("Seed", header.seed.to_string()),
            ("Started", header.started.clone()),
            ("benchforge", header.benchforge.clone()),
        ]);
    }
    for machine in &results.machines {
        let cpus = machine.cpus.map(|count| format!("{count} processors"));
        let parts = [
            &machine.host,
            &machine.system,
            &machine.cpu,
            &cpus,
            &machine.gpu,
        ];
        let parts: Vec<_> = parts.into_iter().flatten().map(String::as_str).collect();
        facts.extend((!parts.is_empty()).then(|| ("Machine", parts.join(", "))));
    }
    facts
}
