//! Asking a program for its benchmarks, which it prints among lines of its own.

use std::collections::HashSet;
use std::time::Duration;

use benchforge_exec::{Command, Outcome, Runner};
use benchforge_results::Variant;
use benchforge_sweep::explain_failure;

use super::filter;
use super::sampling::Plan;
use crate::framework::{Error, Settings};

const MIN_TIME_FLAG: &str = "--benchmark_min_time";
const NO_MATCH: &str = "Failed to match any benchmarks";
const BAD_FILTER: &str = "Could not compile benchmark re";

/// How a program spells its flags, and which of them are the user's to set.
#[derive(Debug)]
pub(super) struct Program {
    /// From 1.8 on, the minimum time should end in `s`.
    time_unit: &'static str,
    min_time: Option<Duration>,
    sets_min_time: bool,
    sets_repetitions: bool,
    pub sets_warm_up: bool,
}

impl Program {
    fn new(variant: &Variant, settings: &Settings) -> Self {
        let sets = |name: &str| {
            let flag = format!("--benchmark_{name}=");
            let variable = flag[2..].to_uppercase();
            (variant.command.iter()).any(|it| it.starts_with(&flag) || it.starts_with(&variable))
        };
        Self {
            time_unit: "s",
            min_time: settings.min_time,
            sets_min_time: sets("min_time"),
            sets_repetitions: sets("repetitions"),
            sets_warm_up: sets("min_warmup_time"),
        }
    }

    pub(super) fn sets_sampling(&self) -> bool {
        self.min_time.is_some() || self.sets_min_time || self.sets_repetitions
    }

    /// The flags for a plan, less those that the user has set.
    pub(super) fn flags(&self, plan: Plan) -> Vec<String> {
        let (time, repetitions) = plan.length();
        let time = (self.min_time.map(|time| time.as_secs_f64()))
            .or((!self.sets_min_time).then_some(time));
        let time = time.map(|time| format!("{MIN_TIME_FLAG}={time}{}", self.time_unit));
        let repetitions = repetitions.filter(|_| !self.sets_repetitions);
        let repetitions = repetitions.map(|count| format!("--benchmark_repetitions={count}"));
        time.into_iter().chain(repetitions).collect()
    }
}

fn ask(
    variant: &Variant,
    settings: &Settings,
    runner: &mut Runner,
    flags: impl IntoIterator<Item = String>,
) -> Result<Outcome, Error> {
    let mut command = Command::new(&variant.command);
    command
        .arg("--benchmark_list_tests=true")
        .arg("--benchmark_format=console");
    command.argv.extend(flags.into_iter().map(Into::into));
    settings.ask(variant, command, runner)
}

/// The names of all programs whatever the filter, sorted, with any lines of their own among them.
pub(super) fn all_names(
    variants: &[Variant],
    settings: &Settings,
    runner: &mut Runner,
) -> Result<Vec<String>, Error> {
    let mut names = Vec::new();
    for variant in variants {
        // With `.`, the library's time would grow with the square of the families.
        let listing = ask(variant, settings, runner, ["--benchmark_filter=^".into()])?;
        if !listing.status.is_success() || listing.stdout.truncated {
            return Err(Error::list(variant, explain_failure(&listing)));
        }
        names.extend(listing.stdout.text().lines().map(String::from));
    }
    names.sort_unstable();
    names.dedup();
    Ok(names)
}

/// A variant's names, and what else is learnt about it.
pub(super) fn list(
    variant: &Variant,
    settings: &Settings,
    runner: &mut Runner,
) -> Result<(Vec<String>, Program), Error> {
    let mut ask = |filter: Option<&str>, program: &Program| {
        let filter = filter.map(|filter| format!("--benchmark_filter={filter}"));
        ask(
            variant,
            settings,
            runner,
            filter.into_iter().chain(program.flags(Plan::Given)),
        )
    };
    let mut program = Program::new(variant, settings);
    // This is tried on no name, as the library's time grows with the square of those that match.
    let mut unmatched = ask(Some("^$"), &program)?;
    let has_failed = !unmatched.status.is_success() && !says(&unmatched, NO_MATCH);
    // Before 1.8, the library complains of the time's unit, and may go on.
    if has_failed || says(&unmatched, MIN_TIME_FLAG) {
        program.time_unit = "";
        unmatched = ask(Some("^$"), &program)?;
    }
    let listing = ask(settings.filter.as_deref(), &program)?;
    if says(&listing, NO_MATCH) {
        return Ok((Vec::new(), program));
    } else if says(&listing, BAD_FILTER) {
        return Err(Error::list(
            variant,
            "the filter is no POSIX extended expression",
        ));
    } else if !listing.status.is_success() || listing.stdout.truncated {
        return Err(Error::list(variant, explain_failure(&listing)));
    }

    // What it prints when no name matches is its own.
    let [all, own] = [&listing, &unmatched].map(|outcome| outcome.stdout.text());
    let own: HashSet<_> = own.lines().filter(|it| !it.contains(NO_MATCH)).collect();
    let (seen_again, mut names): (Vec<_>, Vec<_>) = (all.lines())
        .filter(|line| !line.is_empty())
        .partition(|line| own.contains(line));
    let varies = (own.iter()).any(|line| !line.is_empty() && !seen_again.contains(line));
    if !says(&unmatched, NO_MATCH) && (names.is_empty() || varies) {
        let cause = "no benchmark is listed as Google Benchmark would; a wrapper must pass on its arguments";
        return Err(Error::list(variant, cause));
    }
    // A line with a date or a seed is left, before or after the names. No filter matches it.
    for _end in 0..if varies { 2 } else { 0 } {
        while let Some(&line) = names.last()
            && says(
                &ask(Some(&filter::exactly(vec![line], None)), &program)?,
                NO_MATCH,
            )
        {
            names.pop();
        }
        names.reverse();
    }
    Ok((names.into_iter().map(String::from).collect(), program))
}

/// A wrapper may have joined the two streams.
fn says(outcome: &Outcome, words: &str) -> bool {
    outcome.stderr.text().contains(words) || outcome.stdout.text().contains(words)
}
