//! The occupancy that clang prints for thousands of generated kernels.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Context, Result, ensure};

use super::support::{Row, command, json, same};
use crate::conformance::Suite;
use crate::workspace::{installed, run, tool};

/// Ours is what clang 22 printed, or less where the hardware has a rule that it lacks.
pub fn table(suite: &Suite) -> Result<String> {
    let rows = super::support::table(suite, "occupancy-clang22.tsv")?;
    let mut groups: BTreeMap<_, Vec<&Row>> = BTreeMap::new();
    for row in &rows {
        groups
            .entry((&row["cpu"], &row["wg_min"], &row["wg_max"]))
            .or_default()
            .push(row);
    }
    let mut lower = 0;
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
            let (waves, printed) = (kernel["occupancy"].as_u64(), row["occupancy"].parse().ok());
            if waves.is_some() && waves < printed && clang_22_may_overstate(row)? {
                lower += 1;
            } else {
                same(kernel, "occupancy", &row["occupancy"]).with_context(|| format!("{row:?}"))?;
            }
        }
    }
    Ok(format!(
        "{} rows match, and {lower} are lower for a known reason",
        rows.len() - lower
    ))
}

fn clang_22_may_overstate(row: &Row) -> Result<bool> {
    let number = |column: &str| row[column].parse::<u32>();
    let is_rdna = row["cpu"].starts_with("gfx1");
    let block = match row["cpu"].as_str() {
        "gfx950" => 1280,
        "gfx1010" => 512,
        _ if is_rdna => 1024,
        _ => 512,
    };
    let simds = if row["cumode"] == "1" { 2 } else { 4 };
    let group_waves = number("wg_max")?.div_ceil(number("wave")?);
    Ok(number("lds")? % block != 0
        || (!is_rdna && number("total_sgpr")? > 64)
        || simds % group_waves != 0)
}

/// clang 23 lacks only the rule of whole workgroups, and the blocks of 1,024 bytes of RDNA. So
/// these kernels have one wave on each SIMD, and on RDNA whole blocks of LDS.
pub fn random_kernels(suite: &Suite) -> Result<String> {
    const KERNELS: usize = 100;
    let cdna = ["gfx803", "gfx908", "gfx90a", "gfx942", "gfx950"].map(|cpu| (cpu, 256, 1));
    let rdna = ["gfx1030", "gfx1100", "gfx1154", "gfx1170", "gfx1201"].map(|cpu| (cpu, 128, 1024));
    let builds = [
        &cdna[..],
        &rdna,
        &[("gfx1010", 128, 1), ("gfx1250", 128, 1)],
    ]
    .concat();
    let folder = tempfile::tempdir()?;
    let mut random = fastrand::Rng::with_seed(1);
    for &(cpu, size, block) in &builds {
        let mut source = String::new();
        for number in 0..KERNELS {
            // Each resource is small half of the time, so that each of the others gets to be the limit.
            let [vgpr, sgpr, lds] = [255, 95, 40_000].map(|most| {
                if random.bool() {
                    random.u32(8..most)
                } else {
                    8
                }
            });
            writeln!(
                source,
                "__attribute__((global, amdgpu_flat_work_group_size({size}, {size}))) void k{number}(int *x) {{ \
                 asm volatile(\"\" ::: \"v{vgpr}\", \"s{sgpr}\"); \
                 __attribute__((shared)) volatile char lds[{}]; lds[*x] = 1; }}",
                lds.next_multiple_of(block)
            )?;
        }
        std::fs::write(folder.path().join("k.hip"), source)?;
        run(tool(installed("clang23/bin/clang")?)?
            .current_dir(&folder)
            .args("--no-default-config -nogpulib -nogpuinc --offload-device-only -O2 -w -S k.hip -o k.s".split(' '))
            .arg(format!("--offload-arch={cpu}")))?;
        let path = folder.path().join("k.s");
        let text = std::fs::read_to_string(&path)?;
        let printed = Vec::from_iter(
            text.lines()
                .filter_map(|line| line.strip_prefix("; Occupancy: ")),
        );
        let kernels = json(&mut command(suite, "list", &path), 0)?;
        ensure!(
            [kernels.len(), printed.len()] == [KERNELS; 2],
            "kernels for {cpu} are missing"
        );
        for (kernel, waves) in kernels.iter().zip(printed) {
            same(kernel, "occupancy", waves)?;
        }
        json(&mut command(suite, "lint", &path), 0)?;
    }
    Ok(format!(
        "{KERNELS} random kernels match for each of {} targets",
        builds.len()
    ))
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
