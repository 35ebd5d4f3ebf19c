//! `benchforge compare`.

use benchforge::Exit;
use benchforge::verdict::{self, Format};

use crate::input::Input;

/// Give a verdict on each case of a run, or of two sets of results
///
/// Reads benchforge's results folders, the JSON of Google Benchmark, hyperfine, rocsparse-bench
/// and LNT, BOO's CSV, saved MIOpenDriver output, and folders with one such file a process.
///
/// Exits 3 for a regression or a case that only the candidate fails or lacks, 4 if a case looks
/// worse but the data cannot confirm it, and 1 if the baseline fails or a part is missing.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// How to print the verdicts
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

const EXAMPLES: &str = "\
Examples:
  benchforge compare results
  benchforge compare results --metric cpu_time --threshold 2%
  benchforge compare results --filter '^f32_gemm/' --all
  benchforge compare base.json new.json --format markdown";

pub fn run(args: &Args) -> anyhow::Result<Exit> {
    let (results, options, sources) = args.input.load(None)?;
    let mut report = verdict::report(&results, &options, &sources);
    report.screen = args.input.selection.screen();
    verdict::announce(&report, args.format)
}
