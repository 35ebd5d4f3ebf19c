//! The compiler/runner protocol and the report.

use serde_json::json;

use crate::*;

#[test]
fn the_report_has_the_originals_shape() {
    let source = "print('noise')\nimport os\ndef benchmark_é():\n os.write(1, b'raw')\n return lambda: 3, lambda n: n * 100_000_000\n";
    let ran = Scratch::of(&[("benchmark_x.py", &format!("{source}{GOOD}"))])
        .run(&[&REPORT[..], &["."]].concat());
    let ran = ran.exits(0);
    let report = json(&ran);
    assert!(
        ran.stdout
            .starts_with("{\n    \"format_version\": \"2\",\n")
            && ran.stdout.is_ascii()
    );
    assert!(ran.stderr.contains("noise") && ran.stderr.contains("raw"));
    assert_eq!(
        (
            &report["machine"]["name"],
            &report["run"]["llvm_project_revision"]
        ),
        (&json!("m"), &json!("7"))
    );
    let [start, end] = ["start_time", "end_time"].map(|key| report["run"][key].as_str().unwrap());
    assert!(start < end && start.len() == "2027-01-02T07:08:22.430189".len());
    let tests = &report["tests"];
    assert_eq!(
        tests[0],
        json!({"name": "benchmark_x:benchmark_ok", "compile_time": 0, "execution_time": [0.5, 0.5]})
    );
    assert_eq!(summary(tests)[1], "benchmark_x:benchmark_é=4");
    assert!(tests[1]["compile_time"].as_f64().unwrap() > 0.0);
}

#[test]
fn each_failure_stands_alone_with_its_cause() {
    let failures = [
        ("None", "must return (compiler, runner)"),
        (
            "(lambda: 1 / 0, None)",
            "benchmark_x.py:3: ZeroDivisionError",
        ),
        ("(lambda: os.abort(), None)", "(SIGABRT) in the compiler"),
        ("(None, lambda: sys.exit(0))", "SystemExit: 0"),
        (
            "(None, lambda: os._exit(0))",
            "exited with code 0 in the runner",
        ),
        ("(None, [1, 1].pop)", "IndexError"),
        ("(None, lambda: None)", "returned None"),
        ("(None, lambda: True)", "returned True"),
        ("(None, lambda: -1)", "returned -1"),
        ("(None, lambda: 0.25)", "returned 0.25"),
        (
            "(None, lambda: 10**30)",
            "returned 1000000000000000000000000000000",
        ),
    ];
    let lines: String = ('a'..)
        .zip(failures)
        .map(|(name, (made, _))| format!("benchmark_{name} = lambda: {made}\n"))
        .collect();
    let (tests, stderr) =
        Scratch::of(&[("benchmark_x.py", &format!("import os, sys\n{lines}{GOOD}"))])
            .report(&["."], 1);
    let errors: Vec<_> = stderr
        .lines()
        .filter(|line| line.starts_with("error: "))
        .collect();
    for (index, (_, cause)) in failures.iter().enumerate() {
        assert!(errors[index].contains(cause), "{}", errors[index]);
        assert!(summary(&tests)[index].ends_with("=failed"));
        assert_eq!(tests[index]["compile_status"] == 1, matches!(index, 1 | 2));
    }
    assert_eq!(
        summary(&tests)[failures.len()],
        "benchmark_x:benchmark_ok=2"
    );
}

#[test]
fn other_integers_and_shapes_are_taken_and_no_state_leaks() {
    let source = "
import types
class Integer:
    def __index__(self): return 500_000_000
calls = []
def benchmark_a():
    calls.append(1)
    return [None, Integer]
def benchmark_b():
    assert not calls
    return types.SimpleNamespace(runner=lambda: 2.5e8, compiler=None)
";
    let (tests, _) = Scratch::of(&[("benchmark_x.py", source)]).report(&["."], 0);
    assert_eq!(
        summary(&tests),
        ["benchmark_x:benchmark_a=2", "benchmark_x:benchmark_b=4"]
    );
}

#[test]
fn a_hang_times_out_and_stop_on_error_reads_its_value() {
    let project = Scratch::of(&[
        (
            "benchmark_hang.py",
            "import time\nbenchmark_a = lambda: (None, lambda: time.sleep(600))",
        ),
        (
            "benchmark_x.py",
            &format!("benchmark_a = lambda: None\n{GOOD}"),
        ),
    ]);
    let (tests, stderr) = project.report(&["--timeout", "2", "benchmark_hang.py"], 1);
    assert!(
        summary(&tests) == ["benchmark_hang:benchmark_a=failed"]
            && stderr.contains("timed out after 2 s in the runner")
    );
    for (value, tests) in [("1", 1), ("True", 1), ("False", 2), ("", 2)] {
        assert_eq!(
            summary(
                &project
                    .report(&["--stop_on_error", value, "benchmark_x.py"], 1)
                    .0
            )
            .len(),
            tests
        );
    }
}

