//! `mlir-mbr`, through the real binary and a real Python.

mod engine;
mod list;
mod post;
mod run;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::sync::LazyLock;

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use serde_json::Value;
use tempfile::TempDir;

use support::Files;

const MBR: &str = env!("CARGO_BIN_EXE_mlir-mbr");
const REPORT: [&str; 5] = ["--machine", "m", "--revision", "7", "--result-stdout"];
/// A benchmark that gives two samples of half a second.
const GOOD: &str = "def benchmark_ok():\n return None, lambda: 500_000_000\n";

/// The interpreter itself, since a version manager's `python3` is slow to start.
static PYTHON: LazyLock<String> = LazyLock::new(|| {
    let asked = Command::new("python3")
        .args(["-c", "import sys; print(sys.executable)"])
        .assert();
    stdout(&asked.success()).trim().into()
});

/// A folder of files, in which `mlir-mbr` is run.
struct Project(TempDir);

impl Files for Project {
    fn root(&self) -> &std::path::Path {
        self.0.path()
    }
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().unwrap());
        files
            .iter()
            .for_each(|(name, text)| project.write(name, text));
        project
    }

    fn command(&self, args: &[&str]) -> std::process::Command {
        let mut command = std::process::Command::new(MBR);
        command
            .current_dir(&self.0)
            .args(["--python", &PYTHON])
            .args(args);
        command
    }

    fn run(&self, args: &[&str]) -> Assert {
        Command::from_std(self.command(args)).assert()
    }

    /// The tests of the printed report, and stderr.
    fn report(&self, args: &[&str], code: i32) -> (Value, String) {
        let ran = self.run(&[&REPORT, args].concat()).code(code);
        (json(&ran)["tests"].take(), stderr(&ran))
    }
}

fn stdout(ran: &Assert) -> String {
    String::from_utf8(ran.get_output().stdout.clone()).unwrap()
}

fn stderr(ran: &Assert) -> String {
    String::from_utf8(ran.get_output().stderr.clone()).unwrap()
}

fn json(ran: &Assert) -> Value {
    serde_json::from_str(&stdout(ran)).unwrap()
}

/// Each test as `name=samples`, or `name=failed`.
fn summary(tests: &Value) -> Vec<String> {
    let describe = |test: &Value| match test["execution_time"].as_array() {
        Some(samples) => format!("{}={}", test["name"].as_str().unwrap(), samples.len()),
        None => {
            assert_eq!(test["execution_status"], 1);
            format!("{}=failed", test["name"].as_str().unwrap())
        }
    };
    tests.as_array().unwrap().iter().map(describe).collect()
}
