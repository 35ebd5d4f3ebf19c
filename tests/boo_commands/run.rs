use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{PYTHON, Scratch, assert_has, documented};

const MIOPEN: &str =
    "STAND_IN_LOG=started.jsonl boo-commands run --format json --driver './stand_in.py miopen 1'";
const BOO: &str =
    "STAND_IN_LOG=started.jsonl boo-commands run --format json --driver './stand_in.py boo 1'";

/// A gemm for each batch size. Some of those call up the stand-in's faults.
fn gemms(sizes: &[u32]) -> Scratch {
    Scratch::listing(
        &sizes
            .iter()
            .map(|size| format!("gemm -n {size}\n"))
            .collect::<String>(),
    )
}

impl Scratch {
    /// What each process of the stand-in recorded.
    fn started(&self) -> Vec<Value> {
        let log = self.read("started.jsonl");
        log.lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// The value of `flag` in each command of each process.
    fn values_of(&self, flag: &str) -> Vec<Vec<u32>> {
        let value = |command: &Value| {
            let mut words = command
                .as_str()
                .unwrap()
                .split(' ')
                .skip_while(|word| *word != flag);
            words.nth(1).unwrap().parse().unwrap()
        };
        let values = |process: &Value| {
            process["commands"]
                .as_array()
                .unwrap()
                .iter()
                .map(value)
                .collect()
        };
        self.started().iter().map(values).collect()
    }
}

fn failure_of(rows: &[Value], size: u32) -> &str {
    let is_case = |row: &&Value| {
        row["case"]
            .as_str()
            .unwrap()
            .ends_with(&format!("-n {size}"))
    };
    rows.iter().find(is_case).unwrap()["failure"]
        .as_str()
        .unwrap_or("none")
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!(
        (value.as_f64().unwrap() / expected - 1.0).abs() < 0.01,
        "{value} is not {expected}"
    );
}

#[test]
fn a_log_becomes_a_cost_table() {
    let scratch = Scratch::listing("");
    let output = scratch
        .shell(&format!("{MIOPEN} --iter 5 train.log"))
        .exits(0);
    assert_eq!(output.column("calls"), json!([6, 4, 2, 2]));
    let rows = output.rows();
    let flops = 2.0 * 32.0 * 64.0 * 64.0 * 9.0 * 56.0 * 56.0;
    assert_near(&rows[0]["time"], 112.5e-6);
    assert_near(&rows[0]["share"], 0.484);
    assert_near(&rows[0]["tflops"], flops / 112.5e6);
    // Of bnorm's two lines, the mean counts.
    assert_near(&rows[3]["time"], 20.6e-6);
    assert_eq!(scratch.values_of("--iter"), [[5]; 4]);
}

#[test]
fn the_manuals_first_commands_give_a_report() {
    let scratch = Scratch::new()
        .with(
            "logged",
            include_str!("../../docs/examples/drivers/train.log"),
        )
        .with(
            "stand_in.py",
            include_str!("../../docs/examples/drivers/stand_in.py"),
        );
    let application = "#!/bin/sh\n[ $MIOPEN_ENABLE_LOGGING_CMD = 1 ] && cat logged >&2\n";
    scratch.write_program("bin/python", application);
    let driver = format!("#!/bin/sh\nexec {} stand_in.py miopen 1 \"$@\"\n", *PYTHON);
    scratch.write_program("bin/MIOpenDriver", &driver);
    for line in documented("docs/boo-commands.md", "train.py") {
        scratch
            .shell(&format!("PATH=$PWD/bin:$PATH; {line}"))
            .exits(0);
    }
    assert_has(&scratch.read("costs.html"), "TFLOP/s");
}

#[test]
fn a_trial_decides_the_iterations() {
    let scratch = Scratch::listing(
        "gemm -n 1 --min-time 0.1\ngemm -n 2 --min-time 1e-3\ngemm -n 3\ngemm -n 4 -i 30\n",
    );
    scratch.shell(&format!("{BOO} list.txt")).exits(0);
    let [trial, timed] = &scratch.values_of("--iter")[..] else {
        panic!("{:?}", scratch.started())
    };
    assert_eq!(trial, &[10, 10, 10, 30]);
    assert_near(&timed[0].into(), 0.1 / 20e-6);
    assert_eq!(timed[1..], [100, 100_000, 30]);
}

#[test]
fn untimed_runs_pass_unless_the_driver_complains() {
    for driver in [MIOPEN, BOO] {
        let scratch = gemms(&[1]);
        let output = scratch.shell(&format!("{driver} -t 0 list.txt")).exits(0);
        assert_eq!(output.column("time"), json!([null]));
        assert_eq!(scratch.values_of("-t"), [[0]]);
        gemms(&[13])
            .shell(&format!("{driver} -t 0 list.txt"))
            .exits(1);
    }
}

#[test]
fn miopendrivers_exit_code_is_not_trusted() {
    let rows = gemms(&[13, 14, 15, 1])
        .shell(&format!("{MIOPEN} --iter 1 list.txt"))
        .exits(1)
        .rows();
    assert!(failure_of(&rows, 13).contains("Not Found"));
    assert!(failure_of(&rows, 14).contains("FAILED"));
    assert!(failure_of(&rows, 15).contains("SIGKILL"));
    assert_eq!(failure_of(&rows, 1), "none");
    gemms(&[1])
        .shell("boo-commands run --driver true --for miopen list.txt")
        .exits(1)
        .says("no timing line");
    gemms(&[1])
        .with(
            "driver.sh",
            "echo 'MIOpen Error: no solver' >&2; echo 'GPU Kernel Time Gemm Elapsed: 0.5 ms'",
        )
        .shell("boo-commands run --driver 'sh driver.sh' --for miopen list.txt")
        .exits(1)
        .says("MIOpen Error: no solver");
}

#[test]
fn a_bad_line_costs_boos_batch_nothing_else() {
    let scratch = gemms(&[1, 14, 2, 13, 3, 15, 4]);
    let rows = scratch
        .shell(&format!("{BOO} --iter 1 list.txt"))
        .exits(1)
        .rows();
    assert!(failure_of(&rows, 13).contains("unrecognized arguments"));
    assert!(failure_of(&rows, 14).contains("ValueError: made up"));
    assert!(failure_of(&rows, 15).contains("SIGKILL"));
    assert_eq!(
        [1, 2, 3, 4].map(|size| failure_of(&rows, size)),
        ["none"; 4]
    );
    let batches: [&[u32]; 5] = [&[1, 14, 2, 13, 3, 15, 4], &[13], &[3, 15, 4], &[15], &[4]];
    assert_eq!(scratch.values_of("-n"), batches);
}

#[test]
fn a_launch_that_breaks_the_gpu_is_the_only_failure() {
    let rows = gemms(&[17, 1, 2])
        .shell(&format!("{BOO} --iter 1 list.txt"))
        .exits(1)
        .rows();
    assert!(failure_of(&rows, 17).contains("illegal memory access"));
    assert_eq!([1, 2].map(|size| failure_of(&rows, size)), ["none"; 2]);
}

#[test]
fn a_profile_that_boo_loses_is_taken_again_with_one_more_launch() {
    let scratch = gemms(&[19, 1]);
    scratch
        .shell(&format!("{BOO} --iter 77 --rounds 2 list.txt"))
        .exits(0);
    let iterations: [&[u32]; 3] = [&[77, 77], &[78], &[78, 77]];
    assert_eq!(scratch.values_of("--iter"), iterations);
}

#[test]
fn refused_lines_fail_the_run_but_the_rest_is_timed() {
    let output = Scratch::listing("")
        .shell(&format!("{BOO} --iter 1 train.log"))
        .exits(1);
    assert_eq!(output.column("calls"), json!([6, 4, 2]));
    output.says("train.log:6: BOO has no bnorm but bnormbfp16");
    Scratch::listing("# nothing\n")
        .shell(&format!("{BOO} list.txt"))
        .exits(1)
        .says("no command to run");
}

#[test]
fn a_baseline_gives_verdicts_and_the_weighted_change() {
    let scratch = Scratch::listing("");
    let line = "boo-commands run --driver './stand_in.py boo 1.5' --baseline './stand_in.py boo 1' --format json shapes.txt";
    let output = scratch.shell(line).exits(3);
    assert_eq!(output.column("verdict"), Value::from(["regressed"; 4]));
    assert_near(&output.rows()[0]["change"], 0.5);
    output.says("Call-weighted change: +");
    scratch
        .shell(&format!(
            "{BOO} --baseline './stand_in.py miopen 1' shapes.txt"
        ))
        .exits(2);
}

#[test]
fn shards_and_resumes_repeat_nothing_and_give_the_whole_table() {
    let scratch = Scratch::listing("");
    for shard in ["1/2", "2/2"] {
        scratch
            .shell(&format!("{BOO} -o out --shard {shard} shapes.txt"))
            .exits(0);
    }
    let output = scratch
        .shell(&format!("{BOO} -o out --resume shapes.txt"))
        .exits(0);
    assert_eq!(output.column("calls"), json!([1, 1, 1, 2]));
    assert_eq!(scratch.started().len(), 4);
    scratch
        .shell(&format!("{BOO} -o out --resume --iter 5 shapes.txt"))
        .exits(1);
}

#[test]
fn a_case_stays_on_the_gpu_of_its_trial() {
    let scratch = gemms(&[1, 2, 3, 4]);
    let line = format!("{BOO} --gpus 0,1 --batch-size 1 -o out list.txt && cat out/*.jsonl");
    let journal = scratch.shell(&line).exits(0);
    assert_eq!(scratch.started().len(), 8);
    assert!(
        scratch
            .started()
            .iter()
            .all(|process| process["gpu"].is_string())
    );
    let records = journal
        .stdout
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let devices: BTreeSet<_> = (records.filter(|record| record["device"].is_string()))
        .map(|record| (record["case"].to_string(), record["device"].to_string()))
        .collect();
    assert_eq!(devices.len(), 4);
}

#[test]
fn a_dry_run_shows_what_the_driver_would_get() {
    let scratch = Scratch::listing("MIOpenDriver gemm -m 8 -k 4 -n 2 -w 1\n");
    let dry = |driver| {
        scratch
            .shell(&format!("{driver} --dry-run --no-verify -i 7 list.txt"))
            .exits(0)
            .stdout
    };
    assert!(dry(MIOPEN).ends_with("miopen 1 gemm -m 8 -k 4 -n 2 -w 1 -V 0 -t 1 --iter 7\n"));
    assert!(dry(BOO).ends_with("# gemm -m 4 -k 8 -n 2 --iter 7\n"));
    assert!(dry("boo-commands run --driver true").starts_with("true gemm -m 8 -k 4"));
    assert!(scratch.started().is_empty());
}

#[test]
fn runs_of_the_two_drivers_never_pair_different_problems() {
    let scratch = Scratch::listing("conv\ngemm -m 8 -k 4\ngemm -m 4 -k 8\n");
    scratch
        .shell(&format!(
            "{BOO} -i 1 -o boo list.txt && {MIOPEN} -i 1 -o miopen list.txt"
        ))
        .exits(0);
    let rows = scratch
        .shell("benchforge compare --format json boo miopen")
        .rows();
    let paired: Vec<_> = rows
        .iter()
        .filter(|row| row["change"].is_number())
        .collect();
    assert_eq!(paired.len(), 1);
    assert!(paired[0]["case"].as_str().unwrap().starts_with("conv"));
}

#[test]
fn a_run_and_saved_output_give_one_problem_one_name() {
    let scratch =
        Scratch::listing("MIOpenDriver gemm -m 1024 -k 256 -n 512\nMIOpenDriver conv -n 4 -F 3\n");
    let run = format!("{MIOPEN} --iter 2 -o run list.txt");
    let driver = "./stand_in.py miopen 1";
    let saved = format!(
        "({driver} gemm -n 512 -k 256 -m 1024 -t 1 -V 0; {driver} conv -F 3 -n 4 -t 1) > saved.txt"
    );
    scratch.shell(&format!("{run} && {saved}")).exits(0);
    let verdicts = |sides: &str| {
        let compare = format!("benchforge compare --threshold 50% --format json {sides}");
        scratch.shell(&compare).column("verdict").to_string()
    };
    let paired = verdicts("run saved.txt");
    assert!(
        !paired.contains("missing") && !paired.contains("new"),
        "{paired}"
    );

    // To BOO, the same words are another problem.
    scratch.write(
        "boo.csv",
        "arguments,torch mean\ngemm -m 1024 -k 256 -n 512,5\n",
    );
    assert_eq!(verdicts("boo.csv saved.txt").matches("missing").count(), 1);
}

#[test]
fn a_folder_remembers_refused_lines_and_an_empty_list_is_no_pass() {
    let scratch = Scratch::listing("conv -n 16 -F 1\nconv -n 32 -F 7\n");
    scratch
        .shell(&format!("{MIOPEN} --iter 1 -o kept list.txt"))
        .exits(1);
    for reader in ["compare", "rank", "export", "compare kept"] {
        scratch
            .shell(&format!("benchforge {reader} kept"))
            .exits(1)
            .says("lines were refused");
    }
    scratch.write("list.txt", "# nothing\n");
    scratch.shell(&format!("{MIOPEN} list.txt")).exits(1);
}
