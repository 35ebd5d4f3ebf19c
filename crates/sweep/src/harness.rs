//! What the engine needs to know about a kind of program.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::io;
use std::path::Path;
use std::rc::Rc;

use benchforge_exec::{self as exec, Command};
use benchforge_results::{Description, Failure, Measurement, Outcome, UsedFile, Variant};
use serde_json::value::RawValue;
use tempfile::TempDir;

use crate::cause::cause;

/// Says which cases exist, how to start a job and how to read its output.
///
/// Cases are numbered from 0, in the order in which they run. A job is one process of one variant,
/// and may cover several cases. Loops, timeouts, GPUs and records are the engine's business.
pub trait Harness: Sync {
    /// The kind of program, as the journal names it.
    fn name(&self) -> &str;

    /// The builds or commands; the first is the baseline. See [`variant`](crate::variant).
    fn variants(&self) -> &[Variant];

    /// How many cases there are.
    fn case_count(&self) -> usize;

    /// The name of a case, which no other case has.
    fn case_name(&self, case: usize) -> Cow<'_, str>;

    /// What a case is, where its name does not tell. The journal keeps it.
    fn describe(&self, _case: usize) -> Option<Description> {
        None
    }

    /// The process for a job. The engine adds the timeout and the GPU's variables.
    fn command(&self, job: &Job) -> io::Result<Command>;

    /// The process of an untimed step around a job, if it has that step.
    ///
    /// It runs where the job does, with the same timeout and GPU. If it fails, the job's cases do.
    fn step(&self, _step: Step, _job: &Job) -> Option<Command> {
        None
    }

    /// One entry for each of the job's cases, however the process ended.
    ///
    /// `None` means that the output does not say. The engine then runs those cases in smaller
    /// jobs, and one that says nothing when alone has failed, with [`Self::explain`]'s message.
    fn read(&self, job: &Job, process: &exec::Outcome) -> Vec<Option<Reading>>;

    /// How a process ended whose output says nothing about a case.
    fn explain(&self, process: &exec::Outcome) -> String {
        explain_failure(process)
    }

    /// Feeds `include` with whatever else decides what is measured, such as settings, input paths
    /// and source text. A run is not resumed if that changes.
    fn define(&self, _include: &mut dyn FnMut(&[u8])) {}

    /// Ends the run, with this reason, if a variant must not use files that it was seen to use.
    /// It is given those of one job that no earlier job of the variant has used.
    fn vet(&self, _files: &[UsedFile]) -> Result<(), String> {
        Ok(())
    }

    /// Whether a variant has a case at all.
    fn has_case(&self, _case: usize, _variant: usize) -> bool {
        true
    }

    /// How many of these cases, from the first, one job can cover. They ascend, with gaps.
    fn job_len(&self, _cases: &[usize]) -> usize {
        1
    }

    /// How a case is to be measured, given its warm-ups so far in the order in which they ran.
    ///
    /// Every variant makes each trial, and all are then measured alike. By default there is one.
    fn sampling(&self, _case: usize, warm_ups: &[&Measurement]) -> Sampling {
        match warm_ups {
            [] => Sampling::Trial(0),
            _ => Sampling::Settled(0),
        }
    }

    /// Whether a case must share its shard and GPU with the one before it.
    fn stays_with_previous(&self, _case: usize) -> bool {
        false
    }

    /// Whether the next job of this case would avoid `failure`, so that it is tried again even
    /// without retries. It must not say so twice for one case and variant.
    fn will_avoid(&self, _case: usize, _variant: usize, _failure: &Failure) -> bool {
        false
    }
}

/// Untimed work around jobs. The files that it writes may change during a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Before a case's first job, and again after a resume. Variants with one command share it.
    Setup,
    /// Before every job.
    Prepare,
    /// After a case's last job, unless its setup failed or the sweep was cut short.
    /// Variants with one command share it.
    Cleanup,
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Setup => "setup",
            Self::Prepare => "prepare",
            Self::Cleanup => "cleanup",
        })
    }
}

