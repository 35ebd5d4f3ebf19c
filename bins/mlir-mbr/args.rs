//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use benchforge::run::RunFlags;
use benchforge::verdict::Format;
use clap::builder::FalseyValueParser;

const AFTER_HELP: &str = "\
Unless told otherwise, a run goes on after a failure, a benchmark has 600 s, and an import for
--list has 60 s.

Examples:
  mlir-mbr --list benchmarks
  mlir-mbr --machine x86-O3 --revision 1234 --result-stdout benchmarks
  mlir-mbr --machine x86-O3 --revision 1234 benchmarks/benchmark_sort.py::benchmark_sorted
  mlir-mbr --baseline old/bin/python --python new/bin/python benchmarks";

/// The flags with which no LNT report is made by default.
const WITHOUT_REPORT: [&str; 3] = ["list", "baseline", "dry_run"];

/// Find and run Python benchmarks, and report them to LNT
// The short aliases are prefixes that mbr took, and that a newer flag would make ambiguous.
#[derive(clap::Parser)]
#[command(name = "mlir-mbr", after_help = AFTER_HELP)]
pub struct Args {
    /// A folder or a file; after `::`, the one function to take
    #[arg(value_name = "PATH[::FUNCTION]")]
    pub path: OsString,
    /// The machine's name in the report
    #[arg(long, value_name = "NAME", required_unless_present_any = WITHOUT_REPORT)]
    pub machine: Option<String>,
    /// The revision in the report, by which LNT orders runs
    #[arg(long, value_name = "REV", allow_negative_numbers = true, required_unless_present_any = WITHOUT_REPORT)]
    pub revision: Option<String>,
    /// Where to post the report [default: http://localhost:8000/db_default/v4/nts/submitRun]
    #[arg(long, requires_all = ["machine", "revision"])]
    #[allow(rustdoc::bare_urls)]
    pub url: Option<String>,
    /// Print the report, and post nothing
    #[arg(long, aliases = ["res", "resu"], overrides_with = "no_result_stdout")]
    pub result_stdout: bool,
    /// Post the report (the default)
    #[arg(long, aliases = ["n", "no", "no-"])]
    no_result_stdout: bool,
    /// Stop at the first failure, unless VALUE is false, no, off, 0 or empty
    #[arg(long = "stop_on_error", aliases = ["s", "stop-on-error"], value_name = "VALUE")]
    #[arg(action = clap::ArgAction::Set, value_parser = FalseyValueParser::new())]
    #[arg(
        default_value = "false",
        hide_possible_values = true,
        hide_default_value = true
    )]
    pub stop_on_error: bool,
    /// Print one `file::function` a line, and measure nothing
    #[arg(long, value_name = "HOW", num_args = 0..=1, require_equals = true, default_missing_value = "auto")]
    #[arg(conflicts_with = "baseline")]
    pub list: Option<ListMode>,
    /// The Python that imports and runs the benchmarks: a program, or a command in quotes
    #[arg(long, value_name = "PYTHON", default_value = "python3")]
    pub python: String,
    /// Compare --python with this one, and print verdicts instead of the report
    #[arg(long, value_name = "OTHER_PYTHON")]
    pub baseline: Option<String>,
    /// How to print verdicts or the list
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Show every row of a long table, and not only what needs attention
    #[arg(long)]
    pub all: bool,
    /// The file with the prefixes and limits [default: config.ini in PATH's folder]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// How the names of benchmark files begin [default: benchmark_]
    #[arg(long, value_name = "PREFIX")]
    pub filename_prefix: Option<String>,
    /// How the names of benchmark functions begin [default: benchmark_]
    #[arg(long, value_name = "PREFIX")]
    pub function_prefix: Option<String>,
    #[command(flatten)]
    pub run: RunFlags,
}

/// Which files `--list` imports.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ListMode {
    /// Import only the files whose text does not decide
    Auto,
    /// Never start Python, and mark what is uncertain
    Static,
    /// Import every file
    Import,
}
