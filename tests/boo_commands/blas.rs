//! The logs and clients of rocBLAS and hipBLASLt.

use serde_json::json;

use crate::support::{Scratch, assert_has};

const RUN: &str = "STAND_IN_LOG=started boo-commands run --format json --iter 5";
const CLIENTS: &str = "--driver './stand_in.py hipblaslt 1' --driver './stand_in.py rocblas 1'";
const DECODE: &str = "hipblaslt-bench -m 6144 -n 8 -k 4096 --transA T -r bf16_r";

#[test]
fn a_mixed_log_lists_each_problem_and_reads_back() {
    let scratch =
        Scratch::listing("rocblas-bench -f axpy -n 8 -i 7 -t 1\nhipblaslt-bench -m 1 --time 0\n");
    let listed = scratch
        .shell("boo-commands list -u --format json serve.log")
        .exits(0);
    assert_eq!(listed.column("calls"), json!([4, 2, 1]));
    assert_eq!(
        listed.column("dialect"),
        json!(["hipblaslt", "rocblas", "hipblaslt"])
    );
    assert_eq!(listed.column("flops")[0], 2 * 6144 * 8 * 4096);
    assert_eq!(listed.column("min_iter"), json!([100, 100, 100]));

    let files = "serve.log train.log list.txt";
    let direct = scratch.shell(&format!("boo-commands list -u --format json {files}"));
    assert_eq!(direct.rows().len(), 3 + 4 + 2);
    let piped = format!("boo-commands list -u {files} | boo-commands list --format json -");
    assert_eq!(scratch.shell(&piped).exits(0).stdout, direct.stdout);
}

#[test]
fn a_mixed_log_gives_one_table_of_costs() {
    let scratch = Scratch::listing("");
    let miopen = "--driver './stand_in.py miopen 1'";
    let ran = scratch
        .shell(&format!("{RUN} {CLIENTS} {miopen} serve.log train.log"))
        .exits(0);
    let rows = ran.rows();
    assert_eq!(rows.len(), 7);
    assert_eq!(
        rows.iter().find(|row| row["case"] == DECODE).unwrap()["calls"],
        4
    );
    // The logged kernel is timed, and not an empty loop.
    let started = scratch.read("started");
    assert_has(
        &started,
        "--solution_index 7002 --activation_type none --any_stride --iters 5\"",
    );
    assert!(!started.contains("iters 0") && !started.contains("-bench"));
}

#[test]
fn a_library_without_a_driver_is_no_pass() {
    let scratch = Scratch::listing("");
    let ran = scratch
        .shell(&format!(
            "{RUN} --driver './stand_in.py rocblas 1' serve.log"
        ))
        .exits(1);
    assert_eq!(ran.rows().len(), 1);
    assert_eq!(
        ran.stderr
            .matches("no driver is given for the commands of hipblaslt-bench")
            .count(),
        1
    );
    for flags in [
        format!("{CLIENTS} --baseline './stand_in.py rocblas 1'"),
        format!("{CLIENTS} --driver './stand_in.py rocblas 2'"),
        format!("{CLIENTS} --driver true"),
    ] {
        scratch.shell(&format!("{RUN} {flags} serve.log")).exits(2);
    }
}

#[test]
fn builds_are_compared_without_the_logged_solution() {
    let scratch = Scratch::listing("");
    let baselines = "--baseline './stand_in.py rocblas 1' --baseline './stand_in.py hipblaslt 0.5'";
    let ran = scratch
        .shell(&format!("{RUN} {CLIENTS} {baselines} serve.log"))
        .exits(3);
    let rows = ran.rows();
    let verdicts: Vec<_> = rows
        .iter()
        .map(|it| (it["case"].as_str().unwrap(), it["verdict"] == "regressed"))
        .collect();
    assert_eq!(verdicts.len(), 3);
    assert!(
        verdicts
            .iter()
            .all(|(case, regressed)| case.starts_with("hipblaslt") == *regressed),
        "{verdicts:?}"
    );
    assert!(!scratch.read("started").contains("index"));
}

#[test]
fn a_client_that_exits_0_without_a_sound_result_has_failed() {
    let scratch = Scratch::listing("hipblaslt-bench -n 13\nhipblaslt-bench -n 14\n");
    let ran = scratch.shell(&format!("{RUN} {CLIENTS} list.txt")).exits(1);
    assert_has(&ran.stdout, "NO solution found");
    assert_has(&ran.stdout, "verification failed");
}

#[test]
fn saved_output_is_compared_by_its_problems() {
    let table = |m, time| format!("m,n,avg-freq_0,rocblas-Gflops,us\n{m},8,{time}00,9,{time}\n");
    let scratch = Scratch::new()
        .with("old", table(1, 5) + &table(2, 6))
        .with("new", table(2, 7) + &table(1, 5));
    let compared = scratch
        .shell("benchforge compare --format json old new")
        .exits(4);
    let mut cases = compared.column("case").as_array().unwrap().clone();
    cases.sort_by_key(ToString::to_string);
    assert_eq!(cases, ["m=1 n=8", "m=2 n=8"]);
}
