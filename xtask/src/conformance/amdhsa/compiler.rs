//! Our own kernels, compiled by clang, against the figures that LLVM gives for them.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::support::{cell, command, json, same};
use crate::conformance::Suite;
use crate::workspace::{root, run, stdout, tool};

const TARGETS: [&str; 4] = [
    "gfx908",
    "gfx90a:xnack-",
    "gfx942:sramecc+:xnack+",
    "gfx1100",
];

/// For each kernel, LLVM's figures under our keys.
type Figures = HashMap<String, HashMap<&'static str, String>>;

fn clang(folder: &Path) -> Result<Command> {
    let mut clang = tool("clang-22")?;
    clang
        .current_dir(folder)
        .args(["-x", "hip", "-nogpulib", "-nogpuinc", "-O2", "-w"]);
    clang.arg(root().join("tests/data/amdhsa/kernels.hip"));
    Ok(clang)
}

/// Compiles to `k.s`, and gives the figures in its comments and its metadata.
fn compile(folder: &Path, target: &str, flags: &[&str]) -> Result<Figures> {
    let arch = format!("--offload-arch={target}");
    run(clang(folder)?
        .args([&arch, "--offload-device-only", "-S", "-o", "k.s"])
        .args(flags))?;
    let text = fs::read_to_string(folder.join("k.s"))?;
    let mut figures = Figures::new();
    for block in text.split(".amdhsa_kernel ").skip(1) {
        let name = block.lines().next().context("no name")?;
        let occupancy = block
            .lines()
            .find_map(|line| line.strip_prefix("; Occupancy: "));
        // It is left as a formula where a callee is unknown.
        let occupancy = occupancy.filter(|waves| waves.parse::<u32>().is_ok());
        figures.insert(
            name.to_owned(),
            occupancy
                .map(|waves| ("occupancy", waves.to_owned()))
                .into_iter()
                .collect(),
        );
    }
    let (_, metadata) = text.split_once("amdhsa.kernels:").context("no metadata")?;
    let (entries, _) = metadata.split_once("\namdhsa.").context("no version")?;
    for entry in entries.split("\n  - ").skip(1) {
        let value = |key: &str| {
            entry
                .lines()
                .find_map(|line| line.trim().strip_prefix(key))
                .map(str::trim)
        };
        let name = value(".symbol:")
            .and_then(|symbol| symbol.strip_suffix(".kd"))
            .context("no symbol")?;
        for (key, in_metadata) in [
            ("vgprs", ".vgpr_count:"),
            ("agprs", ".agpr_count:"),
            ("sgprs", ".sgpr_count:"),
            ("lds_bytes", ".group_segment_fixed_size:"),
            ("scratch_bytes", ".private_segment_fixed_size:"),
            ("vgpr_spills", ".vgpr_spill_count:"),
            ("sgpr_spills", ".sgpr_spill_count:"),
        ] {
            figures
                .get_mut(name)
                .context("no such kernel")?
                .insert(key, value(in_metadata).unwrap_or("0").to_owned());
        }
    }
    Ok(figures)
}

/// Lists and lints a file, which must hold these kernels for these targets and no others.
fn compare(suite: &Suite, path: &Path, expected: &HashMap<&str, Figures>) -> Result<Vec<Value>> {
    let kernels = json(&mut command(suite, "list", path), 0)?;
    let count: usize = expected.values().map(HashMap::len).sum();
    ensure!(
        count > 0 && kernels.len() == count,
        "{} has {} kernels, not {count}",
        path.display(),
        kernels.len()
    );
    for kernel in &kernels {
        let figures = expected
            .get(&*cell(&kernel["target"]))
            .and_then(|kernels| kernels.get(&cell(&kernel["name"])));
        for (key, value) in figures.with_context(|| format!("{kernel} is not expected"))? {
            // clang 22 overstates what fits. The checks of occupancy say by how much.
            if *key == "occupancy" {
                let waves = kernel[key].as_u64().context("no occupancy")?;
                ensure!(
                    waves <= value.parse()?,
                    "clang gives only {value} waves to {kernel}"
                );
                continue;
            }
            // In assembly these are the descriptor's, which the compiler may pad.
            let stated = &kernel["metadata_differs"];
            let is_padded = matches!(*key, "vgprs" | "sgprs") && !stated[key].is_null();
            same(if is_padded { stated } else { kernel }, key, value)?;
        }
    }
    stdout(&mut command(suite, "lint", path), 0)?;
    Ok(kernels)
}

