//! Other tools' JSON, as they really write it.

use std::fs;

use benchforge_harness::read;
use benchforge_results::{Error, Outcome, Results};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const GOOGLE_BENCHMARK: &str = r#"{"context": {"host_name": "a", "num_cpus": 2}, "benchmarks": [
{"name": "f", "run_name": "f", "family_index": 0, "real_time": 3, "cpu_time": 1, "time_unit": "ms"},
{"name": "f", "run_name": "f", "family_index": 0, "real_time": 5, "cpu_time": 3, "time_unit": "ms"},
{"name": "f_cv", "run_name": "f", "aggregate_name": "cv", "real_time": 0.1, "cpu_time": 0.1, "z": NaN},
{"name": "f", "run_name": "f", "family_index": 1, "real_time": 7, "cpu_time": 7, "time_unit": "s", "skipped": 2.0},
{"name": "f_BigO", "run_name": "f", "family_index": 1, "aggregate_name": "BigO", "cpu_coefficient": 1},
{"name": "g_mean", "run_name": "g/real_time/threads:2", "family_index": 2, "aggregate_name": "mean", "real_time": 9, "cpu_time": 1},
{"name": "g_median", "run_name": "g/real_time/threads:2", "family_index": 2, "aggregate_name": "median", "real_time": 8, "cpu_time": 1},
{"name": "say \" NaN", "family_index": 3, "real_time": 1, "cpu_time": -Infinity},
{"name": "avx", "family_index": 4, "error_occurred": true, "error_message": "no AVX", "real_time": 0, "cpu_time": 0}]}"#;

const ROCSPARSE: &str = r#"{"xargs": ["/my data/a/m.csr", "/my data/b/m.csr", "/my data/b/n o.csr"], "results": [
{"cmdline": "/my build/rocsparse-bench -f csrmv --device 3 --rocalution /my data/a/m.csr ",
 "timing": {"time": ["1", "1", "1"], "flops": ["0", "0", "0"], "bandwidth": ["-nan", "1", "1"]}},
{"cmdline": "/my build/rocsparse-bench -f csrmv --device 3 --rocalution /my data/b/m.csr ",
 "timing": {"time": ["2e+03", "1", "1"], "flops": ["0", "0", "0"], "bandwidth": ["inf", "1", "1"]}},
{"cmdline": "/my build/rocsparse-bench -f csrmv --device 3 --rocalution /my data/b/n o.csr ",
 "timing": {"time": ["4", "1", "1"], "flops": ["0", "0", "0"], "bandwidth": ["1", "1", "1"]}}]}"#;

const LNT: &str = r#"{"format_version": "2", "machine": {"name": "m"}, "tests": [
{"name": "a", "compile_time": 9, "execution_time": [3, 1, 2]},
{"name": "b", "execution_status": 1, "execution_time": [1]},
{"name": "c", "score": 5}]}"#;

const HYPERFINE: &str =
    r#"{"results": [{"command": "tests", "times": [1, 2, 3], "exit_codes": [0, 4, null]}]}"#;

const LNT_1: &str = r#"{"Machine": {"Info": {}, "Name": "m"}, "Run": {"Info": {"tag": "nts"}}, "Tests": [
{"Data": [9.0], "Info": {}, "Name": "nts.dir/a.test.compile"},
{"Data": [3.0, 1.0], "Info": {}, "Name": "nts.dir/a.test.exec"},
{"Data": ["1234"], "Info": {}, "Name": "nts.dir/a.test.hash"},
{"Data": [1], "Info": {}, "Name": "nts.dir/a.test.hash.status"},
{"Data": [1], "Info": {}, "Name": "nts.b.compile.status"},
{"Data": [1], "Info": {}, "Name": "nts.c.exec.status"},
{"Data": [2.0], "Info": {}, "Name": "nts.dir/a.test.exec"}]}"#;

const HYPERFINE_2: &str = r#"{"schema_version": 2, "primary_metric": "time_wall_clock", "results": [
{"command": "sleep 1", "name": "nap", "parameters": {"benchmarks": {"value": "1"}}, "measurements": [
 {"time_wall_clock": {"value": 1.5, "unit": "second"}, "time_cpu": {"value": 0.25, "unit": "second"},
  "memory_peak_resident": {"value": 4096.0, "unit": "byte"}, "instructions": {"value": 70}, "exit_code": 0},
 {"time_wall_clock": {"value": 0.1, "unit": "second"}, "exit_code": 137}]}]}"#;

