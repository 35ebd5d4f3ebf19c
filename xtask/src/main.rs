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
    /// Run every step of CI that needs no reference corpus, installing what that needs
    Ci,
    /// Build the wheel, and an archive of the binaries, man pages and completions
    Dist,
    /// Check the built binaries against the reference corpus and real outside tools
    Conformance(conformance::Args),
    /// Time the binaries and libraries beside their peers
    Bench(bench::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Demo => demo::run(),
        Task::Ci => {
            let mut steps = workspace::for_building(workspace::tool("bash")?);
            workspace::run(steps.args([".ci/run", "--without-corpus"]))
        }
        Task::Dist => dist::run(),
        Task::Conformance(args) => conformance::run(&args),
        Task::Bench(args) => bench::run(&args),
    }
}
