//! Real case files, and result files from upstream's own writer.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::support::{lines, read_json};
use crate::conformance::Suite;
use crate::stand_in::{EXECUTE, SWEEP, Site, python};
use crate::workspace::stdout;

#[derive(Deserialize)]
struct Expected {
    device: String,
    data_dir_placeholder: String,
    cases: BTreeMap<String, Vec<Vec<String>>>,
}

const DATA: &str = "data/m[1] x";

/// Runs case files with a program that only logs its arguments.
struct Recorder<'a> {
    suite: &'a Suite<'a>,
    site: Site,
    expected: Expected,
}

impl<'a> Recorder<'a> {
    fn new(suite: &'a Suite) -> Result<Self> {
        let corpus = suite.material.shared("corpus/rocsparse")?;
        let site = Site::new(&[""; 0])?;
        site.set_program("#!/bin/sh\n{ printf '%s\\t' \"$@\"; echo; } >> log\n")?;
        for name in lines(corpus.join("data-dir-files.txt")) {
            let path = site.path(DATA).join(name);
            fs::create_dir_all(path.parent().context("a file has a folder")?)?;
            fs::write(path, "")?;
        }
        Ok(Self {
            suite,
            site,
            expected: serde_json::from_value(read_json(corpus.join("expected-argv.json"))?)?,
        })
    }

    fn run<'n>(&self, names: impl IntoIterator<Item = &'n String>) -> Result<Vec<Vec<String>>> {
        let corpus = self.suite.material.shared("corpus/rocsparse")?;
        fs::write(self.site.path("log"), "")?;
        let mut command = self.site.command(self.suite.binaries.path(EXECUTE), "-d");
        command
            .arg(&self.expected.device)
            .args(names.into_iter().map(|name| corpus.join(name)));
        stdout(command.env("ROCSPARSE_BENCH_DATA_DIR", DATA), 0)?;
        let words = |line: &String| {
            let line = line.replace(DATA, &self.expected.data_dir_placeholder);
            line.split_terminator('\t').map(String::from).collect()
        };
        Ok(lines(self.site.path("log")).iter().map(words).collect())
    }
}

pub fn arguments(suite: &Suite) -> Result<String> {
    let recorder = Recorder::new(suite)?;
    for (name, commands) in &recorder.expected.cases {
        let mut expected = commands.clone();
        expected
            .iter_mut()
            .for_each(|argv| argv.retain(|word| !word.is_empty()));
        let found = recorder.run([name])?;
        ensure!(found == expected, "{name} gives {found:?}");
    }
    Ok(format!(
        "{} case files match",
        recorder.expected.cases.len()
    ))
}

pub fn separate_files(suite: &Suite) -> Result<String> {
    let recorder = Recorder::new(suite)?;
    let commands = recorder.run(recorder.expected.cases.keys())?;
    let expected: usize = recorder.expected.cases.values().map(Vec::len).sum();
    let outputs = commands
        .iter()
        .filter_map(|argv| argv.iter().skip_while(|word| *word != "--bench-o").nth(1));
    let files = outputs.collect::<HashSet<_>>().len();
    ensure!(files == expected, "{expected} commands write {files} files");
    Ok(format!(
        "{expected} commands of one invocation write {files} files"
    ))
}

/// The stand-in and the merger must both lay samples out as upstream's writer did.
pub fn layout(suite: &Suite) -> Result<String> {
    let names = [
        "csrmv-base.json",
        "csrsort-zero-flops.json",
        "csrmv-one-run-no-rawdata.json",
    ];
    for name in names {
        let real = read_json(
            suite
                .material
                .shared(&format!("corpus/rocsparse/results/{name}"))?,
        )?;
        let cmdline = real["cmdline"]
            .as_str()
            .and_then(|line| line.strip_prefix("rocsparse-bench "));
        let site = Site::new(&[cmdline.context("no cmdline")?])?;
        fs::create_dir(site.path("matrices"))?;
        for x in real["xargs"].as_array().into_iter().flatten() {
            fs::write(site.path(x.as_str().context("no X value")?), "")?;
        }
        for args in ["case.json", "case.json --gpus 0,1"] {
            stdout(&mut site.command(suite.binaries.path(EXECUTE), args), 0)?;
            let ours = outline(read_json(site.path(name))?)
                .replace("./rocsparse-bench", "rocsparse-bench");
            ensure!(
                ours == outline(real.clone()),
                "{name} differs with `{args}`: {ours}"
            );
            fs::remove_file(site.path(name))?;
        }
    }
    Ok(format!(
        "{} files have upstream's keys, order and command lines",
        names.len()
    ))
}

/// A result file without what depends on the machine.
fn outline(mut file: serde_json::Value) -> String {
    let forget = |object: &mut serde_json::Value| {
        object
            .as_object_mut()
            .into_iter()
            .flatten()
            .for_each(|(_, value)| drop(value.take()));
    };
    file["date"].take();
    file["rocSPARSE version"].take();
    forget(&mut file["config gpu"]);
    file["results"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .for_each(|sample| forget(&mut sample["timing"]));
    file.to_string()
}

/// Needs gnuplot.
pub fn readers(suite: &Suite, checkout: &Path) -> Result<String> {
    let site = Site::new(&[format!("{SWEEP} --precision s d")])?;
    site.add_matrices([0.0; 4])?;
    let run = |args, code, name: &str| {
        stdout(&mut site.command(suite.binaries.path(EXECUTE), args), code)?;
        anyhow::Ok(fs::rename(site.path("a.json"), site.path(name))?)
    };
    run("case.json", 0, "whole.json")?;
    run("case.json --gpus 0,1,2 --rounds 2", 0, "merged.json")?;
    fs::write(site.path("slowdown"), "1.2")?;
    run("case.json --gpus 0,1,2", 0, "slower.json")?;
    fs::write(site.path("data/m002.csr"), "crash")?;
    run("case.json --gpus 0", 1, "partial.json")?;

    let python = python()?;
    for (script, args, code, product) in [
        ("regression", "-t 1 whole.json merged.json", 0, None),
        ("regression", "-t 1 whole.json slower.json", 1, None),
        ("regression", "-t 99 whole.json partial.json", 1, None),
        (
            "plot",
            "-l -p time -o merged merged.json",
            0,
            Some("merged.pdf"),
        ),
        (
            "plot",
            "-l -p time -o partial partial.json",
            0,
            Some("partial.pdf"),
        ),
        ("compare", "-l whole.json merged.json", 0, None),
        (
            "ptsdata",
            "-o points merged.json",
            0,
            Some("points_precisiond.csv"),
        ),
    ] {
        let mut command = site.command(&python, "-B");
        command.arg(checkout.join(format!("scripts/rocsparse-bench-{script}.py")));
        let printed = stdout(command.args(args.split(' ')), code)?;
        ensure!(
            code == 0 || printed.contains("FAIL") || printed.contains("must be equal"),
            "{script} {args} crashed"
        );
        if let Some(name) = product {
            ensure!(
                fs::metadata(site.path(name)).is_ok_and(|file| file.len() > 0),
                "no {name}"
            );
        }
    }
    Ok("regression, plot, compare and ptsdata read merged files".into())
}
