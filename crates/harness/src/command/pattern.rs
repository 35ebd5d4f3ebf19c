//! A metric that is read from a command's output by a regular expression.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use benchforge_results::{Direction, Metric, Value};
use regex::{Regex, RegexBuilder};

const BUILT_IN: [&str; 3] = ["wall_time", "cpu_time", "peak_memory"];

/// `NAME[:UNIT][:lower|higher]=REGEX`. The figure is the first group, or else the whole match.
#[derive(Clone, Debug)]
pub struct Pattern {
    metric: Arc<Metric>,
    regex: Regex,
}

/// Why a text is no [`Pattern`].
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PatternError(String);

impl Pattern {
    /// What it measures.
    pub fn metric(&self) -> &Metric {
        &self.metric
    }

    /// The median of the matches in the first stream that has any.
    pub(super) fn value(&self, streams: &[Cow<str>]) -> Result<Value, String> {
        let name = &self.metric.name;
        let text = streams.iter().find(|text| self.regex.is_match(text));
        let text =
            text.ok_or_else(|| format!("its output has no match of `{}` for {name}", self.regex))?;
        let figures = self.regex.captures_iter(text).map(|groups| {
            let figure = groups
                .iter()
                .skip(1)
                .flatten()
                .next()
                .unwrap_or(groups.get_match())
                .as_str();
            figure
                .trim()
                .parse()
                .map_err(|_| format!("`{figure:.40}`, matched for {name}, is not a plain number"))
        });
        Ok(Value::from_samples(
            &self.metric,
            figures.collect::<Result<_, _>>()?,
        ))
    }
}

impl FromStr for Pattern {
    type Err = PatternError;

    fn from_str(text: &str) -> Result<Self, PatternError> {
        let malformed = || PatternError("expected NAME[:UNIT][:lower|higher]=REGEX".into());
        let (head, regex) = text.split_once('=').ok_or_else(malformed)?;
        let mut parts = head.split(':').map(str::trim);
        let name = parts
            .next()
            .filter(|name| !name.is_empty() && !regex.is_empty())
            .ok_or_else(malformed)?;
        if BUILT_IN.contains(&name) {
            return Err(PatternError(format!(
                "{name} is always measured; choose another name"
            )));
        }
        let (mut unit, mut direction) = (None, None);
        for part in parts {
            let is_repeated = match part {
                "lower" => direction.replace(Direction::Lower).is_some(),
                "higher" => direction.replace(Direction::Higher).is_some(),
                _ => unit.replace(part).is_some(),
            };
            if is_repeated {
                return Err(malformed());
            }
        }
        let unit = unit.unwrap_or_default();
        let direction = direction.unwrap_or_else(|| Direction::of(name, unit));
        if direction == Direction::Unknown {
            return Err(PatternError(format!(
                "nothing says which way {name} is better; write {head}:lower= or {head}:higher="
            )));
        }
        let regex = RegexBuilder::new(regex).multi_line(true).crlf(true).build();
        Ok(Self {
            metric: Metric::gated(name, unit, direction),
            regex: regex.map_err(|error| PatternError(error.to_string()))?,
        })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Metric {
            name,
            unit,
            direction,
            ..
        } = &*self.metric;
        write!(f, "{name}:{unit}:{direction}={}", self.regex)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn value(pattern: &str, stdout: &str, stderr: &str) -> Result<f64, String> {
        Ok(pattern
            .parse::<Pattern>()
            .unwrap()
            .value(&[stdout.into(), stderr.into()])?
            .value)
    }

    #[test]
    fn a_stated_direction_wins_and_none_is_guessed() {
        let direction = |head| {
            Some(
                format!("{head}=x")
                    .parse::<Pattern>()
                    .ok()?
                    .metric()
                    .direction,
            )
        };
        assert_eq!(direction("latency"), Some(Direction::Lower));
        assert_eq!(direction("copy:GB/s"), Some(Direction::Higher));
        assert_eq!(direction("gflops:lower"), Some(Direction::Lower));
        assert_eq!(direction("hits:higher:%"), Some(Direction::Higher));
        assert_eq!(direction("tps"), None);
    }

    #[test]
    fn malformed_patterns_are_refused() {
        for text in [
            "name",
            "=x",
            "name=",
            "ms=(",
            "name:ms:hihger=x",
            "wall_time=x",
        ] {
            assert!(text.parse::<Pattern>().is_err(), "{text}");
        }
    }

    #[test]
    fn the_figure_is_the_median_of_the_matches() {
        assert_eq!(
            value(r"ms=^t=(\S+)$", "t=1\r\nt=9\r\nt=2e0\r\n", "t=7"),
            Ok(2.0)
        );
        assert_eq!(value(r"ms=\d+", "none", "took 7"), Ok(7.0));
        assert!(
            value(r"ms=t (\S+)", "t 1,234", "")
                .unwrap_err()
                .contains("`1,234`")
        );
        assert!(
            value(r"ms=t (\S+)", "", "")
                .unwrap_err()
                .contains("no match")
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_pattern_is_refused_or_reads_back_as_itself(
            text in r"[aé ]{0,2}(:(lower|higher|ms|GB/s| |)){0,3}=?[a=:(.*)\[\]\\]{0,5}",
        ) {
            if let Ok(pattern) = text.parse::<Pattern>() {
                let again: Pattern = pattern.to_string().parse().unwrap();
                prop_assert_eq!(again.metric(), pattern.metric());
                prop_assert_eq!(again.regex.as_str(), text.split_once('=').unwrap().1);
            }
        }
    }
}
