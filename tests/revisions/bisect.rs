use std::collections::BTreeSet;

use rustix::process::Signal;
use serde_json::json;

use crate::stop;
use crate::support::Scratch;

const BISECT: &str = "benchforge bisect --good c0 --format json";

#[test]
fn each_case_gets_its_culprits_and_the_others_are_left_alone() {
    let steps = "rm -f broken; case $n in \
                 2) sed -i s/gemm=100/gemm=110/ cost;; 4) touch broken;; \
                 6) sed -i 's/gemm=110/gemm=132/; s/conv=100/conv=107/' cost;; esac";
    let scratch = Scratch::repository()
        .with_cases("conv=100 gemm=100 pool=100\n")
        .history(8, steps);
    let before = scratch.state();
    let ran = scratch
        .run(&format!("{BISECT} -o out"))
        .exits(0)
        .says("does not build");
    let [c2, c6] = ["c2", "c6"].map(|name| scratch.hash(name));
    assert_eq!(ran.column("case"), json!(["gemm", "conv", "gemm"]));
    assert_eq!(ran.column("commit"), json!([c2, c6, c6]));
    assert_eq!(ran.column("subject"), json!(["c2", "c6", "c6"]));
    assert_eq!(ran.column("change"), json!([0.1, 0.07, 0.2]));
    assert_eq!(ran.column("candidates"), json!([null, null, null]));
    assert_eq!(scratch.state(), before);
    scratch.run("cat out/build-*.log").prints("no such kernel");
    scratch.run("grep -rl pool out/trials").prints_only("");
    let builds = scratch.lines("builds");
    assert_eq!(builds.len(), BTreeSet::from_iter(&builds).len());
}

#[test]
fn a_range_is_not_blamed_on_one_commit() {
    let steps = "rm -f broken; case $n in 4) echo 120 > cost; touch broken;; esac";
    let scratch = Scratch::repository().history(8, steps);
    let ran = scratch.run(BISECT).exits(4);
    assert_eq!(ran.column("commit"), json!([null]));
    assert_eq!(
        ran.column("candidates"),
        json!([[scratch.hash("c4"), scratch.hash("c5")]])
    );

    let scratch = Scratch::repository().history(8, "echo $((100 + 2 * n)) > cost");
    let ran = scratch.run("benchforge bisect --good c0").exits(4);
    ran.prints("+16.0%")
        .prints("small steps over 8 commits")
        .prints("No single commit");
}

#[test]
fn a_commit_that_check_lets_pass_is_not_blamed() {
    let steps = "case $n in 2) echo 104.7 > cost;; 4) echo 105.5 > cost;; esac";
    let scratch = Scratch::repository().history(4, steps);
    let metric = "--metric 'cycles:lower=(.+)'";
    let ran = scratch.run(&format!("{BISECT} {metric}")).exits(4);
    assert_eq!(ran.column("commit"), json!([null]));
    assert_eq!(ran.column("candidates"), json!([[scratch.hash("c2")]]));
    assert_eq!(ran.column("change"), json!([0.047]));
    let check = format!("git checkout -q c2 && benchforge check --base c1 {metric}");
    scratch.run(&check).exits(0).prints("unchanged");
}

#[test]
fn a_commit_whose_benchmark_crashes_is_stepped_round() {
    let steps = "git checkout -q c0 bench.sh; case $n in 4) echo 'exit 9' >> bench.sh;; 7) echo 120 > cost;; esac";
    let scratch = Scratch::repository().history(8, steps);
    let ran = scratch.run(BISECT).exits(0).says("exited with code 9");
    assert_eq!(ran.column("subject"), json!(["c7"]));
    scratch.run(&format!("{BISECT} --bad c4")).exits(1);
}

#[test]
fn a_commit_that_lacks_the_case_or_cannot_list_it_is_stepped_round() {
    let steps = "git checkout -q c0 .; case $n in 4) echo other=1 > cost;; \
                 3|5) echo 'exit 9' > bench.sh;; 7|8) echo gemm=120 > cost;; esac";
    let scratch = Scratch::repository()
        .with_cases("gemm=100\n")
        .history(8, steps);
    let command = format!("{BISECT} -o out --resume");
    let ran = scratch.run(&command).exits(0).says("cannot be measured");
    assert_eq!(ran.column("subject"), json!(["c7"]));
    let builds = scratch.lines("builds");
    assert!(builds.contains(&"c4".into()));
    scratch.run(&command).exits(0).prints_only(&ran.stdout);
    assert_eq!(scratch.lines("builds"), builds);
}

