//! Sweeps as many jobs, merged result files, and figures or verdicts.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use benchforge::advice::Sources;
use benchforge::run::{Defaults, Ran, RunFlags, SlurmFlags};
use benchforge::verdict::{self, Format};
use benchforge::{Exit, output};
use benchforge_commands::case_file::{Command, Sweep};
use benchforge_compare::Options;
use benchforge_harness::rocsparse::{Merged, Rocsparse};
use benchforge_report::printable;
use benchforge_results::Results;
use benchforge_sweep::Harness;

use crate::{Args, input};

/// How many of the X values that a file lacks are named.
const NAMED: usize = 5;

pub fn run(args: &Args, mut commands: Vec<Command>) -> Result<Exit> {
    let files = result_files(args, &commands)?;
    let mut builds = Vec::new();
    if let Some(folder) = &args.baseline {
        builds.push(input::build(args, "baseline", folder)?);
        commands.iter_mut().try_for_each(make_sweep)?;
    }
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
        &Sources::new(folder.as_deref(), [&*results]),
    );
    Ok(match verdict::announce(&report, format)? {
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

/// The table of a command without a sweep has two decimals, which is too few to compare.
fn make_sweep(command: &mut Command) -> Result<()> {
    if command.sweep.is_none() {
        let sweep = Sweep::of_one_sample(&command.args).with_context(|| {
            format!(
                "{}: to be compared, this needs --bench-x before an option",
                command.place()
            )
        })?;
        command.sweep = Some(Box::new(sweep));
    }
    Ok(())
}

/// Where the results of one command and one build go.
struct ResultFile {
    command: usize,
    variant: usize,
    path: PathBuf,
}

/// Each sweep's own file, and beside `a.json` an `a.baseline.json` if there is a baseline.
fn result_files(args: &Args, commands: &[Command]) -> Result<Vec<ResultFile>> {
    let outputs = || {
        let sweeps = commands.iter().enumerate();
        sweeps.filter_map(|(index, command)| {
            Some((index, Path::new(command.sweep.as_ref()?.output())))
        })
    };
    let taken: HashSet<_> = outputs()
        .map(|(_, path)| path)
        .chain(args.case_files.iter().map(PathBuf::as_path))
        .collect();
    let mut files = Vec::new();
    for (command, output) in outputs() {
        if args.baseline.is_some() && (output.is_file() || !output.exists()) {
            let path = match output.extension() {
                Some(ending) if ending == "json" => output.with_extension("baseline.json"),
                _ => output.with_added_extension("baseline"),
            };
            ensure!(
                !taken.contains(&*path),
                "{}: the baseline's results would overwrite {}",
                commands[command].place(),
                path.display()
            );
            files.push(ResultFile {
                command,
                variant: 0,
                path,
            });
        }
        files.push(ResultFile {
            command,
            variant: usize::from(args.baseline.is_some()),
            path: output.into(),
        });
    }
    Ok(files)
}

/// Returns whether all went well. One file that cannot be written must not cost the others.
fn write_files(harness: &Rocsparse, results: &Results, files: &[ResultFile]) -> bool {
    let mut all_written = true;
    for ResultFile {
        command,
        variant,
        path,
    } in files
    {
        if let Some(merged) = harness.merge(results, *command, *variant)
            && let Err(error) = write_file(&merged, path)
        {
            output::error(format_args!("{error:#}"));
            all_written = false;
        }
    }
    all_written
}

fn write_file(merged: &Merged, path: &Path) -> Result<()> {
    ensure!(
        !merged.kept.is_empty(),
        "{} is not written: no X value has all its samples",
        path.display()
    );
    output::write_file(path, |out| merged.write(out))?;
    match merged.left_out.len() {
        0 => output::note(format_args!("Wrote {}", path.display())),
        count => output::warn(printable(&format!(
            "{} lacks {count} of {} X values: {}{}",
            path.display(),
            count + merged.kept.len(),
            merged.left_out[..count.min(NAMED)].join(", "),
            if count > NAMED { ", ..." } else { "" },
        ))),
    }
    Ok(())
}
