//! Runs the commands of JSON case files with `rocsparse-bench`.

mod args;
mod input;
mod split;
mod whole;

use std::process::ExitCode;

use anyhow::Result;
use benchforge::Exit;

use args::Args;

fn main() -> ExitCode {
    benchforge::main(run)
}

fn run(args: Args, verbose: bool) -> Result<Exit> {
    let Some(commands) = input::commands(&args, verbose)? else {
        return Ok(Exit::Failed);
    };
    if args.splits() {
        split::run(&args, commands)
    } else {
        whole::run(&args, commands, verbose)
    }
}
