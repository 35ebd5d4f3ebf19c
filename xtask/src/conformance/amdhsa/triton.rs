//! Caches that Triton compiles.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::support::{cell, command, json, same};
use crate::conformance::Suite;
use crate::workspace::{installed, run, tool};

/// Compiles a matrix product for each `ROWS,DEPTH,WARPS` among its arguments.
const SCRIPT: &str = r#"
import sys
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

@triton.jit
def product(a, b, c, size, ROWS: tl.constexpr, DEPTH: tl.constexpr):
    rows, columns, steps = tl.arange(0, ROWS)[:, None], tl.arange(0, 64)[None, :], tl.arange(0, DEPTH)
    total = tl.zeros((ROWS, 64), tl.float32)
    for start in range(0, size, DEPTH):
        left = tl.load(a + rows * size + start + steps[None, :])
        total += tl.dot(left, tl.load(b + (start + steps[:, None]) * 64 + columns))
    tl.store(c + rows * 64 + columns, total)

types = dict(a="*fp16", b="*fp16", c="*fp32", size="i32", ROWS="constexpr", DEPTH="constexpr")
for config in sys.argv[1:]:
    rows, depth, warps = map(int, config.split(","))
    source = ASTSource(product, types, dict(ROWS=rows, DEPTH=depth))
    triton.compile(source, GPUTarget("hip", "gfx942", 64), dict(num_warps=warps))
"#;

fn compile(folder: &Path, cache: &str, script: &str, configs: [&str; 3]) -> Result<()> {
    fs::write(folder.join("product.py"), script)?;
    run(tool(installed("triton/bin/python")?)?
        .current_dir(folder)
        .env("TRITON_CACHE_DIR", folder.join(cache))
        .args(["-Wignore", "product.py"])
        .args(configs))
}

pub fn caches(suite: &Suite) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let (old, new) = (folder.path().join("old"), folder.path().join("new"));
    compile(
        folder.path(),
        "old",
        SCRIPT,
        ["32,32,4", "64,64,4", "64,32,8"],
    )?;
    // An edit gives every configuration's folder another name.
    let edited = SCRIPT.replace("total", "sums");
    compile(
        folder.path(),
        "new",
        &edited,
        ["32,32,4", "128,256,4", "64,32,8"],
    )?;

    let kernels = json(command(suite, "list", &new).arg("--sort=lds"), 0)?;
    ensure!(kernels.len() == 3, "there are {} kernels", kernels.len());
    for kernel in &kernels {
        let beside = fs::read(Path::new(&cell(&kernel["file"])).with_extension("json"))?;
        let record: serde_json::Value = serde_json::from_slice(&beside)?;
        same(kernel, "lds_bytes", &cell(&record["shared"]))?;
    }
    // Its 64 KiB are all that a compute unit has.
    same(&kernels[0], "occupancy", "1")?;
    json(&mut command(suite, "lint", &new), 0)?;

    let changes = json(command(suite, "diff", &old).arg(&new), 3)?;
    same(&changes[0], "what", "occupancy")?;
    for change in &changes {
        ensure!(
            cell(&change["config"]).contains("128x256xf16"),
            "{change} is false"
        );
    }
    Ok("of 3 configurations, diff names the one that changed".to_owned())
}
