//! What MIOpenDriver prints, for one run or for several in one file.

use benchforge_commands::{Dialect, Problem};
use benchforge_results::Outcome;

use crate::drivers::names::{cases_of, lift_timing};
use crate::drivers::output::{parse_time, timed};
use crate::saved::{Format, Parsed};

pub(crate) const FORMAT: Format = Format {
    recognises: |text| {
        runs(text)
            .map(|(_, output)| Run::parse(output))
            .any(|run| run != Run::default())
    },
    read: |_, text| Ok(cases(text)),
};

/// The failure of a run that should have printed a time.
pub const NO_TIMING_LINE: &str = "MIOpenDriver printed no timing line";

/// What MIOpenDriver prints when it gives up or finds a wrong result, often before it exits 0.
const FAILURE_MARKS: [&str; 6] = [
    "FAILED",
    "Not Found !",
    "Illegal input flag",
    "Incorrect BaseArg",
    "Invalid group number",
    "MIOpen Driver Input Flags",
];

/// Begins the library's report of a failed call. Most ops but conv go on, and print a stale time.
const LIBRARY_ERROR: &str = "MIOpen Error:";

const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// What one run printed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run<'a> {
    /// The name of each timed pass, such as `Forward Conv.`, and its seconds.
    pub passes: Vec<(&'a str, f64)>,
    /// The solver of each pass of a convolution, as `ID/NAME`.
    pub solvers: Vec<&'a str>,
    /// The first line that reports a failure, or gives a time that is zero or no number.
    pub failure: Option<&'a str>,
}

impl<'a> Run<'a> {
    /// Reads the output of one run.
    pub fn parse(text: &'a str) -> Self {
        let mut run = Self::default();
        let (mut follows_minimum, mut heading, mut library_error) = (false, "", None);
        for line in text
            .split(LINE_ENDS)
            .map(str::trim)
            .filter(|line| echoed(line).is_none())
        {
            if let Some((statistic, pass, seconds)) = timing(line) {
                // The mean, where there is one, comes right after the minimum.
                if statistic.ends_with("Avg") && follows_minimum {
                    run.passes.pop();
                }
                follows_minimum = statistic.ends_with("Min");
                run.passes
                    .push((if pass.is_empty() { heading } else { pass }, seconds));
            } else if let Some(pass) = line.strip_suffix(" time results:") {
                heading = pass;
            } else if line.starts_with(LIBRARY_ERROR) {
                library_error.get_or_insert(line);
            } else if let Some((_, solver)) = line.split_once(", Solution: ") {
                run.solvers.push(solver);
            } else if FAILURE_MARKS.iter().any(|mark| line.contains(mark))
                || (line.starts_with("GPU ") && line.contains("Elapsed:"))
            {
                run.failure.get_or_insert(line);
            }
        }
        // conv checks each call itself, and can do without some.
        if run.solvers.is_empty() {
            run.failure = library_error.or(run.failure);
        }
        run
    }

    /// The [GPU time](crate::drivers::GPU_TIME) of all passes together, or why there is none.
    pub fn outcome(&self) -> Outcome {
        match self.failure {
            Some(line) => Outcome::failed(format!("{line:.200}")),
            None if self.passes.is_empty() => Outcome::failed(NO_TIMING_LINE),
            None => timed(self.passes.iter().map(|(_, seconds)| seconds).sum()),
        }
    }
}

/// The three parts of `GPU Kernel STATISTIC Time PASS Elapsed: MILLISECONDS ms`.
fn timing(line: &str) -> Option<(&str, &str, f64)> {
    let (statistic, rest) = line.split_once("GPU")?.1.split_once("Time")?;
    let (pass, rest) = rest.split_once("Elapsed:")?;
    Some((
        statistic.trim(),
        pass.trim(),
        parse_time(rest.split_once("ms")?.0).filter(|&time| time > 0.0)? / 1e3,
    ))
}

/// The arguments in the line with which a run begins.
fn echoed(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("MIOpenDriver")?;
    rest.strip_prefix(':')
        .unwrap_or(rest)
        .strip_prefix([' ', '\t'])
}

/// The arguments and the output of each run.
fn runs(text: &str) -> impl Iterator<Item = (&str, &str)> {
    // "Not Found !" lacks a line end, so the next run begins right after it.
    let begins_run = |&at: &usize| {
        let before = text[..at].trim_end_matches([' ', '\t']);
        (before.is_empty() || before.ends_with(['\n', '\r', '!'])) && echoed(&text[at..]).is_some()
    };
    let starts = memchr::memmem::find_iter(text.as_bytes(), "MIOpenDriver");
    let mut starts = starts.filter(move |at| begins_run(at)).peekable();
    std::iter::from_fn(move || {
        let run = echoed(&text[starts.next()?..starts.peek().copied().unwrap_or(text.len())])?;
        Some(run.split_once(LINE_ENDS).unwrap_or((run, "")))
    })
}

/// The cases are those of a run: one for each pass of a convolution, else one for all passes.
fn cases(text: &str) -> Parsed {
    let mut parsed = Parsed::default();
    for (arguments, output) in runs(text) {
        let (_, command) = lift_timing(Dialect::Miopen, arguments);
        let (cases, run) = (cases_of(&command), Run::parse(output));
        let is_split = cases.len() > 1;
        for (name, problem) in cases {
            let mut part = run.clone();
            part.passes
                .retain(|(pass, _)| !is_split || computes(&problem, pass));
            parsed.cases.push((name, part.outcome()));
        }
    }
    parsed
}

fn computes(problem: &Problem, pass: &str) -> bool {
    let Problem::Conv(conv) = problem else {
        return true;
    };
    let starts = [
        ("Forward", conv.passes.forward),
        ("Backward Data", conv.passes.data_gradient),
        ("Backward Weights", conv.passes.weight_gradient),
        ("Backward Bias", conv.passes.bias_gradient),
    ];
    starts
        .iter()
        .any(|&(start, is_computed)| is_computed && pass.starts_with(start))
}
