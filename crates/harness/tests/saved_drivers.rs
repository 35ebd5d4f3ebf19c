//! The output of BOO and of MIOpenDriver.

use std::fs;

use benchforge_harness::drivers::boo::{parse_csv, parse_verbose};
use benchforge_harness::drivers::miopen::Run;
use benchforge_results::Outcome;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const HEADER: &str =
    "arguments,torch min,torch max,torch mean,torch stddev,torch num_dispatches\r\n";
/// What a name spells out, and the commands here leave unsaid.
const DEFAULTS: [&str; 3] = [
    " -c 3 -H 32 -W 32 -k 32 -y 3 -x 3 -p 0 -q 0 -u 1 -v 1 -l 1 -j 1 -m conv -g 1",
    " -m 256 -k 256 -n 256",
    " -n 100",
];
const SEVERAL: &str = "unsupported stat calculation";

fn describe(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Measured(values) => values
            .iter()
            .map(|time| format!("{:.2} us", time.value * 1e6))
            .collect(),
        Outcome::Failed(failure) => failure.message.clone(),
        Outcome::Skipped(reason) => reason.clone(),
    }
}

/// Each case with its outcomes, or the error from the line number on.
fn read(text: &str) -> Result<Vec<String>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let results = benchforge_harness::read(&file)
        .map_err(|error| error.to_string().replace(file.path().to_str().unwrap(), ""))?;
    let cases = results.cases.iter().map(|(name, measurements)| {
        let outcomes: Vec<_> = measurements
            .iter()
            .map(|it| describe(&it.outcome))
            .collect();
        let name = DEFAULTS
            .iter()
            .fold(name.clone(), |name, it| name.replace(it, ""));
        format!("{name}: {}", outcomes.join(", "))
    });
    Ok(cases.collect())
}

#[test]
fn boos_csv_gives_the_time_of_a_launch() {
    let text = format!(
        "{HEADER}conv -n 1 -t 1,40,41.5,40.75,0.5,12\r\n\
         conv -n 2 --iter 4,{SEVERAL},{SEVERAL},61.5,{SEVERAL},8\r\n\
         conv -n 3 --iter 4,40,41.5,40.75,0.5,8\r\n\
         conv -n 4 --iter 400,{SEVERAL},{SEVERAL},6.15,{SEVERAL},80\r\n\
         conv -n 1 -t 0,untimed,untimed,untimed,untimed,untimed\r\n\
         \"aten::mm '[[8, 4]]' '['\"\"'\"\"'a'\"\"'\"\"']'\",N.A.,N.A.,N.A.,N.A.,N.A.\r\n\
         pool -n 1,N.A.\r\n"
    );
    let expected = [
        "conv -n 1 -F 1: 40.75 us",
        "conv -n 2 -F 1: 61.50 us",
        "conv -n 3 -F 1: 81.50 us",
        "conv -n 4 -F 1: incomplete profiling data, so BOO's time is too small",
        "conv -n 1 -F 1 #2: ",
        "aten::mm '[[8, 4]]' \"['a']\": BOO could not run it",
        "pool -n 1: this version of BOO does not have the op",
    ];
    assert_eq!(read(&text).unwrap(), expected);
}

#[test]
fn boos_csv_may_have_been_through_a_spreadsheet() {
    let text = "\u{feff}Nightly;;\n\n\"a mean\";arguments;b mean\n1,5;gemm;2.5\n;;\n";
    assert_eq!(
        read(text).unwrap(),
        ["gemm [a]: 1.50 us", "gemm [b]: 2.50 us"]
    );
}

#[test]
fn a_failed_check_of_numerics_is_a_failure() {
    let text = "arguments,a mean,numerics_pass\ngemm,1,PASS\nconv,1,FAIL\n";
    assert_eq!(
        read(text).unwrap(),
        [
            "gemm: 1.00 us",
            "conv -F 1: BOO's check of the numerics FAILED"
        ]
    );
}

