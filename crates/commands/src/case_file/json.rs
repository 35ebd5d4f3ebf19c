//! From a case file's bytes to its entries, each with its line.

use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Error, ErrorKind, MAX_BYTES};

const SHAPE: &str = r#"a case file looks like {"cmdlines": ["-f csrmv -m 1000"]}"#;

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow)]
    cmdlines: Vec<&'a RawValue>,
}

/// Shows `visit` the line and the text of each entry.
pub(super) fn each_entry(
    path: &Path,
    bytes: &[u8],
    mut visit: impl FnMut(usize, Result<String, ErrorKind>),
) -> Result<(), Error> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::new(path, None, ErrorKind::TooLarge));
    }
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    let fault = |line, cause| Error::new(path, Some(line), ErrorKind::Format(cause));
    let lines_in = |text: &str| text.bytes().filter(|&byte| byte == b'\n').count();
    let body = text.trim_start();
    if !body.starts_with('{') {
        let line = 1 + lines_in(&text[..text.len() - body.len()]);
        return Err(fault(line, format!("not a JSON object; {SHAPE}")));
    }
    let document: Document =
        serde_json::from_str(&text).map_err(|error| fault(error.line(), describe(&error)))?;

    let (mut line, mut counted) = (1, 0);
    for raw in document.cmdlines {
        let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
        line += lines_in(&text[counted..start]);
        counted = start;
        visit(line, entry(raw, damaged).map_err(ErrorKind::Format));
    }
    Ok(())
}

fn entry(raw: &RawValue, damaged: bool) -> Result<String, String> {
    match serde_json::from_str::<String>(raw.get()) {
        Ok(text) if text.contains('\0') => Err("no argument can hold a NUL character".into()),
        Ok(text) if damaged && text.contains(char::REPLACEMENT_CHARACTER) => {
            Err("this entry is not UTF-8; save the file as UTF-8".into())
        }
        Ok(text) => Ok(text),
        Err(error) => Err(describe(&error)),
    }
}

fn describe(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let cause = message
        .rsplit_once(" at line ")
        .map_or(&*message, |(cause, _)| cause);
    if error.is_data() {
        format!("{cause}; {SHAPE}")
    } else {
        format!("not JSON: {cause} at column {}", error.column())
    }
}
