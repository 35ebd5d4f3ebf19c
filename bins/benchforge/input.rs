//! The results that `compare`, `rank`, `report` and `export` read.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::Result;
use benchforge::advice::Sources;
use benchforge::{Exit, UsageError, verdict};
use benchforge_compare::{CaseRules, Options, commands_as_variants, join};
use benchforge_harness::read_measurements as read;
use benchforge_results::Results;

use crate::selection::{Grouping, Selection};

/// One run or two sides, and how to judge them.
#[derive(clap::Args)]
pub struct Input {
    /// A results folder, another tool's output, or a folder of such files; with NEW, the baseline
    #[arg(value_name = "RESULTS|BASE")]
    first: PathBuf,
    /// The candidate's results
    #[arg(value_name = "NEW")]
    second: Option<PathBuf>,
    /// The smallest change that matters, such as 5% [default: the run's own, or 5%]
    #[arg(long, value_name = "CHANGE", value_parser = verdict::parse_threshold)]
    threshold: Option<f64>,
    /// Judge this metric instead of those that the harness gates on; may be repeated.
    /// NAME:lower or NAME:higher says which way is better
    #[arg(long, value_name = "NAME")]
    metric: Vec<String>,
    #[command(flatten)]
    exceptions: verdict::ExceptionFlags,
    #[command(flatten)]
    pub selection: Selection,
}

impl Input {
    /// Reads the results as one run. They are not freed, which would take longer than judging them.
    ///
    /// Cases are described only given a `grouping`, as verdicts have no need of that.
    pub fn load(
        &self,
        grouping: Option<&Grouping>,
    ) -> Result<(ManuallyDrop<Results>, Options, Sources)> {
        let first = self.first.as_path();
        let mut threshold = self.threshold;
        let (mut results, sources) = match self.second.as_deref() {
            None => {
                let results = commands_as_variants(read(first)?);
                let sources = Sources::new(Some(first), &[&results]);
                (results, sources)
            }
            Some(second) => {
                let (base, new) = read_both(first, second)?;
                let sources = Sources::new(None, &[&base, &new]);
                let own = |side: &Results| side.header.as_ref()?.rounds.threshold();
                let stricter = [&base, &new].into_iter().filter_map(own).reduce(f64::min);
                threshold = threshold.or(stricter);
                let named = |path: &Path, side| (path.display().to_string(), side);
                (join([named(first, base), named(second, new)])?, sources)
            }
        };
        if let Some(grouping) = grouping {
            grouping.describe(&mut results)?;
        }
        self.selection.narrow(&mut results)?;
        let mut options = options(&mut results, threshold, &self.metric)?;
        options.rules = CaseRules::new(&self.exceptions.exceptions())?;
        if !self.exceptions.allow_error.is_empty() {
            let measurements = results.cases.values_mut().flatten();
            measurements.for_each(|it| options.rules.excuse(&mut it.outcome));
        }
        Ok((ManuallyDrop::new(results), options, sources))
    }

    /// The results folder, or the journal in it, that a variant comes from.
    pub fn source(&self, variant: usize) -> &Path {
        let second = self.second.as_deref().filter(|_| variant > 0);
        second.unwrap_or(&self.first)
    }
}

fn read_both(first: &Path, second: &Path) -> Result<(Results, Results)> {
    thread::scope(|scope| {
        let new = scope.spawn(|| read(second));
        let base = read(first)?;
        Ok((
            base,
            new.join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
        ))
    })
}

/// The user's choices, which must fit the results.
pub fn options(
    results: &mut Results,
    threshold: Option<f64>,
    metrics: &[String],
) -> Result<Options> {
    let mut options = Options {
        threshold,
        ..Options::default()
    };
    options
        .choose_metrics(results, metrics)
        .map_err(|error| UsageError(error.to_string()))?;
    Ok(options)
}

/// Refuses an `--out` that holds measurements, as it does where the output's name was forgotten.
pub fn protect_results(out: Option<&Path>) -> Result<(), UsageError> {
    // An export is made from measurements that are kept elsewhere.
    let is_original = |results: Results| results.tool() != Some(benchforge_harness::EXPORT);
    match out {
        Some(path) if path.is_file() && read(path).is_ok_and(is_original) => {
            Err(UsageError(format!(
                "--out would overwrite the measurements in {}; name another file",
                path.display()
            )))
        }
        _ => Ok(()),
    }
}

/// How a subcommand that only shows results ends: it fails if a part of them is missing.
pub fn completeness(results: &Results) -> Exit {
    Exit::failed_unless(results.gaps.is_empty())
}
