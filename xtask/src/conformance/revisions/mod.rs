//! `check` and `bisect` with real build tools, and the manual's CI recipe.

mod cmake;
mod recipe;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::Suite;
use crate::history;
use crate::workspace::stdout;

pub fn check(suite: &Suite) {
    suite.check("the CI recipe passes actionlint", recipe::lint);
    suite.check("the CI recipe", recipe::run);
    suite.check("bisect with CMake and a shared library", bisect_cmake);
    suite.check("check with Cargo and a shared target folder", check_cargo);
}

fn bisect_cmake(suite: &Suite) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let repository = scratch.path().join("repository");
    let seconds = ["1", "1.0", "1.2", "1.20", "does not compile", "1.2", "1.20"];
    let commits = seconds.map(cmake::project).into_iter();
    let hashes = history::create(&repository, commits.collect::<Result<Vec<_>>>()?)?;
    let mut bisect = suite.binaries.command("benchforge");
    bisect
        .args(["bisect", "--format", "json", "--good", &hashes[0]])
        .env("XDG_CACHE_HOME", scratch.path())
        .current_dir(&repository);
    let rows: Vec<Value> = serde_json::from_str(&stdout(&mut bisect, 0)?)?;
    let is_right = |row: &Value| row["commit"] == *hashes[2] && row["case"] == "sum/manual_time";
    ensure!(rows.len() == 1 && is_right(&rows[0]), "it found {rows:?}");
    Ok(format!("the one culprit of {} commits", hashes.len()))
}

/// Cargo would put both sides' programs in the one folder that the variable names.
fn check_cargo(suite: &Suite) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let repository = scratch.path().join("repository");
    let manifest = "[package]\nname = \"kernel\"\nedition = \"2021\"\n";
    let commit = |cycles| {
        let source = format!("fn main() {{ println!(\"{cycles}\"); }}");
        vec![
            ("Cargo.toml".into(), manifest.into()),
            ("src/main.rs".into(), source),
        ]
    };
    history::create(&repository, [100, 120].map(commit))?;
    let mut check = suite.binaries.command("benchforge");
    check
        .args(["check", "--base", "HEAD^", "--build", "cargo build"])
        .args([
            "--metric",
            r"cycles:lower=(\d+)",
            "$CARGO_TARGET_DIR/debug/kernel",
        ])
        .env("CARGO_TARGET_DIR", scratch.path().join("target"))
        .env("XDG_CACHE_HOME", scratch.path())
        .current_dir(&repository);
    let verdicts = stdout(&mut check, 3)?;
    ensure!(verdicts.contains("+20.0%"), "it printed {verdicts}");
    Ok("each side runs its own program".into())
}
