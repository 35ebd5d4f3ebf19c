//! What the crate tells its caller while it works.

use std::path::Path;

/// Something that is about to take time, or that the user should know.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Another process has the cache in this folder.
    Waiting(&'a Path),
    /// The build of the revision with this name begins. Its output goes to this file.
    Building(&'a str, &'a Path),
    /// A search is about to measure this many rounds of the revisions with these names.
    Measuring(u32, &'a [&'a str]),
    /// A search steps round a commit, for this reason.
    SteppingRound(&'a str),
    /// Anything else, such as a case that failed.
    Warning(&'a str),
}
