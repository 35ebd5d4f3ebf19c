//! Cases for any command, and cases in its output.

use serde_json::json;

use crate::{Scratch, verdicts};

#[test]
fn each_line_is_a_case_however_the_file_was_saved() {
    let text = "# shapes\r\n\r\n-m 64  -n 8 # small\r\n\t-m 256 -n 8\r\n-m 64 '-n' 8";
    let wide = "\u{feff}".encode_utf16().chain(text.encode_utf16());
    for bytes in [text.into(), Vec::from_iter(wide.flat_map(u16::to_le_bytes))] {
        let scratch = Scratch::new().with("shapes", bytes);
        scratch.write("old", "echo $2");
        scratch.write("new", "echo $(($2 == 256 ? 512 : $2))");
        let run =
            r"run -o out --format json --cases shapes --metric 'ms:ms=\d+' 'sh old {}' 'sh new {}'";
        let ran = scratch.run(run).exits(3);
        assert_eq!(
            verdicts(&ran),
            ["-m 64 -n 8 ms unchanged", "-m 256 -n 8 ms regressed"]
        );
        // 2 * 64 + 512 against 2 * 64 + 256.
        ran.says("Call-weighted change: +66.7%");
        let described = r#""parameters":[["m","64"],["n","8"]]"#;
        assert!(scratch.read("out/journal.jsonl").contains(described));
    }
}

#[test]
fn parameters_combine_and_spread_over_gpus_and_shards() {
    let scratch = Scratch::new();
    scratch
        .run(r"run --dry-run -L flag '-a,,b\,c d' -P n -1 0 'echo {flag} x{n}'")
        .prints_only(
            "echo -a x-1\necho -a x0\necho x-1\necho x0\necho 'b,c d' x-1\necho 'b,c d' x0\n",
        );
    let run = r"run -o out --rounds 1 -P n 1 4 --metric 'ms=\d+' 'echo {n}'";
    for shard in ["1/2", "2/2"] {
        scratch.run(&format!("{run} --shard {shard}")).exits(0);
    }
    let ran = scratch
        .run("compare out --metric ms --format json")
        .exits(0);
    assert_eq!(ran.column("case"), json!(["n=1", "n=2", "n=3", "n=4"]));
    assert_eq!(ran.column("median"), json!([1.0, 2.0, 3.0, 4.0]));
    scratch
        .run("run --dry-run --gpus 0,1 -P n 1 2 'echo {n}'")
        .prints("CUDA_VISIBLE_DEVICES=1 HIP_VISIBLE_DEVICES=0 echo 2");
}

#[test]
fn a_value_is_text_with_and_without_a_shell() {
    let line = r#"'$(touch bad)' ';touch bad' "it's" * `touch${IFS}bad`"#;
    let expected = "[$(touch bad)][;touch bad][it's][*][`touch${IFS}bad`]";
    for command in [
        "sh show {}",
        "sh show {} && true",
        "sh show {} | cat",
        "sh -c \"sh show {}\"",
    ] {
        let scratch = Scratch::of(&[("lines", line), ("show", "printf '[%s]' \"$@\" > seen")]);
        let run = format!("run --rounds 1 --cases lines --prepare ': {{}}' '{command}'");
        scratch.run(&run).exits(0);
        assert_eq!(scratch.read("seen"), expected, "{command}");
        assert!(!scratch.path("bad").exists());
    }
    Scratch::new()
        .run("run -L n 1,2 'false {n} | cat'")
        .exits(1)
        .says("command 1 of a pipeline");
}

