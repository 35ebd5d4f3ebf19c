#![doc = include_str!("../README.md")]

mod case;
mod dispatch;
mod event;
mod gather;
mod gpus;
mod harness;
mod identity;
mod ledger;
mod plan;
pub mod slurm;
mod sweep;
mod turn;
mod worker;

pub use event::{Event, Progress};
pub use gather::run_or_gather;
pub use gpus::Gpu;
pub use harness::{Harness, Job, Reading, explain_failure};
pub use identity::{program, variant};
pub use sweep::{Options, dry_run, read_folder, run};

/// Why a sweep could not go on. A job that fails is a result, not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The journal could not be opened or written.
    #[error(transparent)]
    Results(#[from] benchforge_results::Error),
    /// A program could not be started.
    #[error(transparent)]
    Exec(#[from] benchforge_exec::Error),
    /// A file that a job needs could not be read or written.
    #[error("cannot prepare a job: {0}")]
    Job(std::io::Error),
    /// A program could not be found or read.
    #[error("cannot use the program {}: {cause}", path.display())]
    Program {
        /// The program as it was given.
        path: std::path::PathBuf,
        /// What is wrong.
        cause: String,
    },
    /// Two cases or two variants have one name, so their records could not be told apart.
    #[error("`{0}` names more than one case or variant")]
    DuplicateName(String),
    /// Slurm could not be used.
    #[error(transparent)]
    Slurm(#[from] slurm::Error),
    /// The GPUs that were asked for cannot be used.
    #[error("{0}")]
    Gpus(String),
}
