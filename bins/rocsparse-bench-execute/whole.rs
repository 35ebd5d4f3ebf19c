//! The default: each command runs as it is written, between the original's progress lines.

use std::path::Path;

use anyhow::Result;
use benchforge::run::{Defaults, Ran};
use benchforge::{Exit, output};
use benchforge_commands::case_file::Command;
use benchforge_exec::Status;
use benchforge_harness::rocsparse::{MAX_Y_OPTIONS, Rocsparse};
use benchforge_sweep::Event;
use signal_hook::consts::SIGTERM;

use crate::args::Args;
use crate::input::{self, PREFIX};

pub fn run(args: &Args, commands: Vec<Command>, verbose: bool) -> Result<Exit> {
    let build = input::build(args, "candidate", &args.workingdir)?;
    for command in &commands {
        if command
            .sweep
            .as_ref()
            .is_some_and(|sweep| sweep.sizes().skip(1).count() > MAX_Y_OPTIONS)
        {
            output::warn(format_args!(
                "{}: rocsparse-bench crashes on three or more Y options; --out splits them",
                command.place()
            ));
        }
    }
    let program = build.command.concat();
    let harness = Rocsparse::whole(build, commands);
    let observe = |event: &Event| {
        let said = match event {
            Event::Starting { job, .. } => {
                announce(args, &program, harness.command_of(job.cases[0]), verbose)
            }
            Event::Ended { job, process } => {
                report(args, harness.command_of(job.cases[0]), process.status)
            }
            _ => Ok(()),
        };
        // The commands matter more than their log.
        said.unwrap_or_else(|error| output::warn(format_args!("{error:#}")));
    };
    let defaults = Defaults {
        quiet: true,
        ..Defaults::default()
    };
    Ok(match args.run.run(&harness, defaults, &observe)? {
        Ran::Measured { results, .. } => Exit::of_run(&results),
        Ran::Ended(exit) => exit,
    })
}

fn announce(args: &Args, program: &str, command: &Command, verbose: bool) -> Result<()> {
    input::say(
        args,
        format_args!(
            "{PREFIX}verbose:execute command \"{program} {}\"",
            command.text
        ),
    )?;
    if verbose {
        let words = command.args.join(" ");
        input::say(
            args,
            format_args!("{PREFIX}verbose:execute command with glob \"{program} {words}\""),
        )?;
    }
    Ok(())
}

fn report(args: &Args, command: &Command, status: Status) -> Result<()> {
    let code = match status {
        Status::Exited(0) => {
            let output = command.sweep.as_ref().map(|sweep| sweep.output());
            if let Some(missing) = output.filter(|output| !Path::new(output).exists()) {
                output::warn(format_args!(
                    "{}: {missing} was not written",
                    command.place()
                ));
            }
            return Ok(());
        }
        Status::Exited(code) => code,
        Status::Signaled(signal) => -signal,
        Status::TimedOut(_) | Status::Cancelled => -SIGTERM,
    };
    output::error(format_args!("{}: {status}", command.place()));
    input::say(args, format_args!("{PREFIX}failure (err={code})"))
}
