//! From results to printed verdicts and an exit code, for every binary that measures or compares.

use std::path::Path;

use anyhow::{Result, anyhow};
use benchforge_compare::{Conclusion, Options};
use benchforge_report::{Content, Render, Report, Screen, percent, printable};
use benchforge_results::{Exceptions, Results};

use crate::advice::{self, Sources};
use crate::{Exit, output};

/// How a table is printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Aligned text
    #[default]
    Table,
    /// One array of objects
    Json,
    /// A pull-request comment
    Markdown,
    /// Comma-separated values
    Csv,
}

impl Format {
    /// Prints something on stdout in this format.
    pub fn print(self, what: &dyn Render) -> Result<()> {
        output::print(|out| match self {
            Self::Table => what.write_terminal(out, output::use_color()),
            Self::Json => what.write_json(out),
            Self::Markdown => what.write_markdown(out),
            Self::Csv => what.write_csv(out),
        })
    }
}

/// Reads a `--threshold`, such as `5%`. Without the sign, 0.5 could mean two things.
pub fn parse_threshold(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().strip_suffix('%').map(|it| it.trim().parse());
    match number {
        Some(Ok(number @ 0.0..f64::INFINITY)) => Ok(number / 100.0),
        _ => Err("expected a percentage with its % sign, such as 5% or 0.5%"),
    }
}

/// Reads a regular expression for the names of cases.
pub fn parse_case_pattern(text: &str) -> Result<String, regex::Error> {
    regex::Regex::new(text).map(|_| text.into())
}

/// Reads a `--case-threshold`, such as `gemm/.*=10%`.
pub fn parse_case_threshold(text: &str) -> Result<(String, f64)> {
    let (pattern, threshold) = text
        .rsplit_once('=')
        .ok_or(anyhow!("expected REGEX=CHANGE"))?;
    let threshold = parse_threshold(threshold).map_err(|cause| anyhow!(cause))?;
    Ok((parse_case_pattern(pattern)?, threshold))
}

/// The cases that the gate treats differently.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct ExceptionFlags {
    /// Give the cases that match a threshold of their own; may be repeated, and the first match applies
    #[arg(long, value_name = "REGEX=CHANGE", value_parser = parse_case_threshold)]
    pub case_threshold: Vec<(String, f64)>,
    /// Let the candidate lack the cases that match, as they were removed on purpose; may be repeated
    #[arg(long, value_name = "REGEX", value_parser = parse_case_pattern)]
    pub allow_missing: Vec<String>,
    /// Take an error whose message matches for "does not apply", and so for a skip; may be repeated
    #[arg(long, value_name = "REGEX", value_parser = parse_case_pattern)]
    pub allow_error: Vec<String>,
}

impl ExceptionFlags {
    /// The flags as the libraries take them.
    pub fn exceptions(&self) -> Exceptions {
        Exceptions {
            thresholds: self.case_threshold.clone(),
            allow_missing: self.allow_missing.clone(),
            allow_error: self.allow_error.clone(),
        }
    }
}

/// Prints the verdicts of a run, or its figures if it has one variant, and picks the exit code.
///
/// A long table is cut unless `all` is set. `folder` is where the results are kept, if they are.
pub fn conclude(
    results: &Results,
    format: Format,
    all: bool,
    folder: Option<&Path>,
) -> Result<Exit> {
    let sources = Sources::new(folder, &[results]);
    let options = Options::default();
    let mut report = report(results, &options, &sources);
    report.screen.brief = match folder {
        _ if all => None,
        Some(folder) => {
            let command = ["benchforge", "compare", "--all"].map(Path::new);
            let command = output::quoted(command.into_iter().chain([folder]));
            Some(format!("To see all: {command}"))
        }
        // Figures are what a run of one variant is for, and these are kept nowhere else.
        None if results.variants.len() == 1 => None,
        None => Some("A run with --all shows them, and one with --out keeps them.".into()),
    };
    announce(&report, format)
}

/// The room on stdout, for all rows. `COLUMNS` goes before the terminal's own width.
pub fn screen() -> Screen {
    let asked = std::env::var("COLUMNS").ok().and_then(|it| it.parse().ok());
    let own = || terminal_size::terminal_size_of(std::io::stdout()).map(|(it, _)| it.0.into());
    Screen {
        width: asked.or_else(own).filter(|&width| width > 0),
        brief: None,
    }
}

/// The report on some results, with advice on what they leave open.
pub fn report<'a>(results: &'a Results, options: &'a Options, sources: &Sources) -> Report<'a> {
    let mut report = Report::new(results, options);
    report.screen = screen();
    if let Content::Verdicts(comparison) = &report.content {
        report.advice.extend(advice::on(comparison, sources));
    }
    report
}

/// Prints a report on stdout, its warnings and advice on stderr, and picks the exit code.
pub fn announce(report: &Report, format: Format) -> Result<Exit> {
    format.print(report)?;
    if let (Content::Verdicts(comparison), Format::Json | Format::Csv) = (&report.content, format)
        && let Some(change) = comparison.call_weighted_change()
    {
        output::note(format_args!("Call-weighted change: {}", percent(change)));
    }
    warn(&report.warnings);
    for (sentence, command) in &report.advice {
        output::note(format_args!("{sentence}\n  {}", printable(command)));
    }
    Ok(match report.conclusion() {
        Conclusion::Pass => Exit::Yes,
        Conclusion::Regression => Exit::No,
        Conclusion::Incomplete => Exit::Failed,
        Conclusion::Unconfirmed => Exit::Unconfirmed,
    })
}

/// Prints warnings that may quote users' text.
pub fn warn<'a>(warnings: impl IntoIterator<Item = &'a String>) {
    warnings
        .into_iter()
        .for_each(|warning| output::warn(printable(warning)));
}
