//! The occupancy that clang printed for thousands of generated kernels.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Result, ensure};

use super::{Row, Suite, command, json, same};

pub fn table(suite: &Suite) -> Result<String> {
    let rows = super::table(suite, "occupancy-clang22.tsv")?;
    let mut groups: BTreeMap<_, Vec<&Row>> = BTreeMap::new();
    for row in &rows {
        groups
            .entry((&row["cpu"], &row["wg_min"], &row["wg_max"]))
            .or_default()
            .push(row);
    }
    let file = tempfile::NamedTempFile::new()?;
    for ((cpu, low, high), rows) in groups {
        let blocks: Result<String> = rows
            .iter()
            .enumerate()
            .map(|(number, row)| block(number, row))
            .collect();
        std::fs::write(&file, blocks?)?;
        let mut list = command(suite, "list", file.path());
        let kernels = json(
            list.args([
                "--target",
                cpu,
                "--workgroup-size",
                &format!("{low}-{high}"),
            ]),
            0,
        )?;
        ensure!(kernels.len() == rows.len(), "kernels for {cpu} are missing");
        for (kernel, row) in kernels.iter().zip(rows) {
            same(kernel, "occupancy", &row["occupancy"])?;
        }
    }
    Ok(format!("{} rows match", rows.len()))
}

/// A kernel that takes what the row's did.
fn block(number: usize, row: &Row) -> Result<String> {
    let cpu = row["cpu"].as_str();
    let mut sgprs: u32 = row["total_sgpr"].parse()?;
    let mut fields = vec![
        ("next_free_vgpr", row["next_free_vgpr"].parse()?),
        ("group_segment_fixed_size", row["lds"].parse()?),
        ("reserve_vcc", 0),
    ];
    match cpu {
        "gfx942" | "gfx950" => sgprs -= 6,
        _ if cpu.starts_with("gfx1") => {
            fields.push(("wavefront_size32", (row["wave"] == "32").into()));
            fields.push(("workgroup_processor_mode", (row["cumode"] == "0").into()));
        }
        _ => fields.extend([("reserve_flat_scratch", 0), ("reserve_xnack_mask", 0)]),
    }
    if matches!(cpu, "gfx90a" | "gfx942" | "gfx950") {
        fields.push(("accum_offset", 4));
    }
    // The assembler takes no more, and every total above 100 has the same effect.
    fields.push(("next_free_sgpr", sgprs.min(102)));
    let mut text = format!(".amdhsa_kernel k{number}\n");
    for (name, value) in fields {
        writeln!(text, ".amdhsa_{name} {value}")?;
    }
    Ok(text + ".end_amdhsa_kernel\n")
}
