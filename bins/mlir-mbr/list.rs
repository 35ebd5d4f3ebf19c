//! `--list`.

use std::slice;
use std::time::Duration;

use anyhow::{Result, bail};
use benchforge::verdict::Format;
use benchforge::{Exit, UsageError, output};
use benchforge_harness::mbr::{ListedFile, Listing};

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
        Format::Json => output::print_json(sound.flat_map(ListedFile::rows))?,
        _ => output::print(|out| sound.try_for_each(|file| file.write_lines(out)))?,
    }
    for cause in listing.files.iter().filter_map(|file| file.broken.as_ref()) {
        output::error(cause);
        exit = Exit::Failed;
    }
    Ok(exit)
}
