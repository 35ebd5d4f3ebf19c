//! Programs are run, measured and ended as the front page says.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use benchforge_exec::{
    Access, Cancel, Captured, Command, Error, Input, Outcome, Runner, Scheduling, Status,
};

fn shell(script: &str, folder: &Path) -> Command {
    let mut command = Command::new(["sh", "-c", script]);
    command.folder = Some(folder.into());
    command
}

fn run(script: &str) -> Outcome {
    Runner::new().run(&shell(script, Path::new("."))).unwrap()
}

fn wait_until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn wait_for_death(pid_file: &Path) {
    let stat = format!(
        "/proc/{}/stat",
        fs::read_to_string(pid_file).unwrap().trim()
    );
    wait_until(|| fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z")));
}

/// Runs a script that ends by writing `pid`, and cancels it then.
fn cancel_when_ready(script: &str, folder: &Path) {
    let cancel = Cancel::new().unwrap();
    let mut runner = Runner::with_cancel(cancel.clone());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            wait_until(|| fs::read(folder.join("pid")).is_ok_and(|pid| !pid.is_empty()));
            cancel.trigger(2);
        });
        assert_eq!(
            runner.run(&shell(script, folder)).unwrap().status,
            Status::Cancelled
        );
    });
    wait_for_death(&folder.join("pid"));
    assert_eq!(
        runner.run(&shell("touch late", folder)).unwrap().status,
        Status::Cancelled
    );
    assert!(!folder.join("late").exists());
}

#[test]
fn status_and_both_streams_come_back() {
    let outcome = run("echo out; echo err >&2; exit 7");
    assert_eq!(outcome.status, Status::Exited(7));
    assert_eq!(
        [outcome.stdout.text(), outcome.stderr.text()],
        ["out\n", "err\n"]
    );
    assert_eq!(run("kill -s SEGV $$").status, Status::Signaled(11));
}

#[test]
fn input_and_variables_reach_the_program() {
    let mut command = Command::new(["sh", "-c", "cat; echo $SET ${HOME:-unset}"]);
    command.stdin = Input::Bytes(b"in ".into());
    command
        .set_env("SET", "a b")
        .env
        .push(("HOME".into(), None));
    assert_eq!(
        Runner::new().run(&command).unwrap().stdout.text(),
        "in a b unset\n"
    );
    assert_eq!(
        command.to_string(),
        "SET='a b' sh -c 'cat; echo $SET ${HOME:-unset}'"
    );
}

#[test]
fn a_missing_program_is_named() {
    let error = Runner::new()
        .run(&Command::new(["./no-such-program"]))
        .unwrap_err();
    assert!(matches!(error, Error::Start { .. }));
    assert!(error.to_string().contains("./no-such-program"));
}

#[test]
fn a_script_starts_as_in_a_shell_or_its_first_line_is_blamed() {
    let folder = tempfile::tempdir().unwrap();
    let start = |text: &str| {
        // A file that we wrote ourselves could still be open in another test's child.
        let write = format!("printf '{text}' > script; chmod +x script");
        let mut command = shell(&write, folder.path());
        let mut runner = Runner::new();
        runner.run(&command).unwrap();
        command.argv = vec!["./script".into()];
        match runner.run(&command) {
            Ok(outcome) => outcome.stdout.text().into_owned(),
            Err(error) => error.to_string(),
        }
    };
    assert_eq!(start("echo plain"), "plain\n");
    assert!(start("#!/bin/sh\r\n").ends_with(r"`#!/bin/sh\r`, has a Windows line ending"));
    assert!(start("#!/no/sh\n").ends_with("`#!/no/sh`, names no program that exists"));
}

#[test]
fn endless_output_keeps_its_start_and_its_end() {
    let stdout = run("echo first; head -c 100000000 /dev/zero; echo last").stdout;
    assert!(stdout.truncated && stdout.bytes.len() <= Captured::LIMIT);
    assert!(stdout.bytes.starts_with(b"first\n") && stdout.bytes.ends_with(b"last\n"));
}

