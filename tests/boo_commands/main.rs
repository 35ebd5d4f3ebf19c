//! `boo-commands`, end to end, with a stand-in for both drivers.

mod list;
mod run;

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("docs/examples/drivers")
        .join(name)
}

/// A folder with the examples and `list.txt`, in which the binaries run.
struct Scratch(TempDir);

struct Output {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Scratch {
    fn new(list: &str) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        for name in ["stand_in.py", "train.log", "shapes.txt"] {
            std::os::unix::fs::symlink(example(name), scratch.path(name)).unwrap();
        }
        fs::write(scratch.path("list.txt"), list).unwrap();
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs a line of shell, in which `boo-commands` and `benchforge` are ours.
    fn shell(&self, line: &str) -> Output {
        let binaries = Path::new(env!("CARGO_BIN_EXE_boo-commands"))
            .parent()
            .unwrap();
        let output = Command::new("sh")
            .args(["-c", &format!("PATH=$0:$PATH; {line}")])
            .arg(binaries)
            .current_dir(&self.0)
            .env("STAND_IN_LOG", self.path("started.jsonl"))
            .env_remove("CUDA_VISIBLE_DEVICES")
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Output {
            code: output.status.code().unwrap(),
            stdout,
            stderr,
        }
    }
}

impl Output {
    #[track_caller]
    fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn says(self, part: &str) -> Self {
        assert!(self.stderr.contains(part), "{}", self.stderr);
        self
    }

    fn rows(&self) -> Vec<Value> {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// One key of each row.
    fn column(&self, key: &str) -> Value {
        self.rows().iter().map(|row| row[key].clone()).collect()
    }
}
