//! The flags that say what kind of program is measured, and the harness that follows from them.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Result, ensure};
use benchforge::UsageError;
use benchforge::run::seconds;
use benchforge_exec::{Cancel, Runner};
use benchforge_harness::command::{Commands, Pattern};
use benchforge_harness::command_line::{self, Side};
use benchforge_harness::google_benchmark::{GoogleBenchmark, Settings};
use benchforge_sweep::Harness;

#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct HarnessFlags {
    /// The kind of program
    #[arg(long, value_enum, default_value_t)]
    harness: Kind,
    /// Judge a figure in the output: NAME[:UNIT][:lower|higher]=REGEX
    #[arg(long = "metric", value_name = "NAME=REGEX")]
    #[allow(
        rustdoc::broken_intra_doc_links,
        reason = "the brackets are for --help"
    )]
    metrics: Vec<Pattern>,
    /// Google Benchmark: run only the cases that match, as --benchmark_filter does
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    filter: Option<String>,
    /// Google Benchmark: how long a case runs in each process [default: as short as agrees with a long run]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    min_time: Option<Duration>,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Kind {
    /// Any program: its time, its memory, and figures that it prints
    #[default]
    Command,
    /// A Google Benchmark program: each of its benchmarks is a case
    GoogleBenchmark,
}

impl HarnessFlags {
    /// The harness for these sides. It may start them to list their cases, for at most `timeout`.
    pub fn harness(
        &self,
        sides: &[Side],
        timeout: Option<Duration>,
        cancel: &Cancel,
    ) -> Result<Box<dyn Harness>> {
        self.check()?;
        Ok(match self.harness {
            Kind::Command => {
                let variants = command_line::direct_or_shell(sides)?;
                Box::new(Commands::new(variants, self.metrics.clone()))
            }
            Kind::GoogleBenchmark => {
                let mut settings = Settings::default();
                settings.filter.clone_from(&self.filter);
                settings.min_time = self.min_time;
                settings.timeout = timeout;
                let variants = command_line::direct_sides(sides)?;
                let mut runner = Runner::with_cancel(cancel.clone());
                Box::new(GoogleBenchmark::list(variants, &settings, &mut runner)?)
            }
        })
    }

    /// Refuses flags that do not go together.
    pub fn check(&self) -> Result<()> {
        let usage = |message: &str| UsageError(message.into());
        let is_plain = self.harness == Kind::Command;
        let distinct_metrics: HashSet<_> = self
            .metrics
            .iter()
            .map(|pattern| &pattern.metric().name)
            .collect();
        ensure!(
            is_plain || self.metrics.is_empty(),
            usage("--metric is for --harness command")
        );
        ensure!(
            distinct_metrics.len() == self.metrics.len(),
            usage("each --metric needs a name of its own")
        );
        ensure!(
            !is_plain || (self.filter.is_none() && self.min_time.is_none()),
            usage("--filter and --min-time are for --harness google-benchmark")
        );
        Ok(())
    }
}
