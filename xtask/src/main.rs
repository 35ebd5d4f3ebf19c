//! The workspace's own tasks: `cargo xtask --help`.

mod bench;
mod conformance;
mod demo;
mod dist;
mod history;
mod kernels;
mod stand_in;
mod workspace;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask", about)]
enum Task {
    /// Take the examples through all six binaries, ending in a verdict and a report
    Demo,
    /// Run all that CI runs, installing what that needs
    Ci,
    /// Pack the binaries, man pages and completions into an archive
    Dist,
    /// Check the built binaries against the reference corpus and real outside tools
    Conformance(conformance::Args),
    /// Time the binaries and libraries beside their peers
    Bench(bench::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Demo => demo::run(),
        Task::Ci => workspace::run(&mut std::process::Command::new(
            workspace::root().join(".ci/run"),
        )),
        Task::Dist => dist::build().map(|archive| println!("{}", archive.display())),
        Task::Conformance(args) => conformance::run(&args),
        Task::Bench(args) => bench::run(&args),
    }
}
