//! `rocsparse-bench-execute`: the corpus, upstream's readers, kills at random, and a real Slurm.

mod cluster;
mod corpus;
mod kills;
mod slurm;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::Suite;

pub fn check(suite: &Suite) {
    suite.check("rocsparse arguments", corpus::arguments);
    suite.check("rocsparse result files", corpus::separate_files);
    suite.check("rocsparse merged layout", corpus::layout);
    if let Some(checkout) = suite.material.upstream("rocsparse") {
        suite.check("rocsparse upstream's readers", |suite| {
            corpus::readers(suite, checkout)
        });
    }
    suite.check("kills at random moments", kills::check);
    slurm::check(suite);
}

fn read_json(path: impl AsRef<Path>) -> Result<Value> {
    let path = path.as_ref();
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(serde_json::from_slice(&bytes)?)
}

/// The lines of a log, or none if it has not been begun.
fn lines(path: impl AsRef<Path>) -> Vec<String> {
    fs::read_to_string(path)
        .unwrap_or_default()
        .lines()
        .map(String::from)
        .collect()
}
