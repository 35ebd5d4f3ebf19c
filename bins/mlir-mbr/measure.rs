//! Running the benchmarks, and what follows: the LNT report, or verdicts.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use benchforge::run::{Defaults, Ran, cancel_on_signals};
use benchforge::verdict::{self, Format};
use benchforge::{Exit, UsageError, output};
use benchforge_discovery::Stats;
use benchforge_harness::lnt::Server;
use benchforge_harness::mbr::{Limits, ListedFile, Listing, LntReport, Suite, cut_short};
use benchforge_report::printable;
use benchforge_results::Results;
use benchforge_sweep::Event;

use crate::args::Args;
use crate::find;

const TIMEOUT: Duration = Duration::from_secs(600);
const DEFAULT_URL: &str = "http://localhost:8000/db_default/v4/nts/submitRun";

pub fn measure(args: &Args, text: &Listing, stats: Stats) -> Result<Exit> {
    if args.stop_on_error && args.run.keep_going {
        bail!(UsageError(
            "--stop_on_error and --keep-going contradict each other".into()
        ));
    }
    if args.baseline.is_none() && matches!(args.format, Format::Markdown | Format::Csv) {
        bail!(UsageError(
            "that --format needs --baseline; the LNT report is JSON".into()
        ));
    }
    // The argument parser would quote a wrong URL, with its password.
    let server = args.url.as_deref().unwrap_or(DEFAULT_URL).parse();
    let server: Server = server.map_err(|error| UsageError(format!("--url: {error}")))?;
    let timeout = args.run.timeout.unwrap_or(TIMEOUT);
    let commands: Vec<_> = args
        .baseline
        .iter()
        .chain([&args.python])
        .cloned()
        .collect();
    let wanted = if args.run.dry_run {
        ListedFile::is_undecided
    } else {
        |_: &_| true
    };
    let pythons = find::import(text, &commands, timeout, wanted)?;
    let found = find::check(
        &pythons
            .iter()
            .map(|(_, listing)| listing)
            .collect::<Vec<_>>(),
    )?;
    let suite = Suite::new(pythons, Limits::new(stats, timeout));

    let defaults = Defaults {
        keep_going: !args.stop_on_error,
        timeout: Some(TIMEOUT),
        gaps: text.unreadable.clone(),
        ..Defaults::default()
    };
    let (results, folder) = match args.run.run(&suite, defaults, &relay)? {
        Ran::Ended(exit) => return Ok(exit.and(found)),
        Ran::Measured { results, folder } => (results, folder),
    };
    let answer = match args.baseline {
        Some(_) => verdict::conclude(&results, args.format, args.all, folder.as_deref())?,
        None => Exit::of_run(&results),
    };
    let reported = report(args, &server, &results, folder.as_deref())?;
    Ok(reported.and(answer).and(found))
}

/// Passes on what a benchmark printed, and says if its sampling was cut short.
fn relay(event: &Event) {
    match event {
        Event::Ended { process, .. } if !process.stderr.bytes.is_empty() => {
            output::note(process.stderr.text().trim_end());
        }
        Event::Recorded {
            case, measurement, ..
        } if measurement.round == 1 => {
            if let Some(limit) = cut_short(measurement) {
                output::warn(format_args!("{case} stopped at {limit}"));
            }
        }
        _ => {}
    }
}

/// Prints or posts the report. Beside verdicts it is only posted, and only to a given URL.
fn report(args: &Args, server: &Server, results: &Results, folder: Option<&Path>) -> Result<Exit> {
    let (Some(machine), Some(revision)) = (&args.machine, &args.revision) else {
        return Ok(Exit::Yes);
    };
    if args.baseline.is_some() && (args.result_stdout || args.url.is_none()) {
        output::note(
            "With --baseline, the LNT report is not printed, and is posted only to a --url.",
        );
        return Ok(Exit::Yes);
    }
    let report = LntReport::new(results, machine, revision);
    if args.result_stdout {
        output::print(|out| report.write(out))?;
        return Ok(Exit::Yes);
    }
    submit(&report, server, folder.unwrap_or(Path::new(".")))
}

/// Posts the report. If that fails or a signal comes first, it is saved in `folder`.
fn submit(report: &LntReport, server: &Server, folder: &Path) -> Result<Exit> {
    let cancel = cancel_on_signals()?;
    let Err(cause) = server.submit(serde_json::to_string(report)?, &cancel) else {
        return Ok(Exit::Yes);
    };
    output::error(printable(&format!("cannot post to {server}: {cause}")));
    match report
        .save(folder)
        .or_else(|_| report.save(&std::env::temp_dir()))
    {
        Ok(path) => output::note(format_args!(
            "The report is saved in {}\nTo send it later: lnt submit URL FILE",
            path.display()
        )),
        Err(error) => {
            output::error(format_args!(
                "the report goes to stdout, as it cannot be saved: {error}"
            ));
            output::print(|out| report.write(out))?;
        }
    }
    Ok(cancel.signal().map_or(Exit::Failed, Exit::Signal))
}
