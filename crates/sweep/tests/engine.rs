//! The schedule, seen through a log that every job appends to. No test depends on a clock.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, io};

use benchforge_exec::{self as exec, Cancel, Command};
use benchforge_results::{Direction, Metric, Outcome, Results, Rounds, Shard, Value, Variant};
use benchforge_sweep::{Error, Event, Gpu, Harness, Job, Options, Reading};
use tempfile::TempDir;

/// For each of its cases, a job logs `case variant round gpu`, then prints what `script` does.
struct Scripted {
    variants: Vec<Variant>,
    cases: usize,
    job_len: usize,
    script: &'static str,
    folder: TempDir,
    warnings: Mutex<Vec<String>>,
}

impl Harness for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    fn variants(&self) -> &[Variant] {
        &self.variants
    }

    fn case_count(&self) -> usize {
        self.cases
    }

    fn case_name(&self, case: usize) -> Cow<'_, str> {
        case.to_string().into()
    }

    fn job_len(&self, _cases: &[usize]) -> usize {
        self.job_len
    }

    fn command(&self, job: &Job) -> io::Result<Command> {
        let script = format!(
            "v={} r={} g=$ROCR_VISIBLE_DEVICES; for c; do echo $c $v $r $g >> log; {}; done",
            job.variant, job.round, self.script
        );
        let mut command = Command::new(["sh", "-c", &script, "sh"]);
        command
            .argv
            .extend(job.cases.iter().map(|case| case.to_string().into()));
        command.folder = Some(self.folder.path().into());
        Ok(command)
    }

    fn read(&self, job: &Job, process: &exec::Outcome) -> Vec<Option<Reading>> {
        let metric = Metric::gated("time", "s", Direction::Lower);
        let text = process.stdout.text();
        let mut lines = text.lines();
        let reading =
            |line: &str| Outcome::Measured(vec![Value::new(&metric, line.parse().unwrap())]).into();
        job.cases
            .iter()
            .map(|_| lines.next().map(reading))
            .collect()
    }
}

impl Scripted {
    fn new(cases: usize, variants: usize, script: &'static str) -> Self {
        let variants = (0..variants)
            .map(|name| Variant {
                name: name.to_string(),
                ..Variant::default()
            })
            .collect();
        Self {
            variants,
            cases,
            job_len: 1,
            script,
            folder: tempfile::tempdir().unwrap(),
            warnings: Mutex::default(),
        }
    }

    fn options(&self, rounds: u32, gpus: &str) -> Options {
        let mut options = Options::default();
        options.folder = Some(self.folder.path().join("results"));
        options.resume = true;
        options.rounds = Rounds::fixed(rounds);
        let gpus: Vec<_> = gpus.split_terminator(',').map(String::from).collect();
        options.gpus = Gpu::select(&gpus, |_| None).unwrap();
        options
    }

    fn run(&self, options: &Options) -> Results {
        let results = benchforge_sweep::run(self, options, &|event| {
            if let Event::Warning(warning) = event {
                self.warnings.lock().unwrap().push(warning.into());
            }
        });
        results.unwrap()
    }

    /// Runs until `count` measurements are recorded.
    fn interrupt(&self, options: &Options, count: usize) -> Results {
        let (cancel, recorded) = (Cancel::new().unwrap(), AtomicUsize::new(0));
        let mut options = options.clone();
        options.cancel = Some(cancel.clone());
        let results = benchforge_sweep::run(self, &options, &|event| {
            if matches!(event, Event::Recorded { .. })
                && recorded.fetch_add(1, Ordering::SeqCst) + 1 == count
            {
                cancel.trigger(2);
            }
        });
        results.unwrap()
    }

    fn log(&self) -> Vec<String> {
        fs::read_to_string(self.folder.path().join("log"))
            .unwrap()
            .lines()
            .map(String::from)
            .collect()
    }

    fn stored(&self) -> Results {
        benchforge_sweep::read_folder(self, &self.folder.path().join("results")).unwrap()
    }
}

