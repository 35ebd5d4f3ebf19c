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

/// What was measured before a connection was lost is kept.
pub(super) fn connection_lost(error: sweep::Error, folder: Option<&Path>) -> anyhow::Error {
    match folder {
        Some(folder) => anyhow::anyhow!(
            "{error}; to go on, run the same command with --resume --out {}",
            output::quoted([folder])
        ),
        None => error.into(),
    }
}
