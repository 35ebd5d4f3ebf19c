//! The YAML of specs and manifests: a list of mappings, with merge keys applied.

use std::cell::OnceCell;
use std::fmt;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::de::IgnoredAny;
use serde_yaml::Value;

use super::item::{Item, Line};
use super::limits::{self, TOO_DEEP, TOO_MANY};
use crate::source::Source;
use crate::{Problem, ProblemKind};

const NEEDS_QUOTES: &str = "; text that begins with `{`, `*` or `!` needs quotes";

/// The index of an entry, and of a key in it.
pub(super) type Place = (usize, usize);
pub(super) type Mapping = IndexMap<String, Node, FxBuildHasher>;

pub(super) struct Node {
    pub place: Place,
    pub value: Value,
}

pub(super) struct Yaml {
    pub source: Source,
    /// The line of each place. Finding them takes a second reading, which a sound file is spared.
    lines: OnceCell<Vec<Item<Line, IgnoredAny>>>,
}

impl Yaml {
    pub fn new(source: Source) -> Self {
        let lines = OnceCell::new();
        Self { source, lines }
    }

    /// Reads the entries, of which `example` shows the first line.
    ///
    /// Faults that leave the rest readable go to `problems`.
    pub fn entries(
        &self,
        example: &str,
        problems: &mut Vec<Problem>,
    ) -> Result<Vec<(Place, Mapping)>, Problem> {
        let source = &self.source;
        if let Some(offset) = limits::deep_bracket(&source.text) {
            return Err(source.problem(source.line(offset), ProblemKind::Limit, TOO_DEEP));
        }
        let no_list = |line| {
            let message = format!("expected a list of entries such as `{example}`");
            source.problem(line, ProblemKind::Syntax, message)
        };
        let items: Option<Vec<Item<String, Value>>> = limits::count_values(&source.text)
            .and_then(|()| serde_yaml::from_str(&source.text))
            .map_err(|error| match error.location() {
                Some(at) if error.to_string().contains("expected a sequence") => no_list(at.line()),
                _ => syntax_problem(source, &error),
            })?;
        let mut entries = Vec::new();
        for (entry, item) in items.ok_or_else(|| no_list(1))?.into_iter().enumerate() {
            let Item::Keys(pairs) = item else {
                let message = format!(
                    "entry {} is a bare value; expected keys, as in `{example}`",
                    entry + 1
                );
                problems.push(self.problem((entry, 0), ProblemKind::Syntax, message));
                continue;
            };
            entries.push(((entry, 0), self.mapping(entry, pairs, problems)));
        }
        Ok(entries)
    }

    fn mapping(
        &self,
        entry: usize,
        pairs: Vec<(String, Value)>,
        problems: &mut Vec<Problem>,
    ) -> Mapping {
        let mut keys = Mapping::with_capacity_and_hasher(pairs.len(), FxBuildHasher);
        for (index, (key, value)) in pairs.into_iter().enumerate() {
            let place = (entry, index);
            if let Err(message) = check_plain(&value) {
                problems.push(self.problem(place, ProblemKind::Syntax, message));
            }
            if let Some(first) = keys.get(&key) {
                let (key, line) = (key.escape_debug(), self.line(first.place));
                let message = format!("repeated key `{key}`, first given on line {line}");
                problems.push(self.problem(place, ProblemKind::Repeated, message));
            }
            keys.entry(key).or_insert(Node { place, value });
        }
        let merged = keys
            .shift_remove("<<")
            .and_then(|Node { place, value }| Some((place, merge(&mut keys, place, value).err()?)));
        let nested = keys
            .values_mut()
            .filter_map(|node| Some((node.place, node.value.apply_merge().err()?.to_string())));
        for (place, message) in merged.into_iter().chain(nested) {
            problems.push(self.problem(place, ProblemKind::Syntax, message));
        }
        keys
    }

