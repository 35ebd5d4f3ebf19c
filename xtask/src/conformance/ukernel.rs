//! `generate-ukernel-benchmark` against XNNPACK's specs and names, CMake and Google Benchmark.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::Suite;
use crate::kernels::{self, Build};
use crate::workspace::{stdout, tool};

const PROGRAM: &str = "generate-ukernel-benchmark";

pub fn check(suite: &Suite) {
    for family in ["reduce", "gemm"] {
        suite.check_corpus(&format!("{family} specs"), |suite| specs(suite, family));
    }
    suite.check_corpus("all specs through one manifest", manifest);
    for year in ["2024", "2026"] {
        suite.check_corpus(&format!("kernel names of {year}"), |suite| {
            names(suite, year)
        });
    }
    suite.check("example kernels", |_| example_kernels());
    suite.check("CMake and Google Benchmark", cmake);
    suite.check_upstream(
        "XNNPACK's checked-in GEMM benchmarks",
        "xnnpack-2026",
        checked_in,
    );
}

#[derive(Deserialize)]
struct Expected {
    spec: String,
    sha256_from_first_include: String,
}

impl Expected {
    fn verify(&self, text: &str) -> Result<()> {
        let start = text.find("\n#include").context("no #include")? + 1;
        let hash: String = Sha256::digest(&text[start..])
            .iter()
            .map(|b| format!("{b:02x}"))
            .collect();
        ensure!(
            hash == self.sha256_from_first_include,
            "{} gives another hash",
            self.spec
        );
        Ok(())
    }
}

fn rows<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').from_path(path)?;
    let rows = reader.deserialize().collect::<Result<Vec<T>, _>>()?;
    ensure!(!rows.is_empty(), "{} is empty", path.display());
    Ok(rows)
}

fn corpus(suite: &Suite, name: &str) -> Result<PathBuf> {
    suite.material.shared(&format!("corpus/xnnpack/{name}"))
}

/// Each spec gives its hash, by default and through the printed template and the corpus's table.
fn specs(suite: &Suite, family: &str) -> Result<String> {
    let folder = corpus(suite, family)?;
    let table = corpus(
        suite,
        if family == "reduce" {
            "isa-2024.json"
        } else {
            "isa-2026.json"
        },
    )?;
    let template = tempfile::NamedTempFile::new()?;
    let printed = stdout(
        suite
            .binaries
            .command(PROGRAM)
            .args(["--print-template", family]),
        0,
    )?;
    fs::write(&template, printed)?;
    let expected: Vec<Expected> = rows(&folder.join("expected.tsv"))?;
    for row in &expected {
        let mut command = suite.binaries.command(PROGRAM);
        row.verify(&stdout(command.arg("-s").arg(folder.join(&row.spec)), 0)?)?;
        command
            .arg("--template")
            .arg(template.path())
            .arg("--isa-table")
            .arg(&table);
        row.verify(&stdout(&mut command, 0)?)?;
    }
    Ok(format!("{} hashes match", expected.len()))
}

fn manifest(suite: &Suite) -> Result<String> {
    let tree = tempfile::tempdir()?;
    let manifest = tree.path().join("ukernels.yaml");
    let pattern = corpus(suite, "")?.join("*/*.yaml");
    fs::write(
        &manifest,
        format!("- spec: {pattern:?}\n  output: '{{dir}}/{{stem}}.cc'\n"),
    )?;
    let run = |flags: &[&str], code| {
        stdout(
            suite
                .binaries
                .command(PROGRAM)
                .arg("--manifest")
                .arg(&manifest)
                .args(flags),
            code,
        )
    };
    run(&["--check"], 3)?;
    run(&[], 0)?;
    run(&["--check"], 0)?;
    let mut count = 0;
    for family in ["reduce", "gemm"] {
        for row in rows::<Expected>(&corpus(suite, family)?.join("expected.tsv"))? {
            let output = tree
                .path()
                .join(family)
                .join(&row.spec)
                .with_extension("cc");
            row.verify(&fs::read_to_string(output)?)?;
            count += 1;
        }
    }
    Ok(format!("{count} hashes match"))
}

#[derive(Debug, PartialEq, Deserialize)]
struct NameRow {
    name: String,
    arch: String,
    isa: String,
    asm: u8,
    guard: String,
}

#[derive(Deserialize)]
struct Explained {
    name: String,
    archs: Vec<String>,
    isa: Option<String>,
    asm: bool,
    guard: Option<String>,
    types: Vec<String>,
    tile: Option<serde_json::Map<String, Value>>,
}

