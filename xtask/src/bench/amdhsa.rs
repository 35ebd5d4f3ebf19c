//! `amdhsa-kernels`, beside Tensile's script and LLVM's tools.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use benchforge_amdhsa::{Index, Inventory, Options};

use super::Bench;
use super::timing::Process;
use crate::stand_in::python;
use crate::workspace::{installed, tool};

pub fn measure(bench: &Bench) -> Result<()> {
    let scratch = bench.scratch.path();
    // The original is a module of a package, from which it imports one name.
    fs::create_dir(scratch.join("Tensile"))?;
    fs::write(scratch.join("Tensile/Common.py"), "globalParameters = {}\n")?;
    let original = bench.material.shared("originals/ReplacementKernels.py")?;
    fs::copy(original, scratch.join("Tensile/ReplacementKernels.py"))?;

    if let Some(tensile) = bench.material.upstream("tensile") {
        let folder = tensile.join("Tensile/ReplacementKernels-cov3");
        find(
            bench,
            "Tensile's replacement kernels",
            &folder,
            "Cijk_Ailk_Bjlk_DB_MT128x128x32_SE_K1",
        )?;
    }
    for count in [10, 200, 2000] {
        let folder = scratch.join(format!("files{count}"));
        fs::create_dir(&folder)?;
        for number in 0..count {
            fs::write(
                folder.join(format!("{number}.s.txt")),
                assembly(number..number + 1, 500)?,
            )?;
        }
        let input = format!("{count} files of 500 instructions");
        find(bench, &input, &folder, "kernel_7")?;
        bench.call("`amdhsa::Index::get`", &input, || {
            Index::new(&folder)
                .get("kernel_7")
                .ok()
                .flatten()
                .map(drop)
                .context("no kernel")
        })?;
    }

    if let Some(checkout) = bench.material.upstream("hipblaslt") {
        let files = for_gfx942(
            &checkout.join("tensilelite/Tensile/CustomKernels"),
            &scratch.join("custom"),
        )?;
        list_assembly(
            bench,
            &format!("hipBLASLt's {} custom kernels", files.len()),
            &files,
        )?;
    }
    for count in [1, 200, 2000] {
        let file = scratch.join(format!("kernels{count}.s"));
        fs::write(&file, assembly(0..count, 100)?)?;
        let input = format!("assembly of {count} × 100 instructions");
        list_assembly(bench, &input, std::slice::from_ref(&file))?;
        other_subcommands(bench, &input, &file)?;
    }

    let libraries = installed("gpu_libraries/usr/lib/x86_64-linux-gnu")?;
    for (input, name) in [
        ("librocrand (25 MB, 560 kernels)", "librocrand.so.1.1"),
        (
            "librocsparse (1.3 GB, 88,137 kernels)",
            "librocsparse.so.0.1",
        ),
    ] {
        list_library(bench, input, &libraries.join(name))?;
        other_subcommands(bench, input, &libraries.join(name))?;
    }
    for (input, package, peer, unpack) in [
        (
            "the bitsandbytes wheel (50 MB, 30,763 kernels)",
            "bitsandbytes.whl",
            "`unzip`",
            ["unzip", "-qo"],
        ),
        (
            "librocrand's `.deb` (8 MB, 560 kernels)",
            "librocrand.deb",
            "`dpkg-deb`",
            ["dpkg-deb", "--fsys-tarfile"],
        ),
    ] {
        let package = installed(&format!("gpu_packages/{package}"))?;
        let folder = tempfile::tempdir_in(scratch)?;
        let unpack = Process::new(
            tool(unpack[0])?
                .current_dir(&folder)
                .arg(unpack[1])
                .arg(&package),
        );
        let list = ours(bench, &["list", "--format=json"], &[&package]);
        bench.processes("`amdhsa-kernels list`", input, list, Some((peer, unpack)))?;
    }
    // LLVM 22 cannot extract from this one.
    let compressed = installed("gpu_libraries/jax_rocm7_plugin/_solver.so")?;
    let list = ours(bench, &["list", "--format=json"], &[&compressed]);
    bench.processes(
        "`amdhsa-kernels list`",
        "jax's `_solver.so` (compressed, 351 kernels)",
        list,
        None,
    )
}

fn ours(bench: &Bench, words: &[&str], paths: &[impl AsRef<Path>]) -> Process<'static> {
    let mut command = bench.binaries.command("amdhsa-kernels");
    Process::new(command.args(words).args(paths.iter().map(AsRef::as_ref)))
}

fn find(bench: &Bench, input: &str, folder: &Path, name: &str) -> Result<()> {
    const SCRIPT: &str = "import sys
from Tensile.ReplacementKernels import ReplacementKernels
print(ReplacementKernels(sys.argv[1], 'V3').get(sys.argv[2]) or sys.exit(3))";
    let mut original = tool(python()?)?;
    original
        .current_dir(&bench.scratch)
        .args(["-c", SCRIPT])
        .arg(folder)
        .arg(name);
    let find = ours(bench, &["find"], &[folder, Path::new(name)]);
    bench.processes(
        "`amdhsa-kernels find`",
        input,
        find,
        Some(("`ReplacementKernels.py`", Process::new(&original))),
    )
}

