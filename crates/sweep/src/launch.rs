//! Running one job, and reading what it says.

use std::borrow::Cow;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::SystemTime;
use std::{fs, io};

use benchforge_exec::{self as exec, Command, Runner, Status};
use benchforge_results::{Outcome, Secrets};

use crate::case::Case;
use crate::ledger::lock;
use crate::shared::Shared;
use crate::steps::{Cleanup, Steps};
use crate::watch::{Held, TICK, Traced};
use crate::{Error, Event, Gpu, Harness, Job, Options, Reading, Step};

/// A scratch folder that cannot take this much more is full.
const ROOM: usize = 16 << 10;
/// How a shell ends when it cannot find a program.
const NOT_FOUND: Status = Status::Exited(127);
const RIVAL_SETUPS: &str = "on another machine it cannot be seen whether one setup overwrites \
    another's files; give all commands the same setup, and use one GPU";

/// The process of a job, with all that the engine adds to the harness's part.
pub(crate) fn command(
    harness: &dyn Harness,
    job: &Job,
    options: &Options,
    gpu: Option<&Gpu>,
) -> Result<Command, Error> {
    let mut command = harness.command(job).map_err(Error::Job)?;
    command.cores.clone_from(&options.cores);
    command.scratch = job.scratch.get().map(|folder| folder.path().into());
    Ok(placed(command, harness, job, options, gpu))
}

/// Adds what a job and its untimed steps have in common.
pub(crate) fn placed(
    mut command: Command,
    harness: &dyn Harness,
    job: &Job,
    options: &Options,
    gpu: Option<&Gpu>,
) -> Command {
    command.timeout = options.timeout;
    if command.folder.is_none() {
        (command.folder).clone_from(&harness.variants()[job.variant].folder);
    }
    if let Some(gpu) = gpu {
        gpu.show_to(&mut command);
    }
    command
}

/// Starts the jobs of one worker.
pub(crate) struct Launcher<'a> {
    pub shared: &'a Shared<'a>,
    pub gpu: Option<&'a Gpu>,
    pub runner: Runner,
    pub steps: Steps,
    pub held: Held,
}

/// A job that has run, or a step that failed in its place.
#[derive(Clone)]
pub(crate) struct Ran {
    command: Command,
    pub process: exec::Outcome,
    /// One for each of its cases.
    pub readings: Vec<Option<Reading>>,
}

impl<'a> Launcher<'a> {
    /// Runs some cases of a batch. `None` if the sweep is cancelled.
    pub(crate) fn run(
        &mut self,
        batch: &[Case],
        cases: &[usize],
        variant: usize,
        round: u32,
    ) -> Result<Option<Ran>, Error> {
        let shared = self.shared;
        if shared.is_cancelled() {
            return Ok(None);
        }
        let job = &self.job(batch, cases, variant, round);
        let mut own = cases.iter().map(|&case| Case::find(batch, case));
        let is_first = !own.clone().all(|it| it.is_traced(variant));
        if let Some(failed) = self.run_steps(job, is_first)? {
            return Ok(Some(failed).filter(|it| it.process.status != Status::Cancelled));
        }
        let mut command = command(shared.harness, job, shared.options, self.gpu)?;
        command.trace = shared.watch.is_some() && is_first;
        (shared.observe)(Event::Starting {
            job,
            command: &command,
        });
        tracing::debug!("round {round}: {}", redact(&command, &command.to_string()));
        let started = SystemTime::now();
        let Some(ran) = self.start(job, command, shared.observe)? else {
            return Ok(None);
        };
        if ran.command.trace {
            let scratch = job.scratch.get().map(|folder| folder.path());
            let logs = shared.options.folder.as_ref().map(|it| it.join("logs"));
            self.note_files(&Traced {
                variant,
                command: &ran.command,
                files: ran.process.files.as_ref(),
                started,
                is_repeat: own.all(|case| case.was_run(variant)),
                has_results: !ran.readings.iter().all(is_failure),
                ours: &Vec::from_iter(scratch.into_iter().chain(logs.as_deref())),
            })?;
        }
        shared.check_files(false)?;
        self.held.check()?;
        Ok(Some(ran))
    }

