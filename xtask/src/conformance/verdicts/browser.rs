//! The HTML report in a real browser.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::conformance::Suite;
use crate::workspace::{stdout, tool};

pub fn check(suite: &Suite) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    write_side(&folder.join("base"), 1.0)?;
    write_side(&folder.join("new"), 1.5)?;
    let mut report = suite.binaries.command("benchforge");
    report
        .current_dir(folder)
        .args(["report", "--format", "html", "base", "new"]);
    let page = stdout(&mut report, 0)?;
    let reader = format!(
        "<script>{{{}}}</script></body>",
        include_str!("use_report.js")
    );
    fs::write(folder.join("report.html"), page.replace("</body>", &reader))?;

    let mut chromium = tool("chromium")?;
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
    ]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
    ]);
    chromium.args(["--disable-sync", "--dump-dom"]);
    // Chromium refuses to start its sandbox for root.
    chromium.args((fs::metadata(folder)?.uid() == 0).then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}/profile", folder.display()));
    let document = stdout(
        chromium.arg(format!("file://{}/report.html", folder.display())),
        0,
    )?;
    let title = document
        .split_once("<title>")
        .and_then(|(_, rest)| rest.split_once("</title>"));
    let (title, _) = title.context("the page has no title")?;
    ensure!(
        title.ends_with("uses work"),
        "a script failed, and the title is: {title}"
    );
    Ok(format!("{title} at 10,000 cases"))
}

/// Twelve processes: ten kernels on a thousand shapes, one case scaled by `factor`, and a name that is markup.
fn write_side(path: &Path, factor: f64) -> Result<()> {
    let mut cases = vec![("</script><img src=x>".to_owned(), 1.0)];
    for (kernel, shape) in (0..10_000).map(|at| (at % 10, at / 10)) {
        let scale = if (kernel, shape) == (3, 7) {
            factor
        } else {
            1.0
        };
        let time = f64::from((kernel + 1) * (shape + 1)) * 1e-5 * scale;
        cases.push((format!("sum/k{kernel}/n:{shape}"), time));
    }
    fs::create_dir(path)?;
    for process in 0..12 {
        let drift = 1.0 + f64::from(process) / 1e3;
        let run = |(name, time): &(String, f64)| json!({"name": name, "real_time": time, "cpu_time": time * drift, "time_unit": "s"});
        let file = json!({"benchmarks": cases.iter().map(run).collect::<Vec<_>>()});
        fs::write(path.join(format!("{process}.json")), file.to_string())?;
    }
    Ok(())
}
