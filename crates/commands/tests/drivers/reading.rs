use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::ops::ControlFlow;

use benchforge_commands::{Dialect, Line, MAX_LINE_BYTES, Reader, Registry, Source};

use crate::command;

const LOGGED: &str = "MIOpen(HIP): Command [LogCmdConvolution] ./bin/MIOpenDriver";

fn describe(line: &Line) -> String {
    match (line.left_out(), line.command()) {
        (Some(skip), _) => skip.to_string(),
        (None, Ok(command)) => format!(
            "{:?} {}",
            command.dialect,
            command.words().collect::<Vec<_>>().join("|")
        ),
        (None, Err(error)) => error.to_string(),
    }
}

fn read_with(reader: &Reader, source: Source) -> Vec<String> {
    let mut lines = Vec::new();
    let visit = |line: Line| {
        lines.push(format!(
            "{}: {}x {}",
            line.number,
            line.calls,
            describe(&line)
        ));
        ControlFlow::Continue(())
    };
    reader.each_line(source, visit).unwrap();
    lines
}

fn read(text: impl AsRef<[u8]>) -> Vec<String> {
    read_with(&Reader::default(), Source::new("list", text.as_ref()))
}

#[test]
fn every_prefix_of_a_log_line_is_one_call() {
    for prefix in [
        "miopenConvolutionForward: ./bin/MIOpenDriver",
        "MIOpen: Command [LogCmdConvolution] MIOpenDriver.exe",
        "MIOpen(HIP)12345.500: Command [LogCmdConvolution] ./bin/MIOpenDriver",
        "4102 MIOpen(HIP)   0.125: Command [LogCmdConvolution] ./bin/MIOpenDriver",
        "[1,3]<stderr>:MIOpen(OpenCL): Command [LogCmdConvolution] ./bin/MIOpenDriver",
        " 50%| ### | can't Find 1/2MIOpen(HIP): Command [LogCmdConvolution] ./bin/MIOpenDriver",
        r"C:\Program Files\ROCm\MIOpenDriver.exe",
        "HIP_VISIBLE_DEVICES=1 '/opt/my gemm/MIOpenDriver'",
        "MIOpenDriver:",
    ] {
        assert_eq!(
            read(format!("{prefix} conv -F 1\n")),
            ["1: 1x Miopen conv|-F|1"],
            "{prefix}"
        );
    }
}

#[test]
fn lists_come_in_many_forms() {
    for (line, expected) in [
        (
            "conv -# 2 # not for MIOpenDriver gemm -m 1",
            "1x Boo conv|-#|2",
        ),
        ("     40 conv -n 1", "40x Boo conv|-n|1"),
        ("1234567 ./bin/MIOpenDriver conv", "1234567x Miopen conv"),
        ("\"./bin/MIOpenDriver conv -n 1\",", "1x Miopen conv|-n|1"),
        (r#""aten::mm ""[[1, 2]]"" b""#, "1x Boo aten::mm|[[1, 2]]|b"),
        (r#""conv" "-n" "1""#, "1x Boo conv|-n|1"),
        (
            "python3 boo/driver.py --iter 3 -t0 gemm -m 1",
            "1x Boo gemm|--iter|3|-t0|-m|1",
        ),
        ("iree-boo-driver\tconv\t-n 1", "1x Boo conv|-n|1"),
        (
            "conv -m 'conv",
            "1x a quote is not closed, or the last line ends in a backslash",
        ),
    ] {
        assert_eq!(read(line), [format!("1: {expected}")]);
    }
}

#[test]
fn what_is_no_call_is_left_out_with_its_reason() {
    for (line, reason) in [
        (
            "MIOpen: Command [LogCmdFindConvolution] MIOpenDriver conv -n 1",
            "algorithm search",
        ),
        (
            "miopenFindConvolutionForwardAlgorithm: ./bin/MIOpenDriver conv",
            "algorithm search",
        ),
        ("  # ./bin/MIOpenDriver conv -n 1", "comment"),
        ("convert -n 1", "unknown op"),
        ("MIOpenDriver CONV -n 1", "unknown op"),
        ("aten::mm_out a", "unknown op"),
        ("sum of losses isn't finite", "no command"),
        ("12 conv layers", "no command"),
        ("--device 0 --iter 2 conv -F 1", "Fusilli's dialect"),
        ("[SKIP] conv -F 1", "Fusilli's dialect"),
        ("--iter 2 matmul -M 16", "Fusilli's dialect"),
        ("layernorm -X 2x3 -t f32", "Fusilli's dialect"),
        ("c\0o\0n\0v\0", "UTF-16 without"),
    ] {
        assert!(read(line)[0].contains(reason), "{line}: {:?}", read(line));
    }
}

#[test]
fn counts_of_log_lines_are_not_thread_ids() {
    let text = format!("2000000 {LOGGED} sum\n     40 {LOGGED} gemm\n      3 4101 {LOGGED} pool\n");
    assert_eq!(
        read(text),
        [
            "1: 2000000x Miopen sum",
            "2: 40x Miopen gemm",
            "3: 3x Miopen pool"
        ]
    );
    assert_eq!(
        read(format!("2000000 {LOGGED} sum\n")),
        ["1: 1x Miopen sum"]
    );
}

#[test]
fn continued_lines_are_joined_but_swallow_no_call() {
    let text = format!(
        "MIOpenDriver \\\r\n conv \\ \n -n 1\ngemm -m 1 # a\\\nsum -n 2\n\\\r{LOGGED} pool\n"
    );
    let expected = [
        "1: 1x Miopen conv|-n|1",
        "4: 1x Boo gemm|-m|1",
        "5: 1x Boo sum|-n|2",
        "6: 1x no command",
        "7: 1x Miopen pool",
    ];
    assert_eq!(read(text), expected);
}

/// Gives one byte at a time, as a slow pipe may.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(1).read(buffer)
    }
}

