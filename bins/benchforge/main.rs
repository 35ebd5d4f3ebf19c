//! The `benchforge` binary.

mod bisect;
mod check;
mod command_flags;
mod compare;
mod export;
mod harness;
mod input;
mod rank;
mod report;
mod revisions;
mod run;
mod selection;
mod via;

use std::process::ExitCode;

use clap::Parser;

/// Run benchmarks of two builds in turns, and get a verdict that can gate a merge
#[derive(Parser)]
#[command(name = "benchforge", after_help = EXAMPLES)]
struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Run(Box<run::Args>),
    Check(check::Args),
    Bisect(bisect::Args),
    Compare(compare::Args),
    Rank(rank::Args),
    Report(report::Args),
    Export(export::Args),
}

const EXAMPLES: &str = "\
Examples:
  benchforge run -o results 'old/app input' 'new/app input'
  benchforge run --harness google-benchmark old/bench new/bench
  benchforge check --build 'make bench' ./bench
  benchforge bisect --good v1.2 --build 'make bench' ./bench
  benchforge compare base.json new.json
  benchforge report -o report.html results";

fn main() -> ExitCode {
    benchforge::main(|args: Args, _| match args.command {
        Command::Run(args) => run::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Bisect(args) => bisect::run(&args),
        Command::Compare(args) => compare::run(&args),
        Command::Rank(args) => rank::run(&args),
        Command::Report(args) => report::run(&args),
        Command::Export(args) => export::run(&args),
    })
}