#[test]
fn without_a_slowdown_or_a_range_it_says_so() {
    let scratch = Scratch::repository().history(3, "if [ $n = 3 ]; then touch broken; fi");
    scratch
        .run(&format!("{BISECT} --bad c2"))
        .exits(3)
        .prints_only("[]\n");
    scratch
        .run(&format!("{BISECT} --bad c2 --rounds 1"))
        .exits(4);
    scratch
        .run(&format!("{BISECT} --bad c2 --dry-run"))
        .exits(0)
        .prints("sh bench.sh");
    scratch
        .run(BISECT)
        .exits(1)
        .says("does not build")
        .says("no such kernel");
    scratch
        .run("benchforge bisect --good c2 --bad c1")
        .exits(2)
        .says("--good must be older");
    scratch.run(&format!("{BISECT} --slurm 2")).exits(2);
}

#[test]
fn a_merge_is_blamed_as_a_whole_and_can_be_searched() {
    let scratch = Scratch::repository().history(2, "true");
    let merge = "git checkout -q -b side c1 && save a && echo 120 > cost && save slow && save b && \
                 git checkout -q main && git merge -q -m merged side && save after";
    scratch.run(merge).exits(0);
    let ran = scratch.run(BISECT).exits(0);
    assert_eq!(ran.column("subject"), json!(["merged"]));
    let (_, flags) = ran.stderr.trim_end().rsplit_once("run again with").unwrap();
    let inside = scratch
        .run(&format!("{BISECT} {flags}"))
        .exits(0)
        .says("where it forked");
    assert_eq!(inside.column("subject"), json!(["slow"]));
}

#[test]
fn it_resumes_after_a_kill_and_repeats_nothing() {
    let steps = "rm -f broken; case $n in 4) touch broken;; 6) echo 120 > cost;; esac";
    let command = format!("{BISECT} -o out --resume");
    let whole = Scratch::repository().history(8, steps);
    whole.run(&command).exits(0);
    let runs = whole.lines("runs").len();

    let scratch = Scratch::repository().history(8, steps);
    let kills = [5, runs / 2, runs - 3];
    for at in kills {
        scratch.write("hold-run", at.to_string());
        stop(scratch.start(&command, "runs", at), Signal::KILL);
    }
    let ran = scratch.run(&command).exits(0);
    assert_eq!(ran.column("subject"), json!(["c6"]));
    assert_eq!(scratch.lines("builds"), whole.lines("builds"));
    // A kill costs the job that it cuts off, and a run to see that each side uses the same files.
    let runs_now = scratch.lines("runs").len();
    assert!(
        runs_now <= runs + 4 * kills.len(),
        "{runs_now} against {runs}"
    );

    scratch
        .run(&format!("rm -r ../.cache; {command}"))
        .exits(0)
        .prints_only(&ran.stdout);
    assert_eq!(scratch.lines("runs").len(), runs_now);
    scratch
        .run(&format!("{BISECT} -o out"))
        .exits(1)
        .says("--resume");
    scratch
        .run(&format!("{command} --threshold 1%"))
        .exits(1)
        .says("other commands, flags");
    scratch
        .run(&format!("{command} --bad c7"))
        .exits(1)
        .says("was begun with");
}

#[test]
fn a_row_of_a_table_is_traced_by_running_its_benchmark_alone() {
    let config = "[[benchmark]]\nname = 'gemm'\ncommand = 'cat table'\n\
                  [[benchmark]]\nname = 'other'\ncommand = 'cat cost'\nmetric = 'n:lower=(\\d+)'";
    let table = "transA,transB,M,N,K,rocblas-Gflops,us\nN,N,8,8,8,1,10\nN,N,16,16,16,1,20\n";
    let scratch = Scratch::repository()
        .with("repo/benchforge.toml", config)
        .with("repo/table", table)
        .history(5, "if [ $n = 3 ]; then sed -i s/,20/,30/ table; fi");
    let ran = scratch
        .run("benchforge bisect --good c1 --format json -o out")
        .exits(0);
    assert_eq!(ran.column("subject"), json!(["c3"]));
    assert!(
        ran.rows()[0]["case"]
            .as_str()
            .unwrap()
            .starts_with("gemm: ")
    );
    scratch
        .run("grep -rl other out/trials --include=*.jsonl")
        .prints_only("");
}

#[test]
fn check_and_bisect_measure_each_revisions_own_files_on_a_far_machine() {
    let scratch = Scratch::repository();
    scratch.write_program("box", include_str!("../data/run/far_shell.sh"));
    scratch.write("repo/bench.sh", "[ -n \"$FAR\" ] && cat product\n");
    scratch.run("save far && git tag -f c0").exits(0);
    let scratch = scratch.history(4, "[ $n != 3 ] || echo 120 > cost");
    let via = "--via $LOGS/box";
    let check = format!("benchforge check --base c0 {via}");
    scratch.run(&check).exits(3);
    let ran = scratch.run(&format!("{BISECT} {via}")).exits(0);
    assert_eq!(ran.column("subject"), json!(["c3"]));
    scratch.run("ls $LOGS/far/tmp").exits(0).prints_only("");
}
