#![doc = include_str!("../README.md")]

mod case;
mod cause;
mod combined;
mod dispatch;
mod event;
mod found;
mod gather;
mod gpus;
mod harness;
mod identity;
mod launch;
mod ledger;
mod options;
mod plan;
mod progress;
mod remainder;
mod shared;
pub mod slurm;
mod steps;
mod sweep;
mod turn;
mod watch;
mod worker;

use std::path::PathBuf;

pub use combined::{Combined, Part};
pub use event::Event;
pub use gather::run_or_gather;
pub use gpus::Gpu;
pub use harness::{Found, Harness, Job, Reading, Sampling, Step, explain_failure};
pub use identity::{variant, variant_in};
pub use options::Options;
pub use progress::Progress;
pub use sweep::{dry_run, read_folder, run};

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
        path: PathBuf,
        /// What is wrong.
        cause: String,
    },
    /// A program, library, module or input changed while it was being measured.
    #[error("{} changed during the run, so its measurements are not all of the same code", .0.display())]
    Changed(PathBuf),
    /// A file that a case uses was replaced after its setup.
    #[error(
        "{} changed while a case that uses it was being measured; commands take turns and GPUs \
         work at once, so each setup needs files of its own",
        .0.display()
    )]
    Overwritten(PathBuf),
    /// A resumed run uses another file in place of one that it began with.
    #[error("the run began with {}, but now uses {}", earlier.display(), now.display())]
    Replaced {
        /// The file that it began with.
        earlier: PathBuf,
        /// Its namesake.
        now: PathBuf,
    },
    /// A variant uses another variant's library or module, so no change in that could be seen.
    #[error(
        "`{variant}` loads {}, which belongs to the other side, {}; build each side in its own \
         folder, or check its RPATH, LD_LIBRARY_PATH and PYTHONPATH",
        path.display(),
        own.as_ref().map_or("and is otherwise the same code".into(), |own| format!("in place of its own {}", own.display()))
    )]
    Borrowed {
        /// The variant's name.
        variant: String,
        /// The file that it uses.
        path: PathBuf,
        /// The one that it should use, if it has one.
        own: Option<PathBuf>,
    },
    /// The harness has refused a file that a variant uses; see [`Harness::vet`].
    #[error("{0}")]
    Refused(String),
    /// A pattern of cases is no regular expression.
    #[error(transparent)]
    Pattern(#[from] benchforge_compare::PatternError),
    /// Two cases or two variants have one name, so their records could not be told apart.
    #[error("`{0}` names more than one case or variant")]
    DuplicateName(String),
    /// A shard is not I of N with I from 1 to N.
    #[error("there is no shard {0}; shards are counted from 1 to their number")]
    Shard(benchforge_results::Shard),
    /// Slurm could not be used.
    #[error(transparent)]
    Slurm(#[from] slurm::Error),
    /// The GPUs that were asked for cannot be used.
    #[error("{0}")]
    Gpus(String),
}
