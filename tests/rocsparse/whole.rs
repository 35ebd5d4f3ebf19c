//! What the original does: commands as they are written.

use std::fs::{self, File};

use serde_json::json;

use crate::{EXECUTE, Ran, SWEEP, project};

const ECHO: &str = "#!/bin/sh\nprintf '<%s>' \"$@\"; echo\n";

#[test]
fn progress_lines_are_the_originals_and_come_before_the_output() {
    let project = project(&["-d  $dev --mtx ${ROCSPARSE_BENCH_DATA_DIR}/[ab].csr"]);
    project.write_program("my build/rocsparse-bench", ECHO);
    let mut command = project.command(EXECUTE, "--ver --d 7 case.json --w");
    assert_eq!(
        Ran::of(command.arg("my build")).exits(0).stdout,
        r#"//rocsparse-bench-execute:ROCSPARSE_BENCH_DATA_DIR data
//rocsparse-bench-execute:verbose:execute command "my build/rocsparse-bench -d  7 --mtx ${ROCSPARSE_BENCH_DATA_DIR}/[ab].csr"
//rocsparse-bench-execute:verbose:execute command with glob "my build/rocsparse-bench -d 7 --mtx data/a.csr data/b.csr"
<-d><7><--mtx><data/a.csr><data/b.csr>
"#
    );
}

#[test]
fn the_first_failure_ends_the_run_unless_it_keeps_going() {
    let project = project(&["0", "3", "kill", "hang", "0"]);
    let script =
        "#!/bin/sh\ncase $1 in kill) kill -KILL $$;; hang) exec sleep 600;; esac; exit $1\n";
    project.write_program("rocsparse-bench", script);
    let endings = |ran: Ran| {
        let lines = ran
            .stdout
            .lines()
            .map(|line| line.rsplit(' ').next().unwrap());
        lines.collect::<Vec<_>>().join(" ").replace('"', "")
    };
    assert_eq!(endings(project.run("case.json", 1)), "0 3 (err=3)");
    assert_eq!(
        endings(project.run("case.json --retries 1", 1)),
        "0 3 (err=3) 3 (err=3)"
    );
    let ran = project
        .run("case.json --keep-going --timeout 2", 1)
        .says("case.json:6: timed out after 2 s");
    assert_eq!(endings(ran), "0 3 (err=3) kill (err=-9) hang (err=-15) 0");
}

#[test]
fn every_file_is_checked_before_anything_starts() {
    let project = project(&["-m 1"]);
    project.add_case(
        "empty.json",
        &["-m 1", "--mtx ${ROCSPARSE_BENCH_DATA_DIR}/*.mtx"],
    );
    project.write("broken.json", "{\n\"cmdlines\": [}");
    project
        .run("case.json empty.json broken.json absent.json", 1)
        .says("empty.json:4: no file matches `data/*.mtx`")
        .says("broken.json:2: not JSON")
        .says("absent.json: No such file");
    project.add_case("lost.json", &["--bench-x -m 1 --bench-o nowhere/a.json"]);
    project
        .run("case.json lost.json", 1)
        .says("lost.json:3: cannot write nowhere/a.json");
    let ran = project.run("case.json -w nowhere", 1);
    assert_eq!(
        ran.stdout,
        "**** Error: unable to find nowhere/rocsparse-bench\n"
    );
    assert!(project.take_log().is_empty());
    project.run("", 2);
}

#[test]
fn the_data_folder_is_needed_only_where_it_is_used() {
    let project = project(&["-m 1"]);
    project.add_case("sweep.json", &[SWEEP]);
    project.add_case("none.json", &[]);
    let run = |args, code| {
        Ran::of(
            project
                .command(EXECUTE, args)
                .env_remove("ROCSPARSE_BENCH_DATA_DIR"),
        )
        .exits(code)
    };
    run("case.json none.json", 0);
    run("none.json", 1).says("nothing to measure");
    run("sweep.json", 1).says("sweep.json:3: ROCSPARSE_BENCH_DATA_DIR is not set");
}

#[test]
fn results_that_would_collide_get_their_own_files() {
    let project = project(&["--bench-x -m 1", "--bench-x -m 2"]);
    project.add_case("a.json", &["--bench-x -m 3"]);
    project
        .run("case.json a.json", 0)
        .says("case.json:4: results go to a-case-2.json");
    for (name, x) in [
        ("a-case-1.json", "1"),
        ("a-case-2.json", "2"),
        ("a-a.json", "3"),
    ] {
        assert_eq!(project.take_result(name)["xargs"], json!([x]));
    }
    project.run("a.json", 0);
    assert!(project.read("a.json").contains("cmdlines"));
}

#[test]
fn a_dry_run_prints_commands_for_a_shell_and_needs_no_program() {
    let project = project(&["-f $(x) --mtx ${ROCSPARSE_BENCH_DATA_DIR}/a*"]);
    let ran = project.run("--dry-run -w nowhere case.json", 0);
    assert_eq!(
        ran.stdout,
        "nowhere/rocsparse-bench -f '$(x)' --mtx data/a.csr\n"
    );
}

#[test]
fn input_past_the_limits_is_refused_under_a_memory_cap() {
    let project = project(&[&format!("--bench-x{}", " -m 1 2 3".repeat(60))]);
    File::create(project.path("huge.json"))
        .unwrap()
        .set_len(1 << 36)
        .unwrap();
    fs::write(
        project.path("deep.json"),
        format!("{{\"cmdlines\": {}", "[".repeat(1 << 20)),
    )
    .unwrap();
    let mut capped = project.command("sh", "-c");
    capped.args([
        "ulimit -v 600000; exec \"$0\" --dry-run case.json huge.json deep.json",
        EXECUTE,
    ]);
    Ran::of(&mut capped)
        .exits(1)
        .says("case.json:3: sweeps more than 10000000 samples")
        .says("huge.json: larger than 128 MiB")
        .says("deep.json:1: not JSON");
}
