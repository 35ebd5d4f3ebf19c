//! The run flags and `--baseline`.

use crate::*;

/// Four benchmarks that log their calls. The third interrupts `mlir-mbr` if the file `stop` exists.
const LOGGING: &str = "
import os, time
def make(n):
    def benchmark():
        if n == 2 and os.path.exists('stop'):
            os.kill(os.getppid(), 2)
            time.sleep(600)
        print(n, end='', file=open('calls', 'a'))
        return None, lambda: 10**9 // (n + 1) + 1
    return benchmark
benchmark_0, benchmark_1, benchmark_2, benchmark_3 = map(make, range(4))
";

#[test]
fn resuming_and_sharding_give_the_same_report() {
    let (whole, _) = Scratch::of(&[("benchmark_x.py", LOGGING)]).report(&["."], 0);
    assert_eq!(summary(&whole).len(), 4);

    let project = Scratch::of(&[("benchmark_x.py", LOGGING), ("stop", "")]);
    project
        .run(&[&REPORT[..], &["-o", "out", "."]].concat())
        .exits(130)
        .prints_only("");
    fs::remove_file(project.path("stop")).unwrap();
    assert_eq!(project.report(&["-o", "out", "--resume", "."], 0).0, whole);
    assert_eq!(project.read("calls"), "0123");

    for shard in ["1/2", "2/2"] {
        project
            .run(&[&REPORT[..], &["-o", "shards", "--shard", shard, "."]].concat())
            .exits(0)
            .prints_only("");
    }
    assert_eq!(project.read("calls").len(), 8);
    assert_eq!(
        project.report(&["-o", "shards", "--resume", "."], 0).0,
        whole
    );
    assert_eq!(project.read("calls").len(), 8);

    project.write("benchmark_x.py", format!("{LOGGING}# edited"));
    project
        .run(&[&REPORT[..], &["-o", "out", "--resume", "."]].concat())
        .exits(1)
        .prints_only("");
}

#[test]
fn a_first_call_that_compiles_hides_no_regression() {
    let lazy = "
import os
def benchmark_x():
    times = iter([5 * 10**9])
    return None, lambda: next(times, int(os.environ['COST']) * 10**8)
";
    let sides = ["--baseline", "COST=1 python3", "--python", "COST=3 python3"];
    let project = Scratch::of(&[("benchmark_x.py", lazy)]);
    project
        .run(&[&sides[..], &["."]].concat())
        .exits(3)
        .prints("+200.0%");
}

#[test]
fn rounds_add_samples_and_a_dry_run_takes_none() {
    let project = Scratch::of(&[("benchmark_x.py", LOGGING)]);
    project
        .run(&["--dry-run", "."])
        .exits(0)
        .prints("benchmark_x.py benchmark_3");
    assert_eq!(project.read("calls"), "");
    assert_eq!(
        summary(&project.report(&["--rounds", "3", ".::benchmark_1"], 0).0),
        ["benchmark_x:benchmark_1=6"]
    );
}

#[test]
fn a_baseline_gives_verdicts() {
    let source = "
import os, random
new = 'NEW' in os.environ
def taking(time):
    return lambda: (None, lambda: int(time * random.uniform(1, 1.001)))
benchmark_same = taking(1e9)
benchmark_slower = taking(2e9 if new else 1e9)
globals()['benchmark_new' if new else 'benchmark_gone'] = taking(1e9)
";
    let project = Scratch::of(&[
        ("benchmark_x.py", source),
        (
            "benchmark_y.py",
            &format!("import os\nassert 'NEW' not in os.environ\n{GOOD}"),
        ),
    ]);
    let candidate = format!("NEW=1 '{}'", *PYTHON);
    let compare = |path| {
        project.run(&[
            "--baseline",
            &PYTHON,
            "--python",
            &candidate,
            "--format",
            "json",
            path,
        ])
    };
    let verdicts = json(&compare(".").exits(3));
    let mut verdicts: Vec<_> = (verdicts.as_array().unwrap().iter())
        .map(|row| {
            format!(
                "{} {}",
                row["case"].as_str().unwrap(),
                row["verdict"].as_str().unwrap()
            )
        })
        .collect();
    verdicts.sort();
    assert_eq!(
        verdicts,
        [
            "benchmark_x:benchmark_gone missing",
            "benchmark_x:benchmark_new new",
            "benchmark_x:benchmark_same unchanged",
            "benchmark_x:benchmark_slower regressed",
            "benchmark_y:benchmark_ok failed",
        ]
    );
    compare("benchmark_x.py::benchmark_same").exits(0);
}
