//! The command that would settle what a comparison leaves open.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use benchforge_compare::{Comparison, Conclusion, DEFAULT_THRESHOLD, Finding};
use benchforge_report::exact_percent;
use benchforge_results::{Results, Rounds};

use crate::invocation;
use crate::output::quoted;

/// The fewest rounds that are advised where no rule can stop a run by itself.
const MANY_ROUNDS: usize = 20;

/// Where compared results came from, which is enough to measure them again.
pub struct Sources {
    /// The folder of a run that is compared with no other.
    folder: Option<PathBuf>,
    /// A command that measures all sides in turns, for results that hold none of their own.
    in_turns: Vec<String>,
}

impl Sources {
    /// Takes note of one run and its folder if it has one, or of two sides before they are joined.
    pub fn new(folder: Option<&Path>, sides: &[&Results]) -> Self {
        Self {
            folder: folder.filter(|path| path.is_dir()).map(Into::into),
            in_turns: benchforge_harness::in_turns(sides),
        }
    }
}

/// A sentence and its command, if the comparison ends unconfirmed.
pub(crate) fn on(comparison: &Comparison, sources: &Sources) -> Option<(String, String)> {
    if comparison.conclusion() != Conclusion::Unconfirmed {
        return None;
    }
    let advise = |how: &str, mut words: Vec<OsString>, own_threshold: Option<f64>| {
        if comparison.threshold != own_threshold.unwrap_or(DEFAULT_THRESHOLD) {
            invocation::add(
                &mut words,
                ["--threshold", &exact_percent(comparison.threshold)],
            );
        }
        Some((format!("To settle it, measure {how}:"), quoted(words)))
    };
    // Format version 1 has the command line as it was typed, which only its own parser can change.
    let header = comparison.results.header.as_ref();
    let Some(header) = header.filter(|it| it.format_version > 1 && !it.invocation.is_empty())
    else {
        let words = sources.in_turns.iter().map(Into::into).collect();
        return advise("the sides in turns, in fresh processes", words, None);
    };
    let mut words = invocation::unplaced(&header.invocation, &["--rounds"]);
    let own_threshold = header.rounds.threshold();
    // The stopping rule waits only for the metrics that gate.
    let gates = |finding: &Finding| finding.metric.is_none_or(|metric| metric.gate);
    let how = match (
        &header.rounds,
        &sources.folder,
        comparison.suspects().all(gates),
    ) {
        (Rounds::Fixed { .. }, _, true) => "again without --rounds, until each case is decided",
        (_, _, true) if own_threshold != Some(comparison.threshold) => "again at this threshold",
        (_, Some(folder), true) => {
            // A folder that looks like a flag must not be taken for one.
            let start = if folder.as_os_str().as_encoded_bytes().starts_with(b"-") {
                "."
            } else {
                ""
            };
            invocation::add(
                &mut words,
                [
                    "--resume".into(),
                    "--out".into(),
                    Path::new(start).join(folder),
                ],
            );
            "the open cases further"
        }
        _ => {
            let processes = |it: &Finding| Some(it.candidate.as_ref()?.values.len());
            let taken = comparison
                .suspects()
                .filter_map(processes)
                .max()
                .unwrap_or(0);
            invocation::add(
                &mut words,
                ["--rounds", &MANY_ROUNDS.max(2 * taken).to_string()],
            );
            "more rounds"
        }
    };
    advise(how, words, own_threshold)
}
