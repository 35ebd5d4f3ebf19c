use std::fs;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::stop;
use crate::support::{Ran, Scratch, wait_until};

fn revisions(scratch: &Scratch, folder: &str) -> Value {
    let journal = scratch.lines(&format!("repo/{folder}/journal.jsonl"));
    let header: Value = serde_json::from_str(&journal[0]).unwrap();
    json!([0, 1].map(|side| &header["variants"][side]["revision"]))
}

#[test]
fn the_working_tree_is_set_against_the_merge_base() {
    let scratch = Scratch::repository();
    let branches = "git checkout -q -b topic && save topic && git checkout -q main && \
                    echo 200 > cost && save later && git checkout -q topic && mkdir deep";
    scratch.run(branches).exits(0);
    scratch
        .run("benchforge check -o clean")
        .exits(0)
        .prints("unchanged");
    let (base, head) = (scratch.hash("c0"), scratch.hash("HEAD"));
    let expected =
        |dirty| json!([{"commit": base, "dirty": false}, {"commit": head, "dirty": dirty}]);
    assert_eq!(revisions(&scratch, "clean"), expected(false));

    scratch.write("repo/cost", "112\n");
    let before = scratch.state();
    scratch
        .run("cd deep && benchforge check -o ../dirty")
        .exits(3)
        .prints("+12.0%");
    assert_eq!(revisions(&scratch, "dirty"), expected(true));
    assert_eq!(scratch.lines("builds"), ["c0", "topic", "topic+"]);
    assert_eq!(scratch.state(), before);
    scratch.run("benchforge compare dirty").exits(3);
    scratch
        .run("benchforge check --base main")
        .exits(0)
        .prints("improved");
    scratch.run("benchforge check --base main...").exits(3);
}

#[test]
fn a_failed_build_shows_its_end_and_leaves_no_old_program_to_measure() {
    let scratch = Scratch::repository();
    scratch
        .run("benchforge check")
        .exits(0)
        .says("the same as the base");
    let failed = scratch.run("touch broken; benchforge check").exits(1);
    failed
        .says("working tree does not build")
        .says("build.log")
        .says("  no such kernel");
}

#[test]
fn what_is_missing_is_named() {
    let scratch = Scratch::repository().history(2, "true");
    scratch
        .shell("benchforge check true")
        .exits(1)
        .says("not a git repository");
    scratch
        .run("benchforge check --base nowhere")
        .exits(1)
        .says("no commit `nowhere`");
    scratch
        .run("benchforge check ./absent")
        .exits(1)
        .says("cannot be measured in its checkout");
    let shallow = "git clone -q --depth 1 file://$PWD ../clone && cd ../clone && benchforge check --base HEAD~2";
    let told = scratch.run(shallow).exits(1).stderr;
    let fetch = told.lines().last().unwrap();
    scratch
        .run(&format!(
            "cd ../clone && {fetch} && benchforge check --base HEAD~2"
        ))
        .exits(0);
    scratch
        .run("git branch -m other && benchforge check")
        .exits(1)
        .says("--base");
    scratch
        .run("rm benchforge.toml && benchforge check")
        .exits(2)
        .says("COMMAND");
}

#[test]
fn a_file_that_both_sides_would_share_is_refused() {
    let scratch = Scratch::repository().with("repo/cost", "150\n");
    let ours = "cp cost product; benchforge check -o shared \"cat $PWD/product\"";
    scratch
        .run(ours)
        .exits(1)
        .says("of your working tree in place of its own");
    scratch.run("benchforge compare shared").exits(1);
    let installed =
        "benchforge check --build 'install -C cost $LOGS/installed' \"cat $LOGS/installed\"";
    for note in ["a", "b"] {
        scratch.write("repo/note", note);
        scratch
            .run(installed)
            .exits(1)
            .says("which the build of working tree wrote");
    }
    scratch
        .run("benchforge check 'echo 1'")
        .exits(1)
        .says("no file of the revisions");
}

