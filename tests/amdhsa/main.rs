//! `amdhsa-kernels`, end to end.

mod assembly;
mod built;
mod code;
mod diff;
mod find;
mod first_release;
mod limits;
mod lint;
mod list;
mod packages;
mod renames;
#[path = "../support/mod.rs"]
mod support;
mod triton;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use support::{Ran, Scratch};

const BINARY: &str = env!("CARGO_BIN_EXE_amdhsa-kernels");

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/data/amdhsa")
        .join(name)
}

impl Scratch {
    fn with_data(self, name: &str) -> Self {
        self.with(name, fs::read(data(name)).unwrap())
    }

    /// Runs the binary with these words.
    fn run(&self, words: &str) -> Ran {
        Ran::of(self.program(BINARY).args(words.split(' ')))
    }

    #[track_caller]
    fn text(&self, words: &str, exit_code: i32) -> String {
        self.run(words).exits(exit_code).stdout
    }

    #[track_caller]
    fn json(&self, words: &str, exit_code: i32) -> Vec<Value> {
        self.run(&format!("{words} --format json"))
            .exits(exit_code)
            .rows()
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
        self.run(words).exits(1).says(message);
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

/// A file of one kernel for gfx942, with these keys of metadata.
fn gfx942(name: &str, vgprs: u32, keys: &str) -> String {
    GFX908.replace("908", "942")
        + &block(name, vgprs, ".amdhsa_accum_offset 4")
        + &metadata(name, keys)
}
