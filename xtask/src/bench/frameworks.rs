//! A verdict on a Criterion program, beside Criterion's own comparison with a baseline.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::Bench;
use super::timing::Process;
use crate::workspace::{installed, stdout};

pub fn measure(bench: &Bench) -> Result<()> {
    let program = installed("criterion/target/release/kernels")?;
    let own = |flags: &str| {
        let mut own = Command::new(&program);
        own.args(["--bench", "^sum/"]).args(flags.split(' '));
        own.env("CRITERION_HOME", bench.scratch.path().join("criterion"));
        own
    };
    // Making its baseline would take as long again, and is not counted.
    stdout(
        &mut own("--save-baseline=main --warm-up-time=0.1 --measurement-time=0.1"),
        0,
    )?;

    let side = shlex::try_quote(&program.to_string_lossy())?.into_owned();
    let mut ours = bench.binaries.command("benchforge");
    ours.args([
        "run",
        "--harness",
        "criterion",
        "--filter",
        "^sum/",
        "-o",
        "out",
    ]);
    ours.args([&side, &format!("CHANGED=1 {side}")])
        .current_dir(&bench.scratch);
    let out = bench.scratch.path().join("out");
    let empty = || Ok(fs::create_dir_all(&out).and_then(|()| fs::remove_dir_all(&out))?);
    bench.processes(
        "`run --harness criterion`",
        "20 cases, one of them slower",
        Process::new(&ours).exits(3).prepare(empty),
        Some((
            "Criterion's `--baseline`",
            Process::new(own("--baseline=main").env("CHANGED", "1")),
        )),
    )
}
