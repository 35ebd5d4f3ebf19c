//! `benchforge report`.

use std::io::Write;
use std::path::PathBuf;

use benchforge::{Exit, UsageError, output, verdict};
use benchforge_report::Render;

use crate::input::{self, Input};

/// Write one self-contained HTML page, or a pull-request comment
///
/// It reads what `compare` reads. A regression does not make it fail: gate on `compare`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The file to write [default: stdout, given --format]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// What to write [default: markdown for a FILE that ends in .md, else html]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Html,
    Markdown,
}

const EXAMPLES: &str = "\
Examples:
  benchforge report -o report.html results
  benchforge report -o report.html base.json new.json
  benchforge report --format markdown results > comment.md";

pub fn run(args: &Args) -> anyhow::Result<Exit> {
    input::protect_results(args.out.as_deref())?;
    let format = match (args.format, &args.out) {
        (Some(format), _) => format,
        (None, Some(path)) if path.extension().is_some_and(|end| end == "md") => Format::Markdown,
        (None, Some(_)) => Format::Html,
        (None, None) => Err(UsageError("give -o FILE.html, or --format to print".into()))?,
    };
    let (mut results, options, sources) = args.input.load()?;
    if matches!(format, Format::Html) {
        benchforge_harness::describe(&mut results, None);
    }
    let report = verdict::report(&results, &options, &sources);
    let write = |out: &mut dyn Write| match format {
        Format::Html => report.write_html(out),
        Format::Markdown => report.write_markdown(out),
    };
    output::write_or_print(args.out.as_deref(), write)?;
    verdict::warn(&report.warnings);
    Ok(input::completeness(&results))
}