    /// Runs the steps that are due before a job, up to one that fails, which it returns.
    fn run_steps(&mut self, job: &Job, is_first: bool) -> Result<Option<Ran>, Error> {
        let (shared, gpu) = (self.shared, self.gpu);
        let place = |command| placed(command, shared.harness, job, shared.options, gpu);
        for step in [Step::Setup, Step::Prepare] {
            let Some(command) = self.steps.due(step, shared.harness, job, place) else {
                continue;
            };
            if step == Step::Setup
                && shared.options.remote.is_some()
                && (self.steps.has_set_up_in(command.folder.as_deref())
                    || shared.options.gpus.len() > 1)
            {
                return Err(Error::Refused(RIVAL_SETUPS.into()));
            }
            let is_first = is_first || step == Step::Setup;
            if let Some(failed) = self.run_step(step, &command, job.variant, is_first)? {
                return Ok(Some(failed.of(job.cases)));
            }
            match step {
                Step::Prepare => self.held.renew(),
                _ => self.held.check()?,
            }
            self.steps.done(step, command);
        }
        Ok(None)
    }

    /// Ends a batch, and returns each cleanup that failed, with the cases and variant that it fails.
    pub(crate) fn clean_up(&mut self) -> Result<Vec<(Vec<usize>, usize, Ran)>, Error> {
        let mut failures = Vec::new();
        for Cleanup { command, owners } in self.steps.end() {
            if let Some(failed) = self.run_step(Step::Cleanup, &command, owners[0].1, true)? {
                failures.extend(owners.into_iter().map(|(cases, variant)| {
                    let failed = failed.clone().of(&cases);
                    (cases, variant, failed)
                }));
            }
        }
        self.held = Held::default();
        Ok(failures)
    }

    /// Returns the step, with one reading, unless it succeeded.
    fn run_step(
        &mut self,
        step: Step,
        command: &Command,
        variant: usize,
        is_first: bool,
    ) -> Result<Option<Ran>, Error> {
        tracing::debug!("{step}: {}", redact(command, &command.to_string()));
        let Shared { watch, ledger, .. } = self.shared;
        let has_company = is_first && self.shared.options.gpus.len() > 1;
        let _turn = has_company.then(|| lock(&self.shared.step_turn));
        if has_company {
            std::thread::sleep(TICK);
        }
        let running = watch.as_ref().map(|it| lock(it).begin_step(is_first));
        let running = running.transpose()?;
        let process = self.runner.run(command);
        self.held.ready = Some(SystemTime::now());
        if let Some((watch, running)) = watch.as_ref().zip(running) {
            let news = lock(watch).end_step(running, variant);
            lock(ledger).add_used(news);
        }
        let process = process?;
        Ok((!process.status.is_success()).then(|| {
            let message = format!("the {step} step {}", crate::explain_failure(&process));
            Ran::failed(command.clone(), process, &message)
        }))
    }

    /// Runs the one case of `batch` without a word to anybody. `None` if the sweep is cancelled.
    pub(crate) fn probe(
        &mut self,
        batch: &[Case; 1],
        variant: usize,
        round: u32,
    ) -> Result<Option<Outcome>, Error> {
        let cases = [batch[0].index];
        let job = &self.job(batch, &cases, variant, round);
        let mut command = command(self.shared.harness, job, self.shared.options, self.gpu)?;
        (command.stdout, command.stderr) = Default::default();
        let ran = match self.run_steps(job, true)? {
            Some(failed) => Some(failed).filter(|it| it.process.status != Status::Cancelled),
            None => self.start(job, command, &|_| {})?,
        };
        Ok(ran.and_then(|mut ran| Some(ran.readings.pop()??.outcome)))
    }

    /// Runs the process of a job, and reads it. `None` if the sweep is cancelled.
    fn start(
        &mut self,
        job: &Job,
        mut command: Command,
        observe: &dyn Fn(Event),
    ) -> Result<Option<Ran>, Error> {
        let variant = &self.shared.harness.variants()[job.variant];
        match self.runner.run(&command) {
            // A program that was not known beforehand may be missing for one case alone.
            Err(error @ exec::Error::Start { .. }) if variant.programs.is_empty() => {
                let process = exec::Outcome {
                    status: NOT_FOUND,
                    ..Default::default()
                };
                command.trace = false;
                let failed = Ran::failed(command, process, &error.to_string());
                Ok(Some(failed.of(job.cases)))
            }
            Ok(process) if process.status == Status::Cancelled => Ok(None),
            process => {
                let process = process?;
                observe(Event::Ended {
                    job,
                    process: &process,
                });
                self.read(job, command, process).map(Some)
            }
        }
    }

    fn job<'b>(&self, batch: &'b [Case], cases: &'b [usize], variant: usize, round: u32) -> Job<'b>
    where
        'a: 'b,
    {
        let mut job = Job::new(cases, variant, round);
        for (warm_up, &case) in job.warm_ups.iter_mut().zip(cases) {
            *warm_up = Case::find(batch, case).warm_up(variant);
        }
        let first = Case::find(batch, cases[0]);
        (job.sampling, job.baseline_warm_up) = (first.sampling, first.warm_up(0));
        job.device = self.gpu.map(|gpu| &*gpu.name);
        job
    }