/// A way to measure a case, as a number that only its harness understands.
///
/// Only cases with the same number share a job, which finds it in [`Job::sampling`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// Another warm-up is needed, made in this way.
    Trial(u32),
    /// All further rounds are made in this way.
    Settled(u32),
}

/// One process that the engine is about to start, or has just run.
#[derive(Clone, Debug)]
pub struct Job<'a> {
    /// The cases that it measures, in ascending order.
    pub cases: &'a [usize],
    /// An index into [`Harness::variants`].
    pub variant: usize,
    /// The round, counted from 1. Round 0 is the warm-up.
    pub round: u32,
    /// The GPU that the engine chose, which the process sees as device 0.
    pub device: Option<&'a str>,
    /// How its cases are to be measured; see [`Harness::sampling`].
    pub sampling: u32,
    /// For each case, this variant's first warm-up if there was one, also from before a resume.
    pub warm_ups: Vec<Option<&'a Measurement>>,
    /// The baseline's warm-up of the first case, for a choice that all variants must share.
    pub baseline_warm_up: Option<&'a Measurement>,
    pub(crate) scratch: Rc<OnceCell<TempDir>>,
}

impl<'a> Job<'a> {
    /// A job without a GPU or warm-ups. The engine makes its own; this is for testing a harness.
    pub fn new(cases: &'a [usize], variant: usize, round: u32) -> Self {
        Self {
            cases,
            variant,
            round,
            device: None,
            sampling: 0,
            warm_ups: vec![None; cases.len()],
            baseline_warm_up: None,
            scratch: Rc::default(),
        }
    }

    /// An empty folder of this job's own, which is removed after [`Harness::read`].
    pub fn scratch(&self) -> io::Result<&Path> {
        let folder = match self.scratch.get() {
            Some(folder) => folder,
            None => {
                let folder = TempDir::with_prefix("benchforge-")?;
                self.scratch.get_or_init(|| folder)
            }
        };
        Ok(folder.path())
    }
}

/// What a job's output says about one case.
#[derive(Clone, Debug)]
pub struct Reading {
    /// Values, a failure or a skip.
    pub outcome: Outcome,
    /// JSON to keep with the measurement.
    pub detail: Option<Box<RawValue>>,
    /// Further cases that the output holds, such as the rows of a table.
    pub found: Vec<Found>,
}

/// A case that is not planned, but found in the output of one that is.
///
/// It has a verdict of its own. The planned case is run until all that were found in it are decided.
#[derive(Clone, Debug)]
pub struct Found {
    /// What tells it from the others of this output, and is the same in every process.
    /// Where several cases are planned, the engine puts the planned one's name in front.
    pub name: String,
    /// What it is.
    pub description: Description,
    /// Values, a failure or a skip.
    pub outcome: Outcome,
}

impl Reading {
    /// Its own outcome, and those of the cases that were found.
    pub(crate) fn outcomes(&mut self) -> impl Iterator<Item = &mut Outcome> {
        let found = self.found.iter_mut().map(|found| &mut found.outcome);
        std::iter::once(&mut self.outcome).chain(found)
    }

    pub(crate) fn failures(&mut self) -> impl Iterator<Item = &mut Failure> {
        self.outcomes().filter_map(|outcome| match outcome {
            Outcome::Failed(failure) => Some(&mut **failure),
            _ => None,
        })
    }
}

impl From<Outcome> for Reading {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            detail: None,
            found: Vec::new(),
        }
    }
}

/// How a process without a result ended, with the line of its stderr that says why.
pub fn explain_failure(process: &exec::Outcome) -> String {
    let mut message = process.status.to_string();
    if process.status.is_success() {
        message.push_str(" but gave no result");
    }
    if let Some(line) = cause(&process.stderr.text()) {
        message = format!("{message}: {line:.200}");
    }
    message
}