#[test]
fn sampling_stops_at_the_first_limit() {
    for (nanoseconds, setting, samples, warning) in [
        (1, "max_number_of_measurements = 3", 3, ""),
        (10, "max_time_for_a_benchmark_ns = 45", 5, ""),
        (
            0,
            "max_wall_time_for_a_benchmark_ns = 1",
            1,
            "stopped at the wall-time limit",
        ),
        (
            0,
            "max_wall_time_for_a_benchmark_ns = 1e12",
            1_000_000,
            "stopped at the limit of 1000000 samples",
        ),
    ] {
        let project = Scratch::of(&[
            ("config.ini", &format!("[stats]\n{setting}")),
            (
                "benchmark_x.py",
                &format!("benchmark_a = lambda: (None, lambda: {nanoseconds})"),
            ),
        ]);
        let (tests, stderr) = project.report(&["."], 0);
        assert_eq!(
            summary(&tests),
            [format!("benchmark_x:benchmark_a={samples}")]
        );
        assert!(
            stderr.contains(warning) && stderr.contains("warning") != warning.is_empty(),
            "{stderr}"
        );
    }
}

#[test]
fn every_file_is_imported_from_its_own_place() {
    let lazy = "def benchmark_a():\n import helper\n return None, lambda: helper.N";
    let relative = "from ..helper import N\nbenchmark_a = lambda: (None, lambda: N)";
    let project = Scratch::of(&[
        ("s/benchmark_broken.py", "def ("),
        ("s/benchmark_fails.py", &format!("{GOOD}import missing")),
        (
            "s/benchmark_open.py",
            &format!("from missing import *\n{GOOD}"),
        ),
        ("s/benchmark_v1.2.py", GOOD),
        (
            "s/p/__init__.py",
            "raise ImportError('not needed without a relative import')",
        ),
        ("s/p/benchmark_x.py", &format!("{GOOD}{lazy}")),
        ("s/p/helper.py", "N = 10**9"),
        ("s/q/benchmark_x.py", lazy),
        ("s/q/helper.py", "N = 250_000_000"),
        ("s/time/helper.py", "N = 200_000_000"),
        ("s/time/sub dir/benchmark_y.py", relative),
        (
            "random.py",
            &format!("import random\nrandom.seed(1)\n{GOOD}"),
        ),
        (
            "operator.py",
            "raise ImportError('the working folder shadows the library')",
        ),
    ]);
    assert_eq!(
        summary(&project.report(&["./s"], 1).0),
        [
            "benchmark_broken=failed",
            "benchmark_fails:benchmark_ok=failed",
            "benchmark_open=failed",
            "benchmark_open:benchmark_ok=failed",
            "benchmark_v1.2:benchmark_ok=2",
            "p/benchmark_x:benchmark_a=1",
            "benchmark_x:benchmark_ok=2",
            "q/benchmark_x:benchmark_a=4",
            "benchmark_y:benchmark_a=5",
        ]
    );
    assert_eq!(
        summary(&project.report(&["random.py"], 0).0),
        ["random:benchmark_ok=2"]
    );
}

#[test]
fn a_benchmark_can_spawn_python_processes() {
    let source = "
import multiprocessing, os, sys
def half(n): return n // 2
def benchmark_a():
    with multiprocessing.get_context('spawn').Pool(1) as pool:
        time = pool.apply(half, (10**9,))
    os.waitpid(os.fork() or sys.exit(), 0)
    return None, lambda: time
";
    let (tests, _) =
        Scratch::of(&[("benchmark_x.py", source)]).report(&["--timeout", "60", "."], 0);
    assert_eq!(summary(&tests), ["benchmark_x:benchmark_a=2"]);
}

#[test]
fn the_originals_flag_prefixes_work() {
    let project = Scratch::of(&[("benchmark_x.py", GOOD)]);
    for flags in [
        "--m m --rev 7 --s 0 --n --res",
        "--mach=m --revi=7 --no- --resu --u http://127.0.0.1:1/",
    ] {
        let words: Vec<_> = flags.split(' ').chain(["."]).collect();
        assert_eq!(
            summary(&json(&project.run(&words).exits(0))["tests"]).len(),
            1
        );
    }
    project.run(&["--result-stdout", "."]).exits(2);
    project
        .run(&[&REPORT[..], &["--url", "localhost:8000", "."]].concat())
        .exits(2);
}

#[test]
fn the_worker_adds_no_warnings_of_its_own() {
    let project = Scratch::of(&[("benchmark_x.py", GOOD)]);
    let mut command = project.command(&[&REPORT[..], &["."]].concat());
    let said = Ran::of(command.env("PYTHONDEVMODE", "1")).exits(0).stderr;
    assert!(!said.contains("Warning"), "{said}");
}

#[test]
fn a_folder_without_benchmarks_gives_no_report() {
    let scratch = Scratch::new().with("empty/helper.py", "");
    let line = "mlir-mbr --machine m --revision 1 --result-stdout empty";
    scratch.shell(line).exits(1).prints_only("");
}

#[test]
fn a_wrong_url_is_not_quoted() {
    let scratch = Scratch::new().with("empty/helper.py", "");
    let line = "mlir-mbr --machine m --revision 1 --url me:hunter22@127.0.0.1/submitRun empty";
    assert!(!scratch.shell(line).exits(2).stderr.contains("hunter22"));
}