pub fn every_processor(suite: &Suite) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    let mut ask = tool("clang-22")?;
    let listing = ask.args(["--target=amdgcn-amd-amdhsa", "-print-supported-cpus"]);
    let listing = String::from_utf8(listing.output()?.stderr)?;
    let mut builds: Vec<(&str, &[&str])> = vec![
        ("gfx1030", &["-mwavefrontsize64"]),
        ("gfx1100", &["-mcumode"]),
        ("gfx1201", &["-mwavefrontsize64", "-mcumode"]),
        ("gfx906", &["-mcode-object-version=4"]),
    ];
    ensure!(listing.contains("gfx942"), "clang lists {listing}");
    let known = (listing.split_whitespace()).filter(|word| word.starts_with("gfx"));
    builds.extend(known.map(|cpu| (cpu, &[][..])));
    for &(cpu, flags) in &builds {
        let expected = HashMap::from([(cpu, compile(folder, cpu, flags)?)]);
        let object = [
            "--offload-device-only",
            "--no-gpu-bundle-output",
            "-o",
            "k.o",
        ];
        run(clang(folder)?
            .arg(format!("--offload-arch={cpu}"))
            .args(object)
            .args(flags))?;
        let source = compare(suite, &folder.join("k.s"), &expected)?;
        for built in compare(suite, &folder.join("k.o"), &expected)? {
            let twin = source
                .iter()
                .find(|kernel| kernel["name"] == built["name"])
                .context("no twin")?;
            ensure!(built["code_hash"].is_string(), "{built} has no hash");
            for key in ["vgprs_allocated", "occupancy", "limited_by"] {
                same(&built, key, &cell(&twin[key]))?;
            }
        }
    }
    Ok(format!(
        "{} builds match, as assembly and as objects",
        builds.len()
    ))
}

pub fn every_form(suite: &Suite) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    let figures = TARGETS
        .iter()
        .map(|&target| Ok((target, compile(folder, target, &[])?)));
    let expected = figures.collect::<Result<HashMap<_, _>>>()?;
    let for_all = TARGETS.map(|target| format!("--offload-arch={target}"));
    for (flags, version) in [
        ("--offload-device-only -o plain.co", "3"),
        (
            "--offload-device-only --offload-compress -o version2.co",
            "2",
        ),
        (
            "--offload-device-only --offload-compress -o version3.co",
            "3",
        ),
        ("-fPIC -c -o plain.o", "3"),
        (
            "-fPIC -c --offload-compress --offload-new-driver -o compressed.o",
            "3",
        ),
        ("-c -fgpu-rdc -o unlinked.o", "3"),
    ] {
        run(clang(folder)?
            .args(&for_all)
            .args(flags.split(' '))
            .env("COMPRESSED_BUNDLE_FORMAT_VERSION", version))?;
    }
    fs::write(folder.join("main.c"), "int main(void) { return 0; }")?;
    for line in [
        "clang-22 -shared -s compressed.o -o library.so",
        "clang-22 main.c plain.o -Wl,--unresolved-symbols=ignore-all -o program",
        "llvm-ar-22 rc library.a plain.o",
        "llvm-objcopy-22 --only-keep-debug program program.debug",
        "llvm-objcopy-22 --add-section .rocm_kpack_ref=main.c library.so split.so",
    ] {
        let (program, arguments) = line.split_once(' ').context("no arguments")?;
        run(tool(program)?
            .current_dir(folder)
            .args(arguments.split(' ')))?;
    }
    let forms = [
        "plain.co",
        "version2.co",
        "version3.co",
        "plain.o",
        "compressed.o",
        "library.so",
        "program",
        "library.a",
    ];
    for form in forms {
        compare(suite, &folder.join(form), &expected)?;
        let changes = json(
            command(suite, "diff", &folder.join("plain.co")).arg(folder.join(form)),
            0,
        )?;
        ensure!(
            changes.is_empty(),
            "{form} differs from plain.co: {changes:?}"
        );
    }
    for elsewhere in ["unlinked.o", "program.debug", "split.so"] {
        let output = command(suite, "list", &folder.join(elsewhere)).output()?;
        let message = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.code() == Some(1) && message.contains("elsewhere"),
            "{elsewhere}: {message}"
        );
    }
    Ok(format!(
        "{} forms match for {} targets, and 3 say that their code is elsewhere",
        forms.len(),
        TARGETS.len()
    ))
}

/// OpenMP keeps its code objects in another section than HIP, and in another container.
pub fn openmp(suite: &Suite) -> Result<String> {
    const SOURCE: &str = "void fill(int *p) {\n#pragma omp target map(p[0:1])\n*p = 1;\n}\n";
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    fs::write(folder.join("fill.c"), SOURCE)?;
    for flags in [
        "-O2 -fPIC -nogpuinc -c fill.c",
        "-shared -nostdlib -Xoffload-linker --unresolved-symbols=ignore-all fill.o -o fill.so",
    ] {
        run(tool("clang-22")?
            .current_dir(folder)
            .args(["-fopenmp", "-nogpulib", "--offload-arch=gfx942,gfx1100"])
            .args(flags.split(' ')))?;
    }
    stdout(&mut command(suite, "list", &folder.join("fill.o")), 1)?;
    let kernels = json(
        command(suite, "list", &folder.join("fill.so")).arg("--sort=target"),
        0,
    )?;
    ensure!(kernels.len() == 2, "it has {kernels:?}");
    for (kernel, target) in kernels.iter().zip(["gfx1100", "gfx942"]) {
        same(kernel, "target", target)?;
        ensure!(cell(&kernel["name"]).ends_with("_fill_l2"), "{kernel}");
    }
    Ok("a library's kernel is found for 2 targets".to_owned())
}
