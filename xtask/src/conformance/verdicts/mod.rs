//! Statistics against SciPy, the corpus's result files, recorded noise, and the report in Chromium.

mod browser;
mod replay;
mod support;
mod webdriver;

use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::Suite;
use crate::workspace::{self, installed, stdout, tool};
use support::records;

pub fn check(suite: &Suite) {
    suite.check("statistics agree with SciPy", scipy);
    suite.check_corpus("rank of XNNPACK's rdsum kernels", rank);
    suite.check_corpus("rocsparse-bench's files", rocsparse);
    suite.check("both versions of LNT's report", lnt);
    suite.check_corpus("recorded noise through the engine", replay::check);
    suite.check("HTML report in Chromium", browser::check);
    suite.check("one regression in a large sweep", large_sweep);
}

#[derive(Debug, Deserialize)]
struct Expected {
    p_value: f64,
    change: f64,
    interval: Option<[f64; 2]>,
    moved: bool,
}

fn scipy(suite: &Suite) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let mut python = tool("/usr/bin/python3")?;
    python
        .args(["-c", include_str!("scipy_values.py")])
        .arg(scratch.path());
    let expected: Vec<Expected> = serde_json::from_str(&stdout(&mut python, 0)?)?;
    let [base, new] = ["base.json", "new.json"].map(|name| scratch.path().join(name));
    let ours = records(suite, &[&"compare", &base, &new], 3)?;
    ensure!(ours.len() == expected.len(), "{} verdicts", ours.len());
    for (ours, scipy) in ours.iter().zip(&expected) {
        let close = |key: &str, value: f64, scale: f64| {
            ours[key]
                .as_f64()
                .is_some_and(|ours| (ours - value).abs() <= 1e-9 * scale)
        };
        ensure!(
            close("p_value", scipy.p_value, scipy.p_value)
                && close("change", scipy.change, 1.0)
                && scipy
                    .interval
                    .is_none_or(|[a, b]| close("low", a, 1.0) && close("high", b, 1.0))
                && scipy.moved == (ours["verdict"] == "regressed" || ours["verdict"] == "improved"),
            "we say {ours}, SciPy {scipy:?}"
        );
    }
    let intervals = expected
        .iter()
        .filter(|case| case.interval.is_some())
        .count();
    Ok(format!(
        "{} p-values, shifts and verdicts, {intervals} intervals",
        ours.len()
    ))
}

/// Checks each kernel's mean against the medians that Google Benchmark itself worked out.
fn rank(suite: &Suite) -> Result<String> {
    let path = suite
        .material
        .shared("corpus/xnnpack/google-benchmark-f32-rdsum.json")?;
    let file: Value = serde_json::from_slice(&std::fs::read(&path)?)?;
    let runs = file["benchmarks"]
        .as_array()
        .context("no benchmarks")?
        .iter();
    let medians: Vec<_> = runs
        .filter(|run| run["aggregate_name"] == "median")
        .filter_map(|run| {
            let (kernel, shape) = run["run_name"]
                .as_str()?
                .split_once('/')?
                .1
                .split_once('/')?;
            Some((kernel, shape, run["real_time"].as_f64()?))
        })
        .collect();
    let best = |shape| {
        medians
            .iter()
            .filter(|it| it.1 == shape)
            .map(|it| it.2)
            .reduce(f64::min)
    };
    let cells = records(suite, &[&"rank", &path], 0)?;
    ensure!(
        cells.len() == 30 && medians.len() == 30,
        "{} cells",
        cells.len()
    );
    for cell in &cells {
        let own = medians.iter().filter(|it| cell["kernel"] == it.0);
        let mean = own
            .filter_map(|it| Some(it.2 / best(it.1)?))
            .product::<f64>()
            .cbrt();
        let ours = cell["geomean"].as_f64().context("no mean")?;
        ensure!(
            (ours - mean).abs() < 1e-9,
            "{cell} should have the mean {mean}"
        );
    }
    ensure!(
        cells.is_sorted_by_key(|cell| cell["geomean"].as_f64()),
        "kernels are out of order"
    );
    Ok(format!(
        "10 kernels on 3 shapes, {} first",
        cells[0]["kernel"]
    ))
}

fn rocsparse(suite: &Suite) -> Result<String> {
    let file = |name| {
        suite
            .material
            .shared(&format!("corpus/rocsparse/results/{name}.json"))
    };
    let pairs = [
        ("csrmv-base", "csrmv-slower", "unconfirmed", 4),
        ("csrmv-base", "csrmv-faster", "unconfirmed", 0),
        ("csrsort-zero-flops", "csrsort-zero-flops", "unchanged", 0),
        ("ellmv-empty-xarg", "ellmv-empty-xarg", "unchanged", 0),
    ];
    for (base, new, verdict, code) in pairs {
        let found = records(suite, &[&"compare", &file(base)?, &file(new)?], code)?;
        ensure!(
            found.iter().all(|one| one["verdict"] == verdict),
            "{new}: {found:?}"
        );
    }
    Ok(format!("{} pairs; a faster run passes", pairs.len()))
}

fn lnt(_: &Suite) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let mut python = Command::new(installed("lnt/bin/python")?);
    python.args(["-c", include_str!("lnt_reports.py")]);
    stdout(python.current_dir(&scratch), 0)?;
    let outcomes = |name| -> Result<Vec<_>> {
        let cases = benchforge_harness::read(scratch.path().join(name))?
            .cases
            .into_iter();
        Ok(cases
            .map(|(case, all)| (case, all[0].outcome.clone()))
            .collect())
    };
    let (first, second) = (outcomes("1.json")?, outcomes("2.json")?);
    ensure!(
        first.len() == 4 && first == second,
        "{first:?} and {second:?}"
    );
    Ok("version 1 reads as LNT's own upgrade of it".into())
}

/// The one simulation that is too slow for `cargo test`.
fn large_sweep(_: &Suite) -> Result<String> {
    let mut test = workspace::cargo();
    // With `--workspace` its dependencies are those of the release build.
    test.args("test --quiet --release --workspace --test compare".split(' '));
    let printed = stdout(test.args(["--", "--ignored", "--nocapture"]), 0)?;
    let tally = printed
        .lines()
        .find(|line| line.contains(" slowed: "))
        .context("it did not run")?;
    Ok(tally.to_owned())
}
