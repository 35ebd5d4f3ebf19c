//! Atomic replacement of a file.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

/// Replaces `path` with what `write` produces: a reader sees the old file or the new one, whole.
///
/// A link keeps pointing at the file, and a device such as `/dev/stdout` is simply written to.
pub fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        write(&mut out)?;
        out.flush()
    };
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fill(&File::create(path)?);
    }
    let file = AtomicWriteFile::open(fs::canonicalize(path).as_deref().unwrap_or(path))?;
    fill(file.as_file())?;
    file.commit()
}