fn list_assembly(bench: &Bench, input: &str, files: &[PathBuf]) -> Result<()> {
    const EACH: &str = "for file; do \
        llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj -o /dev/null \"$file\" || exit; done";
    let peer = Process::new(tool("sh")?.args(["-c", EACH, "sh"]).args(files));
    bench.processes(
        "`amdhsa-kernels list`",
        input,
        ours(bench, &["list", "--format=json"], files),
        Some(("`llvm-mc`", peer)),
    )
}

fn list_library(bench: &Bench, input: &str, library: &Path) -> Result<()> {
    const EXTRACT: &str =
        "llvm-objdump-22 --offloading library && llvm-readelf-22 --notes library.*gfx*";
    // The code objects are extracted beside the library, so it is reached through a link.
    let folder = tempfile::tempdir_in(&bench.scratch)?;
    std::os::unix::fs::symlink(library, folder.path().join("library"))?;
    let peer = Process::new(tool("sh")?.current_dir(&folder).args(["-c", EXTRACT]));
    let list = ours(bench, &["list", "--format=json"], &[library]);
    bench.processes(
        "`amdhsa-kernels list`",
        input,
        list,
        Some(("`llvm-objdump` and `llvm-readelf`", peer)),
    )
}

fn other_subcommands(bench: &Bench, input: &str, path: &Path) -> Result<()> {
    for (subcommand, paths) in [("targets", 1), ("lint", 1), ("diff", 2)] {
        let process = ours(bench, &[subcommand], &vec![path; paths]);
        bench.processes(
            &format!("`amdhsa-kernels {subcommand}`"),
            input,
            process,
            None,
        )?;
    }
    bench.call("`amdhsa::Inventory::read`", input, || {
        let inventory = Inventory::read(&[path], &Options::default());
        ensure!(inventory.errors.is_empty(), "{:?}", inventory.errors);
        Ok(inventory)
    })
}

/// Copies of a folder's files. LLVM 22 no longer knows gfx940 and gfx941, so they become gfx942.
fn for_gfx942(folder: &Path, copies: &Path) -> Result<Vec<PathBuf>> {
    fs::create_dir(copies)?;
    let copy = |entry: std::io::Result<fs::DirEntry>| {
        let entry = entry?;
        let text = fs::read_to_string(entry.path())?;
        let copy = copies.join(entry.file_name());
        fs::write(
            &copy,
            text.replace("--gfx940", "--gfx942")
                .replace("--gfx941", "--gfx942"),
        )?;
        Ok(copy)
    };
    fs::read_dir(folder)?.map(copy).collect()
}

/// A file of kernels, laid out as a compiler does it, with the descriptor after the code.
fn assembly(numbers: std::ops::Range<u32>, instructions: u32) -> Result<String> {
    let mut random = fastrand::Rng::with_seed(numbers.start.into());
    let mut text = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n".to_owned();
    let mut metadata =
        ".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n".to_owned();
    for number in numbers {
        let vgprs = random.u32(8..256);
        writeln!(
            text,
            ".text\n.globl kernel_{number}\n.p2align 8\nkernel_{number}:"
        )?;
        for step in 0..instructions {
            let [a, b] = [(); 2].map(|()| random.u32(..vgprs));
            match random.u8(..8) {
                0 => writeln!(
                    text,
                    ".L{number}_{step}: s_waitcnt lgkmcnt(0) ; wait for the tile"
                ),
                1 => writeln!(
                    text,
                    "  ds_read_b32 v{a}, v{b} offset:{step} // stage {step}"
                ),
                _ => writeln!(text, "  v_fmac_f32_e32 v{a}, s4, v{b}"),
            }?;
        }
        writeln!(
            text,
            ".rodata\n.p2align 6\n.amdhsa_kernel kernel_{number}\n  .amdhsa_next_free_vgpr {vgprs}\n  \
             .amdhsa_next_free_sgpr 16\n  .amdhsa_accum_offset 4\n.end_amdhsa_kernel"
        )?;
        writeln!(
            metadata,
            "  - .name: kernel_{number}\n    .symbol: kernel_{number}.kd\n    .args:"
        )?;
        for offset in [0, 8, 16, 24] {
            writeln!(
                metadata,
                "      - .offset: {offset}\n        .size: 8\n        .value_kind: by_value"
            )?;
        }
        for (key, value) in [
            ("kernarg_segment_size", 32),
            ("kernarg_segment_align", 8),
            ("group_segment_fixed_size", 0),
            ("private_segment_fixed_size", 0),
            ("wavefront_size", 64),
            ("max_flat_workgroup_size", 256),
            ("sgpr_count", 22),
            ("vgpr_count", vgprs),
        ] {
            writeln!(metadata, "    .{key}: {value}")?;
        }
    }
    Ok(text + &metadata + "...\n.end_amdgpu_metadata\n")
}