const ALL: [&str; 6] = [
    GOOGLE_BENCHMARK,
    ROCSPARSE,
    LNT,
    LNT_1,
    HYPERFINE,
    HYPERFINE_2,
];

fn read_bytes(bytes: impl AsRef<[u8]>) -> Result<Results, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("results.json");
    fs::write(&path, bytes).unwrap();
    read(path)
}

/// Each measurement's case, and its gated value or why it has none.
fn digest(results: &Results) -> Vec<String> {
    let all = results
        .cases
        .iter()
        .flat_map(|(case, all)| all.iter().map(move |one| (case, one)));
    all.map(|(case, measurement)| match &measurement.outcome {
        Outcome::Measured(values) => {
            let gated = values.iter().filter(|value| value.metric.gate);
            gated
                .map(|value| format!("{case}: {} {}", value.metric.name, value.value))
                .collect()
        }
        Outcome::Failed(failure) => format!("{case}: failed, {}", failure.message),
        Outcome::Skipped(reason) => format!("{case}: skipped, {reason}"),
    })
    .collect()
}

#[test]
fn google_benchmark_gives_one_value_a_case_on_the_clock_it_asks_for() {
    assert_eq!(
        digest(&read_bytes(GOOGLE_BENCHMARK).unwrap()),
        [
            "f: cpu_time 0.002",
            "f #2: cpu_time 7",
            "g/real_time/threads:2: real_time 0.000000008",
            "say \" NaN: cpu_time -inf",
            "avx: skipped, no AVX",
        ]
    );
}

#[test]
fn counters_context_and_labels_may_hold_anything() {
    let text = r#"{"context": {"host_name": "a", "num_cpus": 2, "host_name": "ci", "num_cpus": "all"},
"benchmarks": [{"name": "f", "real_time": 2, "cpu_time": 1, "time_unit": "s",
 "cpu_time": 5e0, "name": 0e0, "label": "COLOURok"}]}"#;
    let results = read_bytes(text.replace("COLOUR", "\x1b[32m")).unwrap();
    assert_eq!(digest(&results), ["f: cpu_time 1"]);
    assert_eq!(results.machines[0].host.as_deref(), Some("ci"));
}

