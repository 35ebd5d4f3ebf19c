//! The cases that have a threshold of their own, or may be missing.

use benchforge_results::Exceptions;
use regex::Regex;

/// [`Exceptions`], ready to be tried on names.
#[derive(Clone, Debug, Default)]
pub struct CaseRules {
    thresholds: Vec<(Regex, f64)>,
    allow_missing: Vec<Regex>,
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
        })
    }

    /// The threshold of a case, if it has one of its own.
    pub fn threshold(&self, case: &str) -> Option<f64> {
        let mut thresholds = self.thresholds.iter();
        Some(thresholds.find(|(pattern, _)| pattern.is_match(case))?.1)
    }

    /// Whether a case was removed on purpose.
    pub fn may_be_missing(&self, case: &str) -> bool {
        (self.allow_missing.iter()).any(|pattern| pattern.is_match(case))
    }
}
