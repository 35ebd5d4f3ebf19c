//! `benchforge run`: measure commands in turns.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use benchforge::run::{Defaults, Ran, RunFlags, cancel_on_signals, seconds};
use benchforge::verdict::{self, Format};
use benchforge::{Exit, UsageError, output};
use benchforge_exec::Runner;
use benchforge_harness::command::{Commands, Pattern};
use benchforge_harness::command_line;
use benchforge_harness::google_benchmark::{GoogleBenchmark, Settings};
use benchforge_results::Variant;
use benchforge_sweep::Harness;

/// Measure one command, or compare several with the first, in rounds of fresh processes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Each command as one argument; the first is the baseline
    #[arg(value_name = "COMMAND", required = true)]
    commands: Vec<String>,
    /// The kind of program
    #[arg(long, value_enum, default_value_t)]
    harness: Kind,
    /// What to call the commands, once for each
    #[arg(short, long = "name", value_name = "NAME")]
    names: Vec<String>,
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
    /// Google Benchmark: how long a case runs in each process, 0.01 by default
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    min_time: Option<Duration>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    run: RunFlags,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Kind {
    /// Any program: its time, its memory, and figures that it prints
    #[default]
    Command,
    /// A Google Benchmark program: each of its benchmarks is a case
    GoogleBenchmark,
}

const EXAMPLES: &str = "\
Examples:
  benchforge run 'old/app input' 'new/app input'
  benchforge run --metric 'speed:GFLOP/s:higher=([0-9.]+) GFLOP/s' old/gemm new/gemm
  benchforge run --harness google-benchmark --filter f32 -o results old/bench new/bench
  benchforge run --harness google-benchmark --filter f32 -o results old/bench new/bench --resume";

pub fn run(args: &Args) -> Result<Exit> {
    args.check()?;
    let cancel = cancel_on_signals()?;
    let harness: Box<dyn Harness> = match args.harness {
        Kind::Command => Box::new(args.plain_commands()?),
        Kind::GoogleBenchmark => {
            let listed = args.google_benchmark(&mut Runner::with_cancel(cancel.clone()));
            if let Some(signal) = cancel.signal() {
                return Ok(Exit::Signal(signal));
            }
            Box::new(listed?)
        }
    };
    let defaults = Defaults {
        keep_going: true,
        warm_up: true,
        until_decided: true,
        keep_results: true,
        ..Defaults::default()
    };
    match args.run.run(&*harness, defaults, &|_| {})? {
        Ran::Measured { results, folder } => {
            verdict::conclude(&results, args.format, folder.as_deref())
        }
        Ran::Ended(exit) => Ok(exit),
    }
}

impl Args {
    fn check(&self) -> Result<()> {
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
        ensure!(
            self.names.is_empty() || self.names.len() == self.commands.len(),
            usage("give --name once for each command, or not at all")
        );
        Ok(())
    }

    fn plain_commands(&self) -> Result<Commands> {
        for pattern in self
            .metrics
            .iter()
            .filter(|pattern| !pattern.states_direction())
        {
            let (name, direction) = (&pattern.metric().name, pattern.metric().direction);
            output::note(format_args!(
                "Taking {direction} {name} as better. To choose, write {name}:lower= or {name}:higher="
            ));
        }
        let variants = self.renamed(command_line::direct_or_shell(&self.commands))?;
        Ok(Commands::new(variants, self.metrics.clone()))
    }

    fn google_benchmark(&self, runner: &mut Runner) -> Result<GoogleBenchmark> {
        let mut settings = Settings::default();
        settings.filter.clone_from(&self.filter);
        settings.min_time = self.min_time;
        settings.timeout = self.run.timeout;
        let variants = self.renamed(command_line::direct(&self.commands))?;
        Ok(GoogleBenchmark::list(variants, &settings, runner)?)
    }

    fn renamed(&self, variants: Result<Vec<Variant>, command_line::Error>) -> Result<Vec<Variant>> {
        let may_be_unquoted = self.commands.len() > 1 && !self.commands[0].contains(' ');
        let mut variants = variants.map_err(|error| {
            let advice = if may_be_unquoted {
                "; quote a command together with its arguments"
            } else {
                ""
            };
            anyhow!("{error}{advice}")
        })?;
        for (variant, name) in variants.iter_mut().zip(&self.names) {
            variant.name.clone_from(name);
        }
        Ok(variants)
    }
}
