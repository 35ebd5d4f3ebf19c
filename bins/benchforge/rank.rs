//! `benchforge rank`.

use std::path::PathBuf;

use anyhow::ensure;
use benchforge::verdict::{self, Format};
use benchforge::{Exit, output};
use benchforge_compare::{RankOptions, Ranking};
use benchforge_report::Rankings;

use crate::input;
use crate::selection::{Grouping, Selection};

/// Show which kernel is fastest for which shape
///
/// Kernels and shapes come from the names of cases, such as `f32_rdsum/sse_c16/rows:8`. A run of
/// plain commands ranks the commands.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A results folder, another tool's output, or a folder of such files
    results: PathBuf,
    /// Rank by this metric, as NAME, NAME:lower or NAME:higher [default: the first that the harness gates on]
    #[arg(long, value_name = "NAME")]
    metric: Option<String>,
    /// Kernels this close to the best tie with it [default: the run's own, or 5%]
    #[arg(long, value_name = "CHANGE", value_parser = verdict::parse_threshold)]
    threshold: Option<f64>,
    #[command(flatten)]
    grouping: Grouping,
    #[command(flatten)]
    selection: Selection,
    /// How to print the ranking
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

const EXAMPLES: &str = "\
Examples:
  benchforge rank results
  benchforge rank results --filter f32_vtanh --all
  benchforge rank results --group '(?<family>[a-z]+)_(?<kernel>[^/]+)'
  benchforge rank rdsum.json --metric cpu_time --format csv";

pub fn run(args: &Args) -> anyhow::Result<Exit> {
    let mut results = benchforge_harness::read_measurements(&args.results)?;
    args.grouping.describe(&mut results)?;
    args.selection.narrow(&mut results)?;
    let options = RankOptions {
        verdicts: input::options(&mut results, args.threshold, args.metric.as_slice())?,
        by_case: args.grouping.is_given(),
    };
    let rankings = Ranking::all(&results, &options);
    verdict::warn(results.warnings.iter().chain(&results.gaps));
    let mut kernels = rankings.iter().flat_map(|ranking| &ranking.kernels);
    let path = args.results.display();
    ensure!(
        kernels.any(|kernel| kernel.mean.is_some()),
        "{path}: no case has a value to rank"
    );
    args.format.print(&Rankings {
        rankings: &rankings,
        screen: &args.selection.screen(),
    })?;
    if !rankings.iter().any(Ranking::has_rivals) {
        output::warn(
            "no two kernels share a shape; --kernel-part or --group says which are rivals",
        );
    }
    Ok(input::completeness(&results))
}
