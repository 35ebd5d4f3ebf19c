//! `amdhsa-kernels`, end to end.

mod assembly;
mod built;
mod diff;
mod find;
mod limits;
mod lint;
mod list;

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use serde_json::Value;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_amdhsa-kernels");

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/data/amdhsa")
        .join(name)
}

/// A folder of files, in which the binary runs.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    fn with_data(self, name: &str) -> Self {
        self.with(name, fs::read(data(name)).unwrap())
    }

    /// Runs the binary with these words.
    fn run(&self, words: &str) -> Assert {
        Command::new(BINARY)
            .current_dir(&self.0)
            .args(words.split(' '))
            .assert()
    }

    fn text(&self, words: &str, exit_code: i32) -> String {
        String::from_utf8(self.run(words).code(exit_code).get_output().stdout.clone()).unwrap()
    }

    fn json(&self, words: &str, exit_code: i32) -> Vec<Value> {
        serde_json::from_str(&self.text(&format!("{words} --format json"), exit_code)).unwrap()
    }

    /// Some keys of each row of JSON, joined by spaces.
    fn rows(&self, words: &str, exit_code: i32, keys: &str) -> Vec<String> {
        let cell = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        };
        let cells = |row: &Value| {
            keys.split(' ')
                .map(|key| cell(&row[key]))
                .collect::<Vec<_>>()
                .join(" ")
        };
        self.json(words, exit_code).iter().map(cells).collect()
    }

    #[track_caller]
    fn fails(&self, words: &str, message: &str) {
        self.run(words)
            .code(1)
            .stderr(predicates::str::contains(message));
    }
}

/// A kernel's block, with more fields if any.
fn block(name: &str, vgprs: impl std::fmt::Display, fields: &str) -> String {
    format!(
        ".amdhsa_kernel {name}\n.amdhsa_next_free_vgpr {vgprs}\n.amdhsa_next_free_sgpr 16\n{fields}\n.end_amdhsa_kernel\n"
    )
}

/// A metadata block for one kernel, with these keys in flow style.
fn metadata(name: &str, keys: &str) -> String {
    format!(
        ".amdgpu_metadata\namdhsa.kernels:\n- {{ .symbol: {name}.kd, {keys} }}\n.end_amdgpu_metadata\n"
    )
}

const GFX908: &str = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx908\"\n";
