//! `boo-commands run`: time each distinct problem with a driver.

use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use benchforge::run::{Defaults, Ran, RunFlags};
use benchforge::verdict::{self, Format};
use benchforge::{Exit, UsageError, output};
use benchforge_commands::Dialect;
use benchforge_harness::command_line;
use benchforge_harness::drivers::{Drivers, Target, guess_dialect};
use benchforge_results::Variant;

use crate::input::Input;
use crate::notes::Notes;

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
    let (target, drivers) = args.drivers()?;
    let mut notes = Notes::new(verbose);
    if args.input.reads_stdin() {
        args.run.save_stdin()?;
    }
    let mut workload = args.input.workload(target, &mut notes)?;
    let is_sound = notes.conclude();
    if args.no_verify {
        workload.skip_verification();
    }
    if !notes.driverless.is_empty() {
        output::note(
            "help: repeat --driver for each library, or keep the commands of one with `boo-commands list --unique --for`",
        );
    }
    let harness = match drivers {
        Builds::OfOne(builds) => Drivers::new(workload, builds, args.batch_size),
        Builds::OfSeveral(drivers) => Drivers::several(workload, drivers, args.batch_size),
    };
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

/// The baseline of a driver, if there is one, and then its candidate.
enum Builds {
    OfOne(Vec<Variant>),
    OfSeveral(Vec<(Dialect, Vec<Variant>)>),
}

impl Args {
    /// A wrong guess gives failures, never wrong times: no driver prints another's format.
    fn drivers(&self) -> Result<(Target, Builds)> {
        if ![0, self.drivers.len()].contains(&self.baseline.len()) {
            return usage("give one --baseline for each --driver");
        } else if self.drivers.len() > 1 {
            return self.several_drivers();
        }
        let builds = command_line::direct(&[&self.baseline[..], &self.drivers].concat())?;
        let mut guesses = builds.iter().filter_map(|it| guess_dialect(&it.command));
        match (self.input.driver, guesses.next(), guesses.next()) {
            (None, Some(one), Some(other)) if one != other => usage(
                "--baseline and --driver must be the same kind of driver; \
                 run each with --out, and give both folders to `benchforge compare`",
            ),
            (Some(kind), ..) | (None, Some(kind), _) => {
                Ok((Target::Driver(kind), Builds::OfOne(builds)))
            }
            (None, None, _) => {
                output::note(
                    "The driver's name does not tell its kind, so the first command's dialect does (see --for)",
                );
                Ok((Target::FirstDialect, Builds::OfOne(builds)))
            }
        }
    }

    /// Pairs each driver with the baseline of its kind, in whatever order they are given.
    fn several_drivers(&self) -> Result<(Target, Builds)> {
        let kind = |text: &String| guess_dialect(&shlex::split(text)?);
        let mut drivers = Vec::<(Dialect, _)>::new();
        for driver in &self.drivers {
            let Some(dialect) = kind(driver).filter(|_| self.input.driver.is_none()) else {
                return usage(
                    "with several drivers, leave out --for: the file name of each must hold `boo`, `miopen`, `rocblas` or `hipblaslt`",
                );
            };
            let baseline = self.baseline.iter().find(|it| kind(it) == Some(dialect));
            if drivers
                .iter()
                .any(|&(other, _)| other == dialect || !(other.is_blas() || dialect.is_blas()))
            {
                return usage(
                    "two drivers would run the same commands; to compare builds, give one as --baseline",
                );
            } else if baseline.is_none() && !self.baseline.is_empty() {
                return usage(&format!("no --baseline is named as a build of {dialect}"));
            }
            let builds: Vec<_> = baseline.into_iter().chain([driver]).cloned().collect();
            drivers.push((dialect, command_line::direct(&builds)?));
        }
        let kinds = || drivers.iter().map(|&(kind, _)| kind);
        let target = Target::Several {
            ops: kinds().find(|kind| !kind.is_blas()),
            rocblas: kinds().any(|kind| kind == Dialect::Rocblas),
            hipblaslt: kinds().any(|kind| kind == Dialect::Hipblaslt),
        };
        Ok((target, Builds::OfSeveral(drivers)))
    }
}

fn usage<T>(message: &str) -> Result<T> {
    Err(UsageError(message.into()).into())
}
