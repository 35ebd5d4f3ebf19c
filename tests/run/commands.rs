//! The `command` harness and the run flags.

use crate::{Scratch, verdicts};

#[test]
fn one_command_is_measured_into_a_new_folder() {
    let scratch = Scratch::new();
    scratch
        .run("run --rounds 2 'echo x >> log'")
        .exits(0)
        .prints("wall_time")
        .says("benchforge-results/");
    assert_eq!(
        scratch.read("log").lines().count(),
        3,
        "a warm-up and two rounds"
    );
    assert_eq!(
        scratch
            .path("benchforge-results")
            .read_dir()
            .unwrap()
            .count(),
        1
    );
}

#[test]
fn a_small_command_does_not_inherit_our_memory() {
    let scratch = Scratch::new();
    let script = "sleep 0.02; grep VmHWM /proc/$PPID/status > ours";
    scratch
        .run(&format!("run -o out --rounds 1 '{script}'"))
        .exits(0);
    let ours: f64 = scratch
        .read("ours")
        .split_whitespace()
        .nth(1)
        .unwrap()
        .parse()
        .unwrap();
    let peak = scratch.records().pop().unwrap();
    assert_eq!(
        (&peak["metric"], &peak["gate"]),
        (&"peak_memory".into(), &true.into())
    );
    assert!(
        peak["value"].as_f64().unwrap() < ours * 1024.0 / 2.0,
        "{peak} beside {ours} KiB"
    );
}

#[test]
fn a_record_says_all_about_its_value() {
    let scratch = Scratch::new();
    scratch.run("run -o out --rounds 1 --gpus 3 -n it --metric 'gpu:ms=(\\d)' 'echo $CUDA_VISIBLE_DEVICES'").exits(0);
    let expected = serde_json::json!({
        "case": "command", "variant": "it", "round": 1, "process": 2, "device": "3",
        "metric": "gpu", "unit": "ms", "direction": "lower", "gate": true, "value": 3.0,
    });
    assert_eq!(scratch.records().last(), Some(&expected));
}

#[test]
fn direction_and_threshold_decide_the_verdict_and_the_exit_code() {
    for (flags, verdict, code) in [
        ("--metric 'x:lower=.+'", "regressed", 3),
        ("--metric 'x:higher=.+'", "improved", 0),
        ("--metric 'x:GB/s=.+'", "improved", 0),
        ("--metric 'x:lower=.+' --threshold 30%", "unchanged", 0),
        (
            "--metric 'x:lower=.+' --threshold 30% --rounds 6",
            "unchanged",
            0,
        ),
        ("--metric 'x:lower=.+' --rounds 1", "unconfirmed", 4),
    ] {
        let scratch = Scratch::new();
        let ran = scratch
            .run(&format!(
                "run -o out --format json {flags} 'echo 100' 'echo 120'"
            ))
            .exits(code);
        assert_eq!(verdicts(&ran), [format!("command x {verdict}")], "{flags}");
        scratch
            .run("compare out --format json")
            .exits(code)
            .prints_only(&ran.stdout);
    }
}

#[test]
fn a_blas_table_is_judged_by_its_columns() {
    let scratch = Scratch::new();
    scratch.write("old", "M,rocblas-Gflops,us\n64, 200, 5\n");
    scratch.write("new", "M,us,rocblas-Gflops\n64, 10, 100\n");
    let ran = scratch
        .run("run --format json 'cat old' 'cat new'")
        .exits(3);
    assert_eq!(verdicts(&ran), ["command us regressed"]);
}

#[test]
fn each_row_of_a_blas_table_is_a_case() {
    let scratch = Scratch::new();
    scratch.write("old", "M,rocblas-Gflops,us\n64, 200, 5\n128, 200, 40\n");
    scratch.write("new", "M,rocblas-Gflops,us\n64, 200, 5\n128, 100, 80\n");
    scratch.run("run -o out 'cat old' 'cat new'").exits(3);
    let ran = scratch
        .run("compare out --metric us --format json")
        .exits(3);
    assert_eq!(verdicts(&ran), ["M=64 us unchanged", "M=128 us regressed"]);
    let ranked = scratch.run("rank out --format json").exits(0);
    assert_eq!(
        ranked.column("shape"),
        serde_json::json!(["M=64", "M=128", "M=64", "M=128"])
    );
}

#[test]
fn failures_are_never_a_pass() {
    let scratch = Scratch::new();
    scratch
        .run("run -o out true 'echo oops >&2; exit 5'")
        .exits(3)
        .says("code 5: oops");
    let failure = scratch
        .records()
        .into_iter()
        .find(|record| record["failure"].is_string())
        .unwrap();
    assert!(
        scratch
            .read(&format!("out/{}", failure["log"].as_str().unwrap()))
            .contains("oops")
    );
    scratch.run("run false").exits(1);
    scratch.run("run false true").exits(1);
    scratch
        .run("run --timeout 0.05 'sleep 600'")
        .exits(1)
        .says("timed out after 0.05 s");
    scratch
        .run("run --metric 'x:lower=speed (.*)' true")
        .exits(1)
        .says("no match");
    scratch
        .run("run ./absent")
        .exits(1)
        .says("./absent: it was not found");
}

#[test]
fn an_unquoted_command_gets_advice() {
    Scratch::new()
        .run("run sleep 0.01")
        .exits(1)
        .says("quote a command");
}

#[test]
fn a_dry_run_starts_nothing_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch
        .run(r#"run --dry -o out 'touch a' 'touch "b c"'"#)
        .exits(0)
        .prints_only("touch a\ntouch 'b c'\n");
    assert_eq!(scratch.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn a_command_with_variables_starts_as_the_others_do() {
    Scratch::new()
        .run("run --dry-run true 'N=1 true'")
        .prints_only("/bin/sh -c true\n/bin/sh -c 'N=1 true'\n");
}

#[test]
fn flags_that_make_no_sense_exit_2() {
    let scratch = Scratch::new();
    for flags in [
        "--rounds 0",
        "--timeout 0",
        "--resume",
        "--shard 0/2 -o out",
        "--gpus 0,0",
        "--filter x",
        "-n a -n b",
    ] {
        scratch.run(&format!("run {flags} true")).exits(2);
    }
}
