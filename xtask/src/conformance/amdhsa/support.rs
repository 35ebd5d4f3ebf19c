//! Running `amdhsa-kernels`, and reading what it should print.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::conformance::Suite;
use crate::workspace::stdout;

pub type Row = HashMap<String, String>;

/// A table of `corpus/amdhsa/`.
pub fn table(suite: &Suite, name: &str) -> Result<Vec<Row>> {
    let path = suite.material.shared(&format!("corpus/amdhsa/{name}"))?;
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .quoting(false)
        .from_path(path)?;
    let rows: Vec<Row> = reader.deserialize().collect::<Result<_, _>>()?;
    ensure!(!rows.is_empty(), "{name} is empty");
    Ok(rows)
}

pub fn command(suite: &Suite, subcommand: &str, path: &Path) -> Command {
    let mut command = suite.binaries.command("amdhsa-kernels");
    command.arg(subcommand).arg(path);
    command
}

pub fn json(command: &mut Command, exit_code: i32) -> Result<Vec<Value>> {
    let text = stdout(command.arg("--format=json"), exit_code)?;
    serde_json::from_str(&text).with_context(|| format!("{command:?} printed no JSON"))
}

/// A value as the tables write it.
pub fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

pub fn same(kernel: &Value, key: &str, expected: &str) -> Result<()> {
    ensure!(
        cell(&kernel[key]) == expected,
        "{key} should be `{expected}` in {kernel}"
    );
    Ok(())
}
