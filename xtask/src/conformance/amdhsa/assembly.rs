//! Assembly, against tables of what llvm-mc made of it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::support::{Row, cell, command, json, same, table};
use crate::conformance::Suite;
use crate::workspace::{root, run, stdout, tool};

/// The assembler refuses these, and we accept them on purpose.
const ACCEPTED: [&str; 3] = [
    "bom_directive_first.s",
    "bom_comment_first.s",
    "unterminated.s",
];

pub fn edge_cases(suite: &Suite) -> Result<String> {
    let folder = suite.material.shared("corpus/amdhsa/edge")?;
    let rows = table(suite, "edge/expected.tsv")?;
    for rows in rows.chunk_by(|a, b| a["file"] == b["file"]) {
        let (file, cpu) = (&rows[0]["file"], &rows[0]["cpu"]);
        let is_accepted = ACCEPTED.contains(&file.as_str());
        let is_refused = rows[0]["llvm22"] == "error" && !is_accepted;
        let kernels = json(
            command(suite, "list", &folder.join(file)).args(["--target", cpu]),
            is_refused.into(),
        )?;
        if is_accepted {
            ensure!(
                kernels.len() == 1 && kernels[0]["name"] == "k",
                "{file} gives {kernels:?}"
            );
        } else {
            compare(rows, &kernels).context(file.clone())?;
        }
        let alone = tempfile::tempdir()?;
        fs::copy(folder.join(file), alone.path().join("kernel.txt"))?;
        let name = kernels
            .last()
            .map_or("k".to_owned(), |kernel| cell(&kernel["name"]));
        let mut find = command(suite, "find", alone.path());
        stdout(
            find.args([&name, "--target", cpu, "-I"]).arg(&folder),
            kernels.is_empty().into(),
        )?;
    }
    Ok(format!("{} rows match, in list and find", rows.len()))
}

fn compare(rows: &[Row], kernels: &[Value]) -> Result<()> {
    let rows: Vec<_> = rows
        .iter()
        .filter(|row| !row["kernel"].is_empty())
        .collect();
    ensure!(
        rows.len() == kernels.len(),
        "{} kernels, not {}",
        kernels.len(),
        rows.len()
    );
    for (row, kernel) in rows.into_iter().zip(kernels) {
        for (key, column) in [
            ("name", "kernel"),
            ("vgprs", "next_free_vgpr"),
            ("vgprs_allocated", "kd_vgpr_alloc"),
            ("lds_bytes", "lds"),
            ("scratch_bytes", "scratch"),
        ] {
            same(kernel, key, &row[column])?;
        }
        let reserved =
            kernel["sgprs"].as_i64().context("no SGPRs")? - row["next_free_sgpr"].parse::<i64>()?;
        ensure!(
            [0, 2, 4, 6].contains(&reserved),
            "{reserved} SGPRs are reserved in {kernel}"
        );
        for (key, column) in [
            ("vgprs", "meta_vgpr"),
            ("sgprs", "meta_sgpr"),
            ("lds_bytes", "meta_lds"),
            ("scratch_bytes", "meta_scratch"),
        ] {
            if let Some(stated) = row.get(column).filter(|stated| !stated.is_empty()) {
                let differs = &kernel["metadata_differs"];
                same(
                    if differs[key].is_null() {
                        kernel
                    } else {
                        differs
                    },
                    key,
                    stated,
                )?;
            }
        }
        if let Some(size) = row.get("meta_wg") {
            same(kernel, "workgroup_size", size)?;
        }
        if let Some(offset) = row.get("accum_offset").filter(|offset| !offset.is_empty()) {
            let room = row["next_free_vgpr"]
                .parse::<u32>()?
                .saturating_sub(offset.parse()?)
                .to_string();
            same(
                kernel,
                "agprs",
                if row["meta_agpr"].is_empty() {
                    &room
                } else {
                    &row["meta_agpr"]
                },
            )?;
        }
    }
    Ok(())
}

/// The values that `cargo test` expects of `syntax.s` are those of the real assembler.
pub fn syntax(suite: &Suite) -> Result<String> {
    let source = root().join("tests/data/amdhsa/syntax.s");
    let object = tempfile::NamedTempFile::new()?;
    let flags = [
        "-triple=amdgcn-amd-amdhsa",
        "-mcpu=gfx90a",
        "-filetype=obj",
        "-o",
    ];
    run(tool("llvm-mc-22")?
        .args(flags)
        .arg(object.path())
        .arg(&source))?;
    let expected = fs::read_to_string(source.with_extension("tsv"))?;
    for path in [object.path(), &source] {
        let kernels = json(&mut command(suite, "list", path), 0)?;
        let rows: String = kernels
            .iter()
            .map(|k| format!("{}\t{}\n", cell(&k["name"]), k["lds_bytes"]))
            .collect();
        ensure!(rows == expected, "{} gives\n{rows}", path.display());
    }
    Ok(format!("{} constructs agree", expected.lines().count()))
}

