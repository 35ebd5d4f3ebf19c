//! Results that users stored open, whole, in every later release. Never regenerate the fixtures.

use benchforge_results::Outcome;

use crate::{Scratch, verdicts};

const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/results-v1");
const VERSION_2: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/results-v2");

#[test]
fn format_version_1_keeps_every_measurement() {
    let results = benchforge_results::read(VERSION_1).unwrap();
    assert_eq!(
        (&results.variants[..], results.gaps.len()),
        (&["old", "new"].map(String::from)[..], 0)
    );
    let all = || results.cases.values().flatten();
    assert_eq!(all().count(), 33);
    assert_eq!(
        all()
            .filter(|one| matches!(one.outcome, Outcome::Skipped(_)))
            .count(),
        2
    );
    assert!(all().all(|one| one.device.is_some()));
    let (case, failure) = results.failures().next().unwrap();
    assert_eq!(case, "dies");
    assert!(
        std::path::Path::new(VERSION_1)
            .join(failure.log.as_ref().unwrap())
            .is_file()
    );
    assert_eq!(
        results.cases["slow"]
            .iter()
            .rfind(|one| one.variant == 1)
            .unwrap()
            .values()[1]
            .value,
        12e-9
    );
}

#[test]
fn format_version_1_keeps_its_verdicts() {
    let ran = Scratch::new()
        .run(&format!("compare --format json '{VERSION_1}'"))
        .exits(3);
    assert_eq!(
        verdicts(&ran),
        [
            "dies cpu_time failed",
            "same cpu_time unchanged",
            "slow cpu_time regressed"
        ]
    );
}

#[test]
fn the_rows_of_a_blas_table_in_version_1_become_cases() {
    let scratch = crate::support::Scratch::new();
    let stored = std::fs::read_to_string(format!("{VERSION_1}/journal-1-of-2.jsonl")).unwrap();
    let mut header: serde_json::Value =
        serde_json::from_str(stored.lines().next().unwrap()).unwrap();
    (header["harness"], header["shard"], header["cases"]) = ("command".into(), ().into(), 1.into());
    let mut journal = format!("{header}\n");
    for metric in [
        "rocblas-Gflops M=1",
        "us M=1",
        "rocblas-Gflops M=2",
        "us M=2",
        "wall_time",
    ] {
        let record = serde_json::json!({
            "case": "command", "variant": header["variants"][0]["name"], "round": 1, "process": 1,
            "metric": metric, "unit": "", "direction": "lower", "value": 1, "more": metric != "wall_time",
        });
        journal += &format!("{record}\n");
    }
    scratch.write("old/journal.jsonl", journal);
    let results = benchforge_harness::read(scratch.path("old")).unwrap();
    let metrics = |case: &str| {
        Vec::from_iter(
            results.cases[case][0]
                .values()
                .iter()
                .map(|it| it.metric.name.clone()),
        )
    };
    assert_eq!(metrics("command"), ["wall_time"]);
    assert_eq!(metrics("M=2"), ["rocblas-Gflops", "us"]);
    assert_eq!(
        results.cases["M=2"].description().shape.parameters,
        [("M".into(), "2".into())]
    );
}

#[test]
fn format_version_2_keeps_its_found_cases_its_exceptions_and_its_verdicts() {
    let ran = Scratch::new()
        .run(&format!("compare --format json '{VERSION_2}'"))
        .exits(3);
    assert_eq!(
        verdicts(&ran),
        [
            "kind=dies - failed",
            "kind=dies: large cycles missing",
            "kind=dies: small cycles missing",
            "kind=gone - removed",
            "kind=gone: large cycles removed",
            "kind=gone: small cycles removed",
            "kind=table: large cycles regressed",
            "kind=table: small cycles unchanged",
        ]
    );
    let results = benchforge_results::read(VERSION_2).unwrap();
    assert_eq!(results.cases["kind=table: large"].len(), 14);
    assert!(results.gaps.is_empty() && results.used.iter().any(|it| it.path == "job.sh"));
}
