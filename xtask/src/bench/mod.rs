//! Speed and memory of every subcommand and library, beside peers, as a Markdown table.

mod amdhsa;
mod cases;
mod drivers;
mod engine;
mod frameworks;
mod gate;
mod heap;
mod mbr;
mod revisions;
mod rocsparse;
mod timing;
mod ukernel;
mod verdicts;

use anyhow::Result;

use crate::workspace::{self, Binaries, Material};
pub use timing::Bench;

type Group = fn(&Bench) -> Result<()>;

const GROUPS: &[(&str, Group)] = &[
    ("amdhsa", amdhsa::measure),
    ("cases", cases::measure),
    ("drivers", drivers::measure),
    ("engine", engine::measure),
    ("frameworks", frameworks::measure),
    ("gate", gate::measure),
    ("mbr", mbr::measure),
    ("revisions", revisions::measure),
    ("rocsparse", rocsparse::measure),
    ("ukernel", ukernel::measure),
    ("verdicts", verdicts::measure),
];

#[derive(clap::Args)]
pub struct Args {
    /// Time only these groups
    groups: Vec<String>,
    #[command(flatten)]
    material: Material,
}

pub fn run(args: &Args) -> Result<()> {
    if cfg!(debug_assertions) {
        // Library calls are timed inside this process, so it must be optimised too.
        let again = ["run", "--quiet", "--release", "--package", "xtask", "--"];
        let here = std::env::current_dir()?;
        return workspace::run(
            workspace::cargo()
                .current_dir(here)
                .args(again)
                .args(std::env::args_os().skip(1)),
        );
    }
    for (name, measure) in workspace::select(GROUPS, &args.groups)? {
        let bench = Bench {
            binaries: Binaries::build(true)?,
            material: &args.material,
            scratch: tempfile::tempdir()?,
        };
        println!("\n### {name}\n");
        // The gate's rows are rates, under headings of their own.
        if *name != "gate" {
            println!("{}", timing::TABLE_HEAD);
        }
        measure(&bench)?;
    }
    Ok(())
}
