//! `rocsparse-bench-execute` and `--slurm`, through the real binaries and a stand-in.

mod slurm;
mod split;
#[path = "../support/mod.rs"]
mod support;
mod whole;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};
use tempfile::TempDir;

use support::Files;

const EXECUTE: &str = env!("CARGO_BIN_EXE_rocsparse-bench-execute");
const STAND_IN: &str = include_str!("../../docs/examples/rocsparse/build/rocsparse-bench");
const SWEEP: &str =
    "-f csrmv -d $dev --precision s d --bench-x --rocalution ${ROCSPARSE_BENCH_DATA_DIR}/*.csr";

/// The interpreter itself, since a version manager's `python3` is slow to start.
static PYTHON: LazyLock<String> = LazyLock::new(|| {
    let ask = ["-c", "import sys; print(sys.executable)"];
    Ran::of(Command::new("python3").args(ask), 0)
        .stdout
        .trim()
        .into()
});

/// A folder with the stand-in, three matrices in `data`, and `case.json`.
struct Project(TempDir);

impl Files for Project {
    fn root(&self) -> &std::path::Path {
        self.0.path()
    }
}

struct Ran {
    stdout: String,
    stderr: String,
}

impl Ran {
    #[track_caller]
    fn of(command: &mut Command, code: i32) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(code), "{stdout}\n{stderr}");
        Self { stdout, stderr }
    }

    #[track_caller]
    fn says(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "{}", self.stderr);
        self
    }
}

impl Project {
    fn new(cmdlines: &[&str]) -> Self {
        let project = Self(TempDir::new().unwrap());
        project.add_build(".");
        project.add_case("case.json", cmdlines);
        for (name, rows) in [("a", 1000), ("b", 20_000), ("c", 300_000)] {
            project.write(&format!("data/{name}.csr"), format!("rows {rows}\n"));
        }
        project
    }

    fn add_build(&self, folder: &str) {
        let (_, code) = STAND_IN.split_once('\n').unwrap();
        self.add_program(
            &format!("{folder}/rocsparse-bench"),
            &format!("#!{} -IS\n{code}", *PYTHON),
        );
    }

    /// Another process writes it: a thread's fork would hold our descriptor, and make it busy.
    fn add_program(&self, name: &str, text: &str) {
        self.write(&format!("{name}.text"), text);
        Ran::of(
            self.command("cp", "").args([&format!("{name}.text"), name]),
            0,
        );
        fs::set_permissions(self.path(name), Permissions::from_mode(0o755)).unwrap();
    }

    fn add_case(&self, name: &str, cmdlines: &[&str]) {
        self.write(name, format!("{:#}", json!({ "cmdlines": cmdlines })));
    }

    /// Removes a result file, and returns it without its date.
    #[track_caller]
    fn take_result(&self, name: &str) -> Value {
        let mut file: Value = serde_json::from_str(&self.read(name)).unwrap();
        fs::remove_file(self.path(name)).unwrap();
        assert!(file["date"].take().is_string());
        file
    }

    /// Removes the stand-in's log, and returns the process, GPU and arguments of each sample.
    fn take_log(&self) -> Vec<[String; 3]> {
        let log = self.read("log");
        self.write("log", "");
        let fields = |line: &str| line.splitn(3, '\t').map(String::from).collect::<Vec<_>>();
        log.lines()
            .map(|line| fields(line).try_into().unwrap())
            .collect()
    }

    fn command(&self, program: &str, args: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).args(args.split_whitespace());
        command
            .env("ROCSPARSE_BENCH_DATA_DIR", "data")
            .env("STAND_IN_LOG", self.path("log"));
        for name in [
            "ROCR_VISIBLE_DEVICES",
            "HIP_VISIBLE_DEVICES",
            "CUDA_VISIBLE_DEVICES",
            "GPU_DEVICE_ORDINAL",
            "SLURM_ARRAY_TASK_ID",
        ] {
            command.env_remove(name);
        }
        // Programs that a test adds here come first.
        let path = std::env::var("PATH").unwrap();
        command.env("PATH", format!("{}:{path}", self.path("bin").display()));
        command
    }

    #[track_caller]
    fn run(&self, args: &str, code: i32) -> Ran {
        Ran::of(&mut self.command(EXECUTE, args), code)
    }
}
