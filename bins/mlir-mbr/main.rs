//! `mlir-mbr`: finds and runs Python benchmarks, and reports them to LNT.

mod args;
mod find;
mod list;
mod measure;

use std::process::ExitCode;

use benchforge::Exit;
use benchforge::run::cancel_on_signals;
use benchforge_harness::mbr::{Error, Listing, Selection};

use args::Args;

/// Parsing on several threads spends a fifth of its time in glibc's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    benchforge::main(|args: Args, _| match run(&args) {
        Err(error) if matches!(error.downcast_ref(), Some(Error::Cancelled)) => {
            Ok(cancel_on_signals()?
                .signal()
                .map_or(Exit::Failed, Exit::Signal))
        }
        ending => ending,
    })
}

fn run(args: &Args) -> anyhow::Result<Exit> {
    let selection = Selection::parse(&args.path)?;
    let config = find::config(args, &selection)?;
    let listing = Listing::from_text(selection, &config.prefixes)?;
    match args.list {
        Some(mode) => list::list(args, mode, listing),
        None => measure::measure(args, &listing, config.stats),
    }
}