#[test]
fn aggregates_from_before_1_5_are_no_cases() {
    let runs = [
        ("f", 1),
        ("f", 3),
        ("f_mean", 9),
        ("f_median", 9),
        ("f_stddev", 9),
        ("g_mean", 5),
        ("g_median", 4),
        ("g_stddev", 1),
        ("reduce_mean", 6),
        ("reduce_stddev/8", 7),
    ];
    let runs = runs.map(|(name, time)| {
        format!(r#"{{"name": "{name}", "real_time": 1, "cpu_time": {time}, "time_unit": "s"}},"#)
    });
    let fit = r#"{"name": "f_BigO", "cpu_coefficient": 1}, {"name": "f_RMS", "rms": 0.1}"#;
    let text = format!(r#"{{"benchmarks": [{}{fit}]}}"#, runs.concat());
    assert_eq!(
        digest(&read_bytes(text).unwrap()),
        [
            "f: cpu_time 2",
            "g: cpu_time 4",
            "reduce_mean: cpu_time 6",
            "reduce_stddev/8: cpu_time 7"
        ]
    );
}

#[test]
fn google_benchmark_times_mean_the_same_in_every_version() {
    let read = |context: &str, run: &str| {
        let text = format!(
            r#"{{"context": {{{context}}}, "benchmarks": [{{{run}, "cpu_time": 3, "time_unit": "s"}}]}}"#
        );
        digest(&read_bytes(text).unwrap()).concat()
    };
    let threaded = r#""name": "f/real_time/threads:4", "threads": 4, "real_time""#;
    let new = read(r#""library_version": "v1.9.5""#, &format!("{threaded}: 8"));
    assert_eq!(new, "f/real_time/threads:4: real_time 8");
    assert_eq!(read("", &format!("{threaded}: 2")), new);
    assert_eq!(
        read(r#""library_version": "v1.8.5""#, &format!("{threaded}: 2")),
        new
    );
    let lone = r#""name": "f/8_stddev", "real_time": 2"#;
    assert_eq!(read("", lone), "f/8: failed, it reports no time");
    assert_eq!(
        read("", &format!(r#"{lone}, "run_type": "iteration""#)),
        "f/8_stddev: cpu_time 3"
    );
}

#[test]
fn hyperfine_2_is_judged_on_its_primary_metric() {
    let results = read_bytes(HYPERFINE_2).unwrap();
    assert_eq!(
        digest(&results),
        [
            "benchmarks=1: wall_time 1.5",
            "benchmarks=1: failed, exited with code 137"
        ]
    );
    let values = results.cases["benchmarks=1"][0].values().iter();
    assert_eq!(
        Vec::from_iter(values.map(|it| (&*it.metric.name, &*it.metric.unit, it.value))),
        [
            ("wall_time", "s", 1.5),
            ("cpu_time", "s", 0.25),
            ("peak_memory", "B", 4096.0),
            ("instructions", "", 70.0)
        ]
    );
    let counted = HYPERFINE_2.replacen("time_wall_clock", "instructions", 1);
    assert_eq!(
        digest(&read_bytes(counted).unwrap())[0],
        "benchmarks=1: instructions 70"
    );
}

#[test]
fn an_lnt_report_is_one_process_in_every_form() {
    assert_eq!(
        digest(&read_bytes(LNT_1).unwrap()),
        [
            "dir/a.test: execution_time 2",
            "b: failed, compilation failed",
            "c: failed, execution failed"
        ]
    );
    let from_the_api = r#"{"tests": [
{"id": 1, "run_id": 1, "name": "a", "execution_time": 1.0, "score": null, "hash": "12"},
{"id": 2, "run_id": 1, "name": "a", "execution_time": 3.0, "score": null, "hash": null},
{"name": "all", "profile": "AAAA"}]}"#;
    let results = read_bytes(from_the_api).unwrap();
    assert_eq!(digest(&results), ["a: execution_time 2"]);
    assert_eq!(results.cases["a"][0].values().len(), 1);
}

#[test]
fn other_lnt_suites_keep_their_metrics_and_statuses() {
    let text = r#"{"tests": [{"name": "a", "mem_bytes": 8, "wall_time": 2, "joules": 5, "digest": "f0"},
{"name": "b", "mem_bytes": 8, "wall_status": 1}]}"#;
    let results = read_bytes(text).unwrap();
    assert_eq!(
        digest(&results),
        ["a: wall_time 2", "b: failed, execution failed"]
    );
    let values = results.cases["a"][0].values().iter();
    assert!(
        values
            .map(|it| &*it.metric.name)
            .eq(["wall_time", "mem_bytes", "joules"])
    );
}

#[test]
fn neither_the_order_of_keys_nor_those_inside_decide_the_format() {
    for text in [ROCSPARSE, LNT, LNT_1, HYPERFINE, HYPERFINE_2] {
        let json: serde_json::Map<_, _> = serde_json::from_str(text).unwrap();
        let mut other = serde_json::json!({"notes": {"tests": [], "xargs": 1}, "results": [{}]});
        other
            .as_object_mut()
            .unwrap()
            .extend(json.into_iter().rev());
        assert_eq!(
            digest(&read_bytes(other.to_string()).unwrap()),
            digest(&read_bytes(text).unwrap())
        );
    }
}

/// The reader's window then ends at every kind of place: in a name, after an item, on one line.
#[test]
fn a_long_file_reads_as_a_short_one_and_errors_keep_their_line() {
    let name = |case: usize| {
        format!(
            "{case} {} NaN",
            "é}".repeat(case % 50 + usize::from(case == 7) * 100_000)
        )
    };
    let run = |case| {
        format!(
            r#"{{"name": "{}", "cv": NaN, "real_time": 1, "cpu_time": {case}e9}}"#,
            name(case)
        )
    };
    let runs = Vec::from_iter((0..3000).map(run));
    let expected = Vec::from_iter((0..3000).map(|case| format!("{}: cpu_time {case}", name(case))));
    for (comma, line) in [(",", 1), (",\n", 2901)] {
        let text = format!(r#"{{"benchmarks": [{}]}}"#, runs.join(comma));
        assert!(digest(&read_bytes(&text).unwrap()) == expected);
        let error = read_bytes(text.replace("2900e9", "true"))
            .unwrap_err()
            .to_string();
        assert!(
            error.contains(&format!("json:{line}: expected a number")),
            "{error}"
        );
    }
}

#[test]
fn rocsparse_names_drop_the_program_the_device_and_the_data_folder() {
    assert_eq!(
        digest(&read_bytes(ROCSPARSE).unwrap()),
        [
            "-f csrmv --rocalution a/m.csr: time 0.001",
            "-f csrmv --rocalution b/m.csr: time 2",
            "-f csrmv --rocalution n o.csr: time 0.004",
        ]
    );
}

#[test]
fn lnt_statuses_and_hyperfine_exit_codes_are_failures() {
    assert_eq!(
        digest(&read_bytes(LNT).unwrap()),
        [
            "a: execution_time 2",
            "b: failed, execution failed",
            "c: score 5"
        ]
    );
    assert_eq!(
        digest(&read_bytes(HYPERFINE).unwrap()),
        [
            "tests: wall_time 1",
            "tests: failed, exited with code 4",
            "tests: failed, ended without an exit code"
        ]
    );
}

#[test]
fn a_file_that_windows_saved_reads_the_same() {
    for text in ALL {
        let saved = format!(
            "\u{feff}\r\n{}",
            text.replace('\n', "\r\n").replace("\": ", "\" : ")
        );
        let utf16: Vec<_> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let expected = digest(&read_bytes(text).unwrap());
        assert_eq!(digest(&read_bytes(saved).unwrap()), expected);
        assert_eq!(digest(&read_bytes(utf16).unwrap()), expected);
    }
}

#[test]
fn each_file_of_a_folder_is_a_process_and_what_is_left_out_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("1.json", LNT), ("2.json", LNT), ("notes.md", "")] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let results = read(folder.path()).unwrap();
    assert_eq!(
        results.cases["a"]
            .iter()
            .map(|it| (it.round, it.process))
            .collect::<Vec<_>>(),
        [(1, 1), (2, 2)]
    );
    assert!(results.warnings[0].ends_with("notes.md"));
    fs::write(folder.path().join("3.json"), "{}").unwrap();
    assert!(
        read(folder.path())
            .unwrap_err()
            .to_string()
            .contains("3.json: this is the JSON of an unknown tool, not the results of")
    );
}

#[test]
fn bad_files_name_the_line_and_the_cause() {
    let error = |text: &str| read_bytes(text).unwrap_err().to_string();
    assert!(error(&GOOGLE_BENCHMARK[..200]).contains("results.json:3: the file ends too soon"));
    assert!(
        error(&ROCSPARSE.replace("2e+03", "2,5"))
            .contains("results.json:5: expected a number, not \"2,5\"")
    );
    assert!(error(r#"{"benchmarks": []}"#).ends_with("holds no measurements"));
    assert!(error(&[LNT, LNT].join("\n")).contains("results.json:5: more text follows"));
    assert!(error(&LNT.replace(": 5", ": {}")).contains("results.json:4: `score` is a number"));
    assert!(error(&LNT.replace("]},", "]}")).contains("results.json:3: expected `,`"));
    assert!(error(&"[".repeat(100_000)).contains("results.json:1: "));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_read_or_refused_by_name(
        text in prop::sample::select(&ALL[..]),
        at in any::<prop::sample::Index>(),
        junk in r#"(NaN|-|Infinity|\\|"|\n|é|\[|\})+"#,
    ) {
        let (before, after) = text.split_at(at.index(text.len()));
        match read_bytes([before, &junk, after].concat()) {
            Ok(results) => prop_assert!(!results.cases.is_empty()),
            Err(error) => prop_assert!(error.to_string().contains("results.json")),
        }
    }

    /// The reader's window is 64 KiB long, so the blanks put its edge anywhere in the text.
    #[test]
    fn a_file_reads_the_same_wherever_the_window_ends(
        text in prop::sample::select(&ALL[..]),
        edge in any::<prop::sample::Index>(),
    ) {
        let blanks = " ".repeat((1 << 16) - edge.index(text.len()));
        let moved = read_bytes(["{", &blanks, &text[1..]].concat()).unwrap();
        prop_assert_eq!(digest(&moved), digest(&read_bytes(text).unwrap()));
    }
}
