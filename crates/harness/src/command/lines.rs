//! A file in which each line is a case.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use benchforge_exec::Command;
use benchforge_results::{Error, Secrets, open_text};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::saved::CaseNames;

const MAX_BYTES: u64 = 1 << 30;

/// The distinct lines of a file, each cut into words as a shell would, with nothing expanded.
#[derive(Debug, Default)]
pub struct Lines {
    /// Each in one spelling, with how often it occurs.
    counts: IndexMap<Box<str>, u64, FxBuildHasher>,
    /// The names of those that hold a secret.
    masked: FxHashMap<usize, String>,
    has_repeats: bool,
}

impl Lines {
    /// Reads a file. Blank lines and comments, from a `#` that begins a word, are left out.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        (open_text(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)).map_err(Error::io(path))?;
        if bytes.len() as u64 > MAX_BYTES {
            let cause = "it is larger than 1 GiB, the limit for a file of cases";
            return Err(Error::invalid(path, None, cause));
        }
        let mut lines = Self::default();
        for (number, line) in (1..).zip(bytes.split(|&byte| byte == b'\n')) {
            let fault = |cause| Error::invalid(path, Some(number), cause);
            let line = str::from_utf8(line).ok().filter(|it| !it.contains('\0'));
            let line = line.ok_or_else(|| fault("it is not text; save the file as UTF-8"))?;
            for line in line.split('\r') {
                let spelled = spell(line);
                lines.add(spelled.ok_or_else(|| fault("a quote is open, or it ends in `\\`"))?);
            }
        }
        if lines.counts.is_empty() {
            return Err(Error::invalid(path, None, "it holds no case"));
        }
        lines.mask_secrets();
        Ok(lines)
    }

    fn add(&mut self, line: Cow<str>) {
        if !line.is_empty() {
            let count = self.counts.entry(line.into()).or_insert(0);
            *count += 1;
            self.has_repeats |= *count > 1;
        }
    }

    /// Lines that differ only in their secrets are numbered.
    fn mask_secrets(&mut self) {
        let mut masked = Vec::new();
        for (index, line) in self.counts.keys().enumerate() {
            if line.contains(['=', '@'])
                && let Cow::Owned(name) = Secrets::of(words(line)).redact(line)
            {
                masked.push((index, name));
            }
        }
        let mut names = CaseNames::default();
        for (index, name) in &masked {
            self.masked.insert(*index, names.next(name).into());
        }
    }

    pub(super) fn len(&self) -> usize {
        self.counts.len()
    }

    fn line(&self, index: usize) -> &str {
        self.counts.get_index(index).expect("one of the lines").0
    }

    pub(super) fn words(&self, index: usize) -> Vec<Cow<'_, str>> {
        words(self.line(index))
    }

    pub(super) fn name(&self, index: usize) -> &str {
        (self.masked.get(&index)).map_or(self.line(index), |name| name)
    }

    /// How often a line occurs, if any occurs more than once.
    pub(super) fn weight(&self, index: usize) -> Option<u64> {
        self.has_repeats.then(|| self.counts[index])
    }

    /// What the words of a line say: `-m 64`, `--m=64` and `m=64` give `m`, and others `arg1` and on.
    pub(super) fn parameters(&self, index: usize) -> Vec<(String, String)> {
        let is_flag = |word: &Cow<str>| word.starts_with('-') && word.parse::<f64>().is_err();
        let mut words = words(self.name(index)).into_iter().peekable();
        let (mut parameters, mut unnamed) = (Vec::new(), 0);
        while let Some(word) = words.next() {
            let bare = word.trim_start_matches('-');
            parameters.push(match bare.split_once('=') {
                Some((name, value)) => (name.into(), value.into()),
                None if is_flag(&word) => {
                    let value = words.next_if(|next| !is_flag(next));
                    (bare.into(), value.unwrap_or_default().into())
                }
                None => {
                    unnamed += 1;
                    (format!("arg{unnamed}"), word.into())
                }
            });
        }
        parameters
    }
}

/// Whether a text is more than words with spaces between.
fn has_syntax(text: &str) -> bool {
    (text.bytes()).fold(false, |any, it| {
        any | matches!(it, b'\'' | b'"' | b'\\' | b'#')
    })
}

/// The words of a line with one space between them, and quotes only where they are needed.
fn spell(line: &str) -> Option<Cow<'_, str>> {
    if !has_syntax(line) && !line.contains('\t') && !line.contains("  ") {
        return Some(line.trim_matches(' ').into());
    }
    let quote = |word: String| {
        let is_plain = !word.contains([' ', '\t', '\'', '"', '\\']) && !word.starts_with('#');
        match is_plain && !word.is_empty() {
            true => word,
            false => Command::new([word]).to_string(),
        }
    };
    let words: Vec<_> = shlex::split(line)?.into_iter().map(quote).collect();
    Some(words.join(" ").into())
}

fn words(spelled: &str) -> Vec<Cow<'_, str>> {
    match has_syntax(spelled).then(|| shlex::split(spelled)).flatten() {
        Some(words) => words.into_iter().map(Cow::Owned).collect(),
        None => spelled.split(' ').map(Cow::Borrowed).collect(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_line_keeps_its_words_in_its_one_spelling(line in r#"[aé $;#'"\\\t]{0,12}"#) {
            let expected = shlex::split(&line);
            let spelled = spell(&line);
            prop_assert_eq!(spelled.is_some(), expected.is_some());
            if let Some(spelled) = spelled.filter(|it| !it.is_empty()) {
                prop_assert_eq!(words(&spelled), expected.unwrap());
            }
        }
    }
}
