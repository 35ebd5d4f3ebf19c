use serde_json::json;

use crate::support::Scratch;

const SEVERAL: &str = r#"
build = "cp cost product"
threshold = "10%"
allow-missing = ["old$"]

[case-threshold]
'^suite: strict' = "2%"

[[benchmark]]
name = "suite"
command = "sh bench.sh"
harness = "google-benchmark"

[[benchmark]]
name = "size"
command = "wc -c product"
metric = ['bytes:lower=(\d+)']
"#;

#[test]
fn several_benchmarks_share_a_run_and_flags_override_the_file() {
    let scratch = Scratch::repository()
        .with_cases("loose=100 strict=100 old=1\n")
        .with("repo/benchforge.toml", SEVERAL)
        .with("repo/cost", "loose=107 strict=103      \n");
    let ran = scratch
        .run("benchforge check --format json -o out")
        .exits(3);
    assert_eq!(
        ran.column("case"),
        json!(["size", "suite: loose", "suite: old", "suite: strict"])
    );
    assert_eq!(
        ran.column("verdict"),
        json!(["unchanged", "unchanged", "removed", "regressed"])
    );
    scratch
        .run("benchforge compare --format json out")
        .exits(3)
        .prints_only(&ran.stdout);

    let ran =
        scratch.run("benchforge check --format json --threshold 5% --case-threshold strict=4%");
    assert_eq!(
        ran.column("verdict"),
        json!(["unchanged", "regressed", "removed", "unchanged"])
    );
    let typed = "benchforge check --format json --metric 'n:lower=(\\d+)' 'wc -w product'";
    assert_eq!(
        scratch.run(typed).exits(0).column("verdict"),
        json!(["improved"])
    );
}

#[test]
fn a_benchmark_that_the_base_lacks_is_named_and_the_others_are_judged() {
    let config = "metric = 'n:lower=(\\d+)'\n[[benchmark]]\ncommand = 'cat cost'\n[[benchmark]]\ncommand = './new'";
    let scratch = Scratch::repository().with("repo/benchforge.toml", config);
    scratch.write_program("repo/new", "#!/bin/sh\necho 1\n");
    scratch
        .run("benchforge check")
        .exits(0)
        .says("`./new` is not measured");
    scratch.run("benchforge check ./new").exits(1);
    scratch
        .run("save new && rm new && benchforge check")
        .exits(1)
        .says("working tree cannot be measured");
}

#[test]
fn a_fault_is_named_with_its_line() {
    let scratch = Scratch::repository();
    for (text, fault) in [
        (
            "\ntreshold = '5%'",
            "2: unknown key `treshold`; did you mean `threshold`?",
        ),
        (
            "[[benchmark]]\ncommand = 'a'\n\nzzz = 1",
            "4: unknown key `zzz`",
        ),
        ("\n[limits]\na = 1", "2: unknown key `limits`"),
        ("threshold = 5", "1: invalid value '5'"),
        ("harness = 'nope'", "1: invalid value 'nope'"),
        ("keep-going = 'yes'", "1: `keep-going` takes true or false"),
        ("build = ['a', 'b']", "1: `build` takes a string"),
        ("rounds = [1, 2]", "1: `rounds` takes one value"),
        ("allow-missing = [\n'a',\n'(']", "3: invalid value"),
        ("command = ''", "1: `command` is empty"),
        ("command = true", "1: `command` takes a string"),
        ("command = 'a'\ncommand = 'b'", "2: duplicate key"),
        ("\n\nbuild = 'open", "3: "),
        ("[case-threshold]\na = '1%'\n'(' = '1%'", "3: invalid value"),
        (
            "[case-threshold]\na = '1%'\nthreshold = '1%'",
            "3: `threshold` belongs above",
        ),
        (
            "\n[[benchmark]]\nname = 'a'",
            "2: this benchmark has no `command`",
        ),
        (
            "[[benchmark]]\ncommand = 'a'\n[[benchmark]]\ncommand = 'a'",
            "3: another benchmark",
        ),
        (
            "[[benchmark]]\ncommand = 'a'\n[[benchmark]]\nrounds = 3\ncommand = 'b'",
            "4: `rounds` applies to all",
        ),
        (&format!("a = {}", "[".repeat(100_000)), "1: "),
    ] {
        scratch.write("repo/benchforge.toml", text);
        scratch
            .run("benchforge check")
            .exits(1)
            .says(&format!("benchforge.toml:{fault}"));
    }
    assert!(scratch.lines("builds").is_empty());
}

#[test]
fn a_file_saved_on_windows_means_the_same() {
    let scratch = Scratch::repository().with("repo/cost", "150\n");
    let text = format!("\u{feff}{}", crate::CONFIG.replace('\n', "\r\n"));
    let utf_16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into_bytes(), utf_16] {
        scratch.write("repo/benchforge.toml", bytes);
        scratch.run("benchforge check").exits(3).prints("+50.0%");
    }
}

#[test]
fn cases_parameters_and_steps_work_as_keys_and_as_flags() {
    let config = r#"
        command = "cat ready/{kind}-{}"
        cases = "sizes"
        parameter-list = ["kind", "a,b"]
        setup = "cp -R costs/. ready"
        accept-exit = [1, 2]
        metric = {"cycles:lower" = '(\d+)'}
    "#;
    let scratch = Scratch::repository()
        .with("repo/benchforge.toml", config)
        .with("repo/sizes", "8\n16\n");
    for name in ["a-8", "a-16", "b-8", "b-16"] {
        scratch.write(&format!("repo/costs/{name}"), "100\n");
    }
    let scratch = scratch.history(4, "if [ $n = 3 ]; then echo 130 > costs/b-16; fi");
    let ran = scratch
        .run("cd costs && benchforge bisect --good c1 --format json")
        .exits(0);
    assert_eq!(ran.column("subject"), json!(["c3"]));
    let verdicts = scratch
        .run("benchforge check --base c1 --format json")
        .exits(3)
        .rows();
    let regressed = verdicts.iter().filter(|row| row["verdict"] == "regressed");
    assert_eq!(
        json!(Vec::from_iter(regressed.map(|row| &row["case"]))),
        ran.column("case")
    );
    scratch
        .run("benchforge check --base c1 -L kind a")
        .exits(0)
        .prints("2 unchanged");
    scratch
        .run("benchforge check --base c1 -L other a")
        .exits(2);
}
