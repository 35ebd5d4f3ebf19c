//! Running pytest with our plugin, and reading what that writes.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::time::Duration;
use std::{env, fs, io};

use benchforge_exec::{self as exec, Command, Status};
use benchforge_results::{Outcome, Variant};
use benchforge_sweep::explain_failure;
use serde::Deserialize;

use super::saved::Benchmark;
use crate::framework::ladder::{Length, Traits};
use crate::framework::load::Load;
use crate::framework::suite::{Framework, Report, add_flags};

const PLUGIN: &str = "benchforge_pytest";
/// The plugin's files, which lie beside it.
const WANTED: &str = "wanted.json";
const LISTED: &str = "listed.json";
const REPLIES: &str = "replies.jsonl";
const SEARCH_PATH: &str = "PYTHONPATH";
/// With these, calibration calls the function once more, and so is not misled by a lazy start.
const FIRST_CALL_FLAGS: &str = "--benchmark-warmup=on --benchmark-warmup-iterations=1";

/// What the plugin says when a test has ended.
#[derive(Deserialize)]
struct Reply {
    test: String,
    ending: Ending,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ending {
    Failed(String),
    Skipped(String),
    Measured {
        benchmark: Box<Benchmark>,
        usage: Option<Usage>,
    },
}

/// What the test's call used, in nanoseconds. Only Linux says.
#[derive(Deserialize)]
struct Usage {
    wall: u64,
    cpu: u64,
    running: u64,
    waiting: u64,
    preemptions: u64,
}

impl Usage {
    fn as_process(&self) -> exec::Outcome {
        exec::Outcome {
            wall_time: Duration::from_nanos(self.wall),
            cpu_time: Duration::from_nanos(self.cpu),
            preemptions: self.preemptions,
            scheduling: Some(exec::Scheduling {
                running: Duration::from_nanos(self.running),
                waiting: Duration::from_nanos(self.waiting),
                lag: Duration::ZERO,
            }),
            ..exec::Outcome::default()
        }
    }
}

impl Ending {
    fn report(self) -> Report {
        let (benchmark, usage) = match self {
            Self::Failed(message) => return Err(Outcome::failed(message)),
            Self::Skipped(reason) => return Err(Outcome::Skipped(reason)),
            Self::Measured { benchmark, usage } => (benchmark, usage),
        };
        let usage = usage.filter(|_| benchmark.is_on_the_wall_clock());
        let mut timed = benchmark.timed();
        // Under `pedantic`, the first round may be the first call.
        if timed.samples.len() > 1 {
            timed.samples.remove(0);
        }
        if let Some(usage) = usage {
            timed.load = Load::of(&usage.as_process(), [&timed.samples[..]].into_iter());
        }
        Ok(timed)
    }
}

pub(super) struct Pytest;

impl Framework for Pytest {
    const NAME: &str = "pytest-benchmark";
    const TRAITS: Traits = Traits {
        has_quick_mode: false,
        plans_from_first_call: false,
        shares_load: false,
    };
    const TIME_FLAGS: &[&str] = &["--benchmark-max-time"];

    fn listing(variant: &Variant, scratch: &Path) -> io::Result<Command> {
        start(variant, "--collect-only", scratch)
    }

    fn keys(scratch: &Path, _process: &exec::Outcome) -> Result<Vec<String>, String> {
        let listed = fs::read(scratch.join(LISTED)).ok();
        match listed.and_then(|json| serde_json::from_slice::<Vec<String>>(&json).ok()) {
            None => Err(
                "no test is listed as pytest would; a wrapper must pass on its arguments".into(),
            ),
            Some(tests) if tests.is_empty() => Err("no test uses the `benchmark` fixture".into()),
            Some(tests) => Ok(tests),
        }
    }

    /// Tests that lie in `old/` and `new/` have no ID in common, so the place where they lie is left out.
    fn names(keys: &[Vec<String>]) -> Vec<Vec<String>> {
        let cut_at = |separator| {
            keys.iter()
                .map(|ids| without_common_start(ids, separator))
                .collect()
        };
        let have_one_in_common = |names: &Vec<Vec<String>>| {
            let first: HashSet<_> = names.first().into_iter().flatten().collect();
            names
                .iter()
                .all(|names| names.iter().any(|name| first.contains(name)))
        };
        let namings = [keys.to_vec(), cut_at("/"), cut_at(".py::")];
        namings
            .into_iter()
            .find(have_one_in_common)
            .unwrap_or_else(|| keys.to_vec())
    }

