//! A tour of all six binaries on the examples in `docs/examples/`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Result;

use crate::kernels::{self, Build};
use crate::workspace::{self, Binaries};

/// A heading, and commands with the exit codes that they should give.
type Step = (&'static str, &'static [(&'static str, i32)]);

pub const MIRRORS: &[Step] = &[
    (
        "Generate XNNPACK's benchmark registrations from a YAML spec",
        &[(
            "generate-ukernel-benchmark -s ukernel/xnnpack/f32-rdsum.yaml -b f32-rdsum.cc && tail -n 12 f32-rdsum.cc",
            0,
        )],
    ),
    (
        "Find Python benchmarks, and run them into an LNT report",
        &[
            ("mlir-mbr --list mbr", 0),
            (
                "mlir-mbr --machine demo --revision 1 --result-stdout mbr > lnt.json && benchforge compare lnt.json",
                0,
            ),
        ],
    ),
    (
        "See where an application's GPU time goes (the driver is a stand-in with made-up times)",
        &[(
            "boo-commands run --driver 'drivers/stand_in.py miopen 1' drivers/train.log",
            0,
        )],
    ),
    (
        "Spread a rocSPARSE case file over two GPUs (a stand-in again)",
        &[(
            "ROCSPARSE_BENCH_DATA_DIR=rocsparse/matrices rocsparse-bench-execute -w rocsparse/build --gpus 0,1 rocsparse/csrmv.json",
            0,
        )],
    ),
    (
        "List the registers and occupancy of AMD GPU kernels, and catch a new spill",
        &[
            ("amdhsa-kernels find amdhsa/replacements gemm_128", 0),
            ("amdhsa-kernels list --target gfx942 amdhsa/kernels.co", 0),
            ("amdhsa-kernels diff amdhsa/old amdhsa/new", 3),
        ],
    ),
];

const KERNELS: &[Step] = &[
    (
        "Run a generated benchmark of real SIMD kernels, and rank them",
        &[(
            "./rsum --benchmark_min_time=0.05 --benchmark_out=rsum.json > /dev/null && benchforge rank rsum.json",
            0,
        )],
    ),
    (
        "Compare it with a build whose scalar kernel is slowed on purpose; exit 3 means a regression",
        &[
            (
                "benchforge run --harness google-benchmark -o results ./rsum ./rsum-slowed",
                3,
            ),
            ("benchforge report -o report.html results", 0),
        ],
    ),
];

const REVISIONS: &[Step] = &[
    (
        "Check a working tree against a release, as its benchforge.toml says",
        &[
            ("revisions/make-history && cat sorter/benchforge.toml", 0),
            ("cd sorter && benchforge check --base v1", 3),
        ],
    ),
    (
        "Find the commit that made it slower",
        &[("cd sorter && benchforge bisect --good v1", 0)],
    ),
];

pub fn run() -> Result<()> {
    println!("Building the binaries; the first time takes a few minutes.");
    let binaries = Binaries::build(false)?;
    let folder = workspace::target()?.join("demo");
    copy_examples(&folder)?;
    take(MIRRORS, binaries.folder(), &folder, Show::All)?;
    for build in [Build::Normal, Build::Slowed] {
        kernels::build(&folder, build)?;
    }
    take(KERNELS, binaries.folder(), &folder, Show::All)?;
    take(REVISIONS, binaries.folder(), &folder, Show::All)?;
    println!("\nThe report is {}", folder.join("report.html").display());
    Ok(())
}

/// Makes `folder` a fresh copy of the examples.
pub fn copy_examples(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    workspace::run(
        Command::new("cp")
            .arg("-R")
            .arg(workspace::root().join("docs/examples"))
            .arg(folder),
    )
}

/// How much of the steps to print.
#[derive(Clone, Copy, PartialEq)]
pub enum Show {
    All,
    Failures,
}

/// Runs the steps in `folder`, with the binaries that are in `bin`.
pub fn take(steps: &[Step], bin: &Path, folder: &Path, show: Show) -> Result<()> {
    let path = workspace::path_with([bin])?;
    for (heading, commands) in steps {
        if show == Show::All {
            println!("\n## {heading}");
        }
        for (command, code) in *commands {
            let mut shell = Command::new("sh");
            shell
                .args(["-c", command])
                .env("PATH", &path)
                .env("XDG_CACHE_HOME", folder.join("cache"))
                .current_dir(folder);
            if show == Show::All {
                println!("\n$ {command}");
                shell.stdout(Stdio::inherit()).stderr(Stdio::inherit());
            }
            workspace::stdout(&mut shell, *code)?;
        }
    }
    Ok(())
}
