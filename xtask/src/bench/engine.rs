//! `benchforge run`, and the crates under it.

use std::fs;
use std::path::Path;

use anyhow::Result;
use benchforge_exec::{Command, Runner};
use benchforge_results::{
    Direction, Header, Journal, Measurement, Metric, Outcome, Value, Variant,
};

use super::Bench;
use super::timing::Process;
use crate::kernels::{self, Build};
use crate::workspace::tool;

pub fn measure(bench: &Bench) -> Result<()> {
    let out = bench.scratch.path().join("out");
    let empty = || Ok(fs::create_dir_all(&out).and_then(|()| fs::remove_dir_all(&out))?);
    let run = |arguments: &[&str]| {
        let mut run = bench.binaries.command("benchforge");
        Process::new(run.args(["run", "-o"]).arg(&out).args(arguments)).prepare(empty)
    };
    for rounds in ["10", "1000", "10000"] {
        let mut hyperfine = tool("hyperfine")?;
        hyperfine.args(["-N", "--warmup", "1", "--runs", rounds, "true"]);
        let peer = Some(("`hyperfine -N`", Process::new(&hyperfine)));
        bench.processes(
            "`benchforge run`, with its journal",
            &format!("`true`, {rounds} rounds"),
            run(&["--rounds", rounds, "true"]),
            peer,
        )?;
    }
    let program = kernels::build(bench.scratch.path(), Build::Normal)?
        .display()
        .to_string();
    let ours = run(&["--harness", "google-benchmark", "--rounds", "5", &program]);
    let mut bare = tool("hyperfine")?;
    bare.args([
        "-N",
        "--runs",
        "6",
        &format!("{program} --benchmark_min_time=0.01"),
    ]);
    bench.processes(
        "`run --harness google-benchmark`",
        "the example kernels, 5 rounds",
        ours,
        Some(("`hyperfine -N`", Process::new(&bare))),
    )?;

    let mut runner = Runner::new();
    bench.call("`exec::Runner::run`", "`true`", || {
        Ok(runner.run(&Command::new(["true"]))?)
    })?;
    for records in [1_000, 100_000, 1_000_000] {
        let input = format!("{records} records");
        bench.call("`results::Journal`, a commit each", &input, || {
            empty().and_then(|()| write_journal(&out, records))
        })?;
        bench.call("`results::read`", &input, || {
            Ok(benchforge_results::read(&out)?)
        })?;
    }
    Ok(())
}

fn write_journal(folder: &Path, records: u32) -> Result<()> {
    let header = Header::new("bench", vec![Variant::default()]);
    let (mut journal, _) = Journal::open(folder, header, false, Default::default())?;
    let time = Metric::gated("time", "s", Direction::Lower);
    for record in 0..records {
        let outcome = Outcome::Measured(vec![Value::new(&time, fastrand::f64())]);
        let measurement = Measurement {
            variant: 0,
            round: record % 10 + 1,
            process: record.into(),
            device: None,
            outcome,
            detail: None,
        };
        journal.add(&format!("f32_gemm/avx2/M:{}", record / 10), &measurement);
        journal.commit()?;
    }
    Ok(journal.close(true)?)
}
