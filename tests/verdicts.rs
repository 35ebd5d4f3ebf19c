//! `benchforge compare`, `rank`, `report` and `export`, on other tools' files and on runs of ours.

mod support;

use serde_json::{Value, json};
use support::{Ran, Scratch};

const HOSTILE: [&str; 4] = ["</script><b>", "=1+1", "a|b", "$(x)"];

impl Scratch {
    /// One Google Benchmark process, with CPU times in nanoseconds and real times twice those.
    fn process(&self, path: &str, cases: &[(&str, f64)]) {
        let run = |&(name, time): &(&str, f64)| json!({"name": name, "cpu_time": time, "real_time": 2.0 * time, "time_unit": "ns"});
        let context = json!({"host_name": "one", "executable": format!("{path}.exe")});
        let benchmarks: Vec<_> = cases.iter().map(run).collect();
        self.write(
            path,
            json!({"context": context, "benchmarks": benchmarks}).to_string(),
        );
    }

    /// A folder of eight processes that differ a little.
    fn processes(&self, folder: &str, cases: &[(&str, f64)]) {
        for process in 0..8 {
            let drift = 1.0 + f64::from(process) / 1000.0;
            let cases: Vec<_> = cases
                .iter()
                .map(|&(name, time)| (name, time * drift))
                .collect();
            self.process(&format!("{folder}/{process}.json"), &cases);
        }
    }

    #[track_caller]
    fn benchforge(&self, line: &str, code: i32) -> Ran {
        self.shell(&format!("benchforge {line}")).exits(code)
    }

    /// The words of the `run` that a comparison advises.
    #[track_caller]
    fn advice(&self, line: &str) -> String {
        let said = self.benchforge(line, 4).stderr;
        let advised = said
            .lines()
            .find_map(|line| line.split_once("benchforge run "));
        advised.unwrap().1.into()
    }

    /// The values of some keys in each JSON record.
    #[track_caller]
    fn records(&self, line: &str, code: i32, keys: &[&str]) -> Value {
        let records = self
            .benchforge(&format!("{line} --format json"), code)
            .rows();
        let pick = |record: &Value| {
            keys.iter()
                .map(|key| record.get(key).unwrap().clone())
                .collect()
        };
        records.iter().map::<Value, _>(pick).collect()
    }
}

#[test]
fn folders_of_processes_get_verdicts() {
    let scratch = Scratch::new();
    scratch.processes(
        "base",
        &[("slower", 100.0), ("same", 100.0), ("faster", 100.0)],
    );
    scratch.processes(
        "new",
        &[("faster", 50.0), ("same", 100.0), ("slower", 120.0)],
    );
    assert_eq!(
        scratch.records(
            "compare base new",
            3,
            &["case", "metric", "change", "verdict"]
        ),
        json!([
            ["faster", "cpu_time", -0.5, "improved"],
            ["same", "cpu_time", 0.0, "unchanged"],
            ["slower", "cpu_time", 0.2, "regressed"],
        ])
    );
    scratch
        .benchforge("compare base new", 3)
        .prints("1 regressed, 1 improved, 1 unchanged")
        .says("not interleaved");
    scratch.benchforge("compare base new --threshold 25%", 0);
    scratch.benchforge("compare base new --case-threshold '^slow=25%'", 0);
    scratch.benchforge("compare base new --case-threshold 'same=25%'", 3);
    for wrong in [
        "--threshold=-1%",
        "--threshold nan%",
        "--threshold 0.25",
        "--threshold 25",
        "--metric time",
    ] {
        scratch.benchforge(&format!("compare base new {wrong}"), 2);
    }
    let metrics = scratch.records("compare base new --metric real_time", 3, &["metric"]);
    assert_eq!(metrics[0], json!(["real_time"]));
}

