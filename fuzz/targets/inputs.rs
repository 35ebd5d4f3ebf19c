//! The small readers. The first byte chooses one, and NUL bytes divide the rest into its texts.
#![no_main]

#[path = "../../crates/exec/src/remote/elf.rs"]
#[allow(dead_code, reason = "only the reader is fuzzed")]
mod elf;

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use benchforge_amdhsa::{Inventory, Options, diff, lint};
use benchforge_exec::Outcome;
use benchforge_harness::command::{Cases, Commands, Lines, Parameter, Pattern, Plan};
use benchforge_harness::command_line::Side;
use benchforge_revisions::config::Config;
use benchforge_sweep::{Harness, Job, Step};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

fn write(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

/// Every command is put together, and none is run.
fn cases([lines, values, command]: [&[u8]; 3]) -> Option<()> {
    let [values, command] = [values, command].map(String::from_utf8_lossy);
    let lines = Lines::read(&write("cases.txt", lines)).ok();
    let list = Parameter::list("x", &values).ok();
    let range = values.split_once(' ');
    let range =
        range.and_then(|(a, b)| Parameter::range("n", a.parse().ok()?, b.parse().ok()?).ok());
    let mut plan = Plan::default();
    plan.cases = Cases::new(lines, Vec::from_iter(range.or(list))).ok()?;
    plan.steps = vec![(Step::Setup, vec![format!("echo {command}")])];
    let sides = Side::all(&[format!("./program {command}")]);
    let harness = Commands::planned(&sides, Vec::new(), plan).ok()?;
    for case in (0..harness.case_count()).rev().take(4) {
        let cases = [case];
        let job = Job::new(&cases, 0, 1);
        let _ = (harness.case_name(case), harness.describe(case));
        let _ = (harness.command(&job), harness.step(Step::Setup, &job));
    }
    Some(())
}

/// A program's output, with the tables of the BLAS clients. A pattern is too slow to compile each time.
fn output([stdout, stderr, _]: [&[u8]; 3]) {
    static HARNESSES: LazyLock<[Commands; 4]> = LazyLock::new(|| {
        [
            r"t:lower=(\S+) ms",
            r"speed=M=(?<case_M>\d+) (?<value>\S+) (?<unit>\S+)",
            r"us:ns=^(?<case>[^:]*): *(?<value>[^a-z ]*) ?(?<unit>\w*)",
            r"n:higher=(?<repetition>)=(\S+)",
        ]
        .map(|pattern| {
            let (sides, patterns) = (Side::all(&["true".into()]), vec![pattern.parse().unwrap()]);
            Commands::planned(&sides, patterns, Plan::default()).unwrap()
        })
    });
    let mut process = Outcome::default();
    (process.stdout.bytes, process.stderr.bytes) = (stdout.into(), stderr.into());
    for harness in &*HARNESSES {
        harness.read(&Job::new(&[0], 0, 1), &process);
    }
}

fn criterion([benchmark, samples, _]: [&[u8]; 3]) {
    write("criterion/sum/new/benchmark.json", benchmark);
    write("criterion/sum/new/sample.json", samples);
    let _ = benchforge_harness::read(FOLDER.path().join("criterion"));
}

fn triton([json, ir, assembly]: [&[u8]; 3]) {
    write("mm.json", json);
    write("mm.ttir", ir);
    let inventory = Inventory::read(&[write("mm.amdgcn", assembly)], &Options::default());
    let _ = (lint(&inventory), diff(&inventory, &inventory));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((reader, rest)) = bytes.split_first() else {
        return;
    };
    let mut texts = rest.splitn(3, |&byte| byte == 0);
    let texts = [(); 3].map(|()| texts.next().unwrap_or_default());
    match reader {
        b'c' => drop(cases(texts)),
        b'e' => drop(elf::Needs::of(rest)),
        // As the target `results`, which is far slower, since it writes reports too.
        b'f' => drop(benchforge_harness::read(write("results.txt", rest))),
        b'm' => drop(String::from_utf8_lossy(rest).parse::<Pattern>()),
        b'o' => output(texts),
        b'r' => criterion(texts),
        b's' => drop(Config::read(&write("benchforge.toml", rest))),
        b't' => triton(texts),
        _ => {}
    }
});
