//! `mlir-mbr` on the corpus, and against a real LNT server.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::Suite;
use crate::workspace::{self, installed};

/// Python 3.12 with LNT and NumPy.
const LNT_PYTHON: &str = "lnt/bin/python";
/// Python 3.14, for the cases with new syntax.
const NEW_PYTHON: &str = "new_python/bin/python";

pub fn check(suite: &Suite) {
    suite.check_corpus("mbr --list", |suite| {
        each_case(suite, "discovery", check_listing)
    });
    suite.check_corpus("mbr runs", |suite| each_case(suite, "run", check_run));
    suite.check_corpus("mbr report", check_sample_report);
    suite.check("mbr to LNT", check_lnt);
}

struct Case<'a> {
    suite: &'a Suite<'a>,
    name: &'a str,
    expected: &'a Value,
}

impl Case<'_> {
    fn run(&self, python: &Path, flags: &[&str]) -> Result<Output> {
        let folder = self
            .suite
            .material
            .shared(&format!("corpus/mbr/cases/{}", self.name))?;
        let mut command = mbr(self.suite, python);
        command
            .current_dir(folder)
            .args(flags)
            .args(self.texts("flags"));
        Ok(command
            .arg(self.expected["argument"].as_str().unwrap_or("."))
            .output()?)
    }

    fn texts(&self, key: &str) -> Vec<&str> {
        self.expected[key]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .collect()
    }
}

fn mbr(suite: &Suite, python: &Path) -> Command {
    let mut command = suite.binaries.command("mlir-mbr");
    command
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .arg("--python")
        .arg(python);
    command
}

fn each_case(suite: &Suite, part: &str, check: fn(&Case) -> Result<()>) -> Result<String> {
    let all = read_json(&suite.material.shared("corpus/mbr/expected.json")?)?;
    let cases = all[part]
        .as_object()
        .filter(|cases| !cases.is_empty())
        .context("no cases")?;
    let failures: Vec<_> = (cases.iter())
        .filter_map(|(name, expected)| {
            Some(format!(
                "{name}: {:#}",
                check(&Case {
                    suite,
                    name,
                    expected
                })
                .err()?
            ))
        })
        .collect();
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(format!("{} cases are right", cases.len()))
}

fn read_json(path: &Path) -> Result<Value> {
    Ok(serde_json::from_slice(&std::fs::read(path)?)?)
}

fn check_listing(case: &Case) -> Result<()> {
    let (right, broken) = (case.texts("right"), case.texts("broken"));
    let code = i32::from(!broken.is_empty() || case.expected["right_is_error"] == true);
    let is_right = |output: Output| {
        let (stdout, stderr) = (
            str::from_utf8(&output.stdout)?,
            str::from_utf8(&output.stderr)?,
        );
        let mut told = broken.iter().copied().chain(case.texts("notice"));
        ensure!(
            stdout.lines().eq(right.iter().copied())
                && output.status.code() == Some(code)
                && told.all(|name| stderr.contains(name)),
            "{output:?}"
        );
        Ok(())
    };
    let python = installed(if case.expected["min_python"].is_null() {
        LNT_PYTHON
    } else {
        NEW_PYTHON
    })?;
    let no_python = Path::new("/no/python");
    is_right(case.run(&python, &["--list=import"])?).context("--list=import")?;
    match case.expected["static"].as_str() {
        Some("exact" | "error") => {
            is_right(case.run(no_python, &["--list"])?).context("--list")?;
            is_right(case.run(no_python, &["--list=static"])?).context("--list=static")
        }
        Some("invisible") => Ok(()),
        class => {
            let text = String::from_utf8(case.run(no_python, &["--list=static"])?.stdout)?;
            let (marked, certain): (Vec<_>, Vec<_>) =
                text.lines().partition(|line| line.ends_with(')'));
            let is_shown = |name: &&str| {
                certain.contains(name) || marked.contains(&&*format!("{name}  (possible)"))
            };
            let is_open = text.contains("::*");
            ensure!(
                !marked.is_empty() && is_open == (class == Some("open")),
                "--list=static: {text}"
            );
            ensure!(
                certain.iter().all(|name| right.contains(name)),
                "--list=static: {text}"
            );
            ensure!(
                is_open || right.iter().all(is_shown),
                "--list=static: {text}"
            );
            is_right(case.run(&python, &["--list"])?).context("--list")
        }
    }
}