#[test]
fn two_plain_files_confirm_nothing_and_say_what_would() {
    let scratch = Scratch::new();
    scratch.process("old", &[("a/real_time", 100.0), ("b", 100.0)]);
    scratch.process("my new", &[("a/real_time", 150.0), ("b", 101.0)]);
    assert_eq!(
        scratch.records("compare old 'my new'", 4, &["verdict", "low", "high"]),
        json!([["unconfirmed", null, null], ["unchanged", null, null]])
    );
    let settle = r#"benchforge run --harness google-benchmark old.exe "'my new.exe'""#;
    scratch.benchforge("compare old 'my new'", 4).says(settle);
    scratch
        .benchforge("compare 'my new' old", 0)
        .prints("one process a side cannot show");
}

#[test]
fn a_case_that_the_candidate_lacks_exits_3_and_an_unreadable_file_1() {
    let scratch = Scratch::new();
    scratch.process("both.json", &[("a", 1.0), ("b", 1.0)]);
    scratch.process("one.json", &[("a", 1.0)]);
    assert_eq!(
        scratch.records("compare both.json one.json", 3, &["verdict"])[1][0],
        "missing"
    );
    let allowed = "compare both.json one.json --allow-missing '^b$'";
    assert_eq!(scratch.records(allowed, 0, &["verdict"])[1][0], "removed");
    scratch.benchforge("compare both.json one.json --allow-missing a", 3);
    assert_eq!(
        scratch.records("compare one.json both.json", 0, &["verdict"])[1][0],
        "new"
    );
    scratch
        .benchforge("compare one.json none.json", 1)
        .says("none.json");
}

#[test]
fn one_variant_is_summed_up() {
    let scratch = Scratch::new();
    let hyperfine = |codes| json!({"results": [{"command": "a", "times": [3.0, 1.0, 2.0], "exit_codes": codes}]});
    scratch.write("fine.json", hyperfine([0, 0, 0]).to_string());
    scratch.write("failed.json", hyperfine([0, 1, 0]).to_string());
    let keys = ["median", "low", "high", "verdict"];
    assert_eq!(
        scratch.records("compare fine.json", 0, &keys),
        json!([[2.0, 1.0, 3.0, null]])
    );
    assert_eq!(
        scratch.records("compare failed.json", 1, &keys)[0][3],
        "failed"
    );
}

#[test]
fn hyperfines_commands_are_compared_and_ranked() {
    let scratch = Scratch::new();
    let command = |name: &str, time: f64| json!({"command": name, "times": vec![time; 6]});
    let results = [
        command("bin/z 1", 2.0),
        command("bin/a 1", 1.0),
        command("bin/b 1", 4.0),
    ];
    scratch.write("h.json", json!({"results": results}).to_string());
    assert_eq!(
        scratch.records("compare h.json", 3, &["variant", "verdict"]),
        json!([["bin/a 1", "improved"], ["bin/b 1", "regressed"]])
    );
    assert_eq!(
        scratch.records("rank h.json", 0, &["rank", "kernel", "geomean"]),
        json!([
            [1, "bin/a 1", 1.0],
            [2, "bin/z 1", 2.0],
            [3, "bin/b 1", 4.0]
        ])
    );
}

#[test]
fn rank_prints_a_kernel_by_shape_table() {
    let scratch = Scratch::new();
    let cases = [
        ("f/a/n:8", 40.0),
        ("f/a/n:16", 100.0),
        ("f/b/n:8", 10.0),
        ("f/b/n:16", 102.0),
    ];
    scratch.process("r.json", &cases);
    let expected = "\
f
rank  kernel    mean       n:8      n:16
   1  b         1.01     *1.00     =1.02
   2  a         2.00      4.00     *1.00
      (best)          10.00 ns  100.0 ns
      (winner)               b         a
";
    assert!(
        scratch
            .benchforge("rank r.json", 0)
            .stdout
            .starts_with(expected)
    );
}

