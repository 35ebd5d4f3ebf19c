//! Which cases `compare`, `rank` and `report` show, and which of them are rivals.

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use benchforge::verdict;
use benchforge_report::Screen;
use benchforge_results::Results;
use regex::Regex;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Selection {
    /// Keep only the cases whose names match; the others do not count for the exit code
    #[arg(long, value_name = "REGEX")]
    filter: Option<Regex>,
    /// Show every row of a long table, and not only what needs attention
    #[arg(long)]
    all: bool,
}

impl Selection {
    /// Drops the cases that the filter does not match. Matching none is an error, never a pass.
    pub fn narrow(&self, results: &mut Results) -> Result<()> {
        if let Some(filter) = &self.filter {
            let count = results.cases.len();
            results.cases.retain(|name, _| filter.is_match(name));
            ensure!(
                !results.cases.is_empty(),
                "--filter `{filter}` matches none of the {count} cases"
            );
        }
        Ok(())
    }

    pub fn screen(&self) -> Screen {
        Screen {
            brief: (!self.all).then(|| "Use --all, or --filter to choose.".into()),
            ..verdict::screen()
        }
    }
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Grouping {
    /// Which `/`-separated part of a name is the kernel, from 1 [default: the last that has rivals]
    #[arg(long, value_name = "N")]
    kernel_part: Option<NonZeroUsize>,
    /// Rank together only the cases in which this matches the same text. Groups named `family`,
    /// `kernel` and `shape` give those parts of a name
    #[arg(long, value_name = "REGEX", value_parser = parse_group)]
    group: Option<Regex>,
}

impl Grouping {
    pub fn is_given(&self) -> bool {
        self.kernel_part.is_some() || self.group.is_some()
    }

    /// Gives each case its family, kernel and shape.
    pub fn describe(&self, results: &mut Results) -> Result<()> {
        benchforge_harness::describe(results, self.kernel_part.map(|part| part.get() - 1));
        if let Some(pattern) = &self.group {
            let matched = benchforge_harness::group(results, pattern);
            ensure!(matched > 0, "--group `{pattern}` matches no case");
        }
        Ok(())
    }
}

fn parse_group(text: &str) -> Result<Regex> {
    let pattern = Regex::new(text)?;
    for name in pattern.capture_names().flatten() {
        ensure!(
            ["family", "kernel", "shape"].contains(&name),
            "a group may be named `family`, `kernel` or `shape`, but not `{name}`"
        );
    }
    Ok(pattern)
}
