//! Text as other programs save and open it.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Error;

pub(crate) const BUFFER: usize = 1 << 16;

/// Opens a file as UTF-8, whether it was saved so or with the byte order mark of UTF-8 or UTF-16.
pub fn open_text(path: &Path) -> Result<impl BufRead + use<>, Error> {
    let file = File::open(path).map_err(Error::io(path))?;
    let text = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(file);
    Ok(BufReader::with_capacity(BUFFER, text))
}

/// Whether a cell of CSV needs a `'` in front, so that a spreadsheet does not run it.
///
/// The list is OWASP's, and some importers trim spaces first. Any `'` that is there already is
/// passed over, so that a reader can tell the added one from the text's own.
pub fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['\t', '\r', '\n'])
        || (text.trim_start()).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}
