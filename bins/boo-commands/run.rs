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
  boo-commands run --driver new/bin/MIOpenDriver --baseline old/bin/MIOpenDriver train.log")]
pub struct Args {
    /// The words that start MIOpenDriver or iree-boo-driver; --for says which, if its name does not
    #[arg(id = "command", long = "driver", value_name = "COMMAND")]
    driver: String,
    /// Another build of the same driver, to compare against
    #[arg(long, value_name = "COMMAND")]
    baseline: Option<String>,
    /// How many commands one process of BOO runs
    #[arg(long, value_name = "N", default_value = "100")]
    batch_size: NonZeroUsize,
    /// Tell MIOpenDriver not to check its results against a slow reference
    #[arg(long)]
    no_verify: bool,
    /// How to print the cost table or the verdicts
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(args: &Args, verbose: bool) -> Result<Exit> {
    let variants = args.variants()?;
    let mut notes = Notes::new(verbose);
    if args.input.reads_stdin() {
        args.run.save_stdin()?;
    }
    let mut workload = args.input.workload(args.target(&variants)?, &mut notes)?;
    let is_sound = notes.conclude();
    if args.no_verify {
        workload.skip_verification();
    }
    let harness =
        Drivers::new(workload, variants, args.batch_size).context("there is no command to run")?;

    // A problem that fails should not cost the table all the others.
    let defaults = Defaults {
        keep_going: true,
        warm_up: harness.needs_trial(),
        gaps: Vec::from_iter((!is_sound).then(|| REFUSED.into())),
        ..Defaults::default()
    };
    let exit = match args.run.run(&harness, defaults, &|_| {})? {
        Ran::Measured { results, folder } => {
            verdict::conclude(&results, args.format, folder.as_deref())?
        }
        Ran::Ended(exit) => exit,
    };
    if args.run.dry_run && harness.dialect() == Dialect::Boo {
        output::print(|out| {
            writeln!(out, "# The commands files are filled from:")?;
            harness
                .first_invocations()
                .try_for_each(|command| writeln!(out, "# {command}"))
        })?;
    }
    if is_sound || matches!(exit, Exit::Signal(_)) {
        return Ok(exit);
    }
    Ok(Exit::Failed)
}

impl Args {
    fn variants(&self) -> Result<Vec<Variant>> {
        let commands: Vec<_> = self
            .baseline
            .iter()
            .chain([&self.driver])
            .cloned()
            .collect();
        Ok(command_line::direct(&commands)?)
    }

    /// A wrong guess gives failures, never wrong times: neither driver prints the other's format.
    fn target(&self, variants: &[Variant]) -> Result<Target> {
        let mut guesses = variants
            .iter()
            .filter_map(|variant| guess_dialect(&variant.command));
        match (self.input.driver, guesses.next(), guesses.next()) {
            (None, Some(one), Some(other)) if one != other => Err(UsageError(
                "--baseline and --driver must be the same kind of driver; \
                 run each with --out, and give both folders to `benchforge compare`"
                    .into(),
            )
            .into()),
            (Some(driver), ..) | (None, Some(driver), _) => Ok(Target::Driver(driver)),
            (None, None, _) => {
                output::note(
                    "The driver's name does not tell its kind, so the first command's dialect does (see --for)",
                );
                Ok(Target::FirstDialect)
            }
        }
    }
}
