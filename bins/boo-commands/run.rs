//! `boo-commands run`: time each distinct problem with a driver.

use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use benchforge::run::{Defaults, Ran, RunFlags};
use benchforge::verdict::{self, Format};
use benchforge::{Exit, UsageError, output};
use benchforge_commands::Dialect;
use benchforge_harness::drivers::{Lineup, LineupError, Target};

use crate::input::{self, Input};

const REFUSED: &str = "some lines were refused, and the results leave out their calls";

/// Time each distinct problem with a driver, and rank them by the GPU time of their calls
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  boo-commands run --driver MIOpenDriver --gpus 0,1,2,3 -o costs train.log
  boo-commands run --driver 'iree-boo-driver --backend torch' --iter 100 commands.txt
  boo-commands run --driver new/bin/MIOpenDriver --baseline old/bin/MIOpenDriver train.log
  boo-commands run --driver hipblaslt-bench --driver rocblas-bench serve.log")]
pub struct Args {
    /// The words that start MIOpenDriver, iree-boo-driver, rocblas-bench or hipblaslt-bench; --for
    /// says which, if its name does not. Repeat it for a log of several libraries
    #[arg(
        id = "command",
        long = "driver",
        value_name = "COMMAND",
        required = true
    )]
    drivers: Vec<String>,
    /// Another build of the same driver, to compare against; one for each --driver
    #[arg(long, value_name = "COMMAND")]
    baseline: Vec<String>,
    /// How many commands one process of BOO runs
    #[arg(long, value_name = "N", default_value = "100")]
    batch_size: NonZeroUsize,
    /// Tell the driver not to check its results against a slow reference
    #[arg(long)]
    no_verify: bool,
    /// How to print the cost table or the verdicts
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Show every row of a long table, and not only what needs attention
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(args: &Args, verbose: bool) -> Result<Exit> {
    let lineup =
        Lineup::new(&args.drivers, &args.baseline, args.input.driver).map_err(with_advice)?;
    if lineup.target == Target::FirstDialect {
        output::note(
            "The driver's name does not tell its kind, so the first command's dialect does (see --for)",
        );
    }
    let mut loader = args.input.loader(lineup.target, verbose);
    if args.input.reads_stdin() {
        args.run.save_stdin()?;
    }
    let mut workload = args.input.workload(&mut loader)?;
    let is_sound = input::conclude(&loader.census, verbose);
    if args.no_verify {
        workload.skip_verification();
    }
    if !loader.census.driverless.is_empty() {
        output::note(
            "help: repeat --driver for each library, or keep the commands of one with `boo-commands list --unique --for`",
        );
    }
    let harness = lineup.harness(workload, args.batch_size);
    let harness = harness.context("there is no command to run")?;

    // A problem that fails should not cost the table all the others.
    let defaults = Defaults {
        keep_going: true,
        warm_up: harness.needs_trial(),
        gaps: Vec::from_iter((!is_sound).then(|| REFUSED.into())),
        ..Defaults::default()
    };
    let exit = match args.run.run(&harness, defaults, &|_| {})? {
        Ran::Measured { results, folder } => {
            verdict::conclude(&results, args.format, args.all, folder.as_deref())?
        }
        Ran::Ended(exit) => exit,
    };
    let for_boo = || {
        harness
            .first_invocations()
            .filter(|it| it.dialect == Dialect::Boo)
    };
    if args.run.dry_run && for_boo().next().is_some() {
        output::print(|out| {
            writeln!(out, "# The commands files are filled from:")?;
            for_boo().try_for_each(|command| writeln!(out, "# {command}"))
        })?;
    }
    if is_sound || matches!(exit, Exit::Signal(_)) {
        return Ok(exit);
    }
    Ok(Exit::Failed)
}

fn with_advice(error: LineupError) -> anyhow::Error {
    let advice = match error {
        LineupError::Unpaired => "give one --baseline for each --driver",
        LineupError::DifferentKinds => {
            "run each with --out, and give both folders to `benchforge compare`"
        }
        LineupError::UnknownKind => "leave out --for, which is for a single driver",
        LineupError::SameCommands => "to compare builds, give one as --baseline",
        _ => return error.into(),
    };
    UsageError(format!("{error}; {advice}")).into()
}
