//! `rocsparse-bench-execute`: starting commands, many GPUs, and very large sweeps.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use benchforge_commands::case_file::{self, Variables};

use super::Bench;
use super::timing::Process;
use crate::stand_in::{EXECUTE, SWEEP, Site, python};

const WHOLE: &str = "`rocsparse-bench-execute`";
const ORIGINAL: &str = "rocsparse-bench-execute.py";
/// A sample has a record each for its time, flops and bandwidth.
const RECORDS_A_SAMPLE: usize = 3;

pub fn measure(bench: &Bench) -> Result<()> {
    for commands in [10, 200, 2000] {
        starting(bench, commands)?;
    }
    eight_gpus(bench)?;
    for count in [100, 100_000, 1_000_000] {
        planning(
            bench,
            &sweep_of(count)?,
            &format!("{count} jobs of one sweep"),
        )?;
        let commands = (0..count).map(|size| format!("-f csrmv -d $dev --iters 20 -m {size}"));
        let site = Site::new(&commands.collect::<Vec<_>>())?;
        planning(bench, &site, &format!("{count} separate commands"))?;
        resuming(bench, count)?;
    }
    for count in [10, 10_000, 100_000] {
        let cmdlines: Vec<_> = (0..count)
            .map(|n| format!("-f csrmv -d $dev -r s d --bench-x -m {n} 7"))
            .collect();
        let json = serde_json::json!({ "cmdlines": cmdlines }).to_string();
        let variables = Variables {
            device: "0".into(),
            data_dir: None,
        };
        bench.call("`case_file::parse`", &format!("{count} commands"), || {
            case_file::parse("case.json".as_ref(), json.as_bytes(), &variables)
                .map_err(|errors| anyhow!("{errors:?}"))
        })?;
    }
    Ok(())
}

fn ours<'a>(bench: &Bench, site: &Site, args: &str) -> Process<'a> {
    Process::new(&site.command(bench.binaries.path(EXECUTE), args))
}

fn original<'a>(bench: &Bench, site: &Site) -> Result<(&'static str, Process<'a>)> {
    let script = bench.material.shared(&format!("originals/{ORIGINAL}"))?;
    Ok((
        ORIGINAL,
        Process::new(site.command(python()?, "").arg(script).arg("case.json")),
    ))
}

fn starting(bench: &Bench, commands: usize) -> Result<()> {
    let site = Site::new(
        &(0..commands)
            .map(|size| format!("-f csrmv -m {size}"))
            .collect::<Vec<_>>(),
    )?;
    fs::copy(which::which("true")?, site.path("rocsparse-bench"))?;
    let input = format!("{commands} commands that do nothing");
    bench.processes(
        WHOLE,
        &input,
        ours(bench, &site, "case.json"),
        Some(original(bench, &site)?),
    )?;
    for (task, args) in [
        (WHOLE, "case.json"),
        ("`rocsparse-bench-execute -o`", "case.json -o out"),
    ] {
        let mut hyperfine = site.command("hyperfine", &format!("-N --runs {commands}"));
        let hyperfine = Process::new(hyperfine.arg("./rocsparse-bench -f csrmv -m 1"));
        let ours = ours(bench, &site, args).prepare(|| {
            fs::create_dir_all(site.path("out"))?;
            Ok(fs::remove_dir_all(site.path("out"))?)
        });
        bench.processes(task, &input, ours, Some(("`hyperfine -N`", hyperfine)))?;
    }
    Ok(())
}

fn eight_gpus(bench: &Bench) -> Result<()> {
    let site = Site::new(&[SWEEP])?;
    let mut random = fastrand::Rng::with_seed(8);
    site.add_matrices((0..120).map(|_| 0.1 + 0.7 * random.f64()))?;
    let ours = ours(bench, &site, "case.json --gpus 0,1,2,3,4,5,6,7");
    bench.processes(
        "`rocsparse-bench-execute --gpus`, 8 of them",
        "120 matrices of 0.1 to 0.8 s",
        ours,
        Some(original(bench, &site)?),
    )
}

/// One sweep with `count` X values.
fn sweep_of(count: usize) -> Result<Site> {
    let sizes: Vec<_> = (1..=count).map(|size| size.to_string()).collect();
    Site::new(&[format!(
        "-f csrmv -d $dev --iters 20 --bench-x -m {}",
        sizes.join(" ")
    )])
}

fn planning(bench: &Bench, site: &Site, input: &str) -> Result<()> {
    bench.processes(
        "`rocsparse-bench-execute --dry-run --gpus`",
        input,
        ours(bench, site, "case.json --dry-run --gpus 0,1"),
        None,
    )
}

/// Times all that a finished run does when it is resumed: plan, read, merge and print.
fn resuming(bench: &Bench, records: usize) -> Result<()> {
    let samples = records.div_ceil(RECORDS_A_SAMPLE);
    let site = sweep_of(samples)?;
    let journal = site.path("out/journal.jsonl");

    // A real run gives the header and two samples. The second stands for all but the first.
    let mut run = site.command(bench.binaries.path(EXECUTE), "case.json -o out");
    let mut run = run
        .env("TMPDIR", site.path("data"))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let begun = loop {
        std::thread::sleep(Duration::from_millis(10));
        let has_ended = run.try_wait()?.is_some();
        let text = fs::read_to_string(&journal).unwrap_or_default();
        let lines = text.split_inclusive('\n');
        let text: String = lines.filter(|it| !it.starts_with("{\"event\"")).collect();
        if text.matches('\n').count() > 2 * RECORDS_A_SAMPLE {
            break text;
        }
        ensure!(!has_ended, "the run recorded nothing");
    };
    run.kill()?;
    run.wait()?;
    let mut lines = begun.split_inclusive('\n');
    let start: String = lines.by_ref().take(1 + RECORDS_A_SAMPLE).collect();
    let second: String = lines.take(RECORDS_A_SAMPLE).collect();
    let mut out = BufWriter::new(File::create(&journal)?);
    out.write_all(start.as_bytes())?;
    for size in 2..=samples {
        let renamed = second.replace("-m 2\"", &format!("-m {size}\""));
        out.write_all(
            renamed
                .replace("\"process\":2,", &format!("\"process\":{size},"))
                .as_bytes(),
        )?;
    }
    out.flush()?;
    bench.processes(
        "`rocsparse-bench-execute --resume`, with the merge",
        &format!("{records} records"),
        ours(bench, &site, "case.json -o out --resume"),
        None,
    )
}