    pub fn line(&self, (entry, key): Place) -> usize {
        let read = || serde_yaml::from_str(&self.source.text).unwrap_or_default();
        match self.lines.get_or_init(read).get(entry) {
            Some(Item::Keys(pairs)) => pairs[key].0.0,
            Some(Item::Bare(Line(line))) => *line,
            None => 1,
        }
    }

    pub fn problem(&self, place: Place, kind: ProblemKind, message: impl fmt::Display) -> Problem {
        self.source.problem(self.line(place), kind, message)
    }
}

/// A value as messages name it.
pub(super) fn describe(value: &Value) -> String {
    match value {
        Value::Null => "nothing".into(),
        Value::Bool(value) => format!("`{value}`"),
        Value::Number(value) => format!("the number {value}"),
        Value::String(text) if text.chars().count() > 200 => "a long text".into(),
        Value::String(text) => format!("`{}`", text.escape_debug()),
        Value::Sequence(_) => "a list".into(),
        Value::Mapping(_) => "a mapping".into(),
        Value::Tagged(tagged) => format!("the tag `{}`", tagged.tag),
    }
}

/// Refuses what a template could not be given: tags, and keys that are not text or integers.
fn check_plain(value: &Value) -> Result<(), String> {
    match value {
        Value::Tagged(_) => Err(format!("bad YAML: {}{NEEDS_QUOTES}", describe(value))),
        Value::Sequence(items) => items.iter().try_for_each(check_plain),
        Value::Mapping(keys) => keys.iter().try_for_each(|(key, value)| match key {
            _ if key.is_string() || key.is_i64() || key.is_bool() => check_plain(value),
            _ => Err(format!(
                "a key must be text, not {}{NEEDS_QUOTES}",
                describe(key)
            )),
        }),
        _ => Ok(()),
    }
}

/// Adds what the value of `<<` holds. A mapping's own keys win, and then the earlier merge.
fn merge(into: &mut Mapping, place: Place, from: Value) -> Result<(), String> {
    match from {
        Value::Mapping(mut keys) => {
            let inherited = keys.shift_remove("<<");
            for (key, value) in keys {
                let key = key.as_str().map_or_else(|| describe(&key), str::to_owned);
                into.entry(key).or_insert(Node { place, value });
            }
            inherited.map_or(Ok(()), |from| merge(into, place, from))
        }
        Value::Sequence(items) => items
            .into_iter()
            .try_for_each(|item| merge(into, place, item)),
        other => Err(format!("`<<` merges mappings, not {}", describe(&other))),
    }
}

fn syntax_problem(source: &Source, error: &serde_yaml::Error) -> Problem {
    let mut message = error.to_string();
    if message.contains("repetition limit") || message.contains(TOO_MANY) {
        return Problem::new(&source.path, ProblemKind::Limit, TOO_MANY);
    } else if let Some(at) = error
        .location()
        .filter(|_| message.contains("recursion limit"))
    {
        return source.problem(at.line(), ProblemKind::Limit, TOO_DEEP);
    }
    // Of a forbidden character, the parser gives only the offset, and only in words.
    let offset = message
        .rsplit_once(" at position ")
        .and_then(|(_, offset)| offset.parse().ok());
    let line = offset
        .map(|offset| source.line(offset))
        .or(error.location().map(|at| at.line()));
    let text = source.line_text(line);
    // After a key and a no-break space, the parser stumbles only on the next line.
    let before = source.line_text(line.map(|line| line - 1));
    if text.trim_start_matches([' ', '-']).starts_with('\t') {
        message += "; YAML is indented with spaces, not tabs";
    } else if text.contains('\u{a0}') {
        message += "; the line has a no-break space";
    } else if before.contains('\u{a0}') {
        message += "; the line before has a no-break space";
    } else if [": {", ": *", ": !"]
        .iter()
        .any(|start| text.contains(start))
    {
        message += NEEDS_QUOTES;
    }
    let problem = Problem::new(
        &source.path,
        ProblemKind::Syntax,
        format!("bad YAML: {message}"),
    );
    Problem { line, ..problem }
}
