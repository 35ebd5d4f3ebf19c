//! `--check`: diffs of stale files, and the names of those that nothing generates.

use anyhow::Result;
use benchforge::{Exit, output};
use benchforge_ukernel::Generated;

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
            .try_for_each(|stale| stale.write_diff(out))?;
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
