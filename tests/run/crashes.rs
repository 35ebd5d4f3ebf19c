//! Signals, full disks and resuming.

use std::collections::BTreeSet;
use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use assert_cmd::assert::OutputAssertExt;
use predicates::str::contains;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::Files;
use crate::{BENCHFORGE, Scratch};

/// Hangs in its fourth process, in a grandchild, until `go` exists.
const HANGS_ONCE: &str = "echo x >> log
if [ $(wc -l < log) = 4 ]; then sh -c 'echo $$ > pid; until [ -e go ]; do sleep 0.01; done' & wait; fi
echo 1";
const RUN: &str = "run -o out --rounds 5 --metric x=.+ 'sh job.sh'";

fn wait_until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn start_hanging(scratch: &Scratch, mut command: Command) -> Child {
    scratch.write("job.sh", HANGS_ONCE);
    let runner = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| scratch.read("pid").ends_with('\n'));
    runner
}

/// `benchforge` with these arguments, started by a shell that first runs `setup`.
fn after(setup: &str, scratch: &Scratch, arguments: &str) -> Command {
    let mut shell = Command::new("sh");
    shell
        .args([
            "-c",
            &format!("{setup}; exec \"$0\" {arguments}"),
            BENCHFORGE,
        ])
        .current_dir(scratch.path(""));
    shell
}

fn assert_each_round_once(scratch: &Scratch, last: u64) {
    let records = scratch.records();
    let rounds = records
        .iter()
        .filter(|record| record["metric"] == "x")
        .map(|record| record["round"].as_u64().unwrap());
    assert_eq!(rounds.collect::<Vec<_>>(), Vec::from_iter(0..=last));
    assert_eq!(
        BTreeSet::from_iter(records.iter().map(|record| record["process"].as_u64())).len() as u64,
        last + 1
    );
}

#[test]
fn no_signal_leaves_a_process_behind_or_loses_a_measurement() {
    for (signal, code) in [
        (Signal::INT, Some(130)),
        (Signal::TERM, Some(143)),
        (Signal::KILL, None),
    ] {
        let scratch = Scratch::new();
        let mut runner = start_hanging(&scratch, scratch.command(RUN));
        scratch
            .run(&format!("{RUN} --resume"))
            .code(1)
            .stderr(contains("another run is writing"));
        kill_process(Pid::from_child(&runner), signal).unwrap();
        assert_eq!(runner.wait().unwrap().code(), code);
        let stat = format!("/proc/{}/stat", scratch.read("pid").trim());
        wait_until(|| fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z")));

        scratch
            .run("compare out")
            .code(1)
            .stderr(contains("has not finished"));
        scratch.run(&format!("{RUN} --resume")).success();
        assert_each_round_once(&scratch, 5);
        assert_eq!(
            scratch.read("log").lines().count(),
            7,
            "only the interrupted job runs again"
        );
    }
}

#[test]
fn a_run_under_nohup_survives_its_terminal() {
    let scratch = Scratch::new();
    let mut runner = start_hanging(&scratch, after("trap '' HUP", &scratch, RUN));
    kill_process(Pid::from_child(&runner), Signal::HUP).unwrap();
    scratch.write("go", "");
    assert!(runner.wait().unwrap().success());
}

#[test]
fn a_full_disk_stops_the_run_and_a_resume_finishes_it() {
    let scratch = Scratch::new();
    let run = "run -o out --rounds 30 --metric x=.+ 'echo 1'";
    after("trap '' XFSZ; ulimit -f 8", &scratch, run)
        .assert()
        .code(1)
        .stderr(contains("journal.jsonl: File too large"));
    scratch.run(&format!("{run} --resume")).success();
    assert_each_round_once(&scratch, 30);
}

#[test]
fn only_the_same_run_may_resume() {
    let scratch = Scratch::new();
    scratch.write("job.sh", "echo 1");
    scratch.run(&format!("{RUN} --seed 1")).success();
    let journal = scratch.read("out/journal.jsonl");
    scratch.run(RUN).code(1).stderr(contains("add --resume"));
    for (change, message) in [
        ("true", "commands changed"),
        ("--rounds 6", "rounds"),
        ("--metric y=.", "settings"),
        ("--seed 2", "--seed 1"),
    ] {
        scratch
            .run(&format!("{RUN} --resume {change}"))
            .code(1)
            .stderr(contains(message));
    }
    scratch.run(&format!("{RUN} --resume")).success();
    scratch.write("job.sh", "echo 2");
    scratch
        .run(&format!("{RUN} --resume"))
        .code(1)
        .stderr(contains("the program job.sh changed"));
    assert_eq!(scratch.read("out/journal.jsonl"), journal);
}
