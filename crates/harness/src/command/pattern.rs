//! A metric that is read from a command's output by a regular expression.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use benchforge_results::{Direction, Metric, Shape, redact};
use regex::{Captures, Match, Regex, RegexBuilder};

const BUILT_IN: [&str; 3] = ["wall_time", "cpu_time", "peak_memory"];
const VALUE: &str = "value";
const UNIT: &str = "unit";
const REPETITION: &str = "repetition";

/// `NAME[:UNIT][:lower|higher]=REGEX`.
///
/// The figure is the group `value`, or else the first other group, or else the whole match. The
/// group `unit` gives its unit, and the groups `case` and `case_NAME` the case that it belongs to.
#[derive(Clone, Debug)]
pub struct Pattern {
    metric: Arc<Metric>,
    regex: Regex,
}

/// Why a text is no [`Pattern`].
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PatternError(String);

/// One match.
pub(super) struct Figure<'a> {
    pub span: Range<usize>,
    pub value: Match<'a>,
    pub unit: Option<Match<'a>>,
    pub case: Option<Shape>,
}

impl<'a> Figure<'a> {
    pub(super) fn unit(&self) -> Option<&'a str> {
        Some(self.unit?.as_str().trim()).filter(|unit| !unit.is_empty())
    }
}

impl Pattern {
    /// What it measures.
    pub fn metric(&self) -> &Metric {
        &self.metric
    }

    /// Whether it declares all matches of a case to be repetitions, whatever stands around them.
    pub(super) fn has_repetitions(&self) -> bool {
        self.regex.capture_names().any(|it| it == Some(REPETITION))
    }

    /// The first stream that has any match, and those matches.
    pub(super) fn figures<'a>(
        &self,
        streams: &'a [Cow<str>],
    ) -> Result<(usize, Vec<Figure<'a>>), String> {
        let name = &self.metric.name;
        let stream = streams.iter().position(|text| self.regex.is_match(text));
        let stream = stream
            .ok_or_else(|| format!("its output has no match of `{}` for {name}", self.regex))?;
        let figures = self.regex.captures_iter(&streams[stream]).map(|groups| {
            self.figure(&groups).ok_or_else(|| {
                let text = groups.get_match().as_str().trim();
                format!("in `{text:.60}`, matched for {name}, the group for the case or the value is empty")
            })
        });
        Ok((stream, figures.collect::<Result<_, _>>()?))
    }

    fn figure<'a>(&self, groups: &Captures<'a>) -> Option<Figure<'a>> {
        let (mut first, mut parts) = (None, Vec::new());
        let (mut has_case, mut has_value) = (false, false);
        for (name, group) in self.regex.capture_names().zip(groups.iter()).skip(1) {
            has_value |= name == Some(VALUE);
            if let Some(parameter) = name.and_then(case_parameter) {
                has_case = true;
                let words = group.iter().flat_map(|it| it.as_str().split_whitespace());
                let text = redact(&words.collect::<Vec<_>>().join(" ")).into_owned();
                parts.extend((!text.is_empty()).then_some((parameter, text)));
            } else if !matches!(name, Some(UNIT | REPETITION)) {
                first = first.or(group);
            }
        }
        if has_case && parts.is_empty() {
            return None;
        }
        Some(Figure {
            span: groups.get_match().range(),
            value: match has_value {
                true => groups.name(VALUE)?,
                false => first.unwrap_or(groups.get_match()),
            },
            unit: groups.name(UNIT),
            case: has_case.then(|| shape(&parts)),
        })
    }
}

/// The parameter that a group such as `case_m` gives. That of `case` itself has no name.
fn case_parameter(group: &str) -> Option<&str> {
    (group == "case")
        .then_some("")
        .or(group.strip_prefix("case_"))
}

fn shape(parts: &[(&str, String)]) -> Shape {
    let labels = parts.iter().map(|(name, text)| match *name {
        "" => text.clone(),
        _ => format!("{name}={text}"),
    });
    let mut parameters = Vec::new();
    for (name, text) in parts {
        let named = text.split(' ').filter_map(|word| word.split_once('='));
        match *name {
            "" if text.contains('=') => parameters.extend(named),
            "" => parameters.push(("case", text)),
            _ => parameters.push((name, text)),
        }
    }
    Shape::labelled(&labels.collect::<Vec<_>>().join(" "), parameters)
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
