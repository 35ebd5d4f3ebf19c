//! The example kernels, generated as a build script would generate them, and compiled.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use benchforge_ukernel::Job;

use crate::workspace;

/// Which build of the kernels to make.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Build {
    Normal,
    /// The cases `f32_rsum_scalar_u1/*` take about 30% longer.
    Slowed,
}

/// The folder of the kernels, their spec and their templates.
pub fn sources() -> PathBuf {
    workspace::root().join("docs/examples/ukernel")
}

/// Builds the benchmark in `folder`, and returns the program: `rsum` or `rsum-slowed`.
pub fn build(folder: &Path, build: Build) -> Result<PathBuf> {
    let sources = sources();
    let generated = folder.join("f32-rsum.cc");
    Job::new(sources.join("f32-rsum.yaml"))
        .template(sources.join("standalone.cc.tera"))
        .isa_table(sources.join("isa.json"))
        .output(&generated)
        .render()?
        .write()?;

    let slowed = build == Build::Slowed;
    let program = folder.join(if slowed { "rsum-slowed" } else { "rsum" });
    let mut compiler = Command::new(std::env::var_os("CXX").unwrap_or_else(|| "c++".into()));
    // Aligned, so that a change to one kernel does not move the others' loops.
    compiler.args([
        "-std=c++17",
        "-O2",
        "-falign-functions=256",
        "-falign-loops=64",
    ]);
    compiler
        .args(slowed.then_some("-DDEMO_SLOW"))
        .arg("-I")
        .arg(&sources);
    workspace::run(
        compiler
            .arg(generated)
            .arg(sources.join("kernels.cc"))
            .arg("-o")
            .arg(&program),
    )?;
    Ok(program)
}
