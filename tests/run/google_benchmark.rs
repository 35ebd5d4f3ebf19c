//! The `google-benchmark` harness, on a stand-in. Conformance runs the real library.

use crate::{Scratch, verdicts};

const RUN: &str = "run --harness google-benchmark --format json -o out";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("b.py", include_str!("../data/run/google_benchmark.py"));
    scratch
}

#[test]
fn each_case_gets_its_own_verdict_across_versions() {
    let ran = scratch().run(&format!(
        "{RUN} 'python3 b.py 1.7 f<a*>(1)=10 slow=10 io/real_time=10 isa=skip dies=10 gone=10' \
               'python3 b.py 1.9 f<a*>(1)=10 slow=12 io/real_time=99 isa=skip dies=crash added=10'"
    ));
    let mut verdicts = verdicts(&ran.exits(3));
    verdicts.sort();
    assert_eq!(
        verdicts,
        [
            "added cpu_time new",
            "dies cpu_time failed",
            "f<a*>(1) cpu_time unchanged",
            "gone cpu_time missing",
            "io/real_time real_time unchanged",
            "slow cpu_time regressed",
        ]
    );
}

#[test]
fn the_librarys_context_is_not_given_as_the_cause_of_a_crash() {
    let ran = scratch().run(&format!(
        "{RUN} --rounds 1 'python3 b.py 1.9 dies=crash a=1'"
    ));
    assert!(!ran.exits(1).says("SIGABRT").stderr.contains("Load Average"));
}

#[test]
fn a_filter_is_honoured_and_a_skip_is_no_failure() {
    let program = "python3 b.py 1.9 keep=1 keep_isa=skip other=crash";
    for arguments in [
        format!("--filter keep '{program}'"),
        format!("'{program} --benchmark_filter=keep'"),
    ] {
        let scratch = scratch();
        scratch
            .run(&format!("{RUN} --rounds 1 {arguments}"))
            .exits(0);
        assert!(
            scratch
                .records()
                .iter()
                .any(|record| record["skipped"] == "no ISA")
        );
        scratch
            .run(&format!("{RUN} {arguments} --filter nothing"))
            .exits(1)
            .says("no benchmark is listed");
    }
}

#[test]
fn a_missing_shard_is_no_pass_and_resuming_the_folder_finishes_it() {
    let scratch = scratch();
    let run = format!("{RUN} --rounds 4 'python3 b.py 1.9 a=1 b=1' 'python3 b.py 1.7 a=1 b=1'");
    scratch.run(&format!("{run} --shard 2/2")).exits(0);
    scratch
        .run("compare out")
        .exits(1)
        .says("shard 1/2 is missing");
    let ran = scratch.run(&format!("{run} --resume")).exits(0);
    assert_eq!(
        verdicts(&ran),
        ["a cpu_time unchanged", "b cpu_time unchanged"]
    );
    scratch.run("compare out").exits(0);
}

#[test]
fn a_baseline_that_is_no_such_program_is_no_pass() {
    scratch()
        .run(&format!("{RUN} true 'python3 b.py 1.9 a=1'"))
        .exits(1)
        .says("`true` cannot list its benchmarks");
}

#[test]
fn a_commands_own_minimum_time_may_be_a_variable() {
    let ran = scratch().run(&format!(
        "{RUN} --dry-run 'BENCHMARK_MIN_TIME=1s python3 b.py 1.9 a=1'"
    ));
    assert!(!ran.exits(0).prints("^a$").stdout.contains("_min_time"));
}

#[test]
fn an_error_fails_with_its_message_unless_it_is_allowed() {
    let run = format!("{RUN} --rounds 1 'python3 b.py 1.9 a=1 b=error'");
    scratch().run(&run).exits(1).prints("a wrong result");
    scratch()
        .run(&format!("{run} --allow-error wrong"))
        .exits(0);
}

#[test]
fn a_crash_that_no_case_repeats_alone_is_still_a_failure() {
    let ran = scratch().run(&format!("{RUN} --rounds 1 'python3 b.py 1.9 a=1 b=flaky'"));
    ran.exits(1).prints("none of them was seen to fail alone");
}
