//! All that there is to say about some results, whichever kind they are.

use std::io::{self, Write};

use benchforge_compare::{Comparison, Conclusion, Costs, Options, Summary};
use benchforge_results::Results;

use crate::{Field, Records, Render, markdown_text, printable};

/// The main table of a report.
#[derive(Clone, Debug)]
pub enum Content<'a> {
    /// Verdicts, for two variants or more.
    Verdicts(Comparison<'a>),
    /// Medians and intervals, for one.
    Summary(Summary<'a>),
    /// Where the time goes, for one whose cases say how often they are called.
    Costs(Summary<'a>, Costs<'a>),
}

/// Verdicts, a summary or a cost table, with what the reader must know about it.
#[derive(Clone, Debug)]
pub struct Report<'a> {
    pub(crate) results: &'a Results,
    pub(crate) options: &'a Options,
    /// The main table.
    pub content: Content<'a>,
    /// What weakens it. Markdown and HTML show these; for other formats, the caller does.
    pub warnings: Vec<String>,
    /// What to do next, as pairs of a sentence and a shell command. It is shown like `warnings`.
    pub advice: Vec<(String, String)>,
}

impl<'a> Report<'a> {
    /// Compares the results, or sums them up if they have one variant.
    pub fn new(results: &'a Results, options: &'a Options) -> Self {
        let (warnings, content) = if results.variants.len() > 1 {
            let comparison = Comparison::new(results, options);
            (comparison.warnings(), Content::Verdicts(comparison))
        } else {
            let summary = Summary::new(results, options);
            let warnings = summary.warnings();
            match Costs::new(results).filter(|_| options.metrics.is_empty()) {
                Some(costs) => (warnings, Content::Costs(summary, costs)),
                None => (warnings, Content::Summary(summary)),
            }
        };
        let mut warnings = [results.warnings.clone(), warnings].concat();
        let logs = results
            .failures()
            .filter_map(|(case, failure)| Some((case, failure.log.as_ref()?)));
        warnings.extend(logs.min().map(|(case, log)| {
            format!("the results folder has each failed job's output: for `{case}`, in {log}")
        }));
        Self {
            results,
            options,
            content,
            warnings,
            advice: Vec::new(),
        }
    }

    /// What a gate should make of the results.
    pub fn conclusion(&self) -> Conclusion {
        match &self.content {
            Content::Verdicts(comparison) => comparison.conclusion(),
            Content::Summary(summary) | Content::Costs(summary, _) => summary.conclusion(),
        }
    }

    fn table(&self) -> &dyn Render {
        match &self.content {
            Content::Verdicts(comparison) => comparison,
            Content::Summary(summary) => summary,
            Content::Costs(_, costs) => costs,
        }
    }
}

impl Render for Report<'_> {
    fn write_terminal(&self, out: &mut dyn Write, color: bool) -> io::Result<()> {
        self.table().write_terminal(out, color)
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        /// Even with every shard missing, the warnings must not fill the comment.
        const MAX_WARNINGS: usize = 10;

        self.table().write_markdown(out)?;
        for warning in self.warnings.iter().take(MAX_WARNINGS) {
            writeln!(out, "\n> **Warning:** {}", markdown_text(warning))?;
        }
        if self.warnings.len() > MAX_WARNINGS {
            writeln!(
                out,
                "\n> {} more warnings.",
                self.warnings.len() - MAX_WARNINGS
            )?;
        }
        for (sentence, command) in &self.advice {
            // Unlike a fence, an indented block cannot be closed by what it holds.
            let command = printable(command);
            writeln!(out, "\n{}\n\n    {command}", markdown_text(sentence))?;
        }
        Ok(())
    }
}

impl Records for Report<'_> {
    fn columns(&self) -> &'static [&'static str] {
        self.table().columns()
    }

    fn records(&self, write: &mut dyn FnMut(&[Field]) -> io::Result<()>) -> io::Result<()> {
        self.table().records(write)
    }
}
