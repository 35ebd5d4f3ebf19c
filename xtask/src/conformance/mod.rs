//! Checks against the reference corpus and real outside tools. What is missing fails.

mod amdhsa;
mod cases;
mod drivers;
mod engine;
mod frameworks;
mod install;
mod mbr;
mod remote;
mod revisions;
mod rocsparse;
mod suite;
mod ukernel;
mod verdicts;

use std::cell::Cell;

use anyhow::{Result, ensure};

use crate::workspace::{self, Binaries, Material};
pub use suite::Suite;

type Group = fn(&Suite);

const GROUPS: &[(&str, Group)] = &[
    ("amdhsa", amdhsa::check),
    ("cases", cases::check),
    ("drivers", drivers::check),
    ("engine", engine::check),
    ("frameworks", frameworks::check),
    ("mbr", mbr::check),
    ("remote", remote::check),
    ("revisions", revisions::check),
    ("rocsparse", rocsparse::check),
    ("ukernel", ukernel::check),
    ("verdicts", verdicts::check),
    ("install", install::check),
];

#[derive(clap::Args)]
pub struct Args {
    /// Run only these groups of checks
    groups: Vec<String>,
    /// Run only the checks whose names hold this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    #[command(flatten)]
    material: Material,
}

pub fn run(args: &Args) -> Result<()> {
    let groups = workspace::select(GROUPS, &args.groups)?;
    let suite = Suite {
        binaries: Binaries::build(false)?,
        material: &args.material,
        only: args.only.as_deref(),
        passed: Cell::new(0),
        failed: Cell::new(0),
    };
    for (_, check) in groups {
        check(&suite);
    }
    println!(
        "conformance: {} passed, {} failed",
        suite.passed.get(),
        suite.failed.get()
    );
    ensure!(suite.failed.get() == 0, "some checks failed");
    ensure!(suite.passed.get() > 0, "no check has such a name");
    Ok(())
}
