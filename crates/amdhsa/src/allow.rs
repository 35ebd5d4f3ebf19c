//! Known regressions that should not stop a merge.

use std::path::Path;

use aho_corasick::AhoCorasick;
use glob::Pattern;
use rustc_hash::FxHashMap;

use crate::{Change, Error, Status, Subject, demangle, text};

/// Lines of the form `NAME [TARGET [WHAT]]`, in which `#` starts a comment.
///
/// `NAME` and `TARGET` may hold `*` and `?`. `NAME` is matched with the stored name and the
/// demangled one, `TARGET` with and without features. `WHAT` is a [`Subject`] as JSON spells it.
#[derive(Debug, Default)]
pub struct AllowList {
    entries: Vec<Entry>,
    /// The entries without wildcards in their name, so that a long list is not searched.
    by_name: FxHashMap<String, Vec<usize>>,
    /// The others, by the longest plain piece of their name, which whatever they match must hold.
    by_piece: FxHashMap<String, Vec<usize>>,
}

#[derive(Debug)]
struct Entry {
    line: usize,
    name: Pattern,
    target: Pattern,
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
        let mut list = Self::default();
        for (line, text) in (1..).zip(text.lines()) {
            let words: Vec<_> = text
                .split('#')
                .next()
                .unwrap_or_default()
                .split_whitespace()
                .collect();
            let Some(&name) = words.first() else { continue };
            let entry = Entry::parse(line, &words).map_err(|cause| Error::Text {
                path: path.as_ref().to_owned(),
                line,
                cause,
            })?;
            let piece = name.split(['*', '?']).max_by_key(|piece| piece.len());
            let (index, key) = match piece {
                Some(piece) if piece != name => (&mut list.by_piece, piece),
                _ => (&mut list.by_name, name),
            };
            index
                .entry(key.to_owned())
                .or_default()
                .push(list.entries.len());
            list.entries.push(entry);
        }
        Ok(list)
    }

    /// Marks what the list covers as [`Status::Allowed`], and returns the lines that covered nothing.
    pub fn excuse(&self, changes: &mut [Change]) -> Vec<usize> {
        let mut used = vec![false; self.entries.len()];
        let (pieces, by_piece): (Vec<_>, Vec<_>) = self.by_piece.iter().unzip();
        let pieces = AhoCorasick::new(pieces).expect("a text file is too short to overflow it");
        for change in changes
            .iter_mut()
            .filter(|change| change.status < Status::Allowed)
        {
            let stored = change.name.as_deref().unwrap_or_default();
            let names = [stored, &demangle(stored)];
            let exact = names
                .iter()
                .filter_map(|&name| self.by_name.get(name))
                .flatten();
            let mut found: Vec<_> = names
                .iter()
                .flat_map(|name| pieces.find_overlapping_iter(name))
                .map(|piece| piece.pattern())
                .collect();
            found.sort_unstable();
            found.dedup();
            for &index in exact.chain(found.iter().flat_map(|&piece| by_piece[piece.as_usize()])) {
                let entry = &self.entries[index];
                if names.iter().any(|name| entry.name.matches(name)) && entry.covers(change) {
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
        let names = Subject::ALL.map(Subject::as_str);
        let what = match words.get(2) {
            None | Some(&"*") => None,
            Some(word) => match names.iter().position(|name| name == word) {
                Some(index) => Some(Subject::ALL[index]),
                None => return Err(format!("`{word}` is none of {}", names.join(", "))),
            },
        };
        Ok(Self {
            line,
            name: pattern(words[0])?,
            target: pattern(words.get(1).unwrap_or(&"*"))?,
            what,
        })
    }

    fn covers(&self, change: &Change) -> bool {
        let targets = change
            .target
            .as_ref()
            .map_or([""; 2], |target| [target.as_str(), target.processor_name()]);
        self.what.is_none_or(|what| what == change.what)
            && targets.iter().any(|target| self.target.matches(target))
    }
}

/// `[4]` and `**`, which C++ names hold, mean nothing special.
fn pattern(word: &str) -> Result<Pattern, String> {
    let mut characters: Vec<_> = word.replace('[', "[[]").chars().collect();
    characters.dedup_by(|a, b| (*a, *b) == ('*', '*'));
    Pattern::new(&String::from_iter(characters)).map_err(|error| format!("{word:?}: {}", error.msg))
}
