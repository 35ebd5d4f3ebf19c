//! The ends of the failed jobs' logs, for a page that is kept without its results folder.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use benchforge_compare::Trouble;
use benchforge_results::{Results, redact};

const MAX_LINES: usize = 40;
const MAX_BYTES: u64 = 4 << 10;
/// With more than this many bytes of logs, each keeps a shorter end.
const ROOM: u64 = 16 << 20;

/// The value for [`Report::logs`](crate::Report::logs), with secrets masked.
///
/// `source` gives the results folder, or the journal in it, that a variant comes from. A log that
/// cannot be read has no entry, which the page says.
pub fn log_ends<'a, 'p>(
    results: &'a Results,
    source: impl Fn(usize) -> &'p Path,
) -> HashMap<(usize, &'a str), String> {
    let troubles = Trouble::all(results).into_iter();
    let mut logs: Vec<_> = troubles
        .filter_map(|it| Some((it.variant, it.log?)))
        .collect();
    logs.sort_unstable();
    logs.dedup();
    let bytes = MAX_BYTES.min(ROOM / logs.len().max(1) as u64);
    let read = |log @ (variant, path)| Some((log, end(source(variant), path, bytes)?));
    logs.into_iter().filter_map(read).collect()
}

fn end(source: &Path, log: &str, bytes: u64) -> Option<String> {
    let source = source.canonicalize().ok()?;
    let folder = if source.is_dir() {
        &source
    } else {
        source.parent()?
    };
    // A page gets published, so no journal may bring another file into it.
    let path = folder.join(log).canonicalize().ok()?;
    let mut file =
        File::open(Some(&path).filter(|it| it.starts_with(folder) && it.is_file())?).ok()?;
    // More is read than is kept, so that a secret is masked even where the cut goes through it.
    let start = file
        .metadata()
        .ok()?
        .len()
        .saturating_sub(bytes + MAX_BYTES);
    file.seek(SeekFrom::Start(start)).ok()?;
    let mut read = Vec::new();
    file.read_to_end(&mut read).ok()?;
    let text = redact(&String::from_utf8_lossy(&read)).into_owned();
    let text = text.trim_end();
    let by_lines = text
        .rmatch_indices('\n')
        .nth(MAX_LINES - 1)
        .map_or(0, |(at, _)| at + 1);
    let cut = text.ceil_char_boundary(by_lines.max(text.len().saturating_sub(bytes as usize)));
    let mark = if start > 0 || cut > 0 { "…\n" } else { "" };
    Some(format!("{mark}{}", &text[cut..]))
}
