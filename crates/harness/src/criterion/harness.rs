//! Criterion's flags, and what its output says.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use benchforge_exec::{self as exec, Command, Status};
use benchforge_results::{Outcome, Variant};
use benchforge_sweep::explain_failure;

use super::saved::{self, LATEST};
use crate::framework::ladder::{Length, Traits};
use crate::framework::load::Load;
use crate::framework::suite::{Framework, Report, add_flags, has_flag};

/// A longer name is cut to this many bytes, less a part of a letter, and `...` is added.
const TITLE_BYTES: usize = 100;

pub(super) struct Criterion;

impl Framework for Criterion {
    const NAME: &str = "criterion";
    const TRAITS: Traits = Traits {
        has_quick_mode: true,
        plans_from_first_call: true,
        shares_load: true,
    };
    const TIME_FLAGS: &[&str] = &["--measurement-time", "--quick"];

    fn listing(variant: &Variant, scratch: &Path) -> io::Result<Command> {
        // With all of a job's flags, so that a clash with the command's own shows at once.
        let mut command = start(variant, Length::Given, Length::Given.seconds(), scratch);
        command.arg("--list").arg("^");
        Ok(command)
    }

    fn keys(_scratch: &Path, process: &exec::Outcome) -> Result<Vec<String>, String> {
        let stdout = process.stdout.text();
        let titles = stdout
            .lines()
            .filter_map(|line| line.strip_suffix(": benchmark"));
        let titles: Vec<_> = titles.map(String::from).collect();
        if titles.is_empty() || process.stdout.truncated {
            return Err(
                "no benchmark is listed as Criterion would; a wrapper must pass on its arguments"
                    .into(),
            );
        }
        Ok(titles)
    }

    fn command(
        variant: &Variant,
        keys: &[&str],
        length: Length,
        seconds: f64,
        scratch: &Path,
    ) -> io::Result<Command> {
        let patterns: Vec<_> = keys.iter().map(|title| pattern(title)).collect();
        let mut command = start(variant, length, seconds, scratch);
        command.arg(format!("^(?:{})", patterns.join("|")));
        Ok(command)
    }

    fn read(keys: &[&str], scratch: &Path, process: &exec::Outcome) -> HashMap<String, Report> {
        let cases = saved::cases(scratch, LATEST).inspect_err(|error| tracing::info!("{error}"));
        let mut cases = cases.unwrap_or_default();
        for (_, timed) in &mut cases {
            // In quick mode, the first call of all is a sample.
            if matches!(timed.samples[..], [first, _] if first.iterations == 1.0) {
                timed.samples.remove(0);
            }
        }
        let load = Load::of(process, cases.iter().map(|(_, timed)| &timed.samples[..]));
        cases.iter_mut().for_each(|(_, timed)| timed.load = load);
        let mut reports: HashMap<_, _> = cases
            .into_iter()
            .map(|(title, timed)| (title, Ok(timed)))
            .collect();
        if !process.status.is_success() {
            // A check that fails may come after the timing, so a result does not clear its case.
            let stderr = process.stderr.text();
            let mut begun = stderr
                .lines()
                .rev()
                .filter_map(|line| line.strip_prefix("Benchmarking "));
            match begun.find(|title| keys.contains(title)) {
                None => reports.clear(),
                // The others have used up a part of its time.
                Some(title) if matches!(process.status, Status::TimedOut(_)) => {
                    drop(reports.remove(title))
                }
                Some(title) => {
                    drop(reports.insert(title.into(), Err(Outcome::failed(Self::explain(process)))))
                }
            }
        }
        reports
    }

    fn explain(process: &exec::Outcome) -> String {
        let (stderr, status) = (process.stderr.text(), process.status);
        if let Some((_, panic)) = stderr.split_once(" panicked at ") {
            let lines: Vec<_> = panic.lines().take(2).collect();
            return format!("panicked at {:.300}", lines.join(" "));
        }
        let is_error = |line: &&str| line.starts_with("error: ") || line.contains("ERROR: ");
        let stdout = process.stdout.text();
        match stderr.lines().chain(stdout.lines()).find(is_error) {
            Some(line) if line.contains("unexpected argument") => {
                format!(
                    "{line}; the command must have no filter of its own, only Criterion's flags"
                )
            }
            Some(line) if line.contains("Unrecognized option") => {
                format!("{line}; if cargo ran another target, name Criterion's with `--bench NAME`")
            }
            Some(line) => format!("{status}: {line:.200}"),
            None if stderr
                .lines()
                .next_back()
                .is_some_and(|it| it.starts_with("Benchmarking ")) =>
            {
                status.to_string()
            }
            None => explain_failure(process),
        }
    }
}

/// A variant's command with all that comes before the filter.
fn start(variant: &Variant, length: Length, seconds: f64, scratch: &Path) -> Command {
    let mut command = Command::new(&variant.command);
    let is_cargo = |word: &String| Path::new(word).ends_with("cargo");
    let mut after_cargo = variant.command.iter().skip_while(|word| !is_cargo(word));
    if !after_cargo.any(|word| word == "bench") {
        add_flags(&mut command, variant, "--bench");
    } else {
        // Cargo itself passes `--bench` on.
        add_flags(&mut command, variant, "--");
    }
    let sampling = match length {
        _ if has_flag(variant, "--quick") => String::new(),
        // Any two samples are close enough at this level, so it stops after its least time, 0.1 s.
        // Criterion refuses that mode beside a sample size.
        Length::Quick if !has_flag(variant, "--sample-size") => {
            "--quick --significance-level=0.5".into()
        }
        _ => format!(
            "--warm-up-time={} --measurement-time={seconds} --sample-size=20",
            seconds / 5.0
        ),
    };
    // Its own statistics and plots would take longer than the samples.
    add_flags(
        &mut command,
        variant,
        &format!("{sampling} --nresamples=2 --noplot"),
    );
    command.set_env("CRITERION_HOME", scratch);
    command
}

/// A filter sees whole names, so this undoes what may have been done to a title.
fn pattern(title: &str) -> String {
    let is_number = |(_, number): &(&str, &str)| number.parse::<u32>().is_ok();
    let unnumbered = title
        .rsplit_once(" #")
        .filter(is_number)
        .map(|(name, _)| name);
    let name = |name: &str| match name.strip_suffix("...") {
        Some(start) if name.len() >= TITLE_BYTES => regex::escape(start),
        _ => regex::escape(name) + "$",
    };
    Vec::from_iter([title].into_iter().chain(unnumbered).map(name)).join("|")
}
