//! Checks against the reference corpus and real outside tools. What is missing fails.

mod amdhsa;
mod drivers;
mod engine;
mod install;
mod mbr;
mod rocsparse;
mod ukernel;
mod verdicts;

use std::cell::Cell;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::workspace::{self, Binaries, Material};

type Group = fn(&Suite);

const GROUPS: &[(&str, Group)] = &[
    ("amdhsa", amdhsa::check),
    ("drivers", drivers::check),
    ("engine", engine::check),
    ("mbr", mbr::check),
    ("rocsparse", rocsparse::check),
    ("ukernel", ukernel::check),
    ("verdicts", verdicts::check),
    ("install", install::check),
];

#[derive(clap::Args)]
pub struct Args {
    /// Run only these groups of checks
    groups: Vec<String>,
    #[command(flatten)]
    material: Material,
}

/// What checks work with, and their tally.
pub struct Suite<'a> {
    pub binaries: Binaries,
    pub material: &'a Material,
    passed: Cell<usize>,
    failed: Cell<usize>,
}

impl Suite<'_> {
    /// Runs one check, which says on success what it saw, such as "13 specs match".
    pub fn check(&self, name: &str, check: impl FnOnce(&Self) -> Result<String>) {
        let start = Instant::now();
        match check(self) {
            Ok(seen) => {
                println!(
                    "ok      {name}: {seen} ({:.1} s)",
                    start.elapsed().as_secs_f64()
                );
                self.passed.update(|count| count + 1);
            }
            Err(error) => {
                println!("FAILED  {name}: {error:#}");
                self.failed.update(|count| count + 1);
            }
        }
    }
}

pub fn run(args: &Args) -> Result<()> {
    let groups = workspace::select(GROUPS, &args.groups)?;
    let suite = Suite {
        binaries: Binaries::build(false)?,
        material: &args.material,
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
    Ok(())
}
