//! `--list`.

use predicates::str::contains;
use serde_json::json;

use crate::support::Files;
use crate::*;

/// Leaves a trace when it is imported.
const TRACE: &str = "print('noise', __name__, file=open('imported', 'a')); print('noise')\n";

fn mixed() -> Project {
    Project::new(&[
        ("benchmark_a.py", &format!("{TRACE}{GOOD}")),
        (
            "sub/benchmark_b.py",
            &format!("{TRACE}import functools\n@functools.lru_cache\ndef benchmark_c(): 0\n{GOOD}"),
        ),
        (
            "sub/benchmark_c.py",
            &format!("{TRACE}globals()['benchmark_n'] = lambda: 0"),
        ),
    ])
}

#[test]
fn each_mode_imports_what_it_must() {
    let exact = "benchmark_a.py::benchmark_ok\nsub/benchmark_b.py::benchmark_ok\nsub/benchmark_c.py::benchmark_n\n";
    for (flag, imported) in [("--list", "bc"), ("--list=import", "abc")] {
        let project = mixed();
        project
            .run(&[flag, "."])
            .success()
            .stdout(exact)
            .stderr(contains("benchmark_b.py::benchmark_c is left out"));
        let expected: String = imported
            .chars()
            .map(|name| format!("noise benchmark_{name}\n"))
            .collect();
        assert_eq!(project.read("imported"), expected);
    }
}

#[test]
fn static_marks_what_is_uncertain() {
    let project = mixed();
    project
        .run(&["--list=static", "--python", "/no/python", "./sub/"])
        .success()
        .stdout(
            "sub/benchmark_b.py::benchmark_c  (possible)\nsub/benchmark_b.py::benchmark_ok\n\
         sub/benchmark_c.py::*  (may add names: line 2 has access to the module's namespace)\n",
        );
    assert_eq!(
        json(&project.run(&["--list=static", "--format=json", ".::benchmark_c"])),
        json!([
            {"file": "sub/benchmark_b.py", "function": "benchmark_c", "certain": false},
            {"file": "sub/benchmark_c.py", "function": null, "certain": false},
        ])
    );
}

#[test]
fn a_broken_file_hides_no_other() {
    let project = Project::new(&[
        ("benchmark_1.py", "\ndef ("),
        ("benchmark_2.py", "\nimport missing"),
        ("benchmark_3.py", "import os; os._exit(0)"),
        ("benchmark_4.py", "import time; time.sleep(600)"),
        (
            "benchmark_5.py",
            "import os; os.kill(os.getppid(), 9); os._exit(0)",
        ),
        ("benchmark_6.py", GOOD),
    ]);
    project
        .run(&["--list=import", "--timeout", "2", "."])
        .code(1)
        .stdout("benchmark_6.py::benchmark_ok\n")
        .stderr(contains("benchmark_1.py:2: not valid Python"))
        .stderr(contains("benchmark_2.py:2: ModuleNotFoundError"))
        .stderr(contains("benchmark_3.py: exited with code 0"))
        .stderr(contains("benchmark_4.py: timed out after 2 s"))
        .stderr(contains("benchmark_5.py: killed"));
}

#[test]
fn prefixes_come_from_flags_then_config() {
    let project = Project::new(&[
        (
            "s/config.ini",
            "[discovery]\nfilename_prefix = perf_\nfunction_prefix = time_",
        ),
        ("other.ini", "[discovery]\nfilename_prefix = perf_"),
        ("bad.ini", "[stats]\nmax_number_of_measurements = many"),
        (
            "s/perf_a.py",
            &format!("def time_a(): 0\ndef x_a(): 0\n{GOOD}"),
        ),
    ]);
    project
        .run(&["--list", "s"])
        .stdout("s/perf_a.py::time_a\n");
    project
        .run(&["--list", "s/perf_a.py::"])
        .stdout("s/perf_a.py::time_a\n");
    project
        .run(&["--list", "--function-prefix", "x_", "s"])
        .stdout("s/perf_a.py::x_a\n");
    project
        .run(&["--list", "--config", "other.ini", "s"])
        .stdout("s/perf_a.py::benchmark_ok\n");
    project
        .run(&["--list", "--config", "bad.ini", "s"])
        .code(1)
        .stderr(contains("bad.ini:2:"));
    project
        .run(&["--list", "--config", "none.ini", "s"])
        .code(1)
        .stderr(contains("none.ini"));
}

#[test]
fn wrong_selections_and_pythons_are_errors() {
    let project = Project::new(&[("benchmark_a.py", GOOD)]);
    project
        .run(&["--list", ".::benchmark_no"])
        .code(1)
        .stderr(contains("no benchmark named benchmark_no"));
    project
        .run(&["--list", ".::a::b"])
        .code(1)
        .stderr(contains("expected PATH or PATH::FUNCTION"));
    project
        .run(&["--list", "missing"])
        .code(1)
        .stderr(contains("missing"));
    project
        .run(&["--list=import", "--python", "true", "."])
        .code(1)
        .stderr(contains("`true` is not Python"));
}

#[test]
fn very_deep_python_is_refused_under_a_memory_cap() {
    let project = Project::new(&[("benchmark_z.py", GOOD)]);
    let pieces = ["(", "-", "a+", "a.", "lambda: ", "1 if a else "];
    for (number, piece) in pieces.iter().enumerate() {
        project.write(
            &format!("benchmark_{number}.py"),
            format!("\nx = {}1", piece.repeat(1_000_000)),
        );
    }
    fs::File::create(project.path("benchmark_huge.py"))
        .unwrap()
        .set_len(1 << 30)
        .unwrap();
    let mut capped = Command::new("sh");
    capped
        .current_dir(&project.0)
        .args(["-c", "ulimit -v 200000; exec \"$0\" --list .", MBR]);
    let ran = capped
        .assert()
        .code(1)
        .stdout("benchmark_z.py::benchmark_ok\n");
    assert_eq!(
        stderr(&ran).matches(".py:2: nested too deeply").count(),
        pieces.len()
    );
    ran.stderr(contains(
        "benchmark_huge.py: the file is larger than the limit of 16 MiB",
    ));
}
