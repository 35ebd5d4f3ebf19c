//! Other tools' JSON, as they really write it.

use std::fs;

use benchforge_results::{Error, Outcome, Results, read};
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
            "tests: failed, killed by a signal"
        ]
    );
}

#[test]
fn a_file_that_windows_saved_reads_the_same() {
    for text in [GOOGLE_BENCHMARK, ROCSPARSE, LNT, HYPERFINE] {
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
            .contains("3.json: not the results of")
    );
}

#[test]
fn bad_files_name_the_line_and_the_cause() {
    let error = |text: &str| read_bytes(text).unwrap_err().to_string();
    assert!(error(&GOOGLE_BENCHMARK[..200]).contains("results.json:3: EOF"));
    assert!(
        error(&ROCSPARSE.replace("2e+03", "2,5"))
            .contains("results.json:5: expected a number, not \"2,5\"")
    );
    assert!(error(r#"{"benchmarks": []}"#).ends_with("holds no measurements"));
    assert!(error(&"[".repeat(100_000)).contains("results.json:1: "));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_read_or_refused_by_name(
        text in prop::sample::select(&[GOOGLE_BENCHMARK, ROCSPARSE, LNT, HYPERFINE][..]),
        at in any::<prop::sample::Index>(),
        junk in r#"(NaN|-|Infinity|\\|"|\n|é|\[|\})+"#,
    ) {
        let (before, after) = text.split_at(at.index(text.len()));
        match read_bytes([before, &junk, after].concat()) {
            Ok(results) => prop_assert!(!results.cases.is_empty()),
            Err(error) => prop_assert!(error.to_string().contains("results.json")),
        }
    }
}
