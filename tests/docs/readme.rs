//! The README's commands, on stand-ins for the programs that they name.

use crate::console::{self, Example, USE_STAND_INS};
use crate::read;
use crate::support::{PYTHON, Scratch, assert_has, documented};

const GOOGLE_BENCHMARK: &str = include_str!("../data/run/google_benchmark.py");
const CRITERION: &str = include_str!("../data/run/criterion.py");

/// A folder in which `old/bench` and `new/bench` give these arguments to a framework's stand-in.
fn builds(stand_in: &str, old: &str, new: &str) -> Scratch {
    let scratch = Scratch::new().with("stand_in.py", stand_in);
    for (build, cases) in [("old", old), ("new", new)] {
        let script = format!("#!/bin/sh\nexec {} stand_in.py {cases} \"$@\"\n", *PYTHON);
        scratch.write_program(&format!("{build}/bench"), &script);
    }
    scratch
}

#[test]
fn the_opening_shows_what_a_run_prints() {
    let cases = |chase: u32| {
        let steady = "kernel/dot/real_time=9 kernel/gemv/real_time=9 kernel/other=9";
        format!("1.9 kernel/chase/real_time={chase}/{chase} {steady}")
    };
    let scratch = builds(GOOGLE_BENCHMARK, &cases(100), &cases(112));
    let page = read("README.md").replacen("```text", "```console", 1);
    let mut opening = console::examples(&page).remove(0);
    opening.command += " # exits 3";
    let faults = console::faults(&scratch, &[Example::with_any_figures(opening)]);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_slower_build_is_caught_and_reported() {
    let scratch = builds(GOOGLE_BENCHMARK, "1.9 sum=10", "1.9 sum=12");
    let [run, report] = &*documented("README.md", "old/bench") else {
        panic!("a run and a report are expected");
    };
    scratch.shell(run).exits(3).prints("regressed");
    scratch.shell(report).exits(0);
    assert_has(&scratch.read("report.html"), "sum");
}

#[test]
fn each_task_of_the_table_reaches_its_answer() {
    let scratch = builds(CRITERION, "sum/sse/8=50", "sum/sse/8=60");
    let [quick, slow] = ["0.01", "0.03"].map(|time| format!("#!/bin/sh\nexec sleep {time}\n"));
    for program in ["app", "gemm"] {
        scratch.write_program(&format!("old/{program}"), &quick);
        scratch.write_program(&format!("new/{program}"), &slow);
    }
    scratch.write_program("box", include_str!("../data/run/far_shell.sh"));
    scratch.write_program("bin/ssh", "#!/bin/sh\nshift\nexec ./box \"$@\"\n");
    scratch.write_program("bin/make", "#!/bin/sh\ncp source \"$1\"\n");
    scratch.write("results/a.json", read("docs/examples/verdicts/base.json"));
    let commit = "git add source && git -c user.name=a -c user.email=a@example.com commit -qm";
    scratch.write(".gitignore", "/*\n!/source\n");
    scratch
        .shell(&format!(
            "export GIT_CONFIG_GLOBAL=/dev/null && git init -qb main &&
             cp old/app source && {commit} Quick && git tag v1.2 && git checkout -qb topic &&
             cp new/app source && {commit} Slow"
        ))
        .exits(0);

    let page = read("README.md");
    let tasks = page.lines().filter_map(|row| {
        let (_, command) = row.strip_suffix("` |")?.rsplit_once("| `")?;
        command.starts_with("benchforge ").then_some(command)
    });
    let mut count = 0;
    for task in tasks {
        let ran = scratch.shell(&format!("{USE_STAND_INS}; {task}"));
        // Most of them go by a real clock, so any conclusion will do, but no error.
        let (code, output) = (ran.code, ran.stdout + &ran.stderr);
        assert!(matches!(code, Some(0 | 3 | 4)), "{task}: {output}");
        count += 1;
    }
    assert_eq!(count, 7, "the table's tasks were not found");
}
