//! `--slurm` against stand-ins for Slurm's clients. `cargo xtask conformance` has the real ones.

use std::fs::File;

use crate::support::assert_has;
use crate::{EXECUTE, PYTHON, Ran, SWEEP, Scratch, project};

/// Runs the tasks at once, from another folder. `skip-I` ends task I before it starts, once.
/// A task's GPUs are those in the file `gres`, under the names that Slurm gives them.
const SBATCH: &str = r#"#!/bin/sh
printf '<%s>' "$@" >> submitted; echo >> submitted
for word; do case $word in --array=*) list=${word#*=};; esac; done
: > queue
[ -e gres ] && for name in ROCR CUDA; do export ${name}_VISIBLE_DEVICES=$(cat gres); done
for range in $(echo $list | tr , ' '); do for index in $(seq ${range%-*} ${range#*-}); do
  state=COMPLETED
  if [ -e skip-$index ]; then state=$(cat skip-$index); [ -e always ] || rm skip-$index
  else (cd / && SLURM_ARRAY_TASK_ID=$index sh "$word") < /dev/null >> tasks 2>&1 &
  fi
  echo $index $state >> queue
done; done
wait
echo 42
"#;

fn cluster(cmdlines: &[&str]) -> Scratch {
    let project = project(cmdlines);
    project.write_program("bin/sbatch", SBATCH);
    project.write_program("bin/squeue", "#!/bin/sh\ncat queue\n");
    project.write_program("bin/scancel", "#!/bin/sh\nexit 1\n");
    project
}

fn arrays(project: &Scratch) -> Vec<String> {
    let array = |line: &str| {
        Some(
            line.split_once("<--array=")?
                .1
                .split_once('>')?
                .0
                .to_owned(),
        )
    };
    project
        .read("submitted")
        .lines()
        .filter_map(array)
        .collect()
}

#[test]
fn it_ends_as_a_local_run_does_whatever_the_paths() {
    let project = cluster(&[SWEEP]);
    let odd = "it's \"$(x)\" `y` %a;";
    project.add_build(odd);
    let run = |flags| {
        Ran::of(
            project
                .command(EXECUTE, flags)
                .args(["-w", odd, "--", "case.json"]),
        )
        .exits(0)
    };
    let local = run("--gpus 0").stdout;
    let merged = project.take_result("a.json");
    project.take_log();

    let ran = run("--slurm 2 --sbatch=--gres=gpu:1 --sbatch -t30")
        .says("Results go to benchforge-results/")
        .says("Submitted job array 42, of 2 tasks");
    assert_eq!(ran.stdout, local);
    assert_eq!(project.take_result("a.json"), merged);
    assert_eq!(project.take_log().len(), 6);
    assert!(
        project
            .read("submitted")
            .contains("<--ignore-pbs><--gres=gpu:1><-t30>")
    );
}

#[test]
fn a_task_that_ends_early_is_submitted_again_but_not_for_ever() {
    let project = cluster(&[SWEEP]);
    project.write("skip-2", "TIMEOUT");
    project
        .run("case.json --slurm 3 -o once", 0)
        .says("task 2 ended early (TIMEOUT); submitting it again");
    assert_eq!(arrays(&project), ["1-3", "2"]);

    project.write("skip-2", "NODE_FAIL");
    project.write("always", "");
    project
        .run("case.json --slurm 3 -o always-out", 1)
        .says("task-2.log")
        .says("shard 2/3 is missing");
    assert_eq!(arrays(&project)[2..], ["1-3", "2"]);
}

#[test]
fn a_cancelled_array_waits_for_a_resume() {
    let project = cluster(&[SWEEP]);
    project.write("skip-1", "CANCELLED");
    project.write("skip-3", "CANCELLED");
    project
        .run("case.json --slurm 3 -o out", 1)
        .says("task 3 ended early (CANCELLED); see");
    project
        .run("case.json --slurm 3 -o out", 1)
        .says("add --resume");
    project
        .run("case.json --slurm 2 -o out --resume", 1)
        .says("holds a different run");
    project.run("case.json --slurm 3 -o out --resume", 0);
    assert_eq!(arrays(&project), ["1-3", "1,3"]);
    assert_eq!(project.take_log().len(), 6);
}

#[test]
fn waiting_tasks_are_explained_and_stay_cancelled_when_they_vanish() {
    let project = cluster(&[SWEEP]);
    let squeue = "#!/bin/sh\ncat queue; sed -i /PENDING/d queue\n";
    project.write_program("bin/squeue", squeue);
    project.write("skip-2", "PENDING PartitionTimeLimit");
    project.write("skip-3", "PENDING Priority");
    let ran = project
        .run("case.json --slurm 3 -o out", 1)
        .says("Slurm holds tasks back: PartitionTimeLimit")
        .says("task 3 ended early (CANCELLED); see");
    assert!(!ran.stderr.contains("Priority"));
    assert_eq!(arrays(&project), ["1-3"]);
}

#[test]
fn the_masks_that_slurm_sets_do_not_hide_a_task_s_gpus() {
    let project = cluster(&[SWEEP]);
    for (gres, flags, seen) in [("3", "", "3"), ("2,5", "", "2,5"), ("2,5", "--gpus 1", "5")] {
        project.write("gres", gres);
        project.run(&format!("case.json --slurm 1 {flags}"), 0);
        let gpus: Vec<_> = project
            .take_log()
            .into_iter()
            .map(|[_, gpu, _]| gpu)
            .collect();
        assert_eq!(gpus, [seen; 6]);
    }
}

/// Slurm 26.11 drops every backslash from a pattern, doubled or not.
#[test]
fn a_log_s_pattern_holds_no_backslash_and_no_stray_symbol() {
    let project = cluster(&["-m 1"]);
    project.run("case.json --slurm 1 -o 5%j", 0);
    project.run(r"case.json --slurm 1 -o a\b", 0);
    let submitted = project.read("submitted");
    assert_has(&submitted, "/5%%j/slurm/task-%a.log>");
    assert_has(&submitted, "<--output=/dev/null>");
    assert_has(&project.read(r"a\b/slurm/task-1.log"), "Shard 1/1 is done");
}

#[test]
fn no_wait_leaves_the_ending_to_a_resume() {
    let project = cluster(&[SWEEP]);
    project.write("data/b.csr", "crash");
    assert_eq!(
        project
            .run("case.json --slurm 2 -o out --no-wait", 0)
            .stdout,
        ""
    );
    assert!(!project.path("a.json").exists());
    project
        .run("case.json --slurm 2 -o out --resume", 1)
        .says("a.json lacks 1 of 3 X values");
    assert_eq!(arrays(&project), ["1-2"]);
}

#[test]
fn wrong_usage_and_a_refusal_by_sbatch_are_named() {
    let project = cluster(&[SWEEP]);
    project
        .run("case.json --slurm 2 -o out --shard 1/2", 2)
        .says("takes no --shard");
    for option in ["--array=1", "--arr=1", "-a1", "--quiet", "-Q", "--wait"] {
        project
            .run(&format!("case.json --slurm 2 --sbatch={option}"), 2)
            .says(&format!("{option} cannot be given"));
    }
    project.run("case.json --no-wait", 2);
    let mut piped = project.command(EXECUTE, "/dev/stdin --slurm 2 -o out");
    Ran::of(piped.stdin(File::open(project.path("case.json")).unwrap()))
        .exits(2)
        .says("cannot read /dev/stdin");
    project.write_program(
        "bin/sbatch",
        "#!/bin/sh\necho no such partition >&2; exit 1\n",
    );
    project
        .run("case.json --slurm 2 -o out", 1)
        .says("sbatch failed: no such partition");
    project.write_program("bin/sbatch", SBATCH);
    project.run("case.json --slurm 2 -o out --sbatch=--wait-all-nodes=1", 0);
}

#[test]
fn the_other_binaries_end_as_they_do_locally() {
    let project = cluster(&[]);
    project.write(
        "driver.py",
        include_str!("../../docs/examples/drivers/stand_in.py"),
    );
    project.write(
        "shapes.txt",
        include_str!("../../docs/examples/drivers/shapes.txt"),
    );
    project.write(
        "benchmark_two.py",
        "def benchmark_a():\n return None, lambda: 10**9\nbenchmark_b = benchmark_a\n",
    );
    let driver = format!("{} driver.py miopen 1", *PYTHON);
    let runs: [(_, _, &[&str]); 3] = [
        (
            env!("CARGO_BIN_EXE_boo-commands"),
            "run - --for miopen",
            &["--driver", &driver],
        ),
        (
            env!("CARGO_BIN_EXE_mlir-mbr"),
            "--machine m --revision 1 --result-stdout benchmark_two.py",
            &["--python", &PYTHON],
        ),
        (
            env!("CARGO_BIN_EXE_benchforge"),
            "run --rounds 2 --format csv --metric n:lower=(.+)",
            &["echo 7"],
        ),
    ];
    for (program, args, more) in runs {
        let [local, remote] = ["", "--slurm 2"].map(|flags| {
            let mut command = project.command(program, &format!("{args} {flags}"));
            let ran = Ran::of(
                command
                    .args(more)
                    .stdin(File::open(project.path("shapes.txt")).unwrap()),
            )
            .exits(0);
            // Times differ from run to run, and so does their unit.
            let untimed = |line: &&str| !line.contains("_time") && !line.contains("peak_memory");
            let text = ran
                .stdout
                .lines()
                .filter(untimed)
                .collect::<Vec<_>>()
                .join("\n");
            text.replace(|character: char| character.is_ascii_digit(), "0")
        });
        assert!(local.lines().count() > 1, "{local}");
        assert_eq!(remote, local);
    }
    assert_eq!(arrays(&project), ["1-2"; 3]);
}
