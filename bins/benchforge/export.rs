//! `benchforge export`.

use std::io::Write;
use std::path::PathBuf;

use benchforge::{Exit, output, verdict};
use benchforge_report::{Export, Records};

use crate::input;

/// Write every measurement as CSV or JSON
///
/// There is a record for each value, failure and skip. Round 0 is the warm-up.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A results folder, another tool's output, or a folder of such files
    results: PathBuf,
    /// The file to write [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// What to write [default: json for a FILE that ends in .json, else csv]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Csv,
    Json,
}

const EXAMPLES: &str = "\
Examples:
  benchforge export results > measurements.csv
  benchforge export results -o measurements.json";

pub fn run(args: &Args) -> anyhow::Result<Exit> {
    input::protect_results(args.out.as_deref())?;
    let results = benchforge_harness::read_measurements(&args.results)?;
    let is_json = args
        .out
        .as_ref()
        .and_then(|path| path.extension())
        .is_some_and(|e| e == "json");
    let write = |out: &mut dyn Write| match (args.format, is_json) {
        (Some(Format::Json), _) | (None, true) => Export(&results).write_json(out),
        (Some(Format::Csv), _) | (None, false) => Export(&results).write_csv(out),
    };
    output::write_or_print(args.out.as_deref(), write)?;
    verdict::warn(results.warnings.iter().chain(&results.gaps));
    Ok(input::completeness(&results))
}
