//! Asking a program for its benchmarks, which it prints among lines of its own.

use std::collections::HashSet;

use benchforge_exec::{Command, Outcome, Runner};
use benchforge_results::Variant;
use benchforge_sweep::explain_failure;

use super::{DEFAULT_MIN_TIME, Error, Settings, filter};

const MIN_TIME_FLAG: &str = "--benchmark_min_time";
const NO_MATCH: &str = "Failed to match any benchmarks";
const BAD_FILTER: &str = "Could not compile benchmark re";

/// A variant's names, and the spelling of the minimum time that it takes.
pub(super) fn list(
    variant: &Variant,
    settings: &Settings,
    runner: &mut Runner,
) -> Result<(Vec<String>, Option<String>), Error> {
    let mut ask = |filter: Option<&str>, min_time_flag: &Option<String>| {
        let mut command = Command::new(&variant.command);
        command
            .arg("--benchmark_list_tests=true")
            .arg("--benchmark_format=console");
        let filter = filter.map(|filter| format!("--benchmark_filter={filter}"));
        let flags = filter.iter().chain(min_time_flag);
        command.argv.extend(flags.map(Into::into));
        command.timeout = settings.timeout;
        command.folder.clone_from(&variant.folder);
        runner.run(&command)
    };
    let fail = |cause| Error::List {
        variant: variant.name.clone(),
        cause,
    };
    let has_own = (variant.command.iter())
        .any(|word| word.starts_with(MIN_TIME_FLAG) || word.starts_with("BENCHMARK_MIN_TIME="));
    let min_time = settings.min_time.or((!has_own).then_some(DEFAULT_MIN_TIME));
    let spell = |unit| min_time.map(|time| format!("{MIN_TIME_FLAG}={}{unit}", time.as_secs_f64()));

    // From 1.8 on the time should end in `s`. Earlier versions complain of that, and may go on.
    let mut flag = spell("s");
    // This is tried on no name, as the library's time grows with the square of those that match.
    let mut unmatched = ask(Some("^$"), &flag)?;
    let has_failed = !unmatched.status.is_success() && !says(&unmatched, NO_MATCH);
    if has_failed || says(&unmatched, MIN_TIME_FLAG) {
        flag = spell("");
        unmatched = ask(Some("^$"), &flag)?;
    }
    let listing = ask(settings.filter.as_deref(), &flag)?;
    if says(&listing, NO_MATCH) {
        return Ok((Vec::new(), flag));
    } else if says(&listing, BAD_FILTER) {
        return Err(fail("the filter is no POSIX extended expression".into()));
    } else if !listing.status.is_success() || listing.stdout.truncated {
        return Err(fail(explain_failure(&listing)));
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
        return Err(fail(cause.into()));
    }
    // A line with a date or a seed is left, before or after the names. No filter matches it.
    for _end in 0..if varies { 2 } else { 0 } {
        while let Some(&line) = names.last()
            && says(&ask(Some(&filter::exactly(vec![line])), &flag)?, NO_MATCH)
        {
            names.pop();
        }
        names.reverse();
    }
    Ok((names.into_iter().map(String::from).collect(), flag))
}

/// A wrapper may have joined the two streams.
fn says(outcome: &Outcome, words: &str) -> bool {
    outcome.stderr.text().contains(words) || outcome.stdout.text().contains(words)
}
