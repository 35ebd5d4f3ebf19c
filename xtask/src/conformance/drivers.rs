//! `boo-commands` against real lists, recorded behaviour and BOO's own parser.

mod lines;
mod outputs;
mod shapes;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::Suite;

pub fn check(suite: &Suite) {
    suite.check("drivers: timing flags", lines::timing_flags);
    suite.check("drivers: lines that are kept", lines::kept_lines);
    suite.check("drivers: calls in logs and lists", lines::calls);
    suite.check("drivers: recorded signatures", shapes::recorded_signatures);
    suite.check("drivers: BOO's own parser", shapes::real_parser);
    suite.check("drivers: recorded output", outputs::recorded_output);
}

#[derive(Deserialize)]
struct Row {
    args: Vec<String>,
    time: u32,
    min_iter: u32,
    min_time: f64,
    calls: u64,
    flops: Option<u64>,
    bytes: Option<u64>,
}

/// What `boo-commands list` did.
struct Listed {
    rows: Vec<Row>,
    succeeded: bool,
    stderr: String,
}

fn corpus(suite: &Suite, name: &str) -> Result<PathBuf> {
    suite.material.shared(&format!("corpus/drivers/{name}"))
}

fn cases(suite: &Suite, name: &str) -> Result<Vec<Value>> {
    let mut file: Value = serde_json::from_slice(&fs::read(corpus(suite, name)?)?)?;
    Ok(serde_json::from_value(file["cases"].take())?)
}

/// The real lists whose names start with `prefix`.
fn lists(suite: &Suite, prefix: &str) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(corpus(suite, "lists")?)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(prefix) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

fn list(suite: &Suite, flags: &[&str], files: &[PathBuf]) -> Result<Listed> {
    let mut command = suite.binaries.command("boo-commands");
    let output = command
        .args(["list", "--format", "json"])
        .args(flags)
        .args(files)
        .output()?;
    let stderr = String::from_utf8(output.stderr)?;
    let rows = serde_json::from_slice(&output.stdout).with_context(|| stderr.clone())?;
    Ok(Listed {
        rows,
        succeeded: output.status.success(),
        stderr,
    })
}

fn list_text(suite: &Suite, flags: &[&str], text: impl AsRef<[u8]>) -> Result<Listed> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, text)?;
    list(suite, flags, &[file.path().into()])
}
