//! rocSPARSE case files through the public interface.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use benchforge_commands::case_file::{self, Command, ErrorKind, Sweep, Variables};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const DATA: &str = "${ROCSPARSE_BENCH_DATA_DIR}";

fn variables(data_dir: Option<&Path>) -> Variables {
    Variables {
        device: "2".into(),
        data_dir: data_dir.map(|dir| dir.to_str().unwrap().into()),
    }
}

fn json(entries: &[&str]) -> Vec<u8> {
    serde_json::to_vec(&serde_json::json!({ "cmdlines": entries })).unwrap()
}

fn command(entry: &str, variables: &Variables) -> Command {
    case_file::parse("case.json".as_ref(), &json(&[entry]), variables)
        .unwrap()
        .remove(0)
}

fn errors(bytes: &[u8], variables: &Variables) -> Vec<String> {
    let errors = case_file::parse("case.json".as_ref(), bytes, variables)
        .unwrap_err()
        .0;
    errors.iter().map(ToString::to_string).collect()
}

fn words(text: &str) -> Arc<[String]> {
    text.split(' ').map(String::from).collect()
}

fn args(command: &Command) -> Vec<&str> {
    command.args.iter().map(String::as_str).collect()
}

fn sweep(text: &str) -> Sweep {
    Sweep::parse(words(text)).unwrap().unwrap()
}

#[test]
fn the_device_is_one_literal_word_and_only_under_its_own_name() {
    let variables = Variables {
        device: "1 *".into(),
        data_dir: None,
    };
    let command = command(
        " -d  $dev ${dev}x $dev.json $device ${device} $$dev ",
        &variables,
    );
    assert_eq!(
        args(&command),
        [
            "-d",
            "1 *",
            "1 *x",
            "1 *.json",
            "$device",
            "${device}",
            "$1 *"
        ]
    );
    assert_eq!(
        command.text,
        " -d  1 * 1 *x 1 *.json $device ${device} $1 * "
    );
    assert!(command.warnings[0].starts_with("\"$device\" is passed as it is"));
    assert!(command.warnings[1].starts_with("\"${device}\" is passed as it is"));
}

#[test]
fn wildcards_match_as_in_python_but_sorted() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("m[1] *?");
    fs::create_dir_all(data.join("sub")).unwrap();
    for name in [
        "b.csr",
        "a10.csr",
        "a2.csr",
        "B.CSR",
        ".h.csr",
        "^.csr",
        "x[.mtx",
        "sub/c.csr",
    ] {
        fs::write(data.join(name), "").unwrap();
    }
    let prefix = format!("{}/", data.display());
    for (pattern, expected) in [
        ("*.csr", "^.csr a10.csr a2.csr b.csr"),
        ("**.csr", "^.csr a10.csr a2.csr b.csr"),
        ("/a?.csr", "a2.csr"),
        (".*", ".h.csr"),
        ("[!a-b].csr", "^.csr"),
        ("[^b].csr", "^.csr b.csr"),
        ("[]b].csr", "b.csr"),
        ("x[.*", "x[.mtx"),
        ("**/c.csr", "sub/c.csr"),
        ("*/", "sub/"),
        ("b.csr", "b.csr"),
    ] {
        let args = command(&format!("{DATA}/{pattern}"), &variables(Some(&data))).args;
        let names: Vec<_> = args
            .iter()
            .map(|arg| arg.strip_prefix(&prefix).unwrap())
            .collect();
        assert_eq!(names.join(" "), expected, "{pattern}");
    }
}

#[test]
fn data_that_is_not_there_is_an_error_but_an_output_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let variables = variables(Some(folder.path()));
    let entry =
        format!("--x {DATA}/*.csr {DATA}/a.csr --mtx nowhere/*.mtx --bench-o {DATA}/o.json");
    let data = folder.path().display();
    assert_eq!(
        errors(&json(&[&entry]), &variables),
        [
            format!("{data}/*.csr"),
            format!("{data}/a.csr"),
            "nowhere/*.mtx".into()
        ]
        .map(|word| format!("case.json:1: no file matches `{word}`"))
    );
    assert_eq!(
        args(&command("--label what?", &variables)),
        ["--label", "what?"]
    );
}

#[test]
fn an_empty_data_folder_counts_as_none() {
    for data_dir in [None, Some(Path::new(""))] {
        let entries = json(&["-m 1", &format!("{DATA}/*")]);
        let errors = case_file::parse("c".as_ref(), &entries, &variables(data_dir)).unwrap_err();
        assert!(matches!(
            errors[..],
            [case_file::Error {
                kind: ErrorKind::NoDataDir,
                ..
            }]
        ));
    }
}

