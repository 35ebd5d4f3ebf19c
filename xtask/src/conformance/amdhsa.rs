//! `amdhsa-kernels` against the corpus, shipped libraries, and what LLVM makes of our kernels.

mod assembly;
mod compiler;
mod libraries;
mod occupancy;
mod packages;
mod triton;

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::Suite;
use crate::workspace::stdout;

pub fn check(suite: &Suite) {
    suite.check("amdhsa: edge cases", assembly::edge_cases);
    suite.check("amdhsa: syntax against llvm-mc", assembly::syntax);
    suite.check("amdhsa: occupancy against clang 22", occupancy::table);
    suite.check(
        "amdhsa: occupancy against clang 23",
        occupancy::random_kernels,
    );
    suite.check(
        "amdhsa: every processor against clang",
        compiler::every_processor,
    );
    suite.check("amdhsa: every form of built code", compiler::every_form);
    suite.check("amdhsa: OpenMP", compiler::openmp);
    suite.check("amdhsa: shipped libraries", libraries::check);
    suite.check("amdhsa: a wheel and a .deb", packages::shipped);
    suite.check("amdhsa: IREE modules", packages::iree);
    suite.check("amdhsa: Triton caches", triton::caches);
    assembly::check_upstream(suite);
}

type Row = HashMap<String, String>;

/// A table of `corpus/amdhsa/`.
fn table(suite: &Suite, name: &str) -> Result<Vec<Row>> {
    let path = suite.material.shared(&format!("corpus/amdhsa/{name}"))?;
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .quoting(false)
        .from_path(path)?;
    let rows: Vec<Row> = reader.deserialize().collect::<Result<_, _>>()?;
    ensure!(!rows.is_empty(), "{name} is empty");
    Ok(rows)
}

fn command(suite: &Suite, subcommand: &str, path: &Path) -> Command {
    let mut command = suite.binaries.command("amdhsa-kernels");
    command.arg(subcommand).arg(path);
    command
}

fn json(command: &mut Command, exit_code: i32) -> Result<Vec<Value>> {
    let text = stdout(command.arg("--format=json"), exit_code)?;
    serde_json::from_str(&text).with_context(|| format!("{command:?} printed no JSON"))
}

/// A value as the tables write it.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn same(kernel: &Value, key: &str, expected: &str) -> Result<()> {
    ensure!(
        cell(&kernel[key]) == expected,
        "{key} should be `{expected}` in {kernel}"
    );
    Ok(())
}
