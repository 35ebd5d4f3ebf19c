//! What the readers pass around until the file's name, and in text the line, is added.

/// An error that is only a cause.
pub(crate) type Result<T> = std::result::Result<T, String>;