fn failed(results: &Results) -> Vec<&str> {
    results.failures().map(|(case, _)| case).collect()
}

fn gpus_by_case(results: &Results) -> BTreeMap<&str, BTreeSet<&str>> {
    let cases = results.cases.iter();
    cases
        .map(|(case, all)| {
            (
                &**case,
                all.iter().filter_map(|one| one.device.as_deref()).collect(),
            )
        })
        .collect()
}

#[test]
fn every_round_runs_every_variant_in_an_order_that_the_seed_fixes() {
    let order = |seed| {
        let harness = Scripted::new(1, 2, "echo 1");
        let mut options = harness.options(11, "");
        (options.seed, options.warm_up) = (seed, true);
        harness.run(&options);
        harness.log()
    };
    let log = order(1);
    for (round, pair) in log.chunks(2).enumerate() {
        assert_eq!(
            BTreeSet::from_iter(pair.to_vec()),
            [0, 1].map(|variant| format!("0 {variant} {round}")).into()
        );
    }
    assert_eq!(log.len(), 24);
    assert_eq!(
        log.iter()
            .step_by(2)
            .map(|first| &first[2..3])
            .collect::<BTreeSet<_>>()
            .len(),
        2
    );
    assert_eq!(order(1), log);
    assert_ne!(order(2), log);
}

#[test]
fn a_steady_case_ends_before_a_doubtful_one() {
    let mut harness = Scripted::new(2, 2, "echo $((100 + c * ((r * 7 + v * 3) % 11) * 9))");
    harness.job_len = 2;
    let mut options = harness.options(1, "");
    options.rounds = benchforge_compare::sequential(0.05);
    let results = harness.run(&options);
    let rounds = |case: &str| results.cases[case].last().unwrap().round;
    assert!(
        rounds("0") <= 5 && rounds("1") > 10,
        "{} and {}",
        rounds("0"),
        rounds("1")
    );
}

#[test]
fn a_crash_costs_only_its_own_case_and_leaves_a_log() {
    let mut harness = Scripted::new(
        8,
        1,
        "[ $c = 0 -o $c = 5 ] && echo bad $c >&2 && exit 9; echo 1",
    );
    harness.job_len = 8;
    let results = harness.run(&harness.options(2, ""));
    assert_eq!(failed(&results), ["0", "5"]);
    assert_eq!(
        results
            .cases
            .values()
            .map(|it| it.len())
            .collect::<Vec<_>>(),
        [1, 2, 2, 2, 2, 1, 2, 2]
    );
    let failure = results.failures().last().unwrap().1;
    assert_eq!(failure.message, "exited with code 9: bad 5");
    let log = harness
        .folder
        .path()
        .join("results")
        .join(failure.log.as_ref().unwrap());
    assert!(
        fs::read_to_string(log)
            .unwrap()
            .ends_with("--- stderr\nbad 5\n")
    );
    assert!(results.gaps.is_empty());
    assert_eq!(failed(&harness.stored()), ["0", "5"]);
}

#[test]
fn a_crash_that_no_case_repeats_survives_other_failures_and_any_stop() {
    for end in ["kill -SEGV $$", "exit 101"] {
        let once = format!("[ $c = 1 ] && mkdir once && {end}; [ $c = 2 ] && exit 9; echo 1");
        let mut harness = Scripted::new(4, 1, once.leak());
        harness.job_len = 4;
        let options = harness.options(1, "");
        assert_eq!(failed(&harness.interrupt(&options, 1)), ["1"]);
        assert_eq!(failed(&harness.run(&options)), ["1", "2"]);

        fs::remove_dir(harness.folder.path().join("once")).unwrap();
        let folder = options.folder.as_ref().unwrap();
        fs::remove_dir_all(folder).unwrap();
        assert_eq!(failed(&harness.run(&options)), ["1", "2"]);
        let journal = fs::read_to_string(folder.join("journal.jsonl")).unwrap();
        let first_record = journal.find("{\"case\"").unwrap();
        for (end, _) in journal.match_indices('\n').filter(|it| it.0 > first_record) {
            fs::write(folder.join("journal.jsonl"), &journal[..=end]).unwrap();
            assert_eq!(failed(&harness.run(&options)), ["1", "2"]);
        }
    }
}