pub fn check_upstream(suite: &Suite) {
    for (upstream, folder, name) in [
        (
            "tensile",
            "Tensile/ReplacementKernels-cov3",
            "tensile-replacement",
        ),
        ("tensile", "Tensile/CustomKernels", "tensile-custom"),
        (
            "hipblaslt",
            "tensilelite/Tensile/CustomKernels",
            "hipblaslt-custom",
        ),
        ("miopen", "src/kernels", "miopen"),
    ] {
        suite.check_upstream(&format!("amdhsa: {name}"), upstream, |suite, checkout| {
            real_files(suite, &checkout.join(folder), name)
        });
    }
    suite.check_upstream("amdhsa: find in Tensile", "tensile", |suite, checkout| {
        find_in_tensile(suite, &checkout.join("Tensile"))
    });
    suite.check_upstream(
        "amdhsa: lint of hipBLASLt",
        "hipblaslt",
        |suite, checkout| lint(suite, &checkout.join("tensilelite/Tensile/CustomKernels")),
    );
}

fn real_files(suite: &Suite, folder: &Path, name: &str) -> Result<String> {
    let rows = table(suite, &format!("expected-{name}.tsv"))?;
    let (mut matched, mut refused, mut unchecked) = (0, 0, 0);
    for rows in rows.chunk_by(|a, b| a["file"] == b["file"]) {
        let (file, note) = (&rows[0]["file"], &rows[0]["note"]);
        let mut list = command(suite, "list", &folder.join(file));
        list.args([
            "--target",
            &rows[0]["cpu"],
            "--defsym",
            "ROCM_METADATA_VERSION=5",
            "-I",
        ])
        .arg(folder);
        if rows[0]["assembler"] != "FAIL" {
            compare(rows, &json(&mut list, 0)?).context(file.clone())?;
            matched += rows.len();
        } else if note.contains("this GPU") {
            // Only an instruction is wrong.
            json(&mut list, 0)?;
            unchecked += 1;
        } else {
            stdout(&mut list, 1)?;
            refused += 1;
        }
    }
    Ok(format!(
        "{matched} rows match; {refused} files are refused, and {unchecked} with bad instructions read"
    ))
}

fn find_in_tensile(suite: &Suite, tensile: &Path) -> Result<String> {
    let rows = table(suite, "expected-tensile-replacement.tsv")?;
    for row in &rows {
        let path = tensile.join("ReplacementKernels-cov3").join(&row["file"]);
        let mut find = command(suite, "find", path.parent().context("no folder")?);
        let found = stdout(find.arg(&row["kernel"]), 0)?;
        ensure!(
            Path::new(found.trim_end()) == path,
            "{} is found in {found}",
            row["kernel"]
        );
    }
    let stubs = table(suite, "expected-tensile-unit.tsv")?;
    for row in &stubs {
        let path = tensile.join("Tests/unit/replacement").join(&row["file"]);
        let fails = row["original"].starts_with('!');
        let mut find = command(suite, "find", path.parent().context("no folder")?);
        let found = stdout(find.arg(&row["original"]), fails.into())?;
        ensure!(
            fails || Path::new(found.trim_end()) == path,
            "{} is found in {found}",
            row["original"]
        );
    }
    Ok(format!(
        "{} kernels and {} stubs give the original's answer",
        rows.len(),
        stubs.len()
    ))
}

fn lint(suite: &Suite, folder: &Path) -> Result<String> {
    let disagrees =
        |row: &Row| row["lds"] != row["meta_lds"] || row["scratch"] != row["meta_scratch"];
    let rows = table(suite, "expected-hipblaslt-custom.tsv")?;
    let expected: BTreeSet<_> = rows
        .iter()
        .filter(|row| disagrees(row))
        .map(|row| row["kernel"].clone())
        .collect();
    let findings = json(&mut command(suite, "lint", folder), 3)?;
    let on_memory = findings
        .iter()
        .filter(|f| f["rule"] == "lds-mismatch" || f["rule"] == "scratch-mismatch");
    let found: BTreeSet<_> = on_memory.map(|finding| cell(&finding["name"])).collect();
    ensure!(
        found == expected,
        "it differs on {:?}",
        found.symmetric_difference(&expected)
    );
    Ok(format!(
        "{} of {} kernels disagree on LDS or scratch",
        found.len(),
        rows.len()
    ))
}