#[test]
fn peak_memory_is_each_programs_own() {
    let mut runner = Runner::new();
    let mut peak = |argv: &[&str]| runner.run(&Command::new(argv)).unwrap().peak_memory;
    assert!(peak(&["python3", "-c", "b'x' * 200_000_000"]) > 200_000_000);
    assert!(peak(&["true"]) < 150_000_000);
}

#[test]
fn a_background_process_delays_nothing_and_ends_with_the_runner() {
    let folder = tempfile::tempdir().unwrap();
    let mut runner = Runner::new();
    let outcome = runner
        .run(&shell(
            "sleep 600 & echo $! > pid; echo done",
            folder.path(),
        ))
        .unwrap();
    assert_eq!(outcome.stdout.text(), "done\n");
    drop(runner);
    wait_for_death(&folder.path().join("pid"));
}

#[test]
fn a_timeout_leaves_the_runner_usable() {
    let mut runner = Runner::new();
    let mut hang = Command::new(["sleep", "600"]);
    hang.timeout = Some(Duration::from_millis(20));
    assert_eq!(
        runner.run(&hang).unwrap().status,
        Status::TimedOut(Duration::from_millis(20))
    );
    assert!(
        runner
            .run(&Command::new(["true"]))
            .unwrap()
            .status
            .is_success()
    );
}

#[test]
fn a_grandchild_gets_term_and_time_to_clean_up() {
    let folder = tempfile::tempdir().unwrap();
    let script =
        "sh -c 'trap \"sleep 0.1; : > clean; exit\" TERM; sleep 600 & echo $$ > pid; wait' & wait";
    cancel_when_ready(script, folder.path());
    assert!(folder.path().join("clean").exists());
}

#[test]
fn what_ignores_term_or_leaves_the_group_is_ended_too() {
    for script in [
        "trap '' TERM; echo $$ > pid; sleep 600",
        "setsid sh -c 'echo $$ > pid; sleep 600' & wait",
    ] {
        cancel_when_ready(script, tempfile::tempdir().unwrap().path());
    }
}

fn traced(script: &str, folder: &Path) -> Outcome {
    let mut command = shell(script, folder);
    command.trace = true;
    Runner::new().run(&command).unwrap()
}

#[test]
fn a_trace_sees_what_every_descendant_opens() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path().canonicalize().unwrap();
    fs::write(folder.join("input"), "").unwrap();
    let script = "mkdir d; cd d; sh -c 'cat ../input > new'; mv new moved; /bin/sh -c :";
    let files = traced(script, &folder).files.unwrap();
    assert_eq!(files[&folder.join("d/../input")], Access::Read);
    assert_eq!(files[&folder.join("d/new")], Access::Write);
    assert_eq!(files[&folder.join("d/moved")], Access::Write);
    assert_eq!(files[Path::new("/bin/sh")], Access::Execute);
    assert!(!files.contains_key(&std::env::current_exe().unwrap()));
}

#[test]
fn a_daemon_of_a_traced_program_can_still_open_files() {
    let folder = tempfile::tempdir().unwrap();
    let daemon = ": > up; while [ -e up ] && [ ! -e go ]; do sleep 0.01; done; echo > answer";
    let script = format!("setsid sh -c '{daemon}' & until [ -e up ]; do sleep 0.01; done");
    assert!(traced(&script, folder.path()).status.is_success());
    fs::write(folder.path().join("go"), "").unwrap();
    wait_until(|| folder.path().join("answer").exists());
}

#[test]
fn only_waiting_that_helpers_cannot_have_caused_is_lost_time() {
    let ms = Duration::from_millis;
    let lost = |cpu_time| {
        let (running, waiting, lag) = (ms(40), ms(30), ms(2));
        let outcome = Outcome {
            wall_time: ms(100),
            cpu_time,
            scheduling: Some(Scheduling {
                running,
                waiting,
                lag,
            }),
            ..Outcome::default()
        };
        outcome.time_lost()
    };
    assert_eq!([ms(40), ms(50), ms(90)].map(lost), [ms(32), ms(22), ms(2)]);
    assert!(run("true").scheduling.unwrap().running > Duration::ZERO);
}