    fn command(
        variant: &Variant,
        keys: &[&str],
        _length: Length,
        seconds: f64,
        scratch: &Path,
    ) -> io::Result<Command> {
        fs::write(scratch.join(WANTED), serde_json::to_vec(keys)?)?;
        let round = seconds / 20.0;
        let flags = format!(
            "--benchmark-min-time={round} --benchmark-max-time={seconds} {FIRST_CALL_FLAGS}"
        );
        start(variant, &flags, scratch)
    }

    fn read(keys: &[&str], scratch: &Path, process: &exec::Outcome) -> HashMap<String, Report> {
        let replies = fs::read_to_string(scratch.join(REPLIES)).unwrap_or_default();
        let replies = replies.lines().filter_map(|line| {
            let reply = serde_json::from_str::<Reply>(line);
            reply.inspect_err(|error| tracing::info!("{error}")).ok()
        });
        let mut reports: HashMap<_, _> = replies.map(|it| (it.test, it.ending.report())).collect();
        let has_failure = reports
            .values()
            .any(|it| matches!(it, Err(Outcome::Failed(_))));
        let is_explained =
            process.status.is_success() || (has_failure && process.status == Status::Exited(1));
        if !is_explained && reports.len() == keys.len() {
            // It failed after its last test, for a cause that is yet to be found.
            reports.clear();
        }
        reports
    }

    fn explain(process: &exec::Outcome) -> String {
        let (stdout, stderr, status) =
            (process.stdout.text(), process.stderr.text(), process.status);
        let is_cause = |line: &&str| {
            line.contains(": error: ")
                || ["Fatal Python error", "ERROR: ", "E   "]
                    .iter()
                    .any(|it| line.starts_with(it))
        };
        match stderr
            .lines()
            .filter(|it| !it.starts_with("ERROR: usage"))
            .find(is_cause)
            .or_else(|| stdout.lines().rfind(is_cause))
        {
            Some(line)
                if line.contains("unrecognized arguments")
                    && line.contains("--benchmark-enable") =>
            {
                "pytest-benchmark is not installed in its Python".into()
            }
            Some(line) => format!("{status}: {:.200}", line.trim_start_matches("E   ").trim()),
            None if status == Status::Exited(5) => "pytest finds no test".into(),
            None if stderr.contains(&format!("No module named '{PLUGIN}'")) => {
                format!(
                    "it must keep what is in {SEARCH_PATH}, through which pytest gets our plugin"
                )
            }
            None => explain_failure(process),
        }
    }
}

/// A variant's command with our plugin, and these flags.
fn start(variant: &Variant, flags: &str, scratch: &Path) -> io::Result<Command> {
    fs::write(
        scratch.join(PLUGIN).with_extension("py"),
        include_str!("plugin.py"),
    )?;
    let with_scratch = |paths: &OsStr| {
        let mut paths = paths.to_owned();
        paths.extend([
            OsStr::new(if paths.is_empty() { "" } else { ":" }),
            scratch.as_os_str(),
        ]);
        paths
    };
    let assignment = format!("{SEARCH_PATH}=");
    let word = |word: &String| match word.strip_prefix(&assignment) {
        Some(paths) => OsString::from_iter([assignment.as_ref(), &*with_scratch(paths.as_ref())]),
        None => word.into(),
    };
    let mut command = Command::new(variant.command.iter().map(word));
    command.set_env(
        SEARCH_PATH,
        with_scratch(&env::var_os(SEARCH_PATH).unwrap_or_default()),
    );
    command
        .arg("-p")
        .arg(PLUGIN)
        .arg("-o")
        .arg(format!("cache_dir={}", scratch.display()));
    add_flags(
        &mut command,
        variant,
        &format!("--benchmark-enable --color=no {flags}"),
    );
    Ok(command)
}

/// The IDs without what they all begin with, up to its last `separator` outside the tests' own names.
fn without_common_start(ids: &[String], separator: &str) -> Vec<String> {
    let first = ids.first().map_or("", String::as_str);
    let file = first.split_inclusive("::").next().unwrap_or_default();
    let mut ends = file
        .rmatch_indices(separator)
        .map(|(at, _)| at + separator.len());
    let end = ends.find(|&end| ids.iter().all(|id| id.starts_with(&file[..end])));
    ids.iter()
        .map(|id| id[end.unwrap_or(0)..].to_owned())
        .collect()
}
