//! What a running sweep tells its caller.

use benchforge_exec::{Command, Outcome};
use benchforge_results::Measurement;

use crate::{Job, Progress};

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
