//! The cases that have a threshold of their own, may be missing, or may report an error.

use benchforge_results::{Exceptions, Outcome};
use regex::Regex;

/// [`Exceptions`], ready to be tried on names.
#[derive(Clone, Debug, Default)]
pub struct CaseRules {
    thresholds: Vec<(Regex, f64)>,
    allow_missing: Vec<Regex>,
    allow_error: Vec<Regex>,
}

/// A pattern of cases that is no regular expression.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct PatternError(regex::Error);

impl CaseRules {
    /// Compiles the patterns.
    pub fn new(exceptions: &Exceptions) -> Result<Self, PatternError> {
        let compile = |pattern: &String| Regex::new(pattern).map_err(PatternError);
        let thresholds = exceptions.thresholds.iter();
        Ok(Self {
            thresholds: thresholds
                .map(|(pattern, threshold)| Ok((compile(pattern)?, *threshold)))
                .collect::<Result<_, _>>()?,
            allow_missing: (exceptions.allow_missing.iter().map(compile))
                .collect::<Result<_, _>>()?,
            allow_error: (exceptions.allow_error.iter().map(compile)).collect::<Result<_, _>>()?,
        })
    }

    /// The threshold of a case, if it has one of its own.
    pub fn threshold(&self, case: &str) -> Option<f64> {
        let mut thresholds = self.thresholds.iter();
        Some(thresholds.find(|(pattern, _)| pattern.is_match(case))?.1)
    }

    /// Turns a failure into a skip if its message is one that is allowed.
    pub fn excuse(&self, outcome: &mut Outcome) {
        if let Outcome::Failed(failure) = outcome
            && (self.allow_error.iter()).any(|pattern| pattern.is_match(&failure.message))
        {
            *outcome = Outcome::Skipped(std::mem::take(&mut failure.message));
        }
    }

    /// Whether a case was removed on purpose.
    pub fn may_be_missing(&self, case: &str) -> bool {
        (self.allow_missing.iter()).any(|pattern| pattern.is_match(case))
    }
}
