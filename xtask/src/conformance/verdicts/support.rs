//! Asking `benchforge` for JSON.

use std::ffi::OsStr;

use anyhow::Result;
use serde_json::Value;

use crate::conformance::Suite;
use crate::workspace::stdout;

pub fn records(suite: &Suite, args: &[&dyn AsRef<OsStr>], code: i32) -> Result<Vec<Value>> {
    let mut command = suite.binaries.command("benchforge");
    command.args(args).args(["--format", "json"]);
    Ok(serde_json::from_str(&stdout(&mut command, code)?)?)
}
