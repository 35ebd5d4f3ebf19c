//! Reading exports, minimal CSV, and hyperfine's files with parameters.

use serde_json::{Value, json};

use crate::{Scratch, verdicts};

#[test]
fn an_export_gets_the_verdicts_of_its_run() {
    let scratch = Scratch::of(&[("lines", "-m 1\n'a,b \"c'\n\"-it's\"\n'-a b'\nfail\n")]);
    let run = r"run -o out --cases lines --metric 'ms=(?<case>x|y) (?<value>\d+)'";
    let commands = "'echo x 5 y 7; : {}' 'echo x 5 y 9; test \"{}\" != fail'";
    scratch.run(&format!("{run} {commands}")).exits(3);
    let expected = verdicts(&scratch.run("compare out --format json"));
    for file in ["e.csv", "e.json"] {
        scratch.run(&format!("export out -o {file}")).exits(0);
        let ran = scratch
            .run(&format!("compare {file} --format json"))
            .exits(3);
        assert_eq!(verdicts(&ran), expected);
        assert!(!ran.stderr.contains("no verdict"), "{}", ran.stderr);
        let again = scratch.run(&format!("export {file}")).stdout;
        assert_eq!(again.lines().count(), scratch.read("e.csv").lines().count());
        assert!(again.contains("\n'-m 1: x,"), "{again}");
    }
}

#[test]
fn the_export_of_a_part_is_no_pass() {
    let scratch = Scratch::new();
    let run = r"run -o out --shard 1/2 -P n 1 2 --metric 'ms=\d' 'echo {n}' 'echo {n} .'";
    scratch.run(run).exits(0);
    scratch.run("export out -o e.csv").exits(1);
    scratch.run("compare e.csv").exits(1).says("shard");
}

#[test]
fn four_columns_are_enough_however_they_were_saved() {
    let rows = |rows: &str| rows.repeat(6);
    let scratch = Scratch::new();
    let old = rows("gemm,time,980,ns\ncopy,rate,1.5,GB/s\n");
    scratch.write("old.csv", format!("case,metric,value,unit\n{old}"));
    let new = rows("copy; 1500 ;rate;MB/s\r\n\r\n\"gemm\";1.2;time;µs\r\n;;;\r\n");
    let new = format!("\u{feff}\r\nCase; Value;Metric;Unit\r\n{new}");
    scratch.write("new.csv", &new);
    scratch.write(
        "wide.csv",
        Vec::from_iter(new.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    for new in ["new.csv", "wide.csv"] {
        let ran = scratch
            .run(&format!("compare old.csv {new} --format json"))
            .exits(3);
        assert_eq!(
            verdicts(&ran),
            ["copy rate unchanged", "gemm time regressed"]
        );
    }
    scratch.run("report -o old.csv new.csv").exits(2);
}

#[test]
fn a_csv_is_not_guessed_at() {
    let scratch = Scratch::new();
    for (side, value) in [("old", 9), ("new", 5)] {
        let rows = format!("a,tps,{value},\n").repeat(6);
        scratch.write(side, format!("case,metric,value,unit\n{rows}"));
    }
    scratch
        .run("compare old new")
        .exits(1)
        .says("which way `tps` is better");
    scratch.run("compare old new --metric tps:higher").exits(3);
    scratch.write("titled", format!("Monday\n{}", scratch.read("old")));
    scratch.run("compare titled").exits(1).says("first line");
    for (row, cause) in [
        ("a,time,1,5,ms", "it has 5 cells"),
        ("a,time,,ms", "it has no value"),
        ("a,time,fast,ms", "`fast`"),
        (",time,1,ms", "it names no case"),
        ("a,,1,ms", "it names no metric"),
    ] {
        scratch.write(
            "bad.csv",
            format!("case,metric,value,unit\r\n\r\n{row}\r\n"),
        );
        scratch
            .run("compare bad.csv")
            .exits(1)
            .says(&format!("bad.csv:3: {cause}"));
    }
}

fn hyperfine(entries: &[(&str, &str, f64)]) -> String {
    let entry = |&(command, size, time): &(&str, &str, f64)| json!({"command": command, "times": vec![time; 6], "parameters": {"size": size}});
    json!({"results": entries.iter().map(entry).collect::<Value>()}).to_string()
}

#[test]
fn hyperfines_files_are_matched_by_their_parameters() {
    let scratch = Scratch::new();
    scratch.write("old", hyperfine(&[("make", "1", 2.0), ("make", "2", 9.0)]));
    let new = [
        ("ninja", "0", 5.0),
        ("ninja", "1", 2.0),
        ("ninja", "2", 9.0),
    ];
    scratch.write("new", hyperfine(&new));
    let ran = scratch.run("compare old new --format json").exits(0);
    assert_eq!(
        verdicts(&ran)[1..],
        ["size=1 wall_time unchanged", "size=2 wall_time unchanged"]
    );

    let both = [
        ("v1 1", "1", 1.0),
        ("v2 1", "1", 1.0),
        ("v1 8", "8", 8.0),
        ("v2 8", "8", 16.0),
    ];
    scratch.write("both", hyperfine(&both));
    let ran = scratch.run("compare both --format json").exits(3);
    assert_eq!(
        verdicts(&ran),
        ["size=1 wall_time unchanged", "size=8 wall_time regressed"]
    );
    assert_eq!(ran.column("variant")[0], "v2 {size}");
    scratch.write("last", hyperfine(&both[2..]));
    scratch.run("compare last both").exits(0);

    scratch.write("small", hyperfine(&[("make", "1", 2.0)]));
    scratch.write("large", hyperfine(&[("make", "2", 2.0)]));
    scratch
        .run("compare small large")
        .exits(3)
        .prints("missing");
}