const TO_STDOUT: [&str; 5] = [
    "--machine",
    "example-x86_64",
    "--revision",
    "1234",
    "--result-stdout",
];

fn check_run(case: &Case) -> Result<()> {
    // The corpus gives its right answers in prose. These are the samples of each test; 0 is a failure.
    let right: &[usize] = match (
        case.name,
        case.expected["right"].as_str().unwrap_or_default(),
    ) {
        (_, text)
            if text.starts_with("benchmark_a fails")
                || text.starts_with("benchmark_a times out") =>
        {
            &[0, 4]
        }
        ("run_stop_on_error_false", _) => &[0, 4],
        ("run_stop_on_error_true", _) => &[0],
        ("run_list_pair" | "run_compiler_returns_none" | "run_prints" | "run_state_leak", _) => {
            &[2, 4]
        }
        ("run_zero_result", _) => &[1_000_000, 4],
        ("run_basic" | "run_float_result" | "run_numpy_int" | "run_lazy_sibling_import", _) => {
            &[4, 4]
        }
        ("run_setup_returns_config_object", _) => &[4, 4],
        (_, text) => bail!("no check for: {text}"),
    };
    let timeout = if case.name == "run_runner_hangs" {
        "3"
    } else {
        "60"
    };
    let output = case.run(
        &installed(LNT_PYTHON)?,
        &[&TO_STDOUT[..], &["--timeout", timeout]].concat(),
    )?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    let report: Value =
        serde_json::from_slice(&output.stdout).with_context(|| stderr.to_string())?;
    let tests = report["tests"].as_array().context("no tests")?;
    let samples: Vec<_> = tests
        .iter()
        .map(|test| test["execution_time"].as_array().map_or(0, Vec::len))
        .collect();
    ensure!(
        samples == right,
        "samples {samples:?}, not {right:?}: {stderr}"
    );
    let fails = right[0] == 0;
    ensure!(
        output.status.code() == Some(fails.into()),
        "{}",
        output.status
    );
    ensure!((tests[0]["execution_status"] == 1) == fails, "{}", tests[0]);
    ensure!(
        stderr.contains("benchmark_x:benchmark_a failed: ") == fails,
        "{stderr}"
    );
    Ok(())
}

/// Line for line, but for the two times of the run and the one compile time.
fn check_sample_report(suite: &Suite) -> Result<String> {
    let sample =
        std::fs::read_to_string(suite.material.shared("corpus/mbr/lnt_report_sample.json")?)?;
    let case = Case {
        suite,
        name: "run_basic",
        expected: &Value::Null,
    };
    let ours = String::from_utf8(case.run(&installed(LNT_PYTHON)?, &TO_STDOUT)?.stdout)?;
    let steady = |line: &str| match line.split_once("_time\": ") {
        Some((key, value)) if value.len() > 2 => key.to_owned(),
        _ => line.to_owned(),
    };
    ensure!(
        ours.lines().map(steady).eq(sample.lines().map(steady)),
        "{ours}"
    );
    Ok(format!(
        "{} lines match the original's",
        ours.lines().count()
    ))
}

const BENCHMARKS: &str = "
def benchmark_é():
    return (lambda: 3), lambda n: n * 100_000_000
def benchmark_no_compile():
    return (lambda: 1 / 0), None
def benchmark_no_run():
    return None, lambda: None
";