#[test]
fn names_stay_text_in_every_format() {
    let scratch = Scratch::new();
    scratch.processes("base", &HOSTILE.map(|name| (name, 1.0)));
    scratch.processes("new", &HOSTILE.map(|name| (name, 2.0)));
    for line in ["compare base new", "compare base", "export base"] {
        let code = if line.ends_with("new") { 3 } else { 0 };
        let csv = scratch
            .benchforge(&format!("{line} --format csv"), code)
            .stdout;
        assert!(csv.contains("\n'=1+1,") && !csv.contains("\n="), "{csv}");
    }
    for line in ["report base new", "report base", "rank base"] {
        let markdown = scratch
            .benchforge(&format!("{line} --format markdown"), 0)
            .stdout;
        assert!(
            markdown.contains(r"| a\|b |") && !markdown.contains("<b>"),
            "{markdown}"
        );
    }
    scratch.benchforge("report -o r.html base new", 0);
    let html = scratch.read("r.html");
    let data = html.split_once(r#"type="application/json">"#).unwrap().1;
    let data: Value = serde_json::from_str(data.split_once('<').unwrap().0).unwrap();
    let names = data["names"].as_array().unwrap();
    assert!(
        HOSTILE
            .iter()
            .all(|name| names.iter().any(|it| it[1] == *name))
    );
    assert!(!html.contains("://"), "the page must need nothing else");
}

#[test]
fn markdown_fits_a_comment_and_puts_the_worst_first() {
    let scratch = Scratch::new();
    let names: Vec<_> = (0..3000).map(|case| format!("kernel/{case}")).collect();
    let mut cases: Vec<_> = names.iter().map(|name| (name.as_str(), 1.0)).collect();
    scratch.process("base.json", &cases);
    cases[2999].1 = 2.0;
    scratch.process("new.json", &cases);
    scratch.benchforge("report --all -o r.md base.json new.json", 0);
    let markdown = scratch.read("r.md");
    assert!(markdown.len() < 65_536 && markdown.contains("more rows do not fit"));
    assert!(markdown.find("kernel/2999").unwrap() < markdown.find("2999 unchanged<").unwrap());
}

#[test]
fn export_keeps_every_value_and_repetition() {
    let scratch = Scratch::new();
    scratch.process("r.json", &[("a", 1e9), ("a", 3e9)]);
    assert_eq!(
        scratch.records(
            "export r.json",
            0,
            &["case", "metric", "unit", "value", "samples"]
        ),
        json!([
            ["a", "real_time", "s", 4.0, [2.0, 6.0]],
            ["a", "cpu_time", "s", 2.0, [1.0, 3.0]]
        ])
    );
    scratch.benchforge("export r.json -o out.json", 0);
    assert_eq!(
        scratch.read("out.json"),
        scratch.benchforge("export r.json --format json", 0).stdout
    );
}

#[test]
fn the_advised_command_settles_a_short_run() {
    let scratch = Scratch::new();
    let run = r"run --rou=2 -vo short --met='cost:lower=(\d+)' 'echo 10' 'echo 20'";
    scratch.benchforge(run, 4);
    let flags = scratch.advice("compare short --metric cost");
    assert_eq!(
        shlex::split(&flags).unwrap(),
        [
            "--metric",
            r"cost:lower=(\d+)",
            "--verbose",
            "echo 10",
            "echo 20"
        ]
    );
    scratch.benchforge(&format!("run {flags}"), 3);
}

#[test]
fn the_advised_command_keeps_the_threshold_and_needs_no_folder() {
    let scratch = Scratch::new();
    let run =
        r"run --rounds 2 --threshold 9% -o out --resume --retry-failed --metric 'cost:lower=(\d+)'";
    scratch.benchforge(&format!("{run} 'echo 100' 'echo 103'"), 4);
    let flags = scratch.advice("compare out --threshold 2.5%");
    scratch
        .benchforge(&format!("run {flags}"), 3)
        .prints("The threshold is 2.5%.");
}

#[test]
fn two_runs_keep_the_stricter_of_their_thresholds() {
    let scratch = Scratch::new();
    for (cost, threshold) in [(100, "4%"), (103, "2%")] {
        let flags = format!(r"--rounds 4 --threshold {threshold} --metric 'cost:lower=(\d+)'");
        scratch.benchforge(&format!("run {flags} -o {cost} 'echo {cost}'"), 0);
    }
    scratch
        .benchforge("compare 100 103", 3)
        .prints("The threshold is 2%.");
    scratch.benchforge("compare 100 103 --threshold 5%", 0);
}

#[test]
fn an_output_replaces_an_earlier_one_but_no_measurements() {
    let scratch = Scratch::new();
    for path in ["base.json", "new.json"] {
        scratch.process(path, &[("MIOpenDriver gemm -m 4", 1.0)]);
    }
    let base = scratch.read("base.json");
    for command in ["report", "export"] {
        scratch
            .benchforge(&format!("{command} -o base.json new.json"), 2)
            .says("would overwrite the measurements in base.json");
    }
    assert_eq!(scratch.read("base.json"), base);
    for output in [
        "report -o r.html",
        "report -o r.md",
        "export -o e.csv",
        "export -o e.json",
    ] {
        for _ in 0..2 {
            scratch.benchforge(&format!("{output} new.json"), 0);
        }
    }
}

#[test]
fn a_side_may_come_through_a_pipe() {
    let scratch = Scratch::new();
    scratch.process("r.json", &[("a", 1.0)]);
    scratch
        .shell("cat r.json | benchforge compare r.json /dev/stdin")
        .exits(0)
        .prints("1 unchanged");
}

#[test]
fn a_missing_shard_is_never_passed() {
    let scratch = Scratch::new();
    for shard in ["1/2", "2/2"] {
        let folder = shard.replace('/', "-");
        scratch.shell(&format!(
            "benchforge run --rounds 1 --shard {shard} -o {folder} true"
        ));
        for subcommand in ["compare", "rank", "export", "report -o r.html"] {
            scratch
                .benchforge(&format!("{subcommand} {folder}"), 1)
                .says("shard");
        }
    }
}

#[test]
fn a_saved_metric_is_judged_only_in_a_direction_that_is_certain() {
    let scratch = Scratch::new();
    for (side, level) in [("old", 800), ("new", 400)] {
        for value in level..level + 8 {
            let tests = json!({"tests": [{"name": "copy", "throughput": value, "tps": value}]});
            scratch.write(&format!("{side}/{value}.json"), tests.to_string());
        }
    }
    scratch.benchforge("compare old new --metric throughput", 3);
    for command in ["compare old new", "rank old", "report -o r.md old new"] {
        scratch
            .benchforge(&format!("{command} --metric tps"), 2)
            .says("tps:higher");
    }
    scratch.benchforge("compare old new --metric tps:higher", 3);
    scratch.benchforge("compare old new --metric tps:lower", 0);
}

#[test]
fn google_benchmarks_unreadable_outputs_get_a_remedy() {
    let scratch = Scratch::new();
    let json = |iterations: &str| {
        let run = format!(
            "  {{\n  \"name\": \"a\",\n  \"iterations\": {iterations},\n  \"cpu_time\": 1\n  }}"
        );
        format!("{{\n  \"context\": {{}},\n  \"benchmarks\": [\n{run}\n  ]\n}}\n")
    };
    for (text, remedy) in [
        (format!("Initialising\n{}", json("9")), "--benchmark_out"),
        (format!("[INFO] ready\n{}", json("9")), "--benchmark_out"),
        (
            json("9").replace("[\n", "[\nwarming up\n"),
            "--benchmark_out",
        ),
        (json("9") + "done\n", "--benchmark_out"),
        (
            "name,iterations,real_time,cpu_time,time_unit\n".into(),
            "--benchmark_out",
        ),
        (
            "---\nBenchmark    Time   CPU   Iterations\n".into(),
            "--benchmark_out",
        ),
        (json("16,867,469"), "locale"),
        (json("16.867.469"), "locale"),
        (json("16\u{202f}867"), "locale"),
        (json("1,68,67,469"), "locale"),
    ] {
        scratch.write("saved.txt", text);
        scratch.benchforge("compare saved.txt", 1).says(remedy);
    }
}
