//! GitHub workflows, which cannot be run here, against actionlint.

use std::path::Path;

use anyhow::{Result, ensure};

use super::Suite;
use crate::workspace::{installed, root, tool};

pub fn check(suite: &Suite) {
    suite.check("our own workflow passes actionlint", |_| {
        actionlint(&root().join(".github/workflows/ci.yml"))
    });
}

pub fn actionlint(workflow: &Path) -> Result<String> {
    let mut actionlint = tool(installed("actionlint/bin/actionlint")?)?;
    let output = actionlint.arg(workflow).output()?;
    let faults = [output.stdout, output.stderr].concat();
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&faults)
    );
    Ok("no finding".into())
}
