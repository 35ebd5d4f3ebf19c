//! Why commands and cases cannot be put together.

/// Why there is no [`Commands`](super::Commands) or [`Cases`](super::Cases).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A command cannot be run.
    #[error(transparent)]
    Command(#[from] crate::command_line::Error),
    /// The file of cases cannot be read.
    #[error(transparent)]
    File(#[from] benchforge_results::Error),
    /// The placeholders, values or steps do not go together.
    #[error("{0}")]
    Mismatch(String),
}
