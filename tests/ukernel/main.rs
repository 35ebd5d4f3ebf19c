//! `generate-ukernel-benchmark`, end to end.

mod explain;
mod files;
mod formats;
mod limits;
mod manifest;
mod refusals;
#[path = "../support/mod.rs"]
mod support;
mod templates;

use std::fs;
use std::time::{Duration, SystemTime};

use assert_cmd::Command;
use tempfile::TempDir;

use support::Files;

const PROGRAM: &str = env!("CARGO_BIN_EXE_generate-ukernel-benchmark");
const RMAX: &str = "- name: xnn_u8_rmax_ukernel__sse2_u16\n";
const GEMM: &str = "- name: xnn_f32_gemm_ukernel_3x2__scalar\n  k-block: 1\n";

/// A folder in which the program runs.
struct Tree(TempDir);

impl Files for Tree {
    fn root(&self) -> &std::path::Path {
        self.0.path()
    }
}

/// What a run printed.
struct Printed {
    stdout: String,
    stderr: String,
}

impl Tree {
    fn with(files: &[(&str, &str)]) -> Self {
        let tree = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| tree.write(name, text));
        tree
    }

    /// Runs with these space-separated arguments, and expects this exit code.
    #[track_caller]
    fn run(&self, args: &str, code: i32) -> Printed {
        finish(
            Command::new(PROGRAM)
                .current_dir(&self.0)
                .args(args.split_whitespace()),
            code,
        )
    }

    /// Whether running with `args` replaces the file.
    fn rewrites(&self, args: &str, name: &str) -> bool {
        let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000);
        fs::File::open(self.path(name))
            .unwrap()
            .set_modified(long_ago)
            .unwrap();
        self.run(args, 0);
        fs::metadata(self.path(name)).unwrap().modified().unwrap() != long_ago
    }
}

#[track_caller]
fn finish(command: &mut Command, code: i32) -> Printed {
    let output = command
        .env("NO_COLOR", "1")
        .env_remove("RUST_LOG")
        .output()
        .unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
    assert_eq!(output.status.code(), Some(code), "{stdout}{stderr}");
    Printed { stdout, stderr }
}

/// What a spec gives with the built-in template.
#[track_caller]
fn generate(spec: &str) -> String {
    Tree::with(&[("spec.yaml", spec)])
        .run("-s spec.yaml", 0)
        .stdout
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected\n{part}\nin\n{text}");
}
