//! Ways in which a worse build might exit 0.

use crate::{Scratch, verdicts};

const RUN: &str = r"run -o out --format json --metric 'cycles=(\d+)'";

/// Prints the next of some figures each time that it starts.
fn cycle(scratch: &Scratch, name: &str, figures: &str) {
    let count = figures.split(' ').count();
    let next = format!(
        "echo >> {name}.count; set -- {figures}; shift $(($(wc -l < {name}.count) % {count})); echo $1"
    );
    scratch.write(name, next);
}

#[test]
fn a_candidate_that_is_slow_at_times_regresses() {
    let scratch = Scratch::new();
    cycle(&scratch, "new", "100 100 100 300 100 100 300 100 100 300");
    let ran = scratch.run(&format!("{RUN} 'echo 100' 'sh new'")).exits(3);
    assert!(
        ran.rows()[0]["note"]
            .as_str()
            .unwrap()
            .contains("much slower")
    );
}

#[test]
fn an_open_case_exits_4_and_each_resume_gives_it_more_rounds() {
    let scratch = Scratch::new();
    cycle(&scratch, "old", "100 200");
    cycle(&scratch, "new", "90 220");
    let run = format!("{RUN} 'sh old' 'sh new'");
    for (flag, rounds) in [("", 120), ("--resume", 240)] {
        let ran = scratch
            .run(&format!("{run} {flag}"))
            .exits(4)
            .says("--resume");
        assert_eq!(ran.rows()[0]["candidate_processes"], rounds);
    }
}

#[test]
fn a_failure_inside_a_pipeline_counts_but_a_reader_that_leaves_does_not() {
    for (script, code) in [
        ("false | cat", 1),
        ("false | cat; true", 1),
        ("(cd .; sh -c \"kill -SEGV \\$\\$\" | cat | cat) 2>&1", 1),
        ("x=$(false | cat)", 1),
        ("yes | head -n 1 && : > went-on", 0),
        (
            "python3 -c \"while 1: print(1)\" | head -n 1 && : > went-on",
            0,
        ),
        ("true | false || : > went-on", 0),
    ] {
        let scratch = Scratch::new();
        let ran = scratch
            .run(&format!("run --rounds 1 '{script}'"))
            .exits(code);
        assert_eq!(scratch.path("went-on").exists(), code == 0, "{script}");
        assert_eq!(
            ran.stdout.contains("command 1 of a pipeline"),
            code == 1,
            "{script}"
        );
    }
}

#[test]
fn one_crash_does_not_prove_a_gpu_broken() {
    let scratch = Scratch::new();
    scratch.write(
        "app",
        "[ -e started ] || { : > started; kill -SEGV $$; }; echo 100",
    );
    for flag in ["", "--resume"] {
        scratch
            .run(&format!("{RUN} --gpus 0,1 'sh app' {flag}"))
            .exits(1);
    }
}

#[test]
fn nor_does_a_candidate_that_fails_where_the_baseline_works() {
    let scratch = Scratch::new();
    scratch.write("new", "[ -e gpu ] || echo $CUDA_VISIBLE_DEVICES > gpu; ! grep -q $CUDA_VISIBLE_DEVICES gpu && echo 100");
    scratch
        .run(&format!("{RUN} --gpus 0,1 'echo 100' 'sh new'"))
        .exits(3);
}

#[test]
fn what_a_damaged_line_held_is_measured_again_and_nothing_else() {
    let scratch = Scratch::new();
    let run = format!("{RUN} --rounds 6 'echo >> log; echo 100' 'echo >> log; echo 100 '");
    scratch.run(&run).exits(0);
    let journal = scratch.read("out/journal.jsonl");
    scratch.write(
        "out/journal.jsonl",
        journal.replacen("\"round\":3", "garbage", 1),
    );
    scratch.run("compare out").exits(1).says("resume the run");
    let ran = scratch.run(&format!("{run} --resume")).exits(0);
    assert_eq!(verdicts(&ran), ["command cycles unchanged"]);
    assert_eq!(scratch.read("log").lines().count(), 2 * 7 + 1);
    scratch.run("compare out").exits(0);
}

#[test]
fn an_allowed_error_is_a_skip_but_no_crash_is_and_a_run_of_skips_fails() {
    let scratch = Scratch::new();
    let ran = scratch.run("run --allow-error 'no card' 'echo no card >&2; exit 1'");
    ran.exits(1)
        .prints("skipped: ")
        .says("every case was skipped");
    scratch
        .run("run --allow-error . 'kill -SEGV $$'")
        .exits(1)
        .prints("failed: ");
}
