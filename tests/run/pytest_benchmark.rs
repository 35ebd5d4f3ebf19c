//! The `pytest-benchmark` harness on a stand-in, and its JSON. Conformance runs the real pytest.

use serde_json::json;

use crate::{Scratch, verdicts};

const RUN: &str = "run --harness pytest-benchmark --format json -o out";

fn scratch() -> Scratch {
    Scratch::new().with("p.py", include_str!("../data/run/pytest_benchmark.py"))
}

#[test]
fn tests_in_two_folders_are_matched_and_each_way_to_fail_is_a_failure() {
    let base = "a=1e-6 b=1e-6 c=1e-6 d=1e-6 e=1e-6 f=skipped";
    let new = "a=1e-6 b=2e-6 c=failed d=crash e=1e-6 f=skipped";
    let side = |folder, tests: &str| {
        let tests = format!(" {tests}").replace(' ', &format!(" {folder}/t.py::"));
        format!("'PYTHONPATH={folder} python3 p.py{tests}'")
    };
    let ran = scratch().run(&format!("{RUN} {} {}", side("old", base), side("new", new)));
    let ran = ran.exits(3).prints("its own words").prints("SIGABRT");
    assert_eq!(
        verdicts(&ran),
        [
            "t.py::a real_time unchanged",
            "t.py::b real_time regressed",
            "t.py::c real_time failed",
            "t.py::d real_time failed",
            "t.py::e real_time unchanged",
        ]
    );
}

#[test]
fn a_check_of_nothing_or_a_failure_after_the_last_test_is_no_pass() {
    for tests in ["", "a=skipped", "a=1e-6 b=late"] {
        let side = format!("'python3 p.py {tests}'");
        scratch().run(&format!("{RUN} {side} {side}")).exits(1);
    }
}

#[test]
fn another_tools_list_of_benchmarks_is_not_misread() {
    let file = r#"{"benchmarks": [{"name": "copy", "states": [{"time": 3}]}]}"#;
    Scratch::new()
        .with("r.json", file)
        .run("compare r.json")
        .exits(1)
        .says("r.json: this is the JSON of an unknown tool");
}

#[test]
fn its_json_is_read_with_or_without_the_rounds() {
    let benchmark = |kernel: &str, stats| {
        json!({
            "group": "sum", "name": format!("{kernel}[64]"), "fullname": format!("t.py::{kernel}[64]"),
            "params": {"n": 64}, "param": "64", "extra_info": {"GFLOPS": 3.5, "note": "x"}, "stats": stats,
        })
    };
    let benchmarks = [
        benchmark("numpy", json!({"median": 0.002})),
        benchmark(
            "loop",
            json!({"median": 0.008, "iterations": 4, "data": [0.008, 0.1, 0.007]}),
        ),
    ];
    let file = json!({"machine_info": {"node": "box"}, "benchmarks": benchmarks});
    let scratch = Scratch::new().with("r.json", format!("\u{feff}{file:#}"));
    scratch
        .run("compare r.json")
        .exits(0)
        .prints("2.000 ms")
        .prints("8.000 ms");
    let results = benchforge_harness::read(scratch.path("r.json")).unwrap();
    let description = &results.cases["t.py::loop[64]"].description();
    assert_eq!(
        (&*description.family, &*description.kernel),
        ("sum", "loop")
    );
    assert_eq!(description.shape.parameters, [("n".into(), "64".into())]);
    let counter = &results.cases["t.py::loop[64]"][0].values()[1];
    assert_eq!((&*counter.metric.name, counter.value), ("GFLOPS", 3.5));
}
