//! `benchforge run`: measure commands in turns.

use anyhow::{Result, anyhow, ensure};
use benchforge::run::{Defaults, Ran, RunFlags, cancel_on_signals};
use benchforge::verdict::{self, Format};
use benchforge::{Exit, UsageError};
use benchforge_harness::command_line::{self, Side};

use crate::harness::HarnessFlags;
use crate::via::ViaFlags;

/// Measure one command, or compare several with the first, in rounds of fresh processes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Each command as one argument; the first is the baseline
    #[arg(value_name = "COMMAND", required = true)]
    commands: Vec<String>,
    /// What to call the commands, once for each
    #[arg(short, long = "name", value_name = "NAME")]
    names: Vec<String>,
    /// Show every row of a long table, and not only what needs attention
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    flags: Flags,
}

/// The flags that `check`, `bisect` and `benchforge.toml` have as well.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Flags {
    #[command(flatten)]
    pub harness: HarnessFlags,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    via: ViaFlags,
}

impl Flags {
    /// The run flags, with the machine on which to measure.
    pub fn run(&self) -> RunFlags {
        let mut run = self.run.clone();
        run.remote = self.via.remote();
        run
    }
}

const EXAMPLES: &str = "\
Examples:
  benchforge run 'old/app input' 'new/app input'
  benchforge run --metric 'speed:GFLOP/s:higher=([0-9.]+) GFLOP/s' old/gemm new/gemm
  benchforge run --harness google-benchmark --filter f32 -o results old/bench new/bench
  benchforge run --harness google-benchmark --filter f32 -o results old/bench new/bench --resume";

pub fn run(args: &Args) -> Result<Exit> {
    let (sides, flags) = (args.sides()?, &args.flags);
    let cancel = cancel_on_signals()?;
    let run = flags.run();
    let harness = flags.harness.harness(&sides, &run, &cancel);
    if let Some(signal) = cancel.signal() {
        return Ok(Exit::Signal(signal));
    }
    let harness = harness.map_err(|error| args.with_advice(error))?;
    match run.run(&*harness, defaults(), &|_| {})? {
        Ran::Measured { results, folder } => {
            verdict::conclude(&results, flags.format, args.all, folder.as_deref())
        }
        Ran::Ended(exit) => Ok(exit),
    }
}

/// How `run`, `check` and `bisect` measure where the flags are silent.
pub fn defaults() -> Defaults {
    Defaults {
        keep_going: true,
        warm_up: true,
        until_decided: true,
        keep_results: true,
        ..Defaults::default()
    }
}

impl Args {
    fn sides(&self) -> Result<Vec<Side>> {
        ensure!(
            self.names.is_empty() || self.names.len() == self.commands.len(),
            UsageError("give --name once for each command, or not at all".into())
        );
        let mut sides = Side::all(&self.commands);
        for (side, name) in sides.iter_mut().zip(&self.names) {
            side.name = Some(name.clone());
        }
        Ok(sides)
    }

    fn with_advice(&self, error: anyhow::Error) -> anyhow::Error {
        let may_be_unquoted = self.commands.len() > 1 && !self.commands[0].contains(' ');
        if may_be_unquoted && error.is::<command_line::Error>() {
            return anyhow!("{error}; quote a command together with its arguments");
        }
        error
    }
}
