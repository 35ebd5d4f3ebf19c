//! How much room people have for a result, and the sentences that stand for what does not fit.

use std::io::{self, Write};

use indexmap::IndexMap;
use textwrap::WordSplitter;

/// A table of no more rows is always shown whole.
const SMALL: usize = 24;
/// So many rows of a longer table leave room for the text around them.
pub(crate) const BRIEF_ROWS: usize = 16;
/// What is cut to one screen is for people, even where nothing says how wide their screen is.
const USUAL_WIDTH: usize = 120;
const BRIEF_CAUSES: usize = 5;

/// The room for a result. By default there is no limit.
#[derive(Clone, Debug, Default)]
pub struct Screen {
    /// The columns of the terminal. Markdown takes no notice.
    pub width: Option<usize>,
    /// Cuts long tables to what needs attention. It is a sentence on how to see the rest.
    pub brief: Option<String>,
}

impl Screen {
    /// The room for a table of so many rows. It is brief only if the table is long.
    pub(crate) fn for_rows(&self, rows: usize) -> Self {
        let brief = self.brief.clone().filter(|_| rows > SMALL);
        let width = self.width.or(brief.as_ref().map(|_| USUAL_WIDTH));
        Self { width, brief }
    }

    pub(crate) fn is_brief(&self) -> bool {
        self.brief.is_some()
    }

    /// Says how many things are left out, and how to see them.
    pub(crate) fn left_out(&self, count: usize, what: &str) -> Option<String> {
        let hint = self.brief.as_ref().filter(|_| count > 0)?;
        Some(format!("Not shown: {}. {hint}", counted(count, what)))
    }

    /// Writes a paragraph within the width.
    pub(crate) fn say(&self, out: &mut dyn Write, text: &str) -> io::Result<()> {
        match self.width {
            Some(width) => writeln!(out, "{}", wrapped(text, width, ["", "  "])),
            None => writeln!(out, "{text}"),
        }
    }

    /// A sentence for each cause among pairs of a case and a cause, such as `Skipped: no AVX (a, b)`.
    pub(crate) fn by_cause<'a>(
        &self,
        lead: &str,
        cases: impl IntoIterator<Item = (&'a str, impl Into<String>)>,
    ) -> Vec<String> {
        let mut causes: IndexMap<String, Vec<&str>> = IndexMap::new();
        for (case, cause) in cases {
            causes.entry(cause.into()).or_default().push(case);
        }
        causes.values_mut().for_each(Vec::dedup);
        causes.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
        let (most, named) = match self.is_brief() {
            true => (BRIEF_CAUSES, 2),
            false => (usize::MAX, usize::MAX),
        };
        let sentence = |(cause, cases): (&String, &Vec<&str>)| {
            let count = counted(cases.len(), "case");
            format!("{lead}, {count}: {cause} ({})", listed(cases, named))
        };
        let mut sentences: Vec<_> = causes.iter().take(most).map(sentence).collect();
        let others: usize = causes.values().skip(most).map(Vec::len).sum();
        if others > 0 {
            sentences.push(format!(
                "{lead}, {} with other causes.",
                counted(others, "case")
            ));
        }
        sentences
    }
}

/// Text in lines of at most `width`, with these indents for the first line and the others.
pub(crate) fn wrapped(text: &str, width: usize, [first, others]: [&str; 2]) -> String {
    let options = textwrap::Options::new(width)
        .word_splitter(WordSplitter::NoHyphenation)
        .initial_indent(first)
        .subsequent_indent(others);
    textwrap::fill(text, options)
}

/// `a, b and 7 more`.
pub(crate) fn listed(items: &[impl AsRef<str>], most: usize) -> String {
    let named = Vec::from_iter(items.iter().take(most).map(AsRef::as_ref)).join(", ");
    match items.len().saturating_sub(most) {
        0 => named,
        others => format!("{named} and {others} more"),
    }
}

/// `1 row`, `2 rows`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