#[test]
fn encodings_and_line_ends_make_no_difference() {
    let text = "conv -n 1\n\ngemm\n";
    let utf16 = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.replace(' ', "\u{a0}").into_bytes(),
        format!("\u{feff}{}", text.trim_end()).into_bytes(),
        b"conv -n 1 # caf\xe9\n \ngemm".to_vec(),
        utf16,
    ] {
        let expected = ["1: 1x Boo conv|-n|1", "3: 1x Boo gemm"];
        assert_eq!(read(&bytes), expected);
        assert_eq!(
            read_with(&Reader::default(), Source::new("pipe", Trickle(&bytes))),
            expected
        );
    }
}

#[test]
fn tabs_separate_words_in_a_tsv_file() {
    let text = "aten::mm\t[[8, 4]]\t\"['a', 'b']\"\t\t\n3\tconv\t-n\t1\t# note\n";
    let lines = read_with(
        &Reader::default(),
        Source::new("shapes.TSV", text.as_bytes()),
    );
    assert_eq!(
        lines,
        [
            "1: 1x Boo aten::mm|[[8, 4]]|['a', 'b']",
            "2: 3x Boo conv|-n|1"
        ]
    );
}

#[test]
fn the_registry_and_the_dialect_are_the_callers() {
    let mut registry = Registry::empty();
    registry.add("fft");
    let reader = Reader {
        registry,
        dialect: Some(Dialect::Miopen),
    };
    let lines = read_with(&reader, Source::new("list", &b"fft 1024\nconv -n 1"[..]));
    assert_eq!(lines, ["1: 1x Miopen fft|1024", "2: 1x unknown op"]);
}

#[test]
fn a_relative_file_is_looked_for_in_the_callers_folders() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("shapes.txt"), "conv").unwrap();
    let source = Source::open(
        "shapes.txt".as_ref(),
        &["none".into(), folder.path().into()],
    )
    .unwrap();
    assert_eq!(source.path(), folder.path().join("shapes.txt"));
    let error = Source::open("shapes.txt".as_ref(), &[]).err().unwrap();
    assert!(error.to_string().starts_with("shapes.txt: "));
}

#[test]
fn faults_of_miopens_logger_are_corrected() {
    for (logged, meant) in [
        (
            "conv -c 8 -k 3 -m trans -g 4 -F 1",
            "conv -c 8 -k 12 -m trans -g 4 -F 1",
        ),
        (
            "conv -c 8 -k 4 -m conv -g 4 -F 1",
            "conv -c 8 -k 4 -m conv -g 4 -F 1",
        ),
        ("bnorm --forw 0 -b 1 -r 1", "bnorm --forw 0 -b 1 -s 1"),
        ("bnorm --forw 2 -b 0 -s 1", "bnorm --forw 2 -b 0 -r 1"),
        ("bnorm --forw 0 -b 1 -s 1", "bnorm --forw 0 -b 1 -s 1"),
        ("reducefp -D 8,4 -R 1", "reduce -D 8,4 -R 1"),
        ("groupnormfp32 -g 2", "groupnorm -g 2"),
        ("lrn -m 0 -n 1", "lrn -m within -n 1"),
        ("lrnfp16 -m 1", "lrnfp16 -m cross"),
        ("dropout -F 1 -d 4", "dropout -F 1 --rank 4"),
    ] {
        assert_eq!(command(&format!("{LOGGED} {logged}")).to_string(), meant);
        assert_eq!(
            command(&format!("MIOpenDriver {logged}")).to_string(),
            logged
        );
    }
}

#[test]
fn an_rnn_call_on_both_stdout_and_stderr_is_one_call() {
    let [first, second] = [4, 5].map(|n| format!("rnn -n {n} -t 1 -w 1"));
    let text = format!("{first}\r\n{second}\n{LOGGED} {second}\n{LOGGED} {first}\nrnn -n 6");
    let expected = [
        "1: 1x copy of a logged call",
        "2: 1x copy of a logged call",
        "3: 1x Miopen rnn|-n|5|-t|1|-w|1",
        "4: 1x Miopen rnn|-n|4|-t|1|-w|1",
        "5: 1x Boo rnn|-n|6",
    ];
    assert_eq!(read(text), expected);
    assert_eq!(read(first), ["1: 1x Boo rnn|-n|4|-t|1|-w|1"]);
}

