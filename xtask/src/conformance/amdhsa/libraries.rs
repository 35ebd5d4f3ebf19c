//! Libraries as Debian and PyPI ship them.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use benchforge_amdhsa::Kernel;

use super::support::{Row, command, json, same, table};
use crate::conformance::Suite;
use crate::workspace::{installed, stdout};

pub fn check(suite: &Suite) -> Result<String> {
    let rows = table(suite, "expected-libraries.tsv")?;
    let mut total = 0;
    for rows in rows.chunk_by(|a, b| a["library"] == b["library"]) {
        let name = &rows[0]["library"];
        let folder = if name.starts_with("lib") {
            "usr/lib/x86_64-linux-gnu"
        } else {
            "jax_rocm7_plugin"
        };
        let path = installed(&format!("gpu_libraries/{folder}/{name}"))?;
        let listed = stdout(command(suite, "list", &path).arg("--format=json"), 0)?;
        let mut by_target: BTreeMap<_, Vec<Kernel>> = BTreeMap::new();
        for kernel in serde_json::from_str::<Vec<Kernel>>(&listed)? {
            ensure!(
                kernel.occupancy.is_some(),
                "{} has no occupancy",
                kernel.name
            );
            by_target
                .entry(kernel.target.as_ref().context("no target")?.to_string())
                .or_default()
                .push(kernel);
            total += 1;
        }
        let summaries = json(&mut command(suite, "targets", &path), 0)?;
        ensure!(
            summaries.len() == rows.len(),
            "{name} has {} targets",
            summaries.len()
        );
        for row in rows {
            let (_, target) = row["entry"].split_once("--").context("no target")?;
            let summary = summaries.iter().find(|summary| summary["target"] == target);
            for key in ["code_objects", "kernels", "unique_names"] {
                same(
                    summary.with_context(|| format!("{name} lacks {target}"))?,
                    key,
                    &row[key],
                )?;
            }
            compare_sums(row, &by_target[target]).with_context(|| format!("{name}, {target}"))?;
        }
        let findings = json(&mut command(suite, "lint", &path), 0)?;
        ensure!(findings.is_empty(), "{name} has findings");
    }
    Ok(format!(
        "{} rows match, over {total} kernels, and lint is clean",
        rows.len()
    ))
}

fn compare_sums(row: &Row, kernels: &[Kernel]) -> Result<()> {
    type Figure = fn(&Kernel) -> Option<u32>;
    let figures: [(&str, Figure); 9] = [
        ("sum_vgpr", |kernel| kernel.vgprs),
        ("sum_agpr", |kernel| kernel.agprs),
        ("sum_sgpr", |kernel| kernel.sgprs),
        ("sum_lds", |kernel| kernel.lds_bytes),
        ("sum_scratch", |kernel| kernel.scratch_bytes),
        ("sum_vgpr_spill", |kernel| kernel.vgpr_spills),
        ("sum_sgpr_spill", |kernel| kernel.sgpr_spills),
        ("kernels_with_vgpr_spill", |kernel| {
            Some(kernel.vgpr_spills?.min(1))
        }),
        ("kernels_with_scratch", |kernel| {
            Some(kernel.scratch_bytes?.min(1))
        }),
    ];
    for (column, figure) in figures {
        let sum: Option<u32> = kernels.iter().map(figure).sum();
        ensure!(
            sum == Some(row[column].parse()?),
            "{column} is {sum:?}, not {}",
            row[column]
        );
    }
    Ok(())
}
