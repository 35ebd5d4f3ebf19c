//! The `criterion` harness and Criterion's folder, on a stand-in. Conformance runs the real library.

use serde_json::json;

use crate::{Scratch, verdicts};

const RUN: &str = "run --harness criterion --format json -o out";

fn scratch() -> Scratch {
    Scratch::new().with("c.py", include_str!("../data/run/criterion.py"))
}

#[test]
fn each_case_gets_one_verdict_and_a_panic_is_a_failure_with_its_message() {
    let ran = scratch().run(&format!(
        "{RUN} 'python3 c.py f<a*>(1)=50 checked=50 mute=50 s/v/8=50 s/v/80=50 gone=50' \
               'python3 c.py f<a*>(1)=50 checked=5panic mute=silent s/v/8=60 s/v/80=50'"
    ));
    let ran = ran
        .exits(3)
        .prints("panicked at k.rs:7:9: the sum is wrong");
    assert_eq!(
        verdicts(&ran),
        [
            "checked real_time failed",
            "f<a*>(1) real_time unchanged",
            "gone real_time missing",
            "mute real_time failed",
            "s/v/8 real_time regressed",
            "s/v/80 real_time unchanged",
        ]
    );
}

#[test]
fn its_throughput_is_the_cases_work_and_can_be_judged_in_place_of_the_time() {
    let scratch = scratch();
    let sides = "'python3 c.py s/v/8=50' 'python3 c.py s/v/8=100'";
    let ran = scratch
        .run(&format!("{RUN} --metric bytes_per_second {sides}"))
        .exits(3);
    assert_eq!(verdicts(&ran), ["s/v/8 bytes_per_second regressed"]);
    let results = benchforge_harness::read(scratch.path("out")).unwrap();
    let description = &results.cases["s/v/8"].description();
    assert_eq!((&*description.kernel, description.bytes), ("v", Some(1000)));
    let baseline = results.cases["s/v/8"].iter().find(|it| it.variant == 0);
    assert_eq!(baseline.unwrap().values()[1].value.round(), 2e10);
    scratch
        .run(&format!("{RUN} --metric items_per_second {sides}"))
        .exits(1);
    scratch
        .run(&format!("{RUN} --metric bytes {sides}"))
        .exits(2)
        .says("bytes:higher");
}

#[test]
fn a_check_of_nothing_and_cases_that_cannot_be_told_apart_are_refused() {
    for (arguments, message) in [
        (
            "--filter other 'python3 c.py a=50'",
            "no benchmark is listed",
        ),
        ("true 'python3 c.py a=50'", "`true` cannot list"),
        ("'python3 c.py a=50 a=60'", "two are called `a`"),
    ] {
        scratch()
            .run(&format!("{RUN} {arguments}"))
            .exits(1)
            .says(message);
    }
}

#[test]
fn cargo_gets_the_flags_after_its_own_and_the_commands_flags_win() {
    let scratch = scratch();
    let cargo = "#!/bin/sh\n[ $2 = -- ] && shift 2 && exec python3 c.py a=50 --bench \"$@\"";
    scratch.write_program("cargo", cargo);
    let ran = scratch
        .run(&format!("{RUN} --dry-run './cargo bench'"))
        .exits(0);
    assert!(!ran.stdout.contains("--bench"), "{}", ran.stdout);
    let ran = scratch.run(&format!(
        "{RUN} --dry-run './cargo bench -- --sample-size=50'"
    ));
    assert_eq!(ran.exits(0).stdout.matches("--sample-size").count(), 1);
}

#[test]
fn a_sample_size_in_the_command_goes_with_a_group_that_sets_its_own_time() {
    // The stand-in's samples take 0.5 s in all, however short a time it is given.
    let side = "'python3 c.py long=50000 --sample-size=10'";
    let ran = scratch().run(&format!("{RUN} {side} {side}")).exits(0);
    assert_eq!(verdicts(&ran), ["long real_time unchanged"]);
}

#[test]
fn its_folder_is_read_with_its_latest_run_or_a_named_baseline() {
    let scratch = scratch();
    let save =
        |time| format!("CRITERION_HOME=target/criterion python3 c.py s/v/8={time} --bench ^");
    let keep = "mv target/criterion/0/new target/criterion/0/main";
    scratch
        .shell(&format!("{} && {keep} && {}", save(50), save(100)))
        .exits(0);
    let ran = scratch
        .run("compare target/criterion@main target/criterion --format json")
        .exits(4);
    assert_eq!(ran.column("case"), json!(["s/v/8"]));
    assert_eq!(ran.column("change"), json!([1.0]));
    scratch
        .run("compare target/criterion@other")
        .exits(1)
        .says("no baseline of Criterion's called `other`");
    scratch
        .run("compare target/criterion/0/new/sample.json")
        .exits(1)
        .says("give its whole folder");
    scratch.write(
        "target/criterion/0/new/sample.json",
        "{\"iters\":[1.0],\n\"times\":[",
    );
    scratch
        .run("compare target/criterion")
        .exits(1)
        .says("sample.json:2");
}
