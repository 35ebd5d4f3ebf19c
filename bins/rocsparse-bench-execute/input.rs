//! Everything that is checked before the first command starts.

use std::env::{self, VarError};
use std::fmt::Display;
use std::path::Path;

use anyhow::{Result, bail};
use benchforge::output;
use benchforge_commands::case_file::{self, Command, DATA_DIR, ErrorKind, Variables};
use benchforge_harness::rocsparse::check_outputs;
use benchforge_report::printable;
use benchforge_results::Variant;

use crate::args::Args;

/// How the original starts its own lines.
pub const PREFIX: &str = "//rocsparse-bench-execute:";

/// Prints a line that the original prints too. Unless stdout carries a table, it goes there.
pub fn say(args: &Args, line: impl Display) -> Result<()> {
    if args.splits() || args.run.dry_run {
        output::note(line);
        return Ok(());
    }
    output::print(|out| writeln!(out, "{line}"))
}

/// The commands of all case files, or `None` once every fault in them has been reported.
pub fn commands(args: &Args, verbose: bool) -> Result<Option<Vec<Command>>> {
    let data_dir = match env::var(DATA_DIR) {
        Err(VarError::NotUnicode(_)) => bail!("{DATA_DIR} is not UTF-8"),
        other => other.ok(),
    };
    if verbose && let Some(folder) = &data_dir {
        say(args, format_args!("{PREFIX}{DATA_DIR} {folder}"))?;
    }
    let variables = Variables {
        device: device(args).into(),
        data_dir,
    };
    let mut commands = match case_file::load(&args.case_files, &variables) {
        Ok(commands) => commands,
        Err(errors) => {
            errors
                .iter()
                .for_each(|error| output::error(printable(&error.to_string())));
            if errors
                .iter()
                .any(|error| matches!(error.kind, ErrorKind::NoDataDir))
            {
                say(
                    args,
                    format_args!("{PREFIX}error define {DATA_DIR}, the folder of sparse matrices:"),
                )?;
                say(
                    args,
                    format_args!("{PREFIX}error   export {DATA_DIR}=<folder>"),
                )?;
            }
            return Ok(None);
        }
    };
    for command in &commands {
        for warning in &command.warnings {
            output::warn(printable(&format!("{}: {warning}", command.place())));
        }
    }
    for (index, old) in case_file::separate_outputs(&mut commands) {
        let command = &commands[index];
        if let Some(sweep) = &command.sweep {
            let (place, new) = (command.place(), sweep.output());
            output::note(format!(
                "{place}: results go to {new}, since {old} is taken"
            ));
        }
    }
    if !args.run.dry_run {
        check_outputs(&commands, args.run.out.as_deref(), args.splits())?;
    }
    Ok(Some(commands))
}

fn device(args: &Args) -> &str {
    match args.device.as_deref() {
        Some(device) if args.run.gpus.is_empty() => device,
        None | Some("0") => "0",
        Some(_) => {
            output::warn(
                "--device is ignored: with --gpus a job sees only its own GPU, as device 0",
            );
            "0"
        }
    }
}

/// The build of `rocsparse-bench` in `folder`. A dry run needs none.
pub fn build(args: &Args, name: &str, folder: &str) -> Result<Variant> {
    // Without a folder, the name would be looked for on PATH.
    let program = Path::new(if folder.is_empty() { "." } else { folder }).join("rocsparse-bench");
    let command = vec![program.display().to_string()];
    if args.run.dry_run {
        return Ok(Variant {
            name: name.into(),
            command,
            ..Default::default()
        });
    }
    if !program.is_file() {
        say(
            args,
            format_args!("**** Error: unable to find {}", program.display()),
        )?;
        bail!("there is no rocsparse-bench in {folder}");
    }
    Ok(benchforge_sweep::variant(name, command)?)
}