#[test]
fn every_fault_names_its_line() {
    let text = "{\"cmdlines\": [\r\n \"-m 1\",\r\n 7,\r\n \"--bench-x 1\",\r\n\r\n \"a\\u0000\"]}";
    let found = errors(text.as_bytes(), &variables(None));
    assert_eq!(found.len(), 3);
    assert!(found[0].starts_with("case.json:3: invalid type: integer `7`, expected a string"));
    assert_eq!(
        found[1],
        "case.json:4: --bench-x must be followed by an option and its values"
    );
    assert_eq!(
        found[2],
        "case.json:6: no argument can hold a NUL character"
    );
    for (bytes, expected) in [
        (&b"\n[[\"-m 1\"]]"[..], "case.json:2: not a JSON object"),
        (b"", "case.json:1: not a JSON object"),
        (b"{}", "case.json:1: missing field `cmdlines`"),
        (
            b"{\"cmdlines\": \"-m 1\"}",
            "case.json:1: invalid type: string",
        ),
        (
            b"{\"cmdlines\": [],\n\"cmdlines\": []}",
            "case.json:2: duplicate field",
        ),
        (
            b"{\"cmdlines\": [\"a\",\n]}",
            "case.json:2: not JSON: trailing comma",
        ),
        (
            b"{\"cmdlines\": [\"caf\xe9\"]}",
            "case.json:1: this entry is not UTF-8",
        ),
    ] {
        let found = errors(bytes, &variables(None));
        assert!(found[0].starts_with(expected), "{found:?}");
    }
}

#[test]
fn byte_order_marks_are_understood() {
    let text = "\u{feff}{\"note\": [1, {}], \"cmdlines\": [\"-f é\"]}";
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes().to_vec(), utf16] {
        let commands = case_file::parse("c".as_ref(), &bytes, &variables(None)).unwrap();
        assert_eq!(args(&commands[0]), ["-f", "é"]);
    }
}

#[test]
fn sweeps_that_would_crash_or_never_end_are_refused() {
    let huge = format!("--bench-x{}", " -m 1 2 3 4".repeat(40));
    for entry in [
        "--bench-x",
        "--bench-x -m",
        "--bench-x --bench-n 2 -m 1",
        "--bench-x -m 1 --bench-o",
        "--bench-x -m 1 --bench-n 0",
        &huge,
    ] {
        assert!(Sweep::parse(words(entry)).is_err(), "{entry}");
    }
    let large = format!("--bench-x{}", " -m 1 2".repeat(23));
    let found = errors(&json(&[&large, &large, &large]), &variables(None));
    assert!(matches!(&found[..], [only] if only.contains("all commands together")));
}

#[test]
fn what_rocsparse_bench_would_pass_over_is_a_warning() {
    let warnings = |entry: &str| command(entry, &variables(None)).warnings.join("; ");
    let (path, name) = ("d/".repeat(61), "n".repeat(63));
    for sound in [
        "--alpha -1 --beta -.5 --bench-x -m 1 2 --bench-o a=b.json",
        "--alpha -1 --no-stage-analysis -m 1",
        &format!("--bench-x --mtx {path}a.mtx {name}.mtx"),
    ] {
        assert_eq!(warnings(sound), "");
    }
    for (entry, warning) in [
        ("--alpha 1 -1 --bench-x -m 1", "in a sweep -1 counts as"),
        ("--alpha -1 2 --bench-x -m 1", "not all values of --alpha"),
        ("--alpha -1 -2 --bench-x -m 1", "not all values of --alpha"),
        ("--mtx a b c", "only the first of the 3 values of --mtx"),
        ("-m 1 --bench-o r.json", "no result file is written"),
        ("--iters=20", "ignores --iters=20"),
        (&format!("--file {path}ab.mtx"), "128 bytes"),
        (&format!("--bench-x --mtx a d/{name}n.mtx"), "64 bytes"),
    ] {
        assert!(warnings(entry).contains(warning), "{}", warnings(entry));
    }
}

#[test]
fn wildcards_cannot_multiply_without_end() {
    let folder = tempfile::tempdir().unwrap();
    for number in 0..200 {
        fs::write(folder.path().join(format!("{number:0250}")), "").unwrap();
    }
    let entry = format!("{DATA}/* ").repeat(100_000);
    assert_eq!(
        errors(&json(&[&entry, &entry]), &variables(Some(folder.path()))),
        ["case.json:1: expands to more than 512 MiB, the limit for all commands together"]
    );
}

