//! Signals, full disks and resuming.

use std::collections::BTreeSet;
use std::fs;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{PYTHON, Scratch, wait_until};

/// Hangs in its fourth process, in a grandchild, until `go` exists.
const HANGS_ONCE: &str = "echo x >> log
if [ $(wc -l < log) = 4 ]; then sh -c 'echo $$ > pid; until [ -e go ]; do sleep 0.01; done' & wait; fi
echo 1";
const RUN: &str = "run -o out --rounds 5 --metric x:lower=.+ 'sh job.sh'";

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
            .exits(1)
            .says("another run is writing");
        kill_process(Pid::from_child(&runner), signal).unwrap();
        assert_eq!(runner.wait().unwrap().code(), code);
        let stat = format!("/proc/{}/stat", scratch.read("pid").trim());
        wait_until(|| fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z")));

        scratch.run("compare out").exits(1).says("has not finished");
        scratch.run(&format!("{RUN} --resume")).exits(0);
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
    let mut nohup = scratch.program("sh");
    nohup.args(["-c", &format!("trap '' HUP; exec benchforge {RUN}")]);
    let mut runner = start_hanging(&scratch, nohup);
    kill_process(Pid::from_child(&runner), Signal::HUP).unwrap();
    scratch.write("go", "");
    assert!(runner.wait().unwrap().success());
}

#[test]
fn a_parent_may_leave_sigchld_ignored_and_tmpdir_missing() {
    let parent = "import os, signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN); \
                  os.execvp('benchforge', 'benchforge run --rounds 2 true'.split())";
    Scratch::new()
        .shell(&format!("TMPDIR=missing '{}' -c \"{parent}\"", *PYTHON))
        .exits(0);
}

#[test]
fn a_full_disk_stops_the_run_and_a_resume_finishes_it() {
    let scratch = Scratch::new();
    let run = "run -o out --rounds 30 --metric x:lower=.+ 'echo 1'";
    scratch
        .shell(&format!("trap '' XFSZ; ulimit -f 8; benchforge {run}"))
        .exits(1)
        .says("journal.jsonl: File too large");
    scratch.run(&format!("{run} --resume")).exits(0);
    assert_each_round_once(&scratch, 30);
}

#[test]
fn only_the_same_run_may_resume() {
    let scratch = Scratch::new();
    scratch.write("job.sh", "echo 1");
    scratch.run(&format!("{RUN} --seed 1")).exits(0);
    let journal = scratch.read("out/journal.jsonl");
    scratch.run(RUN).exits(1).says("add --resume");
    for (change, message) in [
        ("true", "commands changed"),
        ("--rounds 6", "rounds"),
        ("--metric y:lower=.", "settings"),
        ("--seed 2", "--seed 1"),
    ] {
        scratch
            .run(&format!("{RUN} --resume {change}"))
            .exits(1)
            .says(message);
    }
    scratch.run(&format!("{RUN} --resume")).exits(0);
    scratch.write("job.sh", "echo 2");
    scratch
        .run(&format!("{RUN} --resume"))
        .exits(1)
        .says("job.sh changed");
    assert_eq!(scratch.read("out/journal.jsonl"), journal);
}