#[test]
fn retries_are_counted_and_a_recorded_failure_is_repeated_only_on_request() {
    let harness = Scripted::new(1, 1, "[ $(wc -l < log) -gt 3 ] && echo 1");
    let mut options = harness.options(1, "");
    options.retries = 2;
    assert_eq!(failed(&harness.run(&options)), ["0"]);
    assert_eq!(failed(&harness.run(&options)), ["0"]);
    assert_eq!(harness.log().len(), 3);
    options.retry_failed = true;
    harness.run(&options);
    assert_eq!(
        (failed(&harness.stored()).len(), harness.log().len()),
        (0, 4)
    );
}

#[test]
fn without_keep_going_the_first_failure_stops_the_sweep() {
    let harness = Scripted::new(3, 1, "[ $c != 1 ] && echo 1");
    let mut options = harness.options(1, "");
    options.keep_going = false;
    assert_eq!(
        harness.run(&options).gaps,
        ["the run stopped with 1 of 3 cases unfinished"]
    );
    assert_eq!(harness.log(), ["0 0 1", "1 0 1"]);
}

#[test]
fn stopping_after_any_job_changes_nothing_about_the_schedule() {
    let whole = Scripted::new(2, 2, "echo 1");
    whole.run(&whole.options(3, ""));
    for count in 1..12 {
        let harness = Scripted::new(2, 2, "echo 1");
        let mut options = harness.options(3, "");
        assert!(!harness.interrupt(&options, count).gaps.is_empty());
        options.seed = 99;
        harness.run(&options);
        assert_eq!(harness.log(), whole.log(), "stopped after {count}");
        assert!(harness.stored().gaps.is_empty());
    }
}

#[test]
fn a_case_stays_on_its_gpu_across_a_resume() {
    let harness = Scripted::new(6, 2, "mkdir busy$g || exit; rmdir busy$g; echo 1");
    harness.interrupt(&harness.options(4, "4,5,6"), 3);
    let refusal = benchforge_sweep::run(&harness, &harness.options(4, "7"), &|_| {});
    assert!(matches!(refusal, Err(Error::Gpus(_))));
    // A job that the interruption ended may have left its mark.
    (4..7).for_each(|gpu| {
        drop(fs::remove_dir(
            harness.folder.path().join(format!("busy{gpu}")),
        ))
    });
    harness.run(&harness.options(4, "6,4,5"));
    let results = harness.stored();
    assert!(gpus_by_case(&results).values().all(|gpus| gpus.len() == 1));
    assert!(results.cases.values().all(|all| all.len() == 8));
}

#[test]
fn a_broken_gpu_is_set_aside_and_its_cases_move_whole() {
    // The good GPU waits until the broken one has had a case.
    let script = "[ $g = 1 ] && exit 1; until grep -q ' 1$' log; do sleep 0.01; done; echo 1";
    for (cases, keep_going) in [(2, true), (12, true), (12, false)] {
        let harness = Scripted::new(cases, 2, script);
        let mut options = harness.options(2, "0,1");
        options.keep_going = keep_going;
        harness.run(&options);
        let results = harness.stored();
        assert_eq!(
            (
                failed(&results).len(),
                results.gaps.len(),
                results.cases.len()
            ),
            (0, 0, cases)
        );
        assert!(
            gpus_by_case(&results)
                .values()
                .all(|gpus| *gpus == ["0"].into())
        );
        assert!(
            harness
                .warnings
                .lock()
                .unwrap()
                .iter()
                .any(|warning| warning.starts_with("GPU 1 is set aside"))
        );
    }
}

