//! Running a harness as the RUN FLAGS say, for the four binaries that run things.

mod errors;
mod flags;
mod progress;
mod signals;
mod slurm;
mod slurm_flags;

use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use benchforge_results::{Results, Rounds, Shard, redact};
use benchforge_sweep::{self as sweep, Event, Gpu, Harness, Options};

pub use flags::{RunFlags, seconds};
pub use signals::cancel_on_signals;
pub use slurm::stdin;
pub use slurm_flags::SlurmFlags;

use crate::{Exit, UsageError, invocation, output};
use errors::{resuming, with_advice};
use progress::Reporter;

/// What a binary does where the flags are silent. The default is the mirrors'.
#[derive(Clone, Debug, Default)]
pub struct Defaults {
    /// Whether the run goes on after a failure even without `--keep-going`.
    pub keep_going: bool,
    /// The timeout of a job without `--timeout`.
    pub timeout: Option<Duration>,
    /// Whether even one variant is warmed up first. Several always are.
    pub warm_up: bool,
    /// Whether even one variant is measured until it is steady, not once. Several always are.
    pub until_decided: bool,
    /// Whether a run without `--out` gets a new folder under `benchforge-results/`.
    pub keep_results: bool,
    /// Whether the binary reports progress and failures itself.
    pub quiet: bool,
    /// The parts of the input that were refused, which rule out a pass for every later reader too.
    pub gaps: Vec<String>,
    /// The folder inside `--out` for a run that is one step of a longer task.
    pub step: Option<PathBuf>,
}

/// How a run ended.
#[derive(Debug)]
pub enum Ran {
    /// The whole sweep is in, or it stopped at a failure. The binary's own ending follows.
    Measured {
        /// All measurements, in the harness's order.
        results: Box<Results>,
        /// Where they are kept, if anywhere.
        folder: Option<PathBuf>,
    },
    /// There is nothing more to say: a dry run, one shard of several, or a signal.
    Ended(Exit),
}

impl RunFlags {
    /// Runs the harness. `observe` sees every event, before progress and failures are reported.
    pub fn run(
        &self,
        harness: &dyn Harness,
        defaults: Defaults,
        observe: &(dyn Fn(&Event) + Sync),
    ) -> Result<Ran> {
        self.check_slurm()?;
        ensure!(harness.case_count() > 0, "there is nothing to measure");
        let mut options = self.options(harness, &defaults)?;
        if self.dry_run {
            return print_jobs(harness, &options);
        }
        if options.folder.is_none() && (defaults.keep_results || self.tasks_to_submit().is_some()) {
            options.folder = Some(new_folder()?);
        }
        let cancel = cancel_on_signals()?;
        options.cancel = Some(cancel.clone());

        self.check_seed()?;
        let results = match (&options.folder, self.tasks_to_submit()) {
            (Some(folder), Some(count)) => {
                self.submit(harness, &options, folder, count, &cancel)?
            }
            (folder, _) => {
                let reporter = Reporter::new(harness, folder.as_deref(), defaults.quiet);
                let results = sweep::run_or_gather(harness, &options, &|event| {
                    observe(&event);
                    reporter.report(&event);
                });
                match (results, self.out.as_ref().or(folder.as_ref())) {
                    (Err(_), _) if self.has_lost_connection() && cancel.signal().is_some() => None,
                    // What was measured before is kept.
                    (Err(error), Some(folder)) if self.has_lost_connection() => {
                        bail!("{error}; to go on, {}", resuming(folder))
                    }
                    (results, _) => Some(results.map_err(with_advice)?),
                }
            }
        };

        if let Some(signal) = cancel.signal() {
            if let Some(folder) = self.out.as_ref().or(options.folder.as_ref()) {
                advise_resume(folder);
            }
            return Ok(Ran::Ended(Exit::Signal(signal)));
        }
        let Some(results) = results else {
            return Ok(Ran::Ended(Exit::Yes));
        };
        if let (Some(shard), Some(folder)) = (options.shard, &options.folder) {
            let is_done = results.gaps == options.gaps;
            return Ok(Ran::Ended(end_shard(shard, folder, &results, is_done)));
        }
        Ok(Ran::Measured {
            results: Box::new(results),
            folder: options.folder,
        })
    }