#[test]
fn an_applications_output_is_no_call_anywhere_in_a_log() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for printed in [
        "pool",
        "12 conv",
        "layer=3 softmax",
        "  aten::mm  5.3%  12.1ms",
    ] {
        assert!(read(printed)[0].contains("Boo"), "{printed}");
        let text = format!("{printed}\n{LOGGED} pool\n{printed}\naten::mm '[[1]]'\ngemm -m 1\n");
        fs::write(&file, &text).unwrap();
        let from_file = Source::open(file.path(), &[]).unwrap();
        for source in [from_file, Source::new("pipe", Trickle(text.as_bytes()))] {
            let lines = read_with(&Reader::default(), source);
            let lines: Vec<_> = lines
                .iter()
                .map(|line| line.split_once("x ").unwrap().1)
                .collect();
            let expected = [
                "no command",
                "Miopen pool",
                "no command",
                "Boo aten::mm|[[1]]",
                "Boo gemm|-m|1",
            ];
            assert_eq!(lines, expected, "{printed}");
        }
    }
}

#[test]
fn an_endless_line_is_refused() {
    let text = b"conv\n".chain(io::repeat(b'x'));
    let error = Reader::default()
        .tally(Source::new("log", text), |_| {})
        .unwrap_err();
    let limit = MAX_LINE_BYTES >> 20;
    assert_eq!(
        error.to_string(),
        format!("log:2: the line is longer than the limit of {limit} MiB")
    );
}

/// The file is large enough for several threads, and varied enough for several batches.
#[test]
fn a_tally_agrees_with_reading_each_line() {
    let padding = " ".repeat(1500);
    let record = |n| match n % 4 {
        0 => format!("gemm \\\r\n{padding}-m {n}\r\n"),
        1 => format!("step {n}\nrnn{padding}-t 1 -w 1\n{LOGGED} rnn{padding}-t 1 -w 1\n"),
        _ => format!("{n} {LOGGED} conv{padding}-F 1 -n {}\n", n % 7 + n / 20_000),
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, (0..48_000).map(record).collect::<String>()).unwrap();

    let [mut tallied, mut visited] = [(); 2].map(|()| BTreeMap::new());
    let add = |totals: &mut BTreeMap<_, _>, line: Line| {
        let (_, repeats, calls) = totals.entry(describe(&line)).or_insert((line.number, 0, 0));
        (*repeats, *calls) = (*repeats + line.repeats, *calls + line.calls);
    };
    let (reader, open) = (Reader::default(), || {
        Source::open(file.path(), &[]).unwrap()
    });
    reader
        .tally(open(), |line| add(&mut tallied, line))
        .unwrap();
    let visit = |line: Line| {
        add(&mut visited, line);
        ControlFlow::Continue(())
    };
    reader.each_line(open(), visit).unwrap();
    assert_eq!(tallied.len(), 12_000 + 3 + 9);
    assert!(tallied == visited);
}

#[test]
fn a_log_that_ends_inside_a_call_gives_no_other_problem() {
    for call in ["conv -n 64 -c 32 -F 1", "bnorm -n 64 -c 32 --forw 1"] {
        let whole = read(format!("{LOGGED} {call}\n"));
        assert_eq!(read(format!("{LOGGED} {call}")), whole);
        for end in "bnorm -n".len()..call.len() {
            let lines = read(format!("{LOGGED} {call}\n{LOGGED} {}", &call[..end]));
            let cut = "2: 1x call cut off by the end of the file";
            assert_eq!(lines, [&whole[0], cut], "{end}");
        }
    }
}

#[test]
fn a_list_is_visited_before_its_pipe_has_ended() {
    struct Stalled;
    impl Read for Stalled {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::TimedOut.into())
        }
    }
    let (list, mut visited) = ("conv -n 1\n".repeat(100), 0);
    let pipe = Source::new("-", list.as_bytes().chain(Stalled));
    let ended = Reader::default().each_line(pipe, |_| {
        visited += 1;
        ControlFlow::Continue(())
    });
    assert_eq!((visited, ended.is_err()), (100, true));
}

#[test]
fn a_spreadsheets_error_is_no_comment() {
    for cell in ["#N/A", "#REF!", "#NAME?", "#DIV/0!", "#####"] {
        let row = format!("conv\t-n\t16\t{cell}\t8\n");
        let lines = read_with(&Reader::default(), Source::new("a.tsv", row.as_bytes()));
        assert_eq!(
            lines,
            [format!("1: 1x a cell holds a spreadsheet's error, {cell}")]
        );
    }
}

#[test]
fn boos_own_flags_are_no_part_of_a_pasted_command() {
    for pasted in [
        "iree-boo-driver conv -n 3 --verbose",
        "iree-boo-driver --verbose --backend torch conv --csv=a.csv -n 3 --gpu-id -1",
    ] {
        assert_eq!(command(pasted).to_string(), "conv -n 3");
    }
}