#[test]
fn cases_that_fail_everywhere_blame_no_gpu() {
    for (script, failures) in [("[ $c -gt 5 ] && echo 1", 6), ("exit 1", 10)] {
        let harness = Scripted::new(10, 1, script);
        let results = harness.run(&harness.options(1, "0,1,2"));
        assert_eq!((failed(&results).len(), results.gaps.len()), (failures, 0));
        assert_eq!(*harness.warnings.lock().unwrap(), [""; 0]);
    }
}

#[test]
fn shards_cover_every_case_once_and_merge_in_order() {
    let harness = Scripted::new(7, 1, "echo 1");
    let mut options = harness.options(1, "");
    for index in [2, 3, 1] {
        options.shard = Some(Shard { index, count: 3 });
        harness.run(&options);
        assert_eq!(harness.stored().gaps.is_empty(), index == 1);
    }
    let results = harness.stored();
    assert_eq!(results.cases.keys().cloned().collect::<String>(), "0123456");
    assert_eq!(
        results
            .cases
            .values()
            .flatten()
            .map(|one| one.process)
            .collect::<BTreeSet<_>>()
            .len(),
        7
    );
    assert_eq!(harness.log().len(), 7);
}

#[test]
fn gpus_count_within_an_inherited_mask() {
    let harness = Scripted::new(1, 1, "true");
    let physical = |name: &str, inherited: &[(&str, &str)]| {
        let lookup = |variable: &str| {
            inherited
                .iter()
                .find(|(prefix, _)| variable.starts_with(prefix))
                .map(|(_, mask)| mask.to_string())
        };
        let mut options = Options::default();
        options.gpus = Gpu::select(&[name.into()], lookup).ok()?;
        let mut shown = String::new();
        benchforge_sweep::dry_run(&harness, &options, |_, command| shown = command.to_string())
            .unwrap();
        let gpu = shown.split(['=', ' ']).nth(1)?.to_owned();
        assert!(shown.starts_with(&format!(
            "ROCR_VISIBLE_DEVICES={gpu} CUDA_VISIBLE_DEVICES={gpu} HIP_VISIBLE_DEVICES=0 "
        )));
        Some(gpu)
    };
    assert_eq!(physical("1", &[]).unwrap(), "1");
    assert_eq!(physical("1", &[("HIP", "")]).unwrap(), "1");
    assert_eq!(physical("1", &[("CUDA", "4, GPU-ab")]).unwrap(), "GPU-ab");
    assert_eq!(
        physical("1", &[("ROCR", "2,3"), ("CUDA", "2,3")]).unwrap(),
        "3"
    );
    assert_eq!(
        physical("1", &[("ROCR", "4,5,6"), ("HIP", "1,2"), ("CUDA", "0")]).unwrap(),
        "6"
    );
    assert_eq!(physical("2", &[("ROCR", "4,5")]), None);
    assert_eq!(physical("0", &[("CUDA", "-1")]), None);
    assert_eq!(physical("x", &[]), None);
}

/// Makes a found case of each `NAME=value` that [`Scripted`] prints.
struct Table(Scripted);

impl Harness for Table {
    fn name(&self) -> &str {
        "table"
    }

    fn variants(&self) -> &[Variant] {
        self.0.variants()
    }

    fn case_count(&self) -> usize {
        self.0.case_count()
    }

    fn case_name(&self, case: usize) -> Cow<'_, str> {
        self.0.case_name(case)
    }

    fn command(&self, job: &Job) -> io::Result<Command> {
        self.0.command(job)
    }

    fn read(&self, _job: &Job, process: &exec::Outcome) -> Vec<Option<Reading>> {
        let metric = Metric::gated("time", "s", Direction::Lower);
        let row = |(name, value): (&str, &str)| benchforge_sweep::Found {
            name: name.into(),
            description: Default::default(),
            outcome: value.parse().map_or_else(
                |_| Outcome::failed(value),
                |value| Outcome::Measured(vec![Value::new(&metric, value)]),
            ),
        };
        let text = process.stdout.text();
        let rows = text.split_whitespace().filter_map(|it| it.split_once('='));
        vec![Some(Reading {
            found: rows.map(row).collect(),
            ..Outcome::Measured(Vec::new()).into()
        })]
    }
}

