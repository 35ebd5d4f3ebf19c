//! The errors of the engine, as a command reports them.

use std::path::Path;

use benchforge_sweep as sweep;

use crate::{UsageError, output};

/// The libraries know no flags, so the way out is named here.
pub(super) fn with_advice(error: sweep::Error) -> anyhow::Error {
    use benchforge_results::Error::{Changed, Used};
    match &error {
        sweep::Error::Results(Used { .. }) => {
            anyhow::anyhow!("{error}; add --resume to continue it, or choose another --out")
        }
        sweep::Error::Results(Changed { .. }) => anyhow::anyhow!("{error}; choose another --out"),
        sweep::Error::Slurm(sweep::slurm::Error::Tasks(cause)) => UsageError(cause.clone()).into(),
        _ => error.into(),
    }
}

/// How to go on with the run in `folder`.
pub(super) fn resuming(folder: &Path) -> String {
    let folder = output::quoted([folder]);
    format!("run the same command with --resume --out {folder}")
}
