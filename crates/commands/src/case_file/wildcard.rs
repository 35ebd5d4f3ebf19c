//! Wildcards as Python's `glob` reads them, in words of which some pieces are literal.

use std::fs;
use std::path::Path;

use glob::Pattern;

use super::ErrorKind;

/// A word, and the same word with its literal pieces escaped.
#[derive(Default)]
pub(super) struct Word {
    text: String,
    pattern: String,
}

impl Word {
    pub(super) fn push_literal(&mut self, text: &str) {
        self.text.push_str(text);
        self.pattern.push_str(&Pattern::escape(text));
    }

    /// The `glob` crate gives `**` a meaning and refuses a lone `[`. Python does neither.
    pub(super) fn push_pattern(&mut self, text: &str) {
        self.text.push_str(text);
        for component in text.split_inclusive('/') {
            let last_bracket = component.rfind(']');
            let mut at = 0;
            while let Some(character) = component[at..].chars().next() {
                let mut end = at + character.len_utf8();
                match character {
                    '*' if self.pattern.ends_with('*') => {}
                    '[' if let Some(close) = class_end(component, at, last_bracket) => {
                        end = close + 1;
                        self.pattern.push_str(&component[at..end]);
                    }
                    '[' => self.pattern.push_str("[[]"),
                    ']' => self.pattern.push_str("[]]"),
                    _ => self.pattern.push(character),
                }
                at = end;
            }
        }
    }

    pub(super) fn has_wildcard(&self) -> bool {
        is_wild(&self.text, &self.pattern)
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// The existing paths that the word matches, sorted by bytes.
    pub(super) fn matches(&self) -> Result<Vec<String>, ErrorKind> {
        let mut paths = vec![String::new()];
        let mut all_exist = false;
        for (text, pattern) in self
            .text
            .split_inclusive('/')
            .zip(self.pattern.split_inclusive('/'))
        {
            all_exist = false;
            let name = pattern.trim_end_matches('/');
            if is_wild(text, pattern)
                && let Ok(wildcard) = Pattern::new(name)
            {
                let slash = &pattern[name.len()..];
                let mut deeper = Vec::new();
                for folder in &paths {
                    list(folder, &wildcard, slash, &mut deeper)?;
                }
                paths = deeper;
                all_exist = slash.is_empty();
            } else {
                paths.iter_mut().for_each(|path| path.push_str(text));
            }
        }
        paths.retain(|path| all_exist || fs::symlink_metadata(path).is_ok());
        paths.sort_unstable();
        Ok(paths)
    }
}

/// Where the class that opens at `open` closes. A `]` that comes first in it is a member.
fn class_end(component: &str, open: usize, last_bracket: Option<usize>) -> Option<usize> {
    let members = open + 1 + usize::from(component[open + 1..].starts_with('!'));
    last_bracket.filter(|&last| last > members)?;
    component[members..]
        .match_indices(']')
        .map(|(at, _)| members + at)
        .find(|&at| at > members)
}

fn is_wild(text: &str, pattern: &str) -> bool {
    pattern.contains(['*', '?', '[']) && pattern != Pattern::escape(text)
}

fn list(
    folder: &str,
    wildcard: &Pattern,
    end: &str,
    paths: &mut Vec<String>,
) -> Result<(), ErrorKind> {
    // As in a shell, what cannot be listed holds no match.
    let Ok(entries) = fs::read_dir(if folder.is_empty() { "." } else { folder }) else {
        return Ok(());
    };
    // `data//*` gives `data/a`, as Python has it, so that old result files stay comparable.
    let folder = match folder.trim_end_matches('/') {
        "" => folder,
        trimmed => &folder[..=trimmed.len()],
    };
    for entry in entries {
        let name = entry.map_err(ErrorKind::Io)?.file_name();
        let text = name.to_string_lossy();
        let is_hidden = text.starts_with('.') && !wildcard.as_str().starts_with('.');
        if !is_hidden && wildcard.matches(&text) {
            let text = name
                .to_str()
                .ok_or_else(|| ErrorKind::NotUnicode(Path::new(folder).join(&name)))?;
            paths.push([folder, text, end].concat());
        }
    }
    Ok(())
}
