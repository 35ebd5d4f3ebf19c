//! Google Benchmark's rates and counters, live on a stand-in and from files.

use serde_json::json;

use crate::{Scratch, verdicts};

const RUN: &str = "run --harness google-benchmark --format json -o out \
    'python3 b.py 1.9 bytes=10 plain=10' 'python3 b.py 1.9 bytes=20 plain=10'";

fn scratch() -> Scratch {
    Scratch::new().with("b.py", include_str!("../data/run/google_benchmark.py"))
}

#[test]
fn a_rate_is_recorded_and_exported_but_gets_no_second_verdict() {
    let scratch = scratch();
    let ran = scratch.run(RUN).exits(3);
    assert_eq!(
        verdicts(&ran),
        ["bytes cpu_time regressed", "plain cpu_time unchanged"]
    );
    let csv = scratch
        .run("export out --format csv")
        .exits(0)
        .prints("spills")
        .stdout;
    assert!(
        csv.contains("bytes_per_second") && csv.contains("B/s"),
        "{csv}"
    );
    assert!(!csv.contains("threads") && !csv.contains("label"), "{csv}");

    let ran = scratch
        .run("compare out --format json --metric bytes_per_second")
        .exits(3);
    assert_eq!(verdicts(&ran), ["bytes bytes_per_second regressed"]);
    assert!((ran.rows()[0]["change"].as_f64().unwrap() - 1.0).abs() < 1e-9);
    assert!(
        scratch
            .run("compare out --metric spills")
            .says("spills:lower")
            .code
            != Some(0)
    );
    scratch.run("compare out --metric spills:lower").exits(0);
}

#[test]
fn a_run_can_be_decided_by_a_counter_and_is_not_resumed_by_another() {
    let scratch = scratch();
    let ran = scratch
        .run(&format!("{RUN} --metric spills:lower"))
        .exits(0)
        .says("`plain`");
    assert_eq!(verdicts(&ran), ["bytes spills unchanged"]);
    scratch.run(&format!("{RUN} --resume")).exits(1);
    scratch.run(&format!("{RUN} --metric spils:lower")).exits(1);
}

#[test]
fn a_files_counters_are_medians_and_rank_its_kernels() {
    let run = |name, flops| json!({"name": name, "real_time": 5, "cpu_time": 5, "repetition_index": 0, "FLOPS": flops, "odd": "NaN"});
    let runs = [
        run("gemm/a/8", 1e9),
        run("gemm/a/8", 9e9),
        run("gemm/a/8", 2e9),
        run("gemm/b/8", 3e9),
    ];
    let scratch = Scratch::new().with("r.json", json!({"benchmarks": runs}).to_string());
    let results = benchforge_harness::read(scratch.path("r.json")).unwrap();
    let values = results.cases["gemm/a/8"][0].values();
    let names: Vec<_> = values.iter().map(|it| &it.metric.name).collect();
    assert_eq!(names, ["real_time", "cpu_time", "FLOPS", "odd"]);
    assert_eq!(values[2].value, 2e9);
    scratch.run("compare r.json").exits(0);
    let ran = scratch
        .run("rank r.json --metric FLOPS --format json")
        .exits(0);
    assert_eq!(ran.rows()[0]["kernel"], "b", "{}", ran.stdout);
}
