//! The cases of plain commands: each combination of a line and of the parameters' values.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::RangeInclusive;

use benchforge_results::{Description, Shape, redact};

use super::error::Error;
use super::lines::Lines;
use crate::saved::CaseNames;

const MAX_CASES: usize = 10_000_000;

/// A name that stands for each of some values in turn.
#[derive(Clone, Debug)]
pub struct Parameter {
    name: String,
    values: Values,
}

#[derive(Clone, Debug)]
enum Values {
    /// Each with its label, which holds no secret.
    List(Vec<(String, String)>),
    Range(RangeInclusive<i64>),
}

impl Parameter {
    /// Values with commas between them. As in hyperfine, `\,` is a comma and `\\` a backslash.
    pub fn list(name: &str, text: &str) -> Result<Self, Error> {
        let (mut values, mut value) = (Vec::new(), String::new());
        let mut letters = text.chars().peekable();
        while let Some(letter) = letters.next() {
            match letter {
                ',' => values.push(std::mem::take(&mut value)),
                '\\' => value.push(letters.next_if(|it| ",\\".contains(*it)).unwrap_or('\\')),
                _ => value.push(letter),
            }
        }
        values.push(value);
        let mut seen = HashSet::new();
        if let Some(twin) = values.iter().find(|value| !seen.insert(*value)) {
            let twin = redact(twin);
            return Err(Error::Mismatch(format!("{name} has `{twin}` twice")));
        }
        let masked: Vec<_> = values.iter().map(|value| redact(value)).collect();
        let mut names = CaseNames::default();
        let labels = masked.iter().map(|label| names.next(label).into_owned());
        Self::new(
            name,
            Values::List(values.iter().cloned().zip(labels).collect()),
        )
    }

    /// The whole numbers from `first` to `last`.
    pub fn range(name: &str, first: i64, last: i64) -> Result<Self, Error> {
        if first > last {
            let message = format!("{name} has no value, as {first} is more than {last}");
            return Err(Error::Mismatch(message));
        }
        Self::new(name, Values::Range(first..=last))
    }

    fn new(name: &str, values: Values) -> Result<Self, Error> {
        if name.is_empty() || name.contains(['{', '}', ' ', '\'', '"', '\\']) {
            let message = format!("`{name}` cannot name a parameter; use a word such as `size`");
            return Err(Error::Mismatch(message));
        }
        let name = name.into();
        Ok(Self { name, values })
    }

    fn len(&self) -> usize {
        match &self.values {
            Values::List(values) => values.len(),
            Values::Range(range) => {
                (range.end().abs_diff(*range.start()) as usize).saturating_add(1)
            }
        }
    }

    /// A value and its label.
    fn get(&self, index: usize) -> (Cow<'_, str>, Cow<'_, str>) {
        match &self.values {
            Values::List(values) => ((&values[index].0).into(), (&values[index].1).into()),
            Values::Range(range) => {
                let value = (range.start() + index as i64).to_string();
                (value.clone().into(), value.into())
            }
        }
    }
}

/// What the placeholders of commands stand for. The default is one case, named `command`.
#[derive(Debug, Default)]
pub struct Cases {
    lines: Option<Lines>,
    parameters: Vec<Parameter>,
}

impl Cases {
    /// A case for each combination of a line, which `{}` stands for, and of the parameters' values.
    pub fn new(lines: Option<Lines>, parameters: Vec<Parameter>) -> Result<Self, Error> {
        let cases = Self { lines, parameters };
        let mut seen = HashSet::new();
        if let Some(name) = cases.names().find(|name| !seen.insert(*name)) {
            return Err(Error::Mismatch(format!("two parameters are called {name}")));
        } else if cases.len() > MAX_CASES {
            let message = format!("there are more than {MAX_CASES} cases, which is the limit");
            return Err(Error::Mismatch(message));
        }
        Ok(cases)
    }

    /// The name of each placeholder. That of the line is empty.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let parameters = self.parameters.iter().map(|it| it.name.as_str());
        self.lines.iter().map(|_| "").chain(parameters)
    }

    pub(super) fn len(&self) -> usize {
        let lines = self.lines.as_ref().map_or(1, Lines::len);
        (self.parameters.iter().map(Parameter::len)).fold(lines, usize::saturating_mul)
    }

    /// A case's line, and the index of each parameter's value. The last parameter varies fastest.
    fn split(&self, mut case: usize) -> (usize, Vec<(&Parameter, usize)>) {
        let mut chosen = Vec::with_capacity(self.parameters.len());
        for parameter in self.parameters.iter().rev() {
            chosen.push((parameter, case % parameter.len()));
            case /= parameter.len();
        }
        chosen.reverse();
        (case, chosen)
    }

    /// The words that each of [`names`](Self::names) stands for. An empty value has none.
    pub(super) fn values(&self, case: usize) -> Vec<Vec<Cow<'_, str>>> {
        let (line, chosen) = self.split(case);
        let values = chosen.into_iter().map(|(parameter, index)| {
            Vec::from_iter(Some(parameter.get(index).0).filter(|value| !value.is_empty()))
        });
        let line = self.lines.iter().map(|lines| lines.words(line));
        line.chain(values).collect()
    }

    pub(super) fn name(&self, case: usize) -> Cow<'_, str> {
        let (line, chosen) = self.split(case);
        let line = self.lines.as_ref().map(|lines| lines.name(line));
        if chosen.is_empty() {
            return line.unwrap_or("command").into();
        }
        let values = (chosen.iter()).map(|(it, index)| format!("{}={}", it.name, it.get(*index).1));
        let words: Vec<_> = line.map(String::from).into_iter().chain(values).collect();
        words.join(" ").into()
    }

    pub(super) fn describe(&self, case: usize) -> Option<Description> {
        self.names().next()?;
        let (line, chosen) = self.split(case);
        let values = (chosen.iter()).map(|(it, index)| (it.name.clone(), it.get(*index).1.into()));
        let words = self.lines.iter().flat_map(|lines| lines.parameters(line));
        Some(Description {
            shape: Shape::labelled(&self.name(case), words.chain(values)).into(),
            weight: self.lines.as_ref().and_then(|lines| lines.weight(line)),
            ..Description::default()
        })
    }
}
