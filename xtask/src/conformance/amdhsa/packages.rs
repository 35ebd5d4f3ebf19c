//! Packages as their makers write them, against what other tools unpack from them.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::support::{cell, command, json};
use crate::conformance::Suite;
use crate::workspace::{installed, run, stdout, tool};

/// The kernels in a package or folder, with their files named from there.
fn listed(suite: &Suite, root: &Path) -> Result<Vec<Value>> {
    let mut kernels = json(command(suite, "list", root).arg("--sort=file"), 0)?;
    for kernel in &mut kernels {
        kernel["file"] = Path::new(&cell(&kernel["file"]))
            .file_name()
            .map(|name| name.to_string_lossy())
            .into();
    }
    Ok(kernels)
}

pub fn shipped(suite: &Suite) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let (wheel, deb) = (
        installed("gpu_packages/bitsandbytes.whl")?,
        installed("gpu_packages/librocrand.deb")?,
    );
    let (from_wheel, from_deb) = (folder.path().join("wheel"), folder.path().join("deb"));
    run(tool("unzip")?
        .arg("-q")
        .arg(&wheel)
        .arg("-d")
        .arg(&from_wheel))?;
    run(tool("dpkg-deb")?.arg("--extract").arg(&deb).arg(&from_deb))?;
    // In a folder the library would go by the name of its link.
    let library = from_deb.join("usr/lib/x86_64-linux-gnu/librocrand.so.1.1");
    for (package, unpacked, count) in [(&wheel, &from_wheel, 30_763), (&deb, &library, 560)] {
        let kernels = listed(suite, package)?;
        ensure!(
            kernels.len() == count,
            "{} has {} kernels",
            package.display(),
            kernels.len()
        );
        ensure!(
            kernels == listed(suite, unpacked)?,
            "{} differs from its files",
            package.display()
        );
    }
    let summary = stdout(&mut command(suite, "lint", &wheel), 0)?;
    ensure!(
        summary.contains("CUDA code was found in 8 files"),
        "{summary}"
    );
    let sizes = code_sizes(suite, &library)?;
    Ok(format!(
        "they list as their files do, and {sizes} sizes of code are llvm-readelf's"
    ))
}

/// Checks `code_bytes` against the symbols of the code objects, which LLVM extracts beside the library.
fn code_sizes(suite: &Suite, library: &Path) -> Result<usize> {
    stdout(tool("llvm-objdump-22")?.arg("--offloading").arg(library), 0)?;
    let mut count = 0;
    for entry in fs::read_dir(library.with_file_name(""))? {
        let object = entry?.path();
        if object.to_string_lossy().contains("--gfx") {
            let symbols = stdout(tool("llvm-readelf-22")?.arg("--dyn-syms").arg(&object), 0)?;
            let rows = symbols
                .lines()
                .map(|line| Vec::from_iter(line.split_whitespace()));
            let sizes: HashMap<_, _> = rows
                .filter_map(|row| Some((*row.get(7)?, row[2])))
                .collect();
            for kernel in json(&mut command(suite, "list", &object), 0)? {
                let size = sizes.get(&*cell(&kernel["name"]));
                ensure!(
                    size == Some(&&*cell(&kernel["code_bytes"])),
                    "{kernel} should have {size:?} bytes"
                );
                count += 1;
            }
        }
    }
    ensure!(count > 0, "LLVM extracted no kernel");
    Ok(count)
}

pub fn iree(suite: &Suite) -> Result<String> {
    const SOURCE: &str = "
        func.func @grow(%x: tensor<1024xf32>) -> tensor<1024xf32> {
          %y = math.exp %x : tensor<1024xf32>
          return %y : tensor<1024xf32>
        }
        func.func @square(%x: tensor<4096xf16>) -> tensor<4096xf16> {
          %y = arith.mulf %x, %x : tensor<4096xf16>
          return %y : tensor<4096xf16>
        }";
    let folder = tempfile::tempdir()?;
    let (module, objects) = (folder.path().join("m.vmfb"), folder.path().join("objects"));
    fs::write(folder.path().join("m.mlir"), SOURCE)?;
    for is_zip in [true, false] {
        run(tool(installed("boo/bin/iree-compile")?)?
            .current_dir(&folder)
            .args([
                "m.mlir",
                "-o",
                "m.vmfb",
                "--iree-hal-target-device=hip",
                "--iree-hip-target=gfx942",
            ])
            .arg("--iree-hal-dump-executable-binaries-to=objects")
            .arg(format!("--iree-vm-emit-polyglot-zip={is_zip}")))?;
        ensure!(listed(suite, &module)?.len() == 2, "a kernel is missing");
        let changes = json(command(suite, "diff", &objects).arg(&module), 0)?;
        ensure!(changes.is_empty(), "{changes:?}");
    }
    Ok("both forms hold the code objects that IREE dumps".to_owned())
}
