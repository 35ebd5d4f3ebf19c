//! The commands that would settle what a comparison leaves open.

use std::path::Path;

use benchforge_compare::{Comparison, Conclusion, DEFAULT_THRESHOLD, Finding};
use benchforge_report::exact_percent;
use benchforge_results::{Header, Results};

use crate::output::quoted;

/// With fewer rounds than this, the stopping rule has room to settle a case by itself.
const MANY_ROUNDS: usize = 20;
const WALL_CLOCKS: [&str; 2] = ["wall_time", "real_time"];
/// Flags whose values may look like flags.
const VALUES_WITH_DASHES: [&str; 2] = ["--filter", "--sbatch"];
const CPU_CLOCK: &str = "cpu_time";

/// Where compared results came from, which is enough to measure or compare them again.
pub struct Sources {
    paths: Vec<String>,
    /// The words of a command that measures all sides in turns, and where its flags may go.
    measure: (Vec<String>, usize),
}

impl Sources {
    /// Takes note of one run, or of two sides before they are joined, and of their paths if any.
    pub fn new<'a>(
        paths: impl IntoIterator<Item = &'a Path>,
        sides: impl IntoIterator<Item = &'a Results>,
    ) -> Self {
        let sides: Vec<_> = sides.into_iter().collect();
        let measure = match sides[..] {
            [
                Results {
                    header: Some(header),
                    ..
                },
            ] => again(header),
            _ => {
                let words = benchforge_harness::in_turns(&sides);
                let end = words.len();
                (words, end)
            }
        };
        Self {
            paths: paths
                .into_iter()
                .map(|path| path.display().to_string())
                .collect(),
            measure,
        }
    }
}

/// Sentences, each with its command, if the comparison ends unconfirmed.
pub(crate) fn on(comparison: &Comparison, sources: &Sources) -> Vec<(String, String)> {
    if comparison.conclusion() != Conclusion::Unconfirmed {
        return Vec::new();
    }
    let processes = |finding: &Finding| finding.candidate.as_ref().map(|it| it.values.len());
    let rounds = comparison
        .suspects()
        .filter_map(processes)
        .max()
        .unwrap_or(0);
    let threshold_flag = if comparison.threshold == DEFAULT_THRESHOLD {
        Vec::new()
    } else {
        vec!["--threshold".into(), exact_percent(comparison.threshold)]
    };
    let (mut words, at) = sources.measure.clone();
    words.splice(at..at, threshold_flag.clone());
    // The stopping rule waits only for the metrics that gate.
    let gates = |finding: &Finding| finding.metric.is_none_or(|metric| metric.gate);
    let how = if comparison.results.header.is_none() {
        "the sides in turns, in fresh processes"
    } else if rounds < MANY_ROUNDS && comparison.suspects().all(gates) {
        "again without --rounds, until each case is decided"
    } else {
        let rounds = MANY_ROUNDS.max(2 * rounds);
        words.splice(at..at, ["--rounds".into(), rounds.to_string()]);
        "more rounds"
    };
    let mut advice = vec![(format!("To settle it, measure {how}:"), quoted(&words))];

    let is_wall_time = |finding: &Finding| {
        let values = comparison.results.cases[finding.case]
            .iter()
            .flat_map(|one| one.values());
        finding
            .metric
            .is_some_and(|metric| WALL_CLOCKS.contains(&metric.name.as_str()))
            && values
                .into_iter()
                .any(|value| value.metric.name == CPU_CLOCK)
    };
    if comparison.suspects().any(is_wall_time) {
        let sentence = "On a busy machine, wall time often ends this way. CPU time is steadier:";
        let mut words = vec!["benchforge".to_owned(), "compare".to_owned()];
        words.extend(sources.paths.iter().cloned());
        words.extend(sources.paths.is_empty().then(|| "RESULTS".to_owned()));
        words.extend(["--metric", CPU_CLOCK].map(String::from));
        words.extend(threshold_flag);
        advice.push((sentence.into(), quoted(&words)));
    }
    advice
}

/// A run's own command line, less the flags that tie it to its folder and its rule for rounds.
fn again(header: &Header) -> (Vec<String>, usize) {
    let mut words = Vec::new();
    let mut given = header.invocation.iter();
    while let Some(word) = given.next() {
        let (flag, value) = word
            .split_once('=')
            .map_or((&**word, None), |(a, b)| (a, Some(b)));
        // Long flags may have been shortened.
        let is = |name: &str, least: usize| flag.len() >= least && name.starts_with(flag);
        let has_value = word == "-o"
            || is("--out", 3)
            || ["--rounds", "--shard", "--threshold"]
                .iter()
                .any(|name| is(name, 4));
        if VALUES_WITH_DASHES.contains(&word.as_str()) {
            words.extend([word].into_iter().chain(given.next()).cloned());
        } else if word == "--" {
            words.extend([word].into_iter().chain(&mut given).cloned());
        } else if has_value {
            if value.is_none() {
                given.next();
            }
        } else if !word.starts_with("-o") && !is("--resume", 6) && !is("--retry-failed", 7) {
            words.push(word.clone());
        }
    }
    let is_verbose = |word: &&String| word.starts_with("-v") || word.starts_with("--v");
    let subcommand = 1 + words.iter().skip(1).take_while(is_verbose).count();
    let has_subcommand = words.get(subcommand).is_some_and(|word| word == "run");
    let at = if has_subcommand {
        subcommand + 1
    } else {
        words.len().min(1)
    };
    (words, at)
}
