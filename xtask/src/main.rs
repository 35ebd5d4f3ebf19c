//! The workspace's own tasks: `cargo xtask --help`.

mod bench;
mod conformance;
mod kernels;
mod workspace;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask", about)]
enum Task {
    /// Check the built binaries against the reference corpus and real outside tools
    Conformance(conformance::Args),
    /// Time the binaries and libraries beside their peers
    Bench(bench::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Conformance(args) => conformance::run(&args),
        Task::Bench(args) => bench::run(&args),
    }
}