#[test]
fn x_varies_fastest_then_the_leftmost_option() {
    let sweep = sweep("-a 1 2 --bench-n 3 4 --bench-x -m x y z --b p q --bench-o o -v --c 5 6");
    assert_eq!(sweep.samples(), 24);
    assert_eq!(sweep.output(), "o");
    assert_eq!(sweep.sample_args(4).join(" "), "4 -a 2 -m y --b p -v --c 5");
    assert_eq!(
        sweep.y_titles()[..3],
        ["a=1,b=p,c=5", "a=2,b=p,c=5", "a=1,b=q,c=5"]
    );
    assert_eq!(sweep.y_titles()[7], "a=2,b=q,c=6");
    assert_eq!(
        sweep.part([1, 4]).args("new").join(" "),
        "-a 1 2 --bench-n 3 4 --bench-x -m y --b p --bench-o new -v --c 5"
    );
}

#[test]
fn no_result_file_overwrites_another_or_a_case_file() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().to_str().unwrap();
    let writes = |output: &str| format!("--bench-x -m 1 --bench-o {root}/{output}");
    let discards = || "--bench-x -m 1 --bench-o /dev/null".to_owned();
    let files = [
        (
            "mv/f.json",
            vec![writes("a.json"), "-m 1".into(), discards()],
        ),
        (
            "sv/f.json",
            vec![writes("sv/../a.json"), writes("a.json"), discards()],
        ),
        (
            "sv/g.json",
            vec![writes("a-mv-f.json"), writes("sv/g.json")],
        ),
    ];
    let paths = files.map(|(name, entries)| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(
            &path,
            json(&entries.iter().map(String::as_str).collect::<Vec<_>>()),
        )
        .unwrap();
        path
    });
    let mut commands = case_file::load(paths, &variables(None)).unwrap();
    let renamed = case_file::separate_outputs(&mut commands);
    assert_eq!(
        renamed.iter().map(|(index, _)| *index).collect::<Vec<_>>(),
        [0, 3, 4, 7]
    );
    let last_words = commands
        .iter()
        .map(|command| command.args.iter().last().unwrap().replace(root, ""));
    assert_eq!(
        last_words.collect::<Vec<_>>().join(" "),
        "/a-mv-f_.json 1 /dev/null /sv/../a-sv-f-1.json /a-sv-f-2.json /dev/null /a-mv-f.json /sv/g-g.json"
    );
}

#[cfg(unix)]
#[test]
fn a_link_and_its_target_are_one_result_file() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.json"), "").unwrap();
    std::os::unix::fs::symlink("a.json", folder.path().join("link.json")).unwrap();
    let [a, link, b] =
        ["a", "link", "b"].map(|name| format!("--bench-o {DATA}/{name}.json --bench-x -m 1 2"));
    let variables = variables(Some(folder.path()));
    let mut commands = case_file::parse("c".as_ref(), &json(&[&a, &b, &link]), &variables).unwrap();
    let renamed = case_file::separate_outputs(&mut commands);
    assert!(matches!(renamed[..], [(0, _), (2, _)]));
    let sweep = commands[2].sweep.as_ref().unwrap();
    assert!(sweep.output().ends_with("/link-c-2.json"));
    assert_eq!(sweep.sample_args(1), ["-m", "2"]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_entry_is_read_or_refused(
        entry in r"(\$|dev|\{|\}|\[|\]|!|\*|\?|-| |é|m|--bench-[xon] |\$\{ROCSPARSE_BENCH_DATA_DIR\}){0,16}"
    ) {
        let variables = variables(Some("src".as_ref()));
        match case_file::parse("c".as_ref(), &json(&[&entry]), &variables) {
            Ok(commands) => prop_assert!(commands[0].args.iter().all(|arg| !arg.is_empty())),
            Err(errors) => prop_assert!(errors.iter().all(|error| error.line == Some(1))),
        }
    }

    #[test]
    fn a_part_runs_each_of_its_samples_where_it_says(
        sizes in prop::collection::vec(1..4_usize, 1..5),
        x: prop::sample::Index,
        picks in prop::collection::vec(any::<prop::sample::Index>(), 1..6),
    ) {
        let options = sizes.iter().enumerate().map(|(option, &size)| {
            let marker = if option == x.index(sizes.len()) { "--bench-x " } else { "" };
            format!("{marker}--o{option} {}", &"a b c"[..2 * size - 1])
        });
        let whole = sweep(&options.collect::<Vec<_>>().join(" "));
        let samples: Vec<_> = picks.iter().map(|pick| pick.index(whole.samples())).collect();
        let part = whole.part(samples.iter().copied());
        let job = Sweep::parse(part.args("o").into_iter().map(String::from).collect()).unwrap().unwrap();
        prop_assert_eq!(job.samples(), part.samples());
        for sample in samples {
            prop_assert_eq!(job.sample_args(part.position(sample).unwrap()), whole.sample_args(sample));
        }
    }
}
