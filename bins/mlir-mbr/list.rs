//! `--list`.

use std::borrow::Cow;
use std::io::{self, Write};
use std::slice;
use std::time::Duration;

use anyhow::{Result, bail};
use benchforge::verdict::Format;
use benchforge::{Exit, UsageError, output};
use benchforge_discovery::Certainty;
use benchforge_harness::mbr::{ListedFile, Listing};
use serde::Serialize;

use crate::args::{Args, ListMode};
use crate::find;

const IMPORT_TIMEOUT: Duration = Duration::from_secs(60);

pub fn list(args: &Args, mode: ListMode, mut listing: Listing) -> Result<Exit> {
    if !matches!(args.format, Format::Table | Format::Json) {
        bail!(UsageError("--list takes --format table or json".into()));
    }
    let wanted = match mode {
        ListMode::Auto => ListedFile::is_undecided,
        ListMode::Static => |_: &_| false,
        ListMode::Import => |_: &_| true,
    };
    if listing.files.iter().any(wanted) {
        let timeout = args.run.timeout.unwrap_or(IMPORT_TIMEOUT);
        (_, listing) =
            find::import(&listing, slice::from_ref(&args.python), timeout, wanted)?.remove(0);
    }
    let mut exit = find::check(&[&listing])?;

    let mut sound = listing.files.iter().filter(|file| file.broken.is_none());
    match args.format {
        Format::Json => output::print_json(sound.flat_map(rows))?,
        _ => output::print(|out| sound.try_for_each(|file| write_lines(file, out)))?,
    }
    for cause in listing.files.iter().filter_map(|file| file.broken.as_ref()) {
        output::error(cause);
        exit = Exit::Failed;
    }
    Ok(exit)
}

fn write_lines(file: &ListedFile, out: &mut dyn Write) -> io::Result<()> {
    let path = file.path.as_os_str().as_encoded_bytes();
    for (name, certainty) in &file.functions {
        let end = if *certainty == Certainty::Certain {
            "\n"
        } else {
            "  (possible)\n"
        };
        [path, b"::", name.as_bytes(), end.as_bytes()]
            .iter()
            .try_for_each(|part| out.write_all(part))?;
    }
    if let Some(hint) = file.open {
        out.write_all(path)?;
        writeln!(
            out,
            "::*  (may add names: line {} has {})",
            hint.line, hint.kind
        )?;
    }
    Ok(())
}

#[derive(Serialize)]
struct Row<'a> {
    file: Cow<'a, str>,
    /// `None` stands for the names that only importing can show.
    function: Option<&'a str>,
    certain: bool,
}

fn rows(file: &ListedFile) -> impl Iterator<Item = Row<'_>> {
    let row = |function, certain| Row {
        file: file.path.to_string_lossy(),
        function,
        certain,
    };
    (file.functions.iter())
        .map(move |(name, certainty)| row(Some(name.as_str()), *certainty == Certainty::Certain))
        .chain(file.open.map(|_| row(None, false)))
}
