//! `amdhsa-kernels`: the registers, spills and occupancy of AMD GPU kernels.

mod changes;
mod diff;
mod find;
mod input;
mod lint;
mod list;
mod rows;
mod targets;

use std::process::ExitCode;

use clap::Parser;

/// The registers, spills and occupancy of AMD GPU kernels, from assembly or built code
#[derive(Parser)]
#[command(name = "amdhsa-kernels", after_help = EXAMPLES)]
enum Command {
    Find(find::Args),
    List(list::Args),
    Targets(targets::Args),
    Diff(diff::Args),
    Lint(lint::Args),
}

const EXAMPLES: &str = "\
Examples:
  amdhsa-kernels find ReplacementKernels my_kernel
  amdhsa-kernels list --target gfx942 --spills librocsparse.so
  amdhsa-kernels diff baseline.json build/libkernels.so";

fn main() -> ExitCode {
    benchforge::main(|command, _verbose| match command {
        Command::Find(args) => find::run(args),
        Command::List(args) => list::run(args),
        Command::Targets(args) => targets::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Lint(args) => lint::run(args),
    })
}
