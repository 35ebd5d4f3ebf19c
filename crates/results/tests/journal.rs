//! The journal gives back what went in, wherever its writer died.

use std::fs;
use std::path::Path;

use benchforge_results::{
    Direction, Error, Header, Journal, Measurement, Metric, Outcome, Program, Results, Shard,
    Value, Variant, journal_path, read,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::value::RawValue;

fn header() -> Header {
    let variant = |name: &str| Variant {
        name: name.into(),
        command: vec![name.into()],
        programs: vec![Program {
            path: name.into(),
            digest: name.into(),
        }],
        folder: None,
        revision: None,
    };
    Header::new("test", vec![variant("old"), variant("new")])
}

fn open(folder: &Path, header: Header, resume: bool) -> Result<(Journal, Results), Error> {
    Journal::open(folder, header, resume, Default::default())
}

fn measurement(round: u32, outcome: Outcome) -> Measurement {
    Measurement {
        variant: 1,
        round,
        process: round.into(),
        device: Some("3".into()),
        outcome,
        detail: None,
    }
}

fn two_values(round: u32) -> Measurement {
    let value = |name| Value::new(&Metric::gated(name, "s", Direction::Lower), 0.5);
    measurement(round, Outcome::Measured(vec![value("wall"), value("cpu")]))
}

fn write(folder: &Path, header: Header, rounds: u32) {
    let case = format!("case {:?}", header.shard.map(|shard| shard.index));
    let (mut journal, _) = open(folder, header, false).unwrap();
    (1..=rounds).for_each(|round| journal.add(&case, &two_values(round)));
    journal.close(true).unwrap();
}

fn any_outcome() -> impl Strategy<Value = Outcome> {
    let samples = prop::collection::vec(prop::num::f64::ANY, 1..4);
    let value = (".*", ".*", any::<bool>(), samples).prop_map(|(name, unit, gate, samples)| {
        Value::from_samples(
            &Metric {
                name,
                unit,
                direction: Direction::Higher,
                gate,
            }
            .into(),
            samples,
        )
    });
    prop_oneof![
        prop::collection::vec(value, 0..3).prop_map(Outcome::Measured),
        "(?s).*".prop_map(Outcome::failed),
        "(?s).*".prop_map(Outcome::Skipped),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_measurements_come_back(cases in prop::collection::vec(("(?s).{0,3}", any_outcome()), 1..6)) {
        let folder = tempfile::tempdir().unwrap();
        let (mut journal, mut expected) = open(folder.path(), header(), false).unwrap();
        for (round, (case, outcome)) in (0..).zip(cases) {
            journal.add(&case, &measurement(round, outcome.clone()));
            expected.push(&case, measurement(round, outcome));
        }
        journal.close(true).unwrap();
        // Debug text compares NaN, and tells 0.0 from -0.0.
        prop_assert_eq!(format!("{:?}", read(folder.path()).unwrap()), format!("{expected:?}"));
    }
}

#[test]
fn a_cut_at_any_byte_keeps_every_whole_measurement_and_no_half() {
    let folder = tempfile::tempdir().unwrap();
    let path = journal_path(folder.path(), None);
    write(folder.path(), header(), 2);
    let whole = fs::read(&path).unwrap();
    let line_ends: Vec<_> = (0..whole.len()).filter(|&at| whole[at] == b'\n').collect();
    for cut in 0..=whole.len() {
        fs::write(&path, &whole[..cut]).unwrap();
        let (mut journal, so_far) = open(folder.path(), header(), true).unwrap();
        let kept = so_far.cases.values().flatten().count();
        assert_eq!(
            kept,
            [line_ends[2], line_ends[4]]
                .iter()
                .filter(|&&end| end <= cut)
                .count(),
            "cut at {cut}"
        );
        (kept as u32 + 1..=3).for_each(|round| journal.add("case None", &two_values(round)));
        journal.commit().unwrap();
        let results = read(folder.path()).unwrap();
        let found: Vec<_> = results.cases[0]
            .iter()
            .map(|it| (it.round, it.values().len()))
            .collect();
        assert_eq!(found, [(1, 2), (2, 2), (3, 2)], "cut at {cut}");
        assert_eq!(results.gaps.len(), 1, "it is not finished");
    }
}

#[test]
fn a_lock_that_is_about_to_go_is_waited_for() {
    let folder = tempfile::tempdir().unwrap();
    let dying = open(folder.path(), header(), false).unwrap();
    std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_millis(20));
        drop(dying);
    });
    open(folder.path(), header(), true).unwrap();
}

#[test]
fn a_second_writer_a_used_folder_and_a_changed_run_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let first = open(folder.path(), header(), false).unwrap();
    assert!(matches!(
        open(folder.path(), header(), true),
        Err(Error::Busy { .. })
    ));
    drop(first);
    assert!(matches!(
        open(folder.path(), header(), false),
        Err(Error::Used { .. })
    ));

    let refusal = |change: fn(&mut Header)| {
        let mut changed = header();
        change(&mut changed);
        open(folder.path(), changed, true).unwrap_err().to_string()
    };
    assert!(
        refusal(|it| it.variants[1].programs[0].digest.clear())
            .ends_with("the program new changed")
    );
    assert!(
        refusal(|it| it.variants[0].command.push("-x".into())).contains("the commands changed")
    );
    assert!(refusal(|it| it.cases_digest.push('x')).contains("the cases"));
    assert!(refusal(|it| it.shard = Some(Shard { index: 1, count: 2 })).contains("shards"));
}