    fn note_files(&mut self, job: &Traced) -> Result<(), Error> {
        let shared = self.shared;
        if job.files.is_none() && !shared.has_warned_of_tracing.swap(true, Ordering::Relaxed) {
            shared.warn(
                "the files that a job opens cannot be traced here, so only those that its command \
                 names are watched for changes",
            );
        }
        if let Some(watch) = &shared.watch {
            let news = lock(watch).note(job)?;
            shared.harness.vet(&news).map_err(Error::Refused)?;
            lock(&shared.ledger).add_used(news);
            if let Some(files) = job.files {
                let watch = lock(watch);
                self.held.note(files, |path| watch.rests_on(path))?;
            }
        }
        Ok(())
    }

    fn read(&self, job: &Job, command: Command, process: exec::Outcome) -> Result<Ran, Error> {
        let harness = self.shared.harness;
        let mut readings = harness.read(job, &process);
        readings.resize(job.cases.len(), None);
        if let [alone @ None] = readings.as_mut_slice() {
            *alone = Some(Outcome::failed(harness.explain(&process)).into());
        }
        for outcome in readings.iter_mut().flatten().flat_map(Reading::outcomes) {
            // No pattern excuses a crash or a hang.
            if matches!(process.status, Status::Exited(_)) && !process.status.is_crash() {
                self.shared.rule.exceptions.excuse(outcome);
            }
            let text = match outcome {
                Outcome::Failed(failure) => &mut failure.message,
                Outcome::Skipped(reason) => reason,
                Outcome::Measured(_) => continue,
            };
            *text = redact(&command, text).into_owned();
        }
        let ran = Ran {
            command,
            process,
            readings,
        };
        if let Some(scratch) = job.scratch.get().filter(|_| ran.has_failure()) {
            check_room(scratch.path())?;
        }
        Ok(ran)
    }
}

/// A job that could not write to our folder has not failed: we have.
fn check_room(folder: &Path) -> Result<(), Error> {
    use io::ErrorKind::{QuotaExceeded, StorageFull};
    match fs::write(folder.join("room"), [0; ROOM]) {
        Err(cause) if matches!(cause.kind(), StorageFull | QuotaExceeded) => {
            let place = folder.parent().unwrap_or(folder).display();
            let message = format!("{place} is full; make room or set TMPDIR, then resume");
            Err(Error::Job(io::Error::new(cause.kind(), message)))
        }
        _ => Ok(()),
    }
}

/// The text without the secrets of a command, or any others.
fn redact<'a>(command: &Command, text: &'a str) -> Cow<'a, str> {
    let variables = command.env.iter().filter_map(|(name, value)| {
        Some(format!("{}={}", name.display(), value.as_ref()?.display()).into())
    });
    let words = command.argv.iter().map(|word| word.to_string_lossy());
    Secrets::of(variables.chain(words)).redact(text)
}

fn is_failure(reading: &Option<Reading>) -> bool {
    (reading.as_ref()).is_none_or(|it| matches!(it.outcome, Outcome::Failed(_)))
}

impl Ran {
    fn failed(command: Command, process: exec::Outcome, message: &str) -> Self {
        Self {
            readings: vec![Some(Outcome::failed(redact(&command, message)).into())],
            command,
            process,
        }
    }

    /// Its one failure as the reading of each of these cases.
    fn of(mut self, cases: &[usize]) -> Self {
        self.readings = vec![self.readings.pop().flatten(); cases.len()];
        self
    }

    pub(crate) fn has_failure(&self) -> bool {
        let mut found = self.readings.iter().flatten().flat_map(|it| &it.found);
        self.readings.iter().any(is_failure)
            || found.any(|it| matches!(it.outcome, Outcome::Failed(_)))
    }

    /// How it ended, in one line.
    pub(crate) fn explain(&self, harness: &dyn Harness) -> String {
        redact(&self.command, &harness.explain(&self.process)).into_owned()
    }

    pub(crate) fn log(&self) -> Vec<u8> {
        let mut log = format!("$ {}\n{}\n", self.command, self.process.status).into_bytes();
        for (name, stream) in [
            ("stdout", &self.process.stdout),
            ("stderr", &self.process.stderr),
        ] {
            let note = stream.truncated.then_some(", without its middle");
            log.extend(format!("--- {name}{}\n", note.unwrap_or_default()).bytes());
            log.extend(&stream.bytes);
        }
        if let Cow::Owned(masked) = redact(&self.command, &String::from_utf8_lossy(&log)) {
            return masked.into_bytes();
        }
        log
    }
}