#[test]
fn an_unknown_op_has_a_short_row_beside_the_check_of_numerics() {
    let text = "arguments,a min,a max,a mean,numerics_pass,structured_test\npool,N.A.,N.A.,N.A.\n";
    assert_eq!(
        read(text).unwrap(),
        ["pool: this version of BOO does not have the op"]
    );
}

#[test]
fn a_failure_in_boos_text_belongs_to_its_command() {
    let text = "\
>>> gemm
>>> FAILED TO COLLECT TIMING INFO
>>> ERROR: Number of dispatches per launch is fractional: 0.5
>>>\tPer-launch GPU mean time (torch): 2.0us
";
    let rows = parse_verbose(text).into_iter();
    let rows: Vec<_> = rows
        .map(|row| format!("{}: {}", row.arguments, describe(&row.outcome)))
        .collect();
    assert_eq!(
        rows,
        [
            "gemm: failed to collect timing info",
            "gemm: incomplete profiling data",
            "gemm: 2.00 us"
        ]
    );
}

#[test]
fn a_broken_row_is_an_error_with_its_line() {
    let start = format!("{HEADER}conv,1,1,1,0,1\r\n\r\n");
    assert_eq!(
        read(&format!("{start}gemm,1,1,1")).unwrap_err(),
        ":4: the row has 4 cells, the header 6"
    );
    let error = read(&format!("{start}gemm,1,1,-1,0,1")).unwrap_err();
    assert_eq!(
        error,
        ":4: `-1` under `torch mean` is no time in microseconds"
    );
}

/// BOO's text for kernels of 10 us that were recorded this often, in 1,000 iterations.
fn verbose(pauses: &[u32], dispatches: &[u32]) -> String {
    let mut text = String::from("\n>>> conv --iter 1000\n\n");
    for step in pauses {
        text += &format!(">>>\tSynchronizing all devices on iter {step} and collecting garbage.\n");
    }
    for count in dispatches {
        text += &format!(">>>\tkernel\n>>>\t\tmin=10.00us mean=10.00us num_dispatches={count}\n");
    }
    let per_launch = f64::from(dispatches.iter().sum::<u32>()) / 1000.0;
    let mean = if dispatches.len() == 1 {
        10.0
    } else {
        10.0 * per_launch
    };
    text + &format!(
        ">>>\tPer-launch # GPU kernel dispatches (torch): {per_launch}\n\
         >>>\tPer-launch GPU mean time (torch): {mean}us\n"
    )
}

#[test]
fn boos_text_corrects_a_mean_over_launches_that_were_forgotten() {
    let (none, two): (&[u32], &[u32]) = (&[], &[399, 799]);
    for (pauses, dispatches, expected) in [
        (none, &[1000][..], "10.00 us"),
        (none, &[997], "10.00 us"),
        (none, &[2000], "20.00 us"),
        (none, &[1000, 2000], "30.00 us"),
        (two, &[1000, 2000], "30.00 us"),
        (two, &[203], "10.00 us"),
        (two, &[406], "20.00 us"),
        (two, &[203, 406], "30.00 us"),
        (two, &[399, 399], "20.00 us"),
    ] {
        let rows = parse_verbose(&verbose(pauses, dispatches));
        assert_eq!(rows[0].arguments, "conv --iter 1000");
        assert_eq!(
            describe(&rows[0].outcome),
            expected,
            "{pauses:?} {dispatches:?}"
        );
    }
}