#[test]
fn shards_merge_and_a_missing_one_is_a_gap() {
    let folder = tempfile::tempdir().unwrap();
    let shard = |index| Header {
        shard: Some(Shard { index, count: 3 }),
        ..header()
    };
    write(folder.path(), shard(3), 1);
    write(folder.path(), shard(1), 1);
    let gaps = read(folder.path()).unwrap().gaps;
    assert!(
        matches!(&gaps[..], [gap] if gap.starts_with("shard 2/3 is missing")),
        "{gaps:?}"
    );
    write(folder.path(), shard(2), 1);
    let results = read(folder.path()).unwrap();
    assert_eq!((results.cases.len(), results.gaps.len()), (3, 0));
}

#[test]
fn a_restart_voids_what_came_before_and_a_detail_stays_on_one_line() {
    let folder = tempfile::tempdir().unwrap();
    let (mut journal, _) = open(folder.path(), header(), false).unwrap();
    journal.add("a", &measurement(1, Outcome::failed("broken GPU")));
    journal.restart("a");
    let detail = RawValue::from_string("{\n\"solver\": 7}".into()).ok();
    journal.add(
        "a",
        &Measurement {
            detail,
            ..two_values(1)
        },
    );
    journal.close(true).unwrap();
    let results = read(folder.path()).unwrap();
    assert_eq!(results.failures().count(), 0);
    assert_eq!(
        results.cases["a"][0].detail.as_ref().unwrap().get(),
        "{ \"solver\": 7}"
    );
}

#[test]
fn a_damaged_header_and_a_later_version_are_errors_that_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = journal_path(folder.path(), None);
    write(folder.path(), header(), 2);
    let whole = fs::read_to_string(&path).unwrap();
    for (from, to, message) in [
        ("\n", "\r", "journal.jsonl:1: trailing characters"),
        (
            "\"format_version\":2",
            "\"format_version\":3",
            "journal.jsonl:1: format version 3",
        ),
    ] {
        let damaged = whole.replace(from, to);
        fs::write(&path, &damaged).unwrap();
        assert!(
            read(folder.path())
                .unwrap_err()
                .to_string()
                .contains(message)
        );
        assert!(
            open(folder.path(), header(), true)
                .unwrap_err()
                .to_string()
                .contains(message)
        );
        assert_eq!(fs::read_to_string(&path).unwrap(), damaged);
    }
}

#[test]
fn a_damaged_line_is_an_error_until_a_resumed_run_has_made_up_for_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = journal_path(folder.path(), None);
    write(folder.path(), header(), 3);
    let whole = fs::read_to_string(&path).unwrap();
    fs::write(&path, whole.replacen("\"round\":2", "\"round\":x", 1)).unwrap();
    let error = read(folder.path()).unwrap_err().to_string();
    assert!(error.contains("journal.jsonl:4: "), "{error}");

    let (mut journal, kept) = open(folder.path(), header(), true).unwrap();
    let rounds: Vec<_> = kept.cases[0].iter().map(|it| it.round).collect();
    assert_eq!(rounds, [1, 3], "half of round 2 is not taken for all of it");
    journal.add("case None", &two_values(2));
    journal.close(true).unwrap();
    let results = read(folder.path()).unwrap();
    assert_eq!((results.cases[0].len(), results.gaps.len()), (3, 0));
}

#[test]
fn lost_measurements_lost_cases_and_refused_input_are_gaps() {
    let gap = |header: Header, refused: &[String], lost: &str| {
        let folder = tempfile::tempdir().unwrap();
        let (mut journal, _) = open(folder.path(), header, false).unwrap();
        journal.set_gaps(refused);
        (1..=2).for_each(|round| journal.add("a", &two_values(round)));
        journal.close(true).unwrap();
        let path = journal_path(folder.path(), None);
        let text = fs::read_to_string(&path).unwrap();
        let kept = text.split_inclusive('\n').filter(|it| !it.contains(lost));
        fs::write(&path, kept.collect::<String>()).unwrap();
        read(folder.path()).unwrap().gaps.concat()
    };
    assert_eq!(gap(header(), &[], "nothing"), "");
    assert_eq!(gap(header(), &["line 2".into()], "nothing"), "line 2");
    assert!(gap(header(), &[], "\"round\":2").contains("was written with 2"));
    let two_cases = Header {
        cases: 2,
        ..header()
    };
    assert!(gap(two_cases, &[], "nothing").contains("only 1 of the run's 2 cases"));
}

#[test]
fn a_journal_that_an_editor_saved_reads_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = journal_path(folder.path(), None);
    write(folder.path(), header(), 2);
    let expected = format!("{:?}", read(folder.path()).unwrap());
    let text = format!(
        "\u{feff}{}",
        fs::read_to_string(&path)
            .unwrap()
            .trim_end()
            .replace('\n', "\r\n\r\n")
    );
    for bytes in [
        text.clone().into_bytes(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(format!("{:?}", read(folder.path()).unwrap()), expected);
    }
}
