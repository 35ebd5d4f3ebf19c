//! What the page's script is given.

use std::io;

use benchforge_compare::{Conclusion, Costs, Trouble};
use benchforge_results::{Results, Rounds};
use serde::Serialize;

use super::families::{Charts, HeatMaps};
use super::grid::Grid;
use super::packing::Names;
use crate::number::percent;
use crate::report::{Content, Report};
use crate::{ranking, verdicts};

#[derive(Serialize)]
pub(super) struct Page<'a> {
    pub headline: &'static str,
    tone: &'static str,
    roles: Vec<(&'a str, &'a str)>,
    counts: Vec<(&'static str, usize)>,
    /// Figures for the whole run, each with what it is.
    totals: Vec<(String, String)>,
    warnings: &'a [String],
    advice: &'a [(String, String)],
    threshold: Option<f64>,
    names: Names<'a>,
    verdicts: Option<Grid<'a>>,
    failures: Option<Grid<'a>>,
    skips: Option<Grid<'a>>,
    figures: Option<Grid<'a>>,
    costs: Option<Grid<'a>>,
    rankings: HeatMaps<'a>,
    ranking_legend: &'static str,
    charts: Charts<'a>,
    facts: Vec<(&'static str, String)>,
}

impl<'a> Page<'a> {
    pub fn new(report: &'a Report<'a>) -> io::Result<Self> {
        let results = report.results;
        let troubles = Trouble::all(results);
        let (failures, skips): (Vec<_>, Vec<_>) = troubles.iter().partition(|it| it.failed);
        let conclusion = report.conclusion();
        // Charts take much memory to draw and little to keep, so they come before the tables.
        let charts = Charts::new(results, report.options)?;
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
            roles: (results
                .variants
                .iter()
                .map(|name| ("Measured", name.as_str())))
            .collect(),
            counts: Vec::new(),
            totals: Vec::new(),
            warnings: &report.warnings,
            advice: &report.advice,
            threshold: None,
            names: Names(results),
            verdicts: None,
            failures: Grid::of_troubles(results, &failures, &report.logs),
            skips: Grid::of_troubles(results, &skips, &report.logs),
            figures: None,
            costs: Costs::new(results)
                .and_then(|it| Grid::of_costs(results, &it, &report.commands)),
            rankings: HeatMaps::new(report.rankings()),
            ranking_legend: ranking::LEGEND,
            charts,
            facts: facts(results),
        };
        match &report.content {
            Content::Verdicts(comparison) => {
                let counts = comparison.counts().into_iter();
                let totals = verdicts::totals(comparison).into_iter();
                page.headline = verdicts::headline(comparison);
                page.roles = verdicts::roles(comparison).collect();
                page.counts = counts.map(|(verdict, n)| (verdict.name(), n)).collect();
                page.totals = totals
                    .map(|(what, change)| (what, percent(change)))
                    .collect();
                page.threshold = Some(comparison.threshold);
                page.verdicts = Grid::of_verdicts(comparison);
            }
            Content::Summary(summary) | Content::Costs(summary, _) => {
                page.figures = Grid::of_figures(summary, page.costs.is_some());
            }
        }
        Ok(page)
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