#[test]
fn an_installed_copy_of_the_project_is_refused() {
    let site = "lib/python3/site-packages";
    let scratch = Scratch::repository()
        .with("repo/src/kernels/__init__.py", "from .cost import COST\n")
        .with("repo/src/kernels/cost.py", "COST = 100\n")
        .with("repo/bench.py", "import kernels\nprint(kernels.COST)\n")
        .with("repo/wrapper.sh", "kernel\n");
    scratch.write_program("repo/tools/kernel", "#!/bin/sh\necho 100\n");
    let install =
        format!("mkdir -p ../{site} && cp -r src/kernels ../{site} && cp -r tools ../bin");
    let change = "sed -i s/100/150/ src/kernels/cost.py tools/kernel";
    (scratch.run(&format!("save c1 && {install} && {change}"))).exits(0);

    let python = format!("benchforge check '{} -BS bench.py'", *crate::PYTHON);
    let ran = scratch.run(&format!("PYTHONPATH=$LOGS/{site} {python}"));
    ran.exits(1).says("in place of its own src/kernels/");
    (scratch.run(&format!("PYTHONPATH=src:$LOGS/{site} {python}"))).exits(3);
    for command in ["kernel", "sh wrapper.sh"] {
        let ran = scratch.run(&format!(
            "PATH=$LOGS/bin:$PATH benchforge check '{command}'"
        ));
        ran.exits(1).says("in place of its own tools/kernel");
    }
    // An installed release may serve as a yardstick beside the project's own.
    (scratch.run("benchforge check \"$LOGS/bin/kernel >/dev/null; tools/kernel\"")).exits(3);
}

#[test]
fn a_hook_of_git_may_run_it() {
    let scratch = Scratch::repository().with("repo/cost", "150\n");
    scratch.write_program(
        "repo/.git/hooks/pre-commit",
        "#!/bin/sh\nbenchforge check\n",
    );
    scratch
        .run("git commit -qam slower")
        .exits(1)
        .says("+50.0%");
    scratch.run("git status --short").prints_only(" M cost\n");
}

#[test]
fn a_signal_during_a_build_changes_nothing_and_loses_no_later_check() {
    for (signal, code) in [(Signal::INT, Some(130)), (Signal::KILL, None)] {
        let scratch = Scratch::repository()
            .with("repo/cost", "150\n")
            .with("hold-build", "");
        let before = scratch.state();
        assert_eq!(
            stop(scratch.start("benchforge check", "builds", 1), signal).code,
            code
        );
        assert_eq!(scratch.state(), before);
        fs::remove_file(scratch.path("hold-build")).unwrap();
        scratch.run("benchforge check").exits(3);
    }
}

#[test]
fn a_second_call_builds_nothing_while_the_first_measures() {
    let scratch = Scratch::repository()
        .with("repo/cost", "150\n")
        .with("hold-run", "3");
    let first = scratch.start("benchforge check", "runs", 3);
    scratch.write("repo/cost", "100\n");
    let second = scratch.start("benchforge check 2> ../second", "second", 2);
    wait_until(|| scratch.read("second").contains("Waiting for another"));
    assert_eq!(scratch.lines("builds").len(), 2);
    fs::remove_file(scratch.path("hold-run")).unwrap();
    for (child, code) in [(first, 3), (second, 0)] {
        Ran::from(child.wait_with_output().unwrap()).exits(code);
    }
}

#[test]
fn it_resumes_only_with_the_same_working_tree() {
    let scratch = Scratch::repository()
        .with("repo/cost", "150\n")
        .with("hold-run", "5");
    let command = "benchforge check --rounds 6 -o out --resume";
    stop(scratch.start(command, "runs", 5), Signal::KILL);
    scratch.run(command).exits(3);
    assert_eq!(scratch.lines("builds").len(), 2);
    assert!(scratch.lines("runs").len() <= 2 * 7 + 3);
    scratch
        .run(&format!("echo 100 > cost; {command}"))
        .exits(1)
        .says("changed");
}

#[test]
fn a_python_module_is_not_taken_from_stale_bytecode() {
    let scratch = Scratch::repository().with("repo/kernel.py", "COST = 100\n");
    let command = format!(
        "unset PYTHONDONTWRITEBYTECODE; benchforge check --rounds 1 --format json \"{} -c 'import kernel; print(kernel.COST)'\"",
        *crate::PYTHON
    );
    scratch.run("save module").exits(0);
    for cost in [101, 102, 103] {
        scratch.write("repo/kernel.py", format!("COST = {cost}\n"));
        assert_eq!(
            scratch.run(&command).column("candidate"),
            json!([f64::from(cost)])
        );
    }
}

#[test]
fn the_tasks_of_slurm_use_the_builds_of_the_process_that_waits_for_them() {
    let scratch = Scratch::repository().with("repo/cost", "150\n");
    let sbatch =
        "#!/bin/sh\nfor script; do :; done\nSLURM_ARRAY_TASK_ID=1 sh \"$script\" >&2\necho 42\n";
    scratch.write_program("bin/sbatch", sbatch);
    scratch.write_program("bin/squeue", "#!/bin/sh\necho 1 COMPLETED\n");
    let ran = scratch.run("PATH=$LOGS/bin:$PATH benchforge check --slurm 1");
    ran.exits(3).says("Submitted job array 42");
    assert_eq!(scratch.lines("builds"), ["c0", "c0+"]);
}