const STORED_SAMPLES: &str = "
import json, sqlite3, sys
rows = sqlite3.connect(sys.argv[1]).execute('''
    select Name, count(execution_time), max(compile_status), max(execution_status)
    from NT_Sample join NT_Test on TestID = NT_Test.ID group by Name order by Name''')
print(json.dumps(rows.fetchall()))
";

fn check_lnt(suite: &Suite) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let (python, instance) = (installed(LNT_PYTHON)?, scratch.path().join("instance"));
    for folder in ["suite/p", "suite/q"].map(|folder| scratch.path().join(folder)) {
        std::fs::create_dir_all(&folder)?;
        std::fs::write(
            folder.join("benchmark_same.py"),
            "benchmark_a = lambda: (None, lambda: 1_000_000)",
        )?;
    }
    std::fs::write(scratch.path().join("suite/benchmark_x.py"), BENCHMARKS)?;
    let server = Server::start(&instance)?;
    let post = |revision: &str, path: &str| {
        let url = format!(
            "http://127.0.0.1:{}/db_default/v4/nts/submitRun",
            server.port
        );
        let flags = [
            "--machine",
            "m",
            "--revision",
            revision,
            "--url",
            &url,
            path,
        ];
        let output = mbr(suite, &python)
            .current_dir(&scratch)
            .args(flags)
            .output()?;
        anyhow::Ok((output.status.code(), String::from_utf8(output.stderr)?, url))
    };

    let (code, stderr, _) = post("1", "suite")?;
    ensure!(
        code == Some(1) && !stderr.contains("cannot post"),
        "{stderr}"
    );
    let mut query = Command::new(&python);
    query
        .args(["-c", STORED_SAMPLES])
        .arg(instance.join("data/lnt.db"));
    let stored: Value = serde_json::from_str(&workspace::stdout(&mut query, 0)?)?;
    let expected = json!([
        ["benchmark_x:benchmark_no_compile", 0, 1, 1],
        ["benchmark_x:benchmark_no_run", 0, null, 1],
        ["benchmark_x:benchmark_é", 4, null, null],
        ["p/benchmark_same:benchmark_a", 1000, null, null],
        ["q/benchmark_same:benchmark_a", 1000, null, null],
    ]);
    ensure!(stored == expected, "LNT stored {stored}");

    let (code, stderr, _) = post("2", "suite/p")?;
    ensure!(code == Some(0), "{stderr}");
    let (code, stderr, url) = post("2", "suite/p")?;
    ensure!(
        code == Some(1)
            && stderr.contains("Duplicate submission")
            && stderr.contains("lnt-report-1.json"),
        "{stderr}"
    );
    let mut resend = Command::new(installed("lnt/bin/lnt")?);
    resend
        .current_dir(&scratch)
        .args(["submit", "--merge", "replace", &url, "lnt-report-1.json"]);
    workspace::stdout(resend.env("no_proxy", "127.0.0.1"), 0)?;
    Ok(
        "times and statuses are stored; a refused report is saved, and `lnt submit` takes it"
            .into(),
    )
}

/// LNT on loopback, until it is dropped.
struct Server {
    process: Child,
    port: u16,
}

impl Server {
    fn start(instance: &Path) -> Result<Self> {
        let lnt = installed("lnt/bin/lnt")?;
        workspace::stdout(Command::new(&lnt).arg("create").arg(instance), 0)?;
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?
            .local_addr()?
            .port();
        let mut command = Command::new(&lnt);
        command
            .args([
                "runserver",
                "--hostname",
                "127.0.0.1",
                "--port",
                &port.to_string(),
            ])
            .arg(instance);
        let mut server = Self {
            process: command
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()?,
            port,
        };
        let start = Instant::now();
        while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err() {
            let is_alive = server.process.try_wait()?.is_none();
            ensure!(
                is_alive && start.elapsed() < Duration::from_secs(120),
                "LNT did not start"
            );
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