    /// Whether the far machine is out of reach, so that an error says nothing about a benchmark.
    pub fn has_lost_connection(&self) -> bool {
        self.remote.as_ref().is_some_and(|it| it.has_failed())
    }

    fn options(&self, harness: &dyn Harness, defaults: &Defaults) -> Result<Options> {
        let is_comparison = harness.variants().len() > 1;
        let mut options = Options::default();
        options.folder = defaults.step.clone().or_else(|| self.out.clone());
        options.resume = self.resume;
        options.retry_failed = self.retry_failed;
        options.rounds = match self.rounds {
            Some(rounds) => Rounds::Fixed {
                rounds,
                threshold: Some(self.threshold),
            },
            None if is_comparison || defaults.until_decided => {
                benchforge_compare::sequential(self.threshold)
            }
            None => Rounds::fixed(1),
        };
        options.warm_up = is_comparison || defaults.warm_up;
        // Other programs read numbers in JSON as doubles, which hold no larger seed exactly.
        options.seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        options.timeout = self.timeout.or(defaults.timeout);
        options.retries = self.retries;
        options.keep_going = self.keep_going || defaults.keep_going;
        // A mask of this machine says nothing about a Slurm task's, or a far machine's.
        let variable = |name: &str| {
            std::env::var(name)
                .ok()
                .filter(|_| self.tasks_to_submit().is_none() && self.remote.is_none())
        };
        options.gpus = Gpu::select(&self.gpus, variable)
            .map_err(|error| UsageError(format!("--gpus: {error}")))?;
        options.cores = self
            .pin
            .iter()
            .cloned()
            .flatten()
            .map(usize::from)
            .collect();
        options.remote.clone_from(&self.remote);
        options.shard = self.shard;
        options.exceptions = self.exceptions.exceptions();
        options.gaps.clone_from(&defaults.gaps);
        options.invocation = invocation::ours()
            .iter()
            .map(|word| redact(&word.to_string_lossy()).into())
            .collect();
        Ok(options)
    }

    /// A resumed run keeps its seed, so it cannot be given another. Each shard has its own.
    fn check_seed(&self) -> Result<()> {
        if let (Some(seed), Some(folder), true) = (self.seed, &self.out, self.resume)
            && let Some(begun) = benchforge_results::read_header(folder)?
            && begun.shard.is_none()
        {
            let (folder, own) = (folder.display(), begun.seed);
            ensure!(
                seed == own,
                "{folder} was begun with --seed {own}, not {seed}"
            );
        }
        Ok(())
    }
}

fn print_jobs(harness: &dyn Harness, options: &Options) -> Result<Ran> {
    let mut planned = Ok(());
    output::print(|out| {
        let (mut line, mut written) = (String::new(), Ok(()));
        planned = sweep::dry_run(harness, options, |_, command| {
            if written.is_ok() {
                line.clear();
                written = writeln!(line, "{command}")
                    .map_err(io::Error::other)
                    .and_then(|()| out.write_all(line.as_bytes()));
            }
        });
        written
    })?;
    planned?;
    Ok(Ran::Ended(Exit::Yes))
}

/// Tells a user who has stopped a run how to go on.
pub fn advise_resume(folder: &Path) {
    output::note(format_args!("Stopped. To go on, {}", resuming(folder)));
}

/// A new folder under `benchforge-results/`, named after the time.
pub fn new_folder() -> Result<PathBuf> {
    let parent = Path::new("benchforge-results");
    let prefix = jiff::Timestamp::now()
        .strftime("%Y%m%d-%H%M%S-")
        .to_string();
    let folder = std::fs::create_dir_all(parent)
        .and_then(|()| {
            tempfile::Builder::new()
                .prefix(&prefix)
                .rand_bytes(4)
                .tempdir_in(parent)
        })
        .with_context(|| {
            format!(
                "cannot make a folder in {}; choose one with --out",
                parent.display()
            )
        })?;
    let folder = parent.join(folder.keep().file_name().unwrap_or_default());
    output::note(format_args!("Results go to {}", folder.display()));
    Ok(folder)
}

fn end_shard(shard: Shard, folder: &Path, results: &Results, is_done: bool) -> Exit {
    let state = if is_done { "is done" } else { "stopped early" };
    output::note(format_args!(
        "Shard {shard} {state}. When all are, run the same command with --resume and without --shard, \
         or: benchforge compare {}",
        output::quoted([folder])
    ));
    Exit::of_run(results)
}
