//! `boo-commands`: load, deduplicate and time MIOpenDriver-style commands.

mod input;
mod list;
mod run;

use std::process::ExitCode;

use clap::Parser;

/// From an application's MIOpen, rocBLAS or hipBLASLt log, or a list of driver commands, to where its GPU time goes
#[derive(Parser)]
#[command(
    name = "boo-commands",
    after_help = "\
Examples:
  MIOPEN_ENABLE_LOGGING_CMD=1 python train.py 2> train.log
  boo-commands list --unique train.log
  boo-commands run --driver MIOpenDriver train.log
  HIPBLASLT_LOG_MASK=32 HIPBLASLT_LOG_FILE=serve.log python serve.py
  boo-commands run --driver hipblaslt-bench serve.log"
)]
enum Args {
    List(list::Args),
    Run(Box<run::Args>),
}

fn main() -> ExitCode {
    benchforge::main(|args, verbose| match args {
        Args::List(args) => list::run(&args, verbose),
        Args::Run(args) => run::run(&args, verbose),
    })
}