#[test]
fn miopendrivers_runs_are_cases() {
    let text = "\
MIOpenDriver conv -n 8 -F 1 --min-time 3
Long Name: min-time Not Found !MIOpenDriver conv -F 3 -t 1
MIOpen Forward Conv. Algorithm: 0, Solution: 91/GemmFwdRest
GPU Kernel Time Forward Conv. Elapsed: 0.050000 ms (average)
Wall-clock Time Forward Conv. Elapsed: 9.000000 ms
GPU Kernel Time Backward Data Conv. Elapsed: 0.080000 ms (average)
MIOpenDriver: bnorm -b 1 -i 2 -t 1\r
GPU Kernel Min Time Backwards Batch Normalization Elapsed: 0.020000 ms\r
GPU Kernel Avg Time Backward Batch Normalization Elapsed: 0.022000 ms\r
MIOpenDriver bnorm -b 1 -i 1 -t 1
GPU Kernel Min Time Backwards Batch Normalization Elapsed: 0.030000 ms
MIOpenDriver layernorm -t 1
GPU Kernel Time Forward LayerNorm Elapsed: 1.25e-02 ms
MIOpenDriver gemm -t 1
GPU Kernel Time Gemm Elapsed: 0.015000 ms
Forward GEMM FAILED: 0.25
MIOpenDriver lrn -t 1
GPU Kernel Time Forward LRN Elapsed: -nan ms
MIOpenDriver activ -t 1
GPU Kernel Min Time Forward Activation Elapsed: 0.000000 ms
MIOpenDriver softmax -F 2 -V 0 -t 1
MIOpen Error: softmax.cpp:1: No solver found.
GPU Kernel Time Backward Softmax Elapsed: 0.010000 ms
MIOpenDriver conv -F 1 -t 1
MIOpen Error: convolution.cpp:1: No solver found.
MIOpen Forward Conv. Algorithm: 0, Solution: 0/UNKNOWN
GPU Kernel Time Forward Conv. Elapsed: 0.050000 ms (average)
MIOpenDriver rnn -w 1
Forward RNN time results:
GPU Kernel Time Elapsed: 1.000000 ms
Backward Data RNN time results:
GPU Kernel Time Elapsed: 2.000000 ms
MIOpenDriver pool -# 2 --input 1x2,2x1
";
    let expected = [
        "conv -n 8 -F 1: Long Name: min-time Not Found !",
        "conv -F 1: 50.00 us, 50.00 us",
        "conv -F 2: 80.00 us",
        "MIOpenDriver bnorm -n 32 -c 3 -H 32 -W 32 -m 0 -F 0 -b 1 -s 0 -r 0: 22.00 us, 30.00 us",
        "layernorm --input 100x3x32x32 -o 3 -m 0 -F 1: 12.50 us",
        "gemm: Forward GEMM FAILED: 0.25",
        "lrn: GPU Kernel Time Forward LRN Elapsed: -nan ms",
        "activ: GPU Kernel Min Time Forward Activation Elapsed: 0.000000 ms",
        "softmax -F 2 -V 0: MIOpen Error: softmax.cpp:1: No solver found.",
        "rnn -w 1: 3000.00 us",
        "pool '-#' 2 --input 1x2,2x1: MIOpenDriver printed no timing line",
    ];
    assert_eq!(read(text).unwrap(), expected);
    for line_end in ["\r\n", "\r"] {
        let text = text.replace('\r', "").replace('\n', line_end);
        assert_eq!(read(&text).unwrap(), expected, "{line_end:?}");
    }
}

#[test]
fn a_list_of_commands_is_no_result() {
    assert!(
        read("MIOpenDriver conv -n 1\n")
            .unwrap_err()
            .contains("not the results")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_text_gives_a_time_that_is_negative_or_not_a_number(
        text in "(GPU Kernel (Min |Avg )?Time |Elapsed: | ms|us|>>>[ \t]|\tmin=|Per-launch GPU mean time \\(a\\): \
                 |conv --iter [0-2]|N[.]A[.]|nan|-|[0-9]|[,\"\r\né]|,1,1,1,1,1\n){0,14}"
    ) {
        let rows = parse_csv("csv".as_ref(), &format!("{HEADER}{text}")).unwrap_or_default();
        let outcomes = rows.into_iter().chain(parse_verbose(&text)).map(|row| row.outcome);
        for outcome in outcomes.chain([Run::parse(&text).outcome()]) {
            if let Outcome::Measured(values) = outcome {
                prop_assert!(values.iter().all(|time| time.value >= 0.0));
            }
        }
    }
}
