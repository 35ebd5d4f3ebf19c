//! `--via`, through a stand-in for a far shell.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use crate::support::{PYTHON, Ran, Scratch, assert_has, wait_until};
use crate::verdicts;

const RUN: &str = "run --via ./box -o out --format json";
const COST: &str = "--metric 'cost:lower=cost ([0-9]+)'";

fn with_box() -> Scratch {
    let scratch = Scratch::new();
    scratch.write_program("box", include_str!("../data/run/far_shell.sh"));
    scratch
}

impl Scratch {
    fn executable(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        self.write_program(name, &format!("#!/bin/sh\n{text}\n"));
    }

    fn far_is_tidy(&self) -> bool {
        fs::read_dir(self.path("far/tmp")).unwrap().count() == 0
    }

    fn far_job_is_gone(&self) -> bool {
        let stat = Path::new("/proc")
            .join(self.read("far/pid").trim())
            .join("stat");
        fs::read_to_string(stat).map_or(true, |stat| stat.contains(") Z "))
    }

    /// `old/bench` and `new/bench`, which print the cost that their own library returns.
    fn build_with_libraries(&self, link: &str) {
        self.write(
            "main.cc",
            "#include <cstdio>\nint cost(); int main() { printf(\"cost %d\\n\", cost()); }",
        );
        self.write("cost.cc", "int cost() { return COST; }");
        self.shell(&format!(
            "for side in old:100 new:200; do dir=${{side%:*}}; mkdir -p $dir/src && \
             c++ -shared -fPIC -DCOST=${{side#*:}} cost.cc -o $dir/src/libcost.so && \
             c++ main.cc -L$dir/src -lcost {link} -o $dir/bench || exit; done"
        ))
        .exits(0);
    }
}

