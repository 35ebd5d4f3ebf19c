//! The corpus of the drivers, and what `boo-commands list` makes of it.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::conformance::Suite;

#[derive(Deserialize)]
pub struct Row {
    pub args: Vec<String>,
    pub time: u32,
    pub min_iter: u32,
    pub min_time: f64,
    pub calls: u64,
    pub flops: Option<u64>,
    pub bytes: Option<u64>,
}

/// What `boo-commands list` did.
pub struct Listed {
    pub rows: Vec<Row>,
    pub succeeded: bool,
    pub stderr: String,
}

pub fn corpus(suite: &Suite, name: &str) -> Result<PathBuf> {
    suite.material.shared(&format!("corpus/drivers/{name}"))
}

pub fn cases(suite: &Suite, name: &str) -> Result<Vec<Value>> {
    let mut file: Value = serde_json::from_slice(&fs::read(corpus(suite, name)?)?)?;
    Ok(serde_json::from_value(file["cases"].take())?)
}

/// The real lists whose names start with `prefix`.
pub fn lists(suite: &Suite, prefix: &str) -> Result<Vec<PathBuf>> {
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

pub fn list(suite: &Suite, flags: &[&str], files: &[PathBuf]) -> Result<Listed> {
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

pub fn list_text(suite: &Suite, flags: &[&str], text: impl AsRef<[u8]>) -> Result<Listed> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, text)?;
    list(suite, flags, &[file.path().into()])
}
