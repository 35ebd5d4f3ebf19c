//! What a running sweep tells its caller.

use benchforge_exec::{Command, Outcome};
use benchforge_results::Measurement;

use crate::Job;
use crate::case::Rule;

/// Something that just happened. With several GPUs, events come from several threads.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A job is about to start.
    Starting {
        /// The job.
        job: &'a Job<'a>,
        /// Its process.
        command: &'a Command,
    },
    /// A job's process has ended by itself or timed out.
    Ended {
        /// The job.
        job: &'a Job<'a>,
        /// How it ended.
        process: &'a Outcome,
    },
    /// A case has been measured, has failed or was skipped, and that is recorded.
    Recorded {
        /// The case's name.
        case: &'a str,
        /// The variant's name.
        variant: &'a str,
        /// What was recorded.
        measurement: &'a Measurement,
    },
    /// The sweep has begun, or a round has ended.
    Progress(Progress),
    /// Something that the user should know, such as a GPU that was set aside.
    Warning(&'a str),
}

/// How far a sweep has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The cases of this shard.
    pub cases: usize,
    /// Those that need no more rounds.
    pub cases_done: usize,
    /// The rounds that this process has run, summed over cases.
    pub rounds_done: u64,
    /// The rounds that are likely still to come, summed over cases.
    pub rounds_left: u64,
}

impl Progress {
    /// Accounts for a case that goes from one round to another, where `None` is done.
    pub(crate) fn advance(&mut self, rule: &Rule, from: Option<u32>, to: Option<u32>) {
        self.cases_done = self.cases_done + usize::from(to.is_none()) - usize::from(from.is_none());
        self.rounds_left = self.rounds_left + rule.rounds_left(to) - rule.rounds_left(from);
    }
}