/// Each case's verdict, and the processes behind it.
fn verdicts(results: &Results) -> Vec<String> {
    let comparison = benchforge_compare::Comparison::new(results, &Default::default());
    assert!(comparison.left_out.is_empty() && results.gaps.is_empty());
    let text = |it: &benchforge_compare::Finding| {
        format!(
            "{} {} {}",
            it.case,
            it.verdict.name(),
            results.cases[it.case].len()
        )
    };
    comparison.findings.iter().map(text).collect()
}

#[test]
fn found_cases_stop_by_themselves_whether_sharded_or_resumed_from_any_line() {
    const SCRIPT: &str = "echo same=100.$r slow=$((100 + 50 * v * c)).$r";
    let sequential = |table: &Table| {
        let mut options = table.0.options(1, "");
        options.rounds = benchforge_compare::sequential(0.05);
        options
    };
    let run =
        |table: &Table, options: &Options| benchforge_sweep::run(table, options, &|_| {}).unwrap();
    let table = Table(Scripted::new(2, 2, SCRIPT));
    let (options, folder) = (sequential(&table), table.0.folder.path().join("results"));
    let whole = run(&table, &options);
    let expected = verdicts(&whole);
    assert!(expected[3].starts_with("1: slow regressed"), "{expected:?}");
    assert!(expected[..3].iter().all(|it| it.contains("unchanged")));
    assert!(whole.cases["1: same"].len() < whole.cases["1: slow"].len());

    let journal = fs::read_to_string(folder.join("journal.jsonl")).unwrap();
    for (end, _) in journal.match_indices('\n').step_by(7) {
        fs::write(folder.join("journal.jsonl"), &journal[..=end]).unwrap();
        assert_eq!(verdicts(&run(&table, &options)), expected);
        assert_eq!(
            verdicts(&benchforge_results::read(&folder).unwrap()),
            expected
        );
    }

    fs::remove_dir_all(&folder).unwrap();
    let mut shard = options.clone();
    shard.shard = Some(Shard { index: 2, count: 2 });
    run(&table, &shard);
    let gathered = benchforge_sweep::run_or_gather(&table, &options, &|_| {});
    assert_eq!(verdicts(&gathered.unwrap()), expected);
}

#[test]
fn a_found_case_that_fails_or_comes_and_goes_fails_alone_and_can_be_retried() {
    let script =
        "echo a=1; [ -e ok ] && echo b=1 c=1 && continue; echo b=wrong; [ $r = 2 ] || echo c=1";
    let table = Table(Scripted::new(1, 1, script));
    let mut options = table.0.options(3, "");
    let results = benchforge_sweep::run(&table, &options, &|_| {}).unwrap();
    assert!(results.failures().map(|(case, _)| case).eq(["b", "c"]));
    assert_eq!(results.cases["a"].len(), 3);

    fs::write(table.0.folder.path().join("ok"), "").unwrap();
    options.retry_failed = true;
    benchforge_sweep::run(&table, &options, &|_| {}).unwrap();
    let results = benchforge_results::read(options.folder.unwrap()).unwrap();
    assert!(results.failures().next().is_none());
    assert!(results.cases.values().all(|all| all.len() == 3));
}

#[test]
fn a_shard_outside_its_count_is_an_error() {
    let harness = Scripted::new(1, 1, "echo 1");
    for (index, count) in [(0, 0), (1, 0), (0, 1), (3, 2)] {
        let mut options = harness.options(1, "");
        options.shard = Some(Shard { index, count });
        let ran = benchforge_sweep::run(&harness, &options, &|_| {});
        assert!(matches!(ran, Err(Error::Shard(_))));
        assert!(benchforge_sweep::dry_run(&harness, &options, |_, _| {}).is_err());
    }
}
