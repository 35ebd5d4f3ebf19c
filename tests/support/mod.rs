//! What the end-to-end tests share. A suite adds its own shorthands in an `impl Scratch`.

#![allow(dead_code, reason = "each suite uses a part")]

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// The interpreter itself, since a version manager's `python3` is slow to start.
pub static PYTHON: LazyLock<String> = LazyLock::new(|| {
    let ask = ["-c", "import sys; print(sys.executable)"];
    let ran = Ran::of(Command::new("python3").args(ask)).exits(0);
    ran.stdout.trim().into()
});

/// A temporary folder, in which programs run.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn of(files: &[(&str, &str)]) -> Self {
        let add = |scratch: Self, (name, text): &(&str, &str)| scratch.with(name, text);
        files.iter().fold(Self::new(), add)
    }

    pub fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.write(name, bytes);
        self
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Another process makes the file: a thread's fork would hold our descriptor, and keep it busy.
    pub fn write_program(&self, name: &str, text: &str) {
        let plain = format!("{name}.text");
        self.write(&plain, text);
        Ran::of(self.program("install").args([&plain, name])).exits(0);
        fs::remove_file(self.path(&plain)).unwrap();
    }

    /// A file that does not exist reads as empty.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// A program that starts here, finds our binaries first on `PATH`, and is not coloured or
    /// given GPUs by the tester's own environment.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let binaries = Path::new(env!("CARGO_BIN_EXE_benchforge"))
            .parent()
            .unwrap();
        let inherited = std::env::var("PATH").unwrap();
        let mut command = Command::new(program);
        command
            .current_dir(self.root())
            .env("XDG_CACHE_HOME", self.path(".cache"))
            .env("PATH", format!("{}:{inherited}", binaries.display()));
        let settings = "COLUMNS RUST_LOG CLICOLOR_FORCE CUDA_VISIBLE_DEVICES HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES";
        for name in settings.split(' ') {
            command.env_remove(name);
        }
        command
    }

    /// Runs a line of shell.
    pub fn shell(&self, line: &str) -> Ran {
        Ran::of(self.program("sh").args(["-c", line]))
    }
}

/// How a program ended, and what it printed.
pub struct Ran {
    /// `None` after a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self {
            code: output.status.code(),
            stdout,
            stderr,
        }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    /// Expects this on stderr.
    #[track_caller]
    pub fn says(self, part: &str) -> Self {
        assert_has(&self.stderr, part);
        self
    }

    /// Expects this on stdout.
    #[track_caller]
    pub fn prints(self, part: &str) -> Self {
        assert_has(&self.stdout, part);
        self
    }

    /// Expects this, and nothing else, on stdout.
    #[track_caller]
    pub fn prints_only(self, whole: &str) -> Self {
        assert_eq!(self.stdout, whole, "{}", self.stderr);
        self
    }

    /// The array that `--format json` printed.
    #[track_caller]
    pub fn rows(&self) -> Vec<Value> {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// One key of each row.
    #[track_caller]
    pub fn column(&self, key: &str) -> Value {
        self.rows().iter().map(|row| row[key].clone()).collect()
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected\n{part}\nin\n{text}");
}

/// The lines of the `sh` block of a page, such as `docs/run.md`, that has `part` in it.
#[track_caller]
pub fn documented(page: &str, part: &str) -> Vec<String> {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(page)).unwrap();
    let blocks = text.split("```sh\n").skip(1);
    let mut blocks = blocks.filter_map(|rest| rest.split("```").next());
    let block = blocks.find(|block| block.contains(part));
    let block = block.unwrap_or_else(|| panic!("no block of {page} has {part}"));
    block.replace("\\\n", "").lines().map(Into::into).collect()
}

/// Polls for what another process will do. The deadline only turns a hang into a failure.
#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}
