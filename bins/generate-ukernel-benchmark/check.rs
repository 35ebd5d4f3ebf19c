//! `--check`: diffs of stale files, and the names of those that nothing generates.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;
use benchforge::{Exit, output};
use benchforge_ukernel::{Generated, Stale};
use similar::TextDiff;

/// After this, the diff of a large file is still right, but may be longer than it has to be.
const DIFF_TIME: Duration = Duration::from_millis(500);

pub fn run(generated: &Generated) -> Result<Exit> {
    let check = generated.check()?;
    if check.is_fresh() {
        tracing::info!("all {} generated files are fresh", generated.outputs.len());
        return Ok(Exit::Yes);
    }
    output::print(|out| {
        check
            .stale
            .iter()
            .try_for_each(|stale| write_diff(out, stale))?;
        check.orphans.iter().try_for_each(|orphan| {
            writeln!(
                out,
                "{}: generated, but not covered by the manifest",
                orphan.display()
            )
        })
    })?;
    if !check.stale.is_empty() {
        let missing = check
            .stale
            .iter()
            .filter(|stale| stale.found.is_none())
            .count();
        output::note(format_args!(
            "{} stale and {missing} missing of {}; run without --check to generate",
            check.stale.len() - missing,
            generated.outputs.len()
        ));
    }
    if !check.orphans.is_empty() {
        let count = check.orphans.len();
        output::note(format_args!(
            "{count} not covered; delete, or add to the manifest"
        ));
    }
    Ok(Exit::No)
}

fn write_diff(out: &mut dyn Write, stale: &Stale) -> io::Result<()> {
    let path = stale.path.to_string_lossy();
    let old_path = if stale.found.is_some() {
        &path
    } else {
        "/dev/null"
    };
    let found = stale.found.as_deref().unwrap_or_default();
    let diff = TextDiff::configure()
        .timeout(DIFF_TIME)
        .diff_lines(found, stale.expected.as_str());
    writeln!(out, "--- {old_path}\n+++ {path}")?;
    diff.unified_diff().to_writer(out)
}
