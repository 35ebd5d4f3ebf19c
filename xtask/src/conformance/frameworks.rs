//! `benchforge run` and `compare` against the real Criterion and pytest-benchmark, and counters.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use benchforge_harness::read;
use benchforge_results::{Outcome, Results, median};
use serde_json::Value;

use super::Suite;
use crate::workspace::{installed, stdout, tool};

pub fn check(suite: &Suite) {
    suite.check("Criterion", criterion);
    suite.check("pytest-benchmark", pytest);
    suite.check("Google Benchmark's counters", counters);
}

/// Compares a command with itself under `CHANGED`, which must give just these findings.
fn compare(
    suite: &Suite,
    folder: &Path,
    flags: &[&str],
    command: &str,
    expected: &[(&str, &str)],
) -> Result<Results> {
    let mut run = suite.binaries.command("benchforge");
    // The wide threshold keeps the check quick on a busy machine.
    run.args(["run", "--format", "json", "-o", "out", "--threshold", "40%"])
        .args(flags);
    run.args([command, &format!("CHANGED=1 {command}")])
        .current_dir(folder);
    let rows: Vec<Value> = serde_json::from_str(&stdout(&mut run, 3)?)?;
    let findings = rows
        .iter()
        .filter_map(|row| row["case"].as_str().zip(row["verdict"].as_str()));
    let findings: Vec<_> = findings
        .filter(|(_, it)| ["failed", "regressed", "missing"].contains(it))
        .collect();
    ensure!(findings == expected, "the findings are {findings:#?}");
    let results = read(folder.join("out"))?;
    let is_explained = results
        .failures()
        .all(|(_, it)| it.message.contains("the sum is wrong"));
    ensure!(is_explained, "a failure lacks its message");
    Ok(results)
}

/// The baseline's time for a case.
fn time(results: &Results, case: &str) -> Result<f64> {
    let measurements = results
        .cases
        .get(case)
        .with_context(|| format!("{case} is missing"))?;
    let timed = measurements
        .iter()
        .filter(|it| it.variant == 0 && !it.is_warm_up());
    Ok(median(&Vec::from_iter(
        timed.filter_map(|it| Some(it.values().first()?.value)),
    )))
}

fn ensure_agreement(live: &Results, saved: &Results, case: &str) -> Result<()> {
    let ratio = time(live, case)? / time(saved, case)?;
    ensure!(
        (0.1..3.0).contains(&ratio),
        "our time is {ratio} times its own"
    );
    ensure!(
        live.cases[case].description() == saved.cases[case].description(),
        "the descriptions differ"
    );
    Ok(())
}

fn criterion(suite: &Suite) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let program = installed("criterion/target/release/kernels")?;
    let long = format!("awkward/{}... #2", "long".repeat(23));
    let case = "sum/scalar/4096";
    let live = compare(
        suite,
        folder.path(),
        &["--harness", "criterion", "--filter", "awkward|4096"],
        &shlex::try_quote(&program.to_string_lossy())?,
        &[
            ("awkward/checked", "failed"),
            (&long, "regressed"),
            (case, "regressed"),
        ],
    )?;
    ensure!(
        live.cases.len() == 7,
        "there are {} cases",
        live.cases.len()
    );
    let lazy = time(&live, "awkward/lazy")?;
    ensure!(lazy < 1.5e-8, "a lazy start gives {lazy} s");
    ensure!(
        live.cases[case].description().bytes == Some(8 * 4096),
        "the work is wrong"
    );

    let mut own = std::process::Command::new(program);
    own.args([
        "--bench",
        "--warm-up-time=0.01",
        "--measurement-time=0.05",
        "--nresamples=10",
    ]);
    own.args(["--save-baseline=main", case])
        .env("CRITERION_HOME", folder.path().join("own"));
    stdout(&mut own, 0)?;
    ensure_agreement(&live, &read(folder.path().join("own@main"))?, case)?;
    Ok("7 awkward cases, and a saved baseline".into())
}

fn pytest(suite: &Suite) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let program = installed("pytest_benchmark/bin/pytest")?;
    std::fs::write(
        folder.path().join("test_k.py"),
        include_str!("../../data/test_kernels.py"),
    )?;
    std::fs::write(
        folder.path().join("pytest.ini"),
        "[pytest]\naddopts = -x --benchmark-disable",
    )?;
    let case = "test_k.py::test_sum[1000]";
    let live = compare(
        suite,
        folder.path(),
        &[
            "--harness",
            "pytest-benchmark",
            "--rounds=7",
            "--min-time=0.01",
        ],
        &shlex::try_quote(&program.to_string_lossy())?,
        &[("test_k.py::test_checked", "failed"), (case, "regressed")],
    )?;
    ensure!(
        live.cases.len() == 6,
        "there are {} cases",
        live.cases.len()
    );
    for lazy in ["test_k.py::test_lazy", "test_k.py::test_lazy_once"] {
        ensure!(
            time(&live, lazy)? < 1e-3,
            "{lazy} has its start for its time"
        );
    }
    let absent = &live.cases["test_k.py::test_absent"][0].outcome;
    ensure!(
        *absent == Outcome::Skipped("no GPU".into()),
        "a skip is {absent:?}"
    );

    let mut own = std::process::Command::new(program);
    own.args([
        "--benchmark-enable",
        "--benchmark-max-time=0.05",
        "--benchmark-save=main",
        case,
    ]);
    stdout(own.current_dir(&folder), 0)?;
    let storage = std::fs::read_dir(folder.path().join(".benchmarks"))?.next();
    ensure_agreement(
        &live,
        &read(storage.context("nothing is saved")??.path())?,
        case,
    )?;
    Ok("6 awkward cases, and a saved run".into())
}

/// On both releases, each rate is its work over the time that is reported.
fn counters(suite: &Suite) -> Result<String> {
    let latest = installed("google_benchmark")?.display().to_string();
    let flags = [
        format!("-I{latest}/include"),
        format!("-L{latest}/lib"),
        format!("-Wl,-rpath,{latest}/lib"),
    ];
    for (name, flags) in [("old", &[][..]), ("new", &flags)] {
        let folder = tempfile::tempdir()?;
        let mut compile = tool("c++")?;
        compile
            .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("data/counters.cc"))
            .args(flags);
        stdout(
            compile
                .args(["-lbenchmark", "-o", name])
                .current_dir(&folder),
            0,
        )?;
        let mut run = suite.binaries.command("benchforge");
        run.args([
            "run",
            "--harness=google-benchmark",
            "--rounds=3",
            "-o=out",
            &format!("./{name}"),
        ]);
        stdout(run.current_dir(&folder), 0)?;
        let results = read(folder.path().join("out"))?;
        ensure!(results.cases.len() == 2, "a case is missing");
        for values in results.cases.values().flatten().map(|it| it.values()) {
            let time = values
                .iter()
                .find(|it| it.metric.gate)
                .context("no time gates")?
                .value;
            let expected = [
                ("bytes_per_second", 4096.0 / time),
                ("cpufreq", 2400.0),
                ("items_per_second", 512.0 / time),
                ("per_item", time / 512.0),
                ("work", 3.0 / time),
            ];
            let is_right = |(found, (name, value)): (&benchforge_results::Value, (&str, f64))| {
                found.metric.name == name && (found.value / value - 1.0).abs() < 1e-9
            };
            ensure!(
                values.len() == 7 && values[2..].iter().zip(expected).all(is_right),
                "the {name} release gives {values:#?}"
            );
        }
    }
    Ok("5 counters on 2 clocks and 2 releases".into())
}
