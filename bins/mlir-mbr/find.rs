//! What listing and measuring share: settings, imports, and messages about what was found.

use std::time::Duration;

use anyhow::{Result, bail};
use benchforge::run::cancel_on_signals;
use benchforge::{Exit, output};
use benchforge_discovery::Config;
use benchforge_exec::Runner;
use benchforge_harness::mbr::{ListedFile, Listing, Selection};
use benchforge_results::Variant;

use crate::args::Args;

/// The flags, over `config.ini`, over the defaults.
pub fn config(args: &Args, selection: &Selection) -> Result<Config> {
    let mut config = selection.config(args.config.as_deref())?;
    config.warnings.iter().for_each(output::warn);
    let prefixes = &mut config.prefixes;
    args.filename_prefix
        .iter()
        .for_each(|prefix| prefixes.filename.clone_from(prefix));
    args.function_prefix
        .iter()
        .for_each(|prefix| prefixes.function.clone_from(prefix));
    Ok(config)
}

/// Has each Python import the files that are `wanted`, into its own copy of the listing.
pub fn import(
    text: &Listing,
    pythons: &[String],
    timeout: Duration,
    wanted: fn(&ListedFile) -> bool,
) -> Result<Vec<(Variant, Listing)>> {
    let runner = &mut Runner::with_cancel(cancel_on_signals()?);
    Ok(text.imported_by(pythons, timeout, runner, wanted)?)
}

/// Says what the listings pass over, which is a failure if that is a whole folder.
pub fn check(listings: &[&Listing]) -> Result<Exit> {
    let Some(listing) = listings.last() else {
        return Ok(Exit::Yes);
    };
    for file in &listing.files {
        for name in &file.callables {
            let path = file.path.display();
            output::warn(format_args!(
                "{path}::{name} is left out: it is callable, but not a plain function"
            ));
        }
    }
    if listings.iter().all(|listing| listing.is_empty()) {
        let path = listing.selection.path.display();
        match &listing.selection.function {
            Some(function) => bail!("{path} has no benchmark named {function}"),
            None => output::warn(format_args!("{path} has no benchmarks")),
        }
    }
    listing.unreadable.iter().for_each(output::error);
    Ok(Exit::failed_unless(listing.unreadable.is_empty()))
}
