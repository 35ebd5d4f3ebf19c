//! How to run a sweep.

use std::path::PathBuf;
use std::time::Duration;

use benchforge_exec::{Cancel, Remote};
use benchforge_results::{Exceptions, Rounds, Shard};

use crate::Gpu;

/// How to run a sweep. The default is one round, kept in memory, going on after a failure.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The results folder, if a journal is to be kept.
    pub folder: Option<PathBuf>,
    /// Whether to continue the run in that folder, if it has one. If that run has finished on this
    /// machine, the cases that it left open get more rounds.
    pub resume: bool,
    /// Whether a resumed run measures its failed cases afresh.
    pub retry_failed: bool,
    /// When a case is done.
    pub rounds: Rounds,
    /// Whether round 0, a warm-up, comes first.
    pub warm_up: bool,
    /// The seed of the order of variants. A resumed run keeps the one it began with.
    pub seed: u64,
    /// How long one job may run.
    pub timeout: Option<Duration>,
    /// How often a failed case is tried again before the failure counts.
    pub retries: u32,
    /// Whether the sweep goes on after the round in which a case failed.
    pub keep_going: bool,
    /// The GPUs to spread cases over. With none, jobs run one at a time and see what we see.
    pub gpus: Vec<Gpu>,
    /// The cores to which jobs are pinned, if any. Their untimed steps are not.
    pub cores: Vec<usize>,
    /// The machine on which jobs and steps run, if not this one.
    pub remote: Option<Remote>,
    /// The part of the sweep to run, if not all.
    pub shard: Option<Shard>,
    /// Ends the sweep early. What was measured until then is kept.
    pub cancel: Option<Cancel>,
    /// The command line, for the record.
    pub invocation: Vec<String>,
    /// The cases that have thresholds of their own, or may be missing.
    pub exceptions: Exceptions,
    /// Why the results cannot be whole, such as lines of the input that were refused.
    pub gaps: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            folder: None,
            resume: false,
            retry_failed: false,
            rounds: Rounds::fixed(1),
            warm_up: false,
            seed: 0,
            timeout: None,
            retries: 0,
            keep_going: true,
            gpus: Vec::new(),
            cores: Vec::new(),
            remote: None,
            shard: None,
            cancel: None,
            invocation: Vec::new(),
            exceptions: Exceptions::default(),
            gaps: Vec::new(),
        }
    }
}
