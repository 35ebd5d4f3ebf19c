//! Sweeps as many jobs, merged result files, and figures or verdicts.

use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use benchforge::advice::Sources;
use benchforge::run::{Defaults, Ran, RunFlags, SlurmFlags};
use benchforge::verdict::{self, Format};
use benchforge::{Exit, output};
use benchforge_commands::case_file::Command;
use benchforge_compare::Options;
use benchforge_harness::rocsparse::{ResultFiles, Rocsparse};
use benchforge_report::printable;
use benchforge_results::Results;
use benchforge_sweep::Harness;

use crate::args::Args;
use crate::input;

pub fn run(args: &Args, mut commands: Vec<Command>) -> Result<Exit> {
    let mut builds = Vec::new();
    let files = match &args.baseline {
        Some(folder) => {
            builds.push(input::build(args, "baseline", folder)?);
            ResultFiles::with_baseline(&mut commands, &args.case_files)?
        }
        None => ResultFiles::new(&commands),
    };
    builds.push(input::build(args, "candidate", &args.workingdir)?);
    let harness = Rocsparse::split(builds, commands, args.chunk.unwrap_or(NonZeroUsize::MIN))
        .context("cannot make a temporary folder")?;

    let defaults = Defaults {
        keep_going: true,
        ..Defaults::default()
    };
    let (results, folder) = match args.run.run(&harness, defaults, &|_| {})? {
        Ran::Measured { results, folder } => (results, folder),
        Ran::Ended(exit @ Exit::Signal(_)) => return Ok(exit),
        Ran::Ended(exit) => {
            let is_lost = all_shards(args, &harness)?
                .is_some_and(|results| !write_files(&harness, &results, &files));
            return Ok(if is_lost { Exit::Failed } else { exit });
        }
    };
    let all_written = write_files(&harness, &results, &files);
    let format = args.format.unwrap_or_default();
    for table in harness.tables(&results, harness.variants().len() - 1) {
        match format {
            Format::Table => output::print(|out| out.write_all(table.as_bytes()))?,
            _ => output::note(table.trim_end()),
        }
    }
    // People get a line for each sample. Programs also get its flops and bandwidth.
    let mut options = Options::default();
    if args.baseline.is_none() && matches!(format, Format::Table | Format::Markdown) {
        options.metrics = vec!["time".into()];
    }
    let report = verdict::report(
        &results,
        &options,
        &Sources::new(folder.as_deref(), &[&*results]),
    );
    let exit = verdict::announce(&report, format)?;
    Ok(match exit {
        Exit::Yes | Exit::Unconfirmed if !all_written => Exit::Failed,
        exit => exit,
    })
}

/// The whole run, if this process was the last of its shards. A Slurm task leaves that to others.
fn all_shards(args: &Args, harness: &Rocsparse) -> Result<Option<Results>> {
    let RunFlags {
        out: Some(folder),
        shard: Some(_),
        dry_run: false,
        slurm: SlurmFlags { shards: None, .. },
        ..
    } = &args.run
    else {
        return Ok(None);
    };
    Ok(Some(benchforge_sweep::read_folder(harness, folder)?)
        .filter(|results| results.gaps.is_empty()))
}

/// Returns whether all were written.
fn write_files(harness: &Rocsparse, results: &Results, files: &ResultFiles) -> bool {
    let mut all_written = true;
    for written in files.write(harness, results) {
        match written {
            Ok((path, merged)) => match merged.shortfall() {
                None => output::note(format_args!("Wrote {}", path.display())),
                Some(lack) => output::warn(printable(&format!("{} lacks {lack}", path.display()))),
            },
            Err(error) => {
                output::error(error);
                all_written = false;
            }
        }
    }
    all_written
}
