//! Untimed steps, accepted exit codes and pinning.

use crate::{Scratch, verdicts};

#[test]
fn steps_surround_each_case_and_are_not_timed() {
    let scratch = Scratch::new();
    let steps = "-s 'echo S{n} >> log' -p 'echo P >> log' -c 'echo C{n} >> log'";
    let job = "'echo J >> log'";
    scratch.run(&format!("run --rounds 1 -L n 1,2 {steps} {job} {job}"));
    let case = |n| format!("S{n}\n{}C{n}\n", "P\nJ\n".repeat(4));
    assert_eq!(scratch.read("log"), case(1) + &case(2));

    // Unlike time, memory shows whose figures are recorded however busy the machine is.
    let greedy = "x=$(head -c 50000000 /dev/zero | tr \"\\0\" a)";
    scratch
        .run(&format!("run -o out --rounds 1 -p '{greedy}' true"))
        .exits(0);
    let peak = scratch.records().pop().unwrap();
    assert!(
        peak["metric"] == "peak_memory" && peak["value"].as_f64() < Some(4e7),
        "{peak}"
    );
}

#[test]
fn a_failed_step_fails_its_case_and_is_named() {
    for step in ["setup", "prepare", "cleanup"] {
        let scratch = Scratch::new();
        let run = format!(
            r"run -o out --resume --format json -L n 1,2 --metric 'ms=\d' --{step} 'test {{n}} = 2' 'echo 5' 'echo 5'"
        );
        let ran = scratch
            .run(&run)
            .exits(1)
            .says(&format!("the {step} step exited with code 1"));
        assert_eq!(verdicts(&ran).pop().unwrap(), "n=2 ms unchanged");
        assert_eq!(ran.column("verdict")[0], "failed");
        scratch.run(&run).exits(1).prints_only(&ran.stdout);
    }
    Scratch::new()
        .run("run -p true -p false true true")
        .exits(3);
    Scratch::new().run("run -p true -p true true").exits(2);
}

#[test]
fn what_a_step_builds_may_change_between_cases() {
    let scratch = Scratch::new();
    scratch.write(
        "build",
        "printf '#!/bin/sh\\necho %s\\n' $2 > $1; chmod +x $1",
    );
    let metric = r"--format json --metric 'ms=\d+'";
    let run = format!("run {metric} -L n 1,2 -s 'sh build old {{n}}; sh build new 1' ./old ./new");
    // First the programs do not exist, then they do, and then they are removed after each case.
    for more in [
        "-o first",
        "-o first --resume",
        "-o second",
        "-c 'rm old new'",
    ] {
        let ran = scratch.run(&format!("{run} {more}")).exits(0);
        assert_eq!(verdicts(&ran), ["n=1 ms unchanged", "n=2 ms improved"]);
    }
    let fresh = "-p 'echo 5 $$ > input' 'cut -c1 input' 'cut -c1 input'";
    scratch.run(&format!("run {metric} {fresh}")).exits(0);
    let in_turns = "-p 'sh build app 1' -p 'sh build app 2' ./app ./app";
    scratch.run(&format!("run {metric} {in_turns}")).exits(3);
}

#[test]
fn two_setups_that_share_a_file_are_no_pass() {
    let scratch = Scratch::new();
    let run = r"run -o out --resume --metric 'ms=\d+' -s 'echo 1 > app' -s 'echo 22 > app' 'cat app' 'cat app'";
    for _ in 0..2 {
        scratch
            .run(run)
            .exits(1)
            .says("each setup needs files of its own");
    }
}

#[test]
fn cases_on_two_gpus_cannot_share_what_their_setups_write() {
    let scratch = Scratch::new();
    // No job reads before both cases are set up.
    let job = "'until [ -e done1 -a -e done2 ]; do sleep 0.01; done; cat input'";
    for step in ["-s", "-p"] {
        let step = format!("{step} 'echo {{n}} > input; : > done{{n}}'");
        scratch
            .run(&format!(
                "run --gpus 0,1 --timeout 60 --rounds 1 -L n 1,2 {step} {job}"
            ))
            .exits(1)
            .says("input changed");
        scratch.shell("rm done*").exits(0);
    }
    let own = "-p 'echo {n} > in{n}' -c 'rm in{n}' 'cat in{n}'";
    scratch
        .run(&format!("run --gpus 0,1 --rounds 3 -P n 1 4 {own}"))
        .exits(0);
}

#[test]
fn a_step_does_not_hide_that_a_job_changes_the_code() {
    let scratch = Scratch::new();
    scratch.write_program(
        "app",
        "#!/bin/sh\necho x >> log; [ $(wc -l < log) -lt 4 ] || echo >> app\n",
    );
    scratch
        .run("run --rounds 5 -p true ./app")
        .exits(1)
        .says("app changed");
}

#[test]
fn only_the_listed_exit_codes_are_accepted() {
    let scratch = Scratch::new();
    for (command, code) in [
        ("false", 0),
        ("true", 0),
        ("'false | cat'", 0),
        ("'exit 2'", 1),
        ("-p false true", 1),
    ] {
        scratch
            .run(&format!("run --rounds 1 --accept-exit 1,3 {command}"))
            .exits(code);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn jobs_are_pinned_and_steps_are_not() {
    let scratch = Scratch::new();
    let show = "grep Cpus_allowed_list /proc/self/status | cut -f2";
    let all = scratch.shell(show).stdout;
    let last = all.trim().rsplit([',', '-']).next().unwrap();
    let run = format!("run --rounds 1 --pin {last} -p '{show} >> step' '{show} >> job'");
    scratch.run(&run).exits(0);
    assert_eq!(scratch.read("job"), format!("{last}\n").repeat(2));
    assert_eq!(scratch.read("step"), all.repeat(2));
    scratch
        .run("run --pin 60000 true")
        .exits(1)
        .says("core 60000");
    scratch.run("run --pin 3-1 true").exits(2);
}
