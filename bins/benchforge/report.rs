//! `benchforge report`.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use benchforge::{Exit, UsageError, output, verdict};
use benchforge_compare::{Options, Scaling};
use benchforge_report::{Render, log_ends};
use benchforge_results::Results;

use crate::input::{self, Input};
use crate::selection::Grouping;

/// A file of more charts is of no use in a document.
const MAX_CHARTS: usize = 24;

/// Write one self-contained HTML page, a pull-request comment, or charts
///
/// It reads what `compare` reads. A regression does not make it fail: gate on `compare`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    grouping: Grouping,
    /// The file to write [default: stdout, given --format]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// What to write [default: what FILE's ending says: .html, .md or .svg]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Html,
    Markdown,
    Svg,
}

const EXAMPLES: &str = "\
Examples:
  benchforge report -o report.html results
  benchforge report -o report.html base.json new.json
  benchforge report -o gemm.svg --filter '^f32_gemm/' results
  benchforge report --format markdown results > comment.md";

pub fn run(args: &Args) -> anyhow::Result<Exit> {
    let path = args.out.as_deref();
    input::protect_results(path)?;
    let format = args.format.map_or_else(|| format_of(path), Ok)?;
    let (results, options, sources) = args.input.load(Some(&args.grouping))?;
    if matches!(format, Format::Svg) {
        return write_charts(&results, &options, path);
    }
    let mut report = verdict::report(&results, &options, &sources);
    report.screen = args.input.selection.screen();
    if matches!(format, Format::Html) {
        report.logs = log_ends(&results, |variant| args.input.source(variant));
        let command = |case| {
            Some((
                case,
                benchforge_harness::drivers::command_for(&results, case)?,
            ))
        };
        report.commands = (results.cases.keys().map(String::as_str))
            .filter_map(command)
            .collect();
        output::write_or_print(path, |out| report.write_html(out))?;
    } else {
        output::write_or_print(path, |out| report.write_markdown(out))?;
    }
    verdict::warn(&report.warnings);
    Ok(input::completeness(&results))
}

fn format_of(path: Option<&Path>) -> Result<Format, UsageError> {
    let path = path.ok_or(UsageError("give -o FILE.html, or --format to print".into()))?;
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    match ending.to_str() {
        Some("" | "html" | "htm") => Ok(Format::Html),
        Some("md" | "markdown") => Ok(Format::Markdown),
        Some("svg") => Ok(Format::Svg),
        _ => Err(UsageError(format!(
            "{} ends in none of .html, .md and .svg; rename it, or give --format",
            path.display()
        ))),
    }
}

fn write_charts(results: &Results, options: &Options, path: Option<&Path>) -> anyhow::Result<Exit> {
    let mut all = Scaling::all(results, options);
    let charts: Vec<_> = all.by_ref().take(MAX_CHARTS).collect();
    ensure!(
        !charts.is_empty(),
        "there is nothing to chart: no kernel or build has values at two sizes, such as `n:8` and `n:64`"
    );
    output::write_or_print(path, |out| benchforge_report::write_svg(&charts, out))?;
    verdict::warn(results.warnings.iter().chain(&results.gaps));
    if let others @ 1.. = all.count() {
        let others = output::counted(others, "more chart");
        output::warn(format_args!(
            "{others} would follow these {MAX_CHARTS}; choose with --filter"
        ));
    }
    if let Some((case, failure)) = results.failures().next() {
        verdict::warn([&format!(
            "failed cases have no point, such as `{case}`: {}",
            failure.message
        )]);
    }
    Ok(input::completeness(results))
}