#[test]
fn namesakes_are_copied_once_and_removed_and_the_far_machine_is_named() {
    let scratch = with_box().with("in put", "00");
    scratch.executable("far/bin/uname", "echo faraway");
    for (side, cost) in [("old", 1), ("new", 2)] {
        let text = format!(
            r#"stat -c '%i %z' "$0" >>$FAR/copies; echo "$0 $2" >$FAR/words; echo cost {cost}$(cat "$1")"#
        );
        scratch.executable(&format!("{side}/bench"), &text);
    }
    let new = scratch.path("new/bench");
    let mut run = scratch.command(&format!("{RUN} {COST}"));
    let words = "'in put' \"it's\" ";
    run.args([
        format!("old/bench {words}"),
        format!("{} {words}", new.display()),
    ]);
    let ran = Ran::of(&mut run).exits(3);
    assert_eq!(verdicts(&ran), ["command cost regressed"]);
    let copies = scratch.read("far/copies");
    assert_eq!(
        std::collections::HashSet::<&str>::from_iter(copies.lines()).len(),
        2
    );
    assert_has(&scratch.read("far/words"), "bench it's");
    let journal = scratch.read("out/journal.jsonl");
    assert_has(&journal, r#""host":"faraway""#);
    assert_has(&journal, r#""path":"in put""#);
    assert!(!journal.contains("peak_memory") && scratch.far_is_tidy());
}

#[test]
fn google_benchmark_lists_and_writes_its_file_there() {
    let scratch = with_box().with("gb.py", include_str!("../data/run/google_benchmark.py"));
    scratch.executable("far/bin/far-python", &format!(r#"exec {} "$@""#, *PYTHON));
    let [old, new] = [100, 200].map(|time| format!("'far-python gb.py 1.9 a=100 b={time}'"));
    let ran = scratch.run(&format!("{RUN} --harness google-benchmark {old} {new}"));
    assert_eq!(
        ran.exits(3).column("verdict"),
        serde_json::json!(["unchanged", "regressed"])
    );
    assert!(scratch.far_is_tidy());
}

#[test]
fn each_side_loads_its_own_library_even_without_a_search_path() {
    let scratch = with_box();
    scratch.build_with_libraries("");
    scratch
        .run(&format!("{RUN} {COST} old/bench new/bench"))
        .exits(3);
}

#[test]
fn a_far_library_that_would_outrank_the_copy_is_refused() {
    let scratch = with_box();
    scratch.build_with_libraries("-Wl,--disable-new-dtags,-rpath,$PWD/$dir/src");
    // The stand-in has our files under their own paths, so it is made to find them different.
    scratch.executable("far/bin/cmp", "exit 1");
    let ran = scratch.run(&format!("{RUN} {COST} old/bench new/bench"));
    ran.exits(1)
        .says("libcost.so, which would be loaded in place");
}

#[test]
fn a_lost_connection_stops_the_run_which_resumes_only_on_that_machine() {
    let scratch = with_box();
    scratch.executable(
        "bench",
        "echo >>$FAR/jobs; [ $(wc -l <$FAR/jobs) = 3 ] && kill $LINK && sleep 60; echo cost 1",
    );
    let run = format!("{RUN} {COST} --rounds 5 ./bench");
    scratch
        .run(&run)
        .exits(1)
        .says("connection through `./box` failed")
        .says("--resume --out out");
    let costs = || {
        scratch
            .records()
            .iter()
            .filter(|it| it["metric"] == "cost")
            .count()
    };
    assert_eq!(costs(), 2);
    assert!(scratch.far_is_tidy());

    let resume = format!("{run} --resume");
    scratch.write("far/down", "");
    scratch.run(&resume).exits(1).says("No route to host");
    fs::remove_file(scratch.path("far/down")).unwrap();
    scratch.executable("far/bin/uname", "echo another");
    scratch
        .run(&resume)
        .exits(1)
        .says("the machine changed from")
        .says("to another");
    fs::remove_file(scratch.path("far/bin/uname")).unwrap();
    scratch.run(&resume).exits(0);
    assert_eq!(costs(), 6);
}

#[test]
fn a_benchmark_that_exits_as_ssh_does_has_failed() {
    let ran = with_box().run(&format!("{RUN} 'echo broken >&2; exit 255'"));
    ran.exits(1).says("exited with code 255: broken");
}

#[test]
fn neither_a_timeout_nor_a_signal_leaves_anything_there() {
    let hang = "setsid sh -c 'trap \"\" TERM; echo $$ >$FAR/pid; exec sleep 600' & sleep 600";
    let scratch = with_box();
    scratch.executable("hang", hang);
    scratch
        .run(&format!("{RUN} --timeout 2 ./hang"))
        .exits(1)
        .says("timed out after 2 s");
    wait_until(|| scratch.far_job_is_gone());
    for (signal, code) in [("INT", Some(130)), ("KILL", None)] {
        let scratch = with_box();
        scratch.executable("hang", hang);
        let mut run = scratch.command(&format!("{RUN} ./hang"));
        let mut run = run.stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| scratch.read("far/pid").ends_with('\n'));
        scratch
            .shell(&format!("kill -{signal} {}", run.id()))
            .exits(0);
        assert_eq!(run.wait().unwrap().code(), code);
        wait_until(|| scratch.far_job_is_gone() && scratch.far_is_tidy());
    }
}

#[test]
fn the_time_is_the_far_clocks_and_a_coarse_one_is_refused() {
    let scratch = with_box().with("far/now", "1000");
    scratch.executable("far/bin/bash", "exit 127");
    // Each reading takes a microsecond, and the job takes seven seconds.
    scratch.executable("far/bin/date", "n=$(($(cat $FAR/now) + 1)); echo $n >$FAR/now; printf '%d.%06d\\n' $((n / 1000000)) $((n % 1000000))");
    scratch.executable("bench", "echo $(($(cat $FAR/now) + 7000000)) >$FAR/now");
    let ran = scratch.run(&format!("{RUN} --rounds 1 ./bench")).exits(0);
    assert_eq!(ran.column("median"), serde_json::json!([7.0]));

    scratch.executable("far/bin/date", "echo 1700000000.%N");
    let ran = scratch.run("run --via ./box true true");
    ran.exits(1).says("too quick for the far machine's clock");
}

#[test]
fn steps_run_there_and_a_stale_file_here_does_not_replace_what_they_make() {
    let scratch = with_box().with("made", "cost 1");
    let setup = r#"--setup 'echo cost 7 >$(echo ma)de'"#;
    let ran = scratch.run(&format!("{RUN} {COST} --rounds 1 {setup} 'cat made'"));
    assert!(
        ran.exits(0)
            .column("median")
            .as_array()
            .unwrap()
            .contains(&7.0.into())
    );
    assert_eq!(scratch.read("made"), "cost 1");
    let rivals = "run --via ./box --setup 'echo 1 >x' --setup 'echo 2 >x' 'cat x' 'cat x'";
    scratch.run(rivals).exits(1).says("one setup overwrites");
}
