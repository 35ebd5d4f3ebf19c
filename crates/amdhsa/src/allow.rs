//! Known regressions that should not stop a merge.

use std::path::Path;

use globset::{Candidate, Glob, GlobSet};
use strum::VariantArray;

use crate::{Change, Error, Status, Subject, demangle, text};

/// One set of 1,000 names takes seven times as long as sets of this many, and 10,000 do not fit.
const NAMES_IN_A_SET: usize = 64;

/// Lines of the form `NAME [TARGET [WHAT]]`, in which `#` starts a comment.
///
/// `NAME` and `TARGET` may hold `*` and `?`. `NAME` is matched with the stored name and the
/// demangled one, old or new, `TARGET` with and without features. `WHAT` is a [`Subject`] as JSON spells it.
#[derive(Debug, Default)]
pub struct AllowList {
    entries: Vec<Entry>,
    /// The names of the entries, in their order.
    names: Vec<GlobSet>,
}

#[derive(Debug)]
struct Entry {
    line: usize,
    name: Glob,
    target: Option<GlobSet>,
    what: Option<Subject>,
}

impl AllowList {
    /// Reads a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::parse(path, &text::read(path).map_err(Error::io(path))?)
    }

    /// Reads text. `path` names it in errors.
    pub fn parse(path: impl AsRef<Path>, text: &str) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut entries = Vec::new();
        for (line, text) in (1..).zip(text.lines()) {
            let code = text.split_once('#').map_or(text, |(code, _)| code);
            let words: Vec<_> = code.split_whitespace().collect();
            if !words.is_empty() {
                let entry = Entry::parse(line, &words);
                entries.push(entry.map_err(|cause| Error::text(path, line, cause))?);
            }
        }
        let names = entries
            .chunks(NAMES_IN_A_SET)
            .map(|entries| GlobSet::new(entries.iter().map(|entry| &entry.name)))
            .collect::<Result<_, _>>()
            .map_err(|_| Error::invalid(path, "its patterns are too long"))?;
        Ok(Self { entries, names })
    }

    /// Marks what the list covers as [`Status::Allowed`], and returns the lines that covered nothing.
    pub fn excuse(&self, changes: &mut [Change]) -> Vec<usize> {
        let mut used = vec![false; self.entries.len()];
        for change in changes
            .iter_mut()
            .filter(|change| change.status < Status::Allowed)
        {
            let stored = [change.name.as_deref().unwrap_or_default()]
                .into_iter()
                .chain(change.old_name.as_deref());
            let named = stored.flat_map(|name| [self.naming(name), self.naming(&demangle(name))]);
            for index in Vec::from_iter(named.flatten()) {
                if self.entries[index].covers(change) {
                    used[index] = true;
                    change.status = Status::Allowed;
                }
            }
        }
        changes.sort_unstable();
        self.entries
            .iter()
            .zip(used)
            .filter(|(_, used)| !used)
            .map(|(entry, _)| entry.line)
            .collect()
    }

    /// The indices of the entries whose `NAME` matches.
    fn naming(&self, name: &str) -> Vec<usize> {
        let name = Candidate::new(name);
        let sets = self.names.iter().zip((0..).step_by(NAMES_IN_A_SET));
        sets.flat_map(|(set, first)| {
            set.matches_candidate(&name)
                .into_iter()
                .map(move |index| first + index)
        })
        .collect()
    }
}

impl Entry {
    fn parse(line: usize, words: &[&str]) -> Result<Self, String> {
        // No target has these, so the second word is the rest of a demangled name.
        if words.len() > 3
            || words
                .get(1)
                .is_some_and(|word| word.contains(['(', ')', '<', '>', ',']))
        {
            return Err("expected NAME [TARGET [WHAT]]; write a space in a name as `?`".to_owned());
        }
        let names = Vec::from_iter(Subject::VARIANTS.iter().map(|it| it.as_str()));
        let what = match words.get(2) {
            None | Some(&"*") => None,
            Some(word) => match names.iter().position(|name| name == word) {
                Some(index) => Some(Subject::VARIANTS[index]),
                None => return Err(format!("`{word}` is none of {}", names.join(", "))),
            },
        };
        Ok(Self {
            line,
            name: pattern(words[0])?,
            target: match words.get(1) {
                Some(word) => {
                    Some(GlobSet::new([pattern(word)?]).or(Err("the target is too long"))?)
                }
                None => None,
            },
            what,
        })
    }

    fn covers(&self, change: &Change) -> bool {
        let targets = change
            .target
            .as_ref()
            .map_or([""; 2], |target| [target.as_str(), target.processor_name()]);
        self.what.is_none_or(|what| what == change.what)
            && self
                .target
                .as_ref()
                .is_none_or(|set| targets.iter().any(|target| set.is_match(target)))
    }
}

/// Only `*` and `?` are special: C++ names hold `**`, `[4]` and `{lambda}`.
fn pattern(word: &str) -> Result<Glob, String> {
    let literal = globset::escape(word).replace('\\', "[\\]");
    let mut characters: Vec<_> = literal
        .replace("[*]", "*")
        .replace("[?]", "?")
        .chars()
        .collect();
    characters.dedup_by(|a, b| (*a, *b) == ('*', '*'));
    Glob::new(&String::from_iter(characters)).map_err(|error| error.to_string())
}
