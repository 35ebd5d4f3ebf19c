//! Lists and logs, read as a stream of lines.

mod endings;
mod frame;
mod line;
mod log_faults;
mod memo;
mod scan;
mod source;
mod tally;
mod wrapped;

use std::ops::ControlFlow;

pub use line::{Line, Skip};
pub use memo::Memo;
pub use source::Source;

pub(crate) use log_faults::DROPOUT_RANK;

use self::frame::Framer;
use crate::{Dialect, ReadError, Registry};

/// Finds the commands in lists, in the logs of MIOpen, rocBLAS and hipBLASLt, and in `uniq -c` output.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    /// The ops to keep.
    pub registry: Registry,
    /// The dialect of every line that names no BLAS client. Without it, a line is MIOpen's if it
    /// names `MIOpenDriver`.
    pub dialect: Option<Dialect>,
}

impl Reader {
    /// Visits each line that is not blank, in order, until `visit` breaks.
    pub fn each_line(
        &self,
        mut source: Source,
        visit: impl FnMut(Line) -> ControlFlow<()>,
    ) -> Result<(), ReadError> {
        let (path, framer) = (source.path().to_owned(), self.framer(&mut source)?);
        scan::scan(source.into_text(), framer, visit).map_err(|fault| fault.at(path, 0))?;
        Ok(())
    }

    /// Visits the lines with their repeats counted together, in order of first appearance.
    ///
    /// This is many times faster than [`Self::each_line`] on a log, and uses several threads on a
    /// large file. Lines that are left out for the same reason count as repeats.
    ///
    /// To bound its memory, it may visit a line again with its later repeats, once there are tens
    /// of thousands of distinct lines.
    pub fn tally(&self, mut source: Source, visit: impl FnMut(Line)) -> Result<(), ReadError> {
        tally::tally(self.framer(&mut source)?, source, visit)
    }

    fn framer(&self, source: &mut Source) -> Result<Framer<'_>, ReadError> {
        Framer::new(&self.registry, self.dialect, source)
    }
}
