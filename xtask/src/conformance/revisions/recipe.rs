//! The CI recipe of the manual, as it is written.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_yaml::Value;

use super::cmake::{documented, project};
use crate::conformance::Suite;
use crate::conformance::workflow::actionlint;
use crate::history::{self, git};
use crate::workspace::{path_with, stdout, tool};

pub fn lint(_: &Suite) -> Result<String> {
    let workflow = tempfile::NamedTempFile::with_suffix(".yml")?;
    fs::write(&workflow, documented("yaml")?)?;
    actionlint(workflow.path())
}

pub fn run(suite: &Suite) -> Result<String> {
    let workflow: Value = serde_yaml::from_str(&documented("yaml")?)?;
    let steps = workflow["jobs"]["benchmarks"]["steps"].as_sequence();
    let steps = steps.context("no steps")?;
    for (seconds, code, headline) in [
        ("1.0", 0, "No regression"),
        ("1.2", 3, "The candidate is worse"),
    ] {
        let runner = tempfile::tempdir()?;
        let origin = runner.path().join("origin");
        history::create(&origin, [project("1")?, project(seconds)?])?;
        stdout(&mut git(&origin, "update-ref refs/pull/1/merge main")?, 0)?;
        stdout(&mut git(&origin, "reset -q --hard main^")?, 0)?;
        let mut has_failed = false;
        for step in steps {
            let is_gate = (step["run"].as_str()).is_some_and(|it| it.contains("benchforge check"));
            let code = if is_gate { code } else { 0 };
            if !has_failed || step["if"] == "always()" {
                perform(suite, step, runner.path(), code)?;
            }
            has_failed |= code != 0;
        }
        let summary = fs::read_to_string(runner.path().join("summary"))?;
        ensure!(summary.contains(headline), "the summary is {summary}");
        ensure!(runner.path().join("artifact").is_file(), "no report");
    }
    Ok(format!(
        "{} steps pass the same code and fail slower code",
        steps.len()
    ))
}

/// Does what GitHub's runner does for a step of a pull request.
fn perform(suite: &Suite, step: &Value, runner: &Path, code: i32) -> Result<()> {
    let workspace = runner.join("workspace");
    let action = step["uses"]
        .as_str()
        .and_then(|uses| uses.split('@').next());
    match (action, step["run"].as_str()) {
        (Some("actions/checkout"), None) => {
            let history = match step["with"]["fetch-depth"].as_u64().unwrap_or(1) {
                0 => "origin +refs/heads/*:refs/remotes/origin/*".into(),
                depth => format!("--depth={depth} origin"),
            };
            fs::create_dir(&workspace)?;
            for words in [
                "init -q",
                "remote add origin ../origin",
                &format!("fetch -q {history} +refs/pull/1/merge:refs/remotes/pull/1/merge"),
                "checkout -q refs/remotes/pull/1/merge",
            ] {
                stdout(&mut git(&workspace, words)?, 0)?;
            }
        }
        (Some("actions/upload-artifact"), None) => {
            let path = step["with"]["path"].as_str().context("no path")?;
            fs::copy(workspace.join(path), runner.join("artifact"))?;
        }
        (None, Some(script)) => {
            let search = path_with([suite.binaries.folder()])?;
            let mut bash = tool("bash")?;
            bash.args(["-e", "-c", script])
                .current_dir(workspace)
                .env("PATH", search)
                .env("XDG_CACHE_HOME", runner)
                .env("GITHUB_STEP_SUMMARY", runner.join("summary"));
            stdout(&mut bash, code)?;
        }
        _ => bail!("an unknown step: {step:?}"),
    }
    Ok(())
}