#[test]
fn placeholders_and_values_must_match() {
    let scratch = Scratch::of(&[("lines", "a\n"), ("open", "a\n\nit's\n"), ("none", "# a\n")]);
    for (flags, code, cause) in [
        ("'echo {n}'", 2, "{n} has no value"),
        ("'echo {}'", 2, "{} has no value"),
        (r#"-L n 1 'echo {n} "{m}"'"#, 2, "{m} has no value"),
        (
            "-L n 1 --setup 'echo {m}' 'echo {n}'",
            2,
            "{m} has no value",
        ),
        ("-L n 1 true", 2, "no command has {n}"),
        ("--cases lines true", 2, "no command has {}"),
        ("-L n 1 -P n 1 2 'echo {n}'", 2, "two parameters"),
        ("-L n 1,1 'echo {n}'", 2, "twice"),
        ("-P n 2 1 'echo {n}'", 2, "no value"),
        ("-P n 0 0.5 'echo {n}'", 2, "whole numbers"),
        ("-P n 0 99999999999 'echo {n}'", 2, "limit"),
        ("-L n 1,x 'echo $(({n} + 1))'", 2, "`x` is no whole number"),
        ("--cases open 'echo {}'", 1, "open:3: a quote"),
        ("--cases none 'echo {}'", 1, "none: it holds no case"),
        (
            "-L n 1 --harness google-benchmark 'echo {n}'",
            2,
            "--harness command",
        ),
    ] {
        scratch.run(&format!("run {flags}")).exits(code).says(cause);
    }
    for flags in [
        r#""awk '{print}' lines""#,
        r"'find lines -exec cat {} +'",
        r#"-L n 1 "awk '{print}' lines; test $(({n} + 1)){{m}} = 2{{m}} -a -n \"${PATH}\"""#,
        "-L program true,echo {program}",
        "-L n 1 \"true # it's {x}\ntest {n} = 1\"",
    ] {
        scratch.run(&format!("run --rounds 1 {flags}")).exits(0);
    }
}

#[test]
fn a_missing_program_fails_only_its_case() {
    let ran = Scratch::new().run("run --rounds 1 -L program ./absent,true {program}");
    ran.exits(1)
        .says("cannot start ./absent")
        .prints("wall_time");
}

#[test]
fn a_secret_in_a_line_is_neither_stored_nor_shown() {
    let scratch = Scratch::new().with("lines", "--api-key=hunter22 1\n--api-key=hunter33 1\n");
    let ran = scratch
        .run("run -o out --cases lines 'echo {} >&2; false'")
        .exits(1);
    let kept = scratch.shell("cat out/*.jsonl out/logs/*").stdout;
    assert!(!format!("{kept}{}{}", ran.stdout, ran.stderr).contains("hunter"));
    ran.prints("--api-key=*** 1 #2");
}

#[test]
fn a_changed_list_is_not_resumed() {
    let scratch = Scratch::new().with("lines", "a\nb\n");
    let run = "run -o out --resume --rounds 1 --cases lines 'echo {}'";
    scratch.run(run).exits(0);
    scratch
        .run(&format!("{run} --prepare true"))
        .exits(1)
        .says("changed");
    scratch.write("lines", "a\nc\n");
    scratch.run(run).exits(1).says("changed");
}

#[test]
fn the_rows_of_a_table_are_cases_and_never_repetitions() {
    let table = "M=64 25 GFLOP/s\nM=256 102 GFLOP/s\nM=1024 410 GFLOP/s\n";
    let scratch = Scratch::of(&[("old", table), ("new", &table.replace("410", "205"))]);
    scratch
        .run(r"run --metric 'speed=(\d+) GFLOP' 'cat old' 'cat new'")
        .exits(1)
        .says("different things");
    let metric = r"--format json --metric 'speed=M=(?<case_M>\d+) (?<value>\d+)'";
    let ran = scratch
        .run(&format!("run {metric} 'cat old' 'cat new'"))
        .exits(3);
    let expected = [
        "M=64 speed unchanged",
        "M=256 speed unchanged",
        "M=1024 speed regressed",
    ];
    assert_eq!(verdicts(&ran), expected);
    let ran = scratch.run(&format!(
        "run {metric} -P n 2 3 'head -{{n}} old' 'head -2 old'"
    ));
    assert_eq!(verdicts(&ran.exits(3))[4], "n=3: M=1024 speed missing");
}

#[test]
fn a_printed_unit_is_converted() {
    let scratch = Scratch::new();
    for (name, old, new, code) in [
        ("time", "980 ns", "1.2 µs", 3),
        ("time", "1.2 us", "980 ns", 0),
        ("speed", "1.1 TFLOP/s", "900 GFLOP/s", 3),
        ("speed", "1024 MiB/s", "1 GiB/s", 0),
    ] {
        let metric = format!(r"'{name}=(?<value>[\d.]+) (?<unit>\S+)'");
        scratch
            .run(&format!("run --metric {metric} 'echo {old}' 'echo {new}'"))
            .exits(code);
    }
    let ran = scratch.run(r"run --metric 'speed=(\d+) (?<unit>\S+)' 'echo 5 GB/s' 'echo 5 Gb/s'");
    assert_ne!(ran.code, Some(0));
}