fn names(suite: &Suite, year: &str) -> Result<String> {
    let expected: Vec<NameRow> = rows(&corpus(suite, &format!("names-{year}.tsv"))?)?;
    let list = tempfile::NamedTempFile::new()?;
    fs::write(
        &list,
        expected
            .iter()
            .flat_map(|row| [&row.name, "\n"])
            .collect::<String>(),
    )?;
    let explain = |flags: &[&str]| -> Result<Vec<Explained>> {
        let mut command = suite.binaries.command(PROGRAM);
        command
            .args(["explain", "--format", "json"])
            .args(flags)
            .stdin(File::open(&list)?);
        let explained: Vec<_> = serde_json::from_str(&stdout(&mut command, 0)?)?;
        ensure!(
            explained.len() == expected.len(),
            "only {} names are explained",
            explained.len()
        );
        Ok(explained)
    };
    // The default table refuses no name of either year.
    explain(&[])?;
    for (row, kernel) in expected.iter().zip(explain(&["--isa-table", year])?) {
        ensure!(!kernel.types.is_empty(), "{} has no data type", row.name);
        // Beside its dimensions, a tile has `text` and `vector`.
        ensure!(
            kernel.tile.is_none_or(|tile| tile.len() > 2),
            "{} has an unread tile",
            row.name
        );
        let ours = NameRow {
            name: kernel.name,
            arch: kernel.archs.join(","),
            isa: kernel.isa.unwrap_or_default(),
            asm: kernel.asm.into(),
            guard: kernel.guard.unwrap_or_default(),
        };
        ensure!(ours == *row, "expected {row:?}, not {ours:?}");
    }
    Ok(format!("{} names match", expected.len()))
}

/// Runs a benchmark briefly, and gives the names of the cases that it timed.
fn timed_cases(program: &Path) -> Result<Vec<String>> {
    let json = program.with_extension("json");
    let flags = [
        "--benchmark_min_time=0.001".into(),
        format!("--benchmark_out={}", json.display()),
    ];
    stdout(std::process::Command::new(program).args(flags), 0)?;
    let report: Value = serde_json::from_str(&fs::read_to_string(json)?)?;
    let cases = report["benchmarks"]
        .as_array()
        .context("no benchmarks")?
        .iter();
    let timed = cases.filter(|case| case["cpu_time"].as_f64().is_some_and(|time| time > 0.0));
    let names: Vec<_> = timed
        .filter_map(|case| Some(case["name"].as_str()?.to_owned()))
        .collect();
    ensure!(
        names.iter().any(|name| name == "f32_rsum_scalar_u1/N:1024"),
        "only {names:?} ran"
    );
    Ok(names)
}

/// The harness checks each kernel's sum before it times it.
fn example_kernels() -> Result<String> {
    let folder = tempfile::tempdir()?;
    let normal = timed_cases(&kernels::build(folder.path(), Build::Normal)?)?;
    let slowed = timed_cases(&kernels::build(folder.path(), Build::Slowed)?)?;
    ensure!(normal == slowed, "the two builds have different cases");
    Ok(format!("{} cases run in both builds", normal.len()))
}

fn cmake(suite: &Suite) -> Result<String> {
    let build = tempfile::tempdir()?;
    let generator = format!(
        "-DGENERATE_UKERNEL_BENCHMARK={}",
        suite.binaries.path(PROGRAM).display()
    );
    let mut configure = tool("cmake")?;
    stdout(
        configure
            .arg("-S")
            .arg(kernels::sources())
            .arg("-B")
            .arg(build.path())
            .arg(generator),
        0,
    )?;
    stdout(tool("cmake")?.arg("--build").arg(build.path()), 0)?;
    Ok(format!(
        "{} cases run",
        timed_cases(&build.path().join("f32-rsum-bench"))?.len()
    ))
}

/// `--check` on the benchmarks that XNNPACK's script wrote differs only in `neonmlal`'s flags.
fn checked_in(suite: &Suite, checkout: &Path) -> Result<String> {
    let mut entries = Vec::new();
    for file in fs::read_dir(checkout.join("bench"))? {
        let output = file?.path();
        let text = fs::read_to_string(&output).unwrap_or_default();
        let spec = text
            .lines()
            .find_map(|line| line.strip_prefix("//   Specification: "));
        if let Some(spec) = spec
            && text.contains("generate-gemm-test.py")
            && output.extension() == Some("cc".as_ref())
        {
            entries.push(format!(
                "- spec: {:?}\n  output: {output:?}\n",
                checkout.join(spec)
            ));
        }
    }
    let folder = tempfile::tempdir()?;
    let manifest = folder.path().join("ukernels.yaml");
    fs::write(&manifest, entries.concat())?;
    let mut command = suite.binaries.command(PROGRAM);
    let diff = stdout(command.arg("--check").arg("--manifest").arg(manifest), 3)?;

    let (mut kernel, mut files, mut changes, mut orphans) = ("", 0, 0, 0);
    // Backwards, since the kernel's name comes within a diff's context only after its flags.
    for line in diff.lines().rev() {
        match line.chars().next() {
            Some(' ') if line.contains("_ukernel_") => kernel = line,
            Some(' ' | '@') => {}
            _ if line.ends_with("not covered by the manifest") => orphans += 1,
            _ if line.starts_with("--- ") || line.starts_with("+++ ") => files += 1,
            _ => {
                let expected = line.contains("/*arch_flags=*/") && kernel.contains("neonmlal");
                ensure!(expected, "unexpected before `{kernel}`: {line}");
                changes += 1;
            }
        }
    }
    let (files, changes) = (files / 2, changes / 2);
    Ok(format!(
        "{files} of {} files differ, in {changes} flags of neonmlal; {orphans} not covered",
        entries.len()
    ))
}
