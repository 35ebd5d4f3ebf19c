//! All that there is to say about some results, whichever kind they are.

use std::collections::HashMap;
use std::io::{self, Write};

use benchforge_compare::{Comparison, Conclusion, Costs, Options, RankOptions, Ranking, Summary};
use benchforge_results::Results;

use crate::table::COMMENT_ROOM;
use crate::{Field, Rankings, Records, Render, Screen, markdown_text, printable};
use crate::{costs, summary, verdicts};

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
    /// The room for it on a terminal or in Markdown.
    pub screen: Screen,
    /// For the HTML page: the end of each failed job's log, by its variant and its path.
    pub logs: HashMap<(usize, &'a str), String>,
    /// For the HTML page: the shell command that times a case of the cost table, by its name.
    pub commands: HashMap<&'a str, String>,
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
            screen: Screen::default(),
            logs: HashMap::new(),
            commands: HashMap::new(),
        }
    }

    /// What a gate should make of the results.
    pub fn conclusion(&self) -> Conclusion {
        match &self.content {
            Content::Verdicts(comparison) => comparison.conclusion(),
            Content::Summary(summary) | Content::Costs(summary, _) => summary.conclusion(),
        }
    }

    /// The rankings in which some kernels are known to do the same job.
    pub(crate) fn rankings(&self) -> Vec<Ranking<'a>> {
        let options = RankOptions {
            verdicts: self.options.clone(),
            by_case: false,
        };
        let mut rankings = Ranking::all(self.results, &options);
        rankings.retain(|it| it.has_rivals() && (it.shapes != [""] || !it.family.is_empty()));
        rankings
    }

    /// Of one variant: the ranking and the figures. Failures, which lead the figures, come first.
    fn write_figures(&self, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        let figures = summary::excerpt(summary, &self.screen);
        let (rankings, screen) = (&self.rankings(), &self.screen);
        if rankings.is_empty() {
            return figures.write_markdown(out, &mut { COMMENT_ROOM });
        }
        let rank = |out: &mut dyn Write| {
            Rankings { rankings, screen }.write_markdown_within(out, &mut { COMMENT_ROOM / 2 })
        };
        let fails = !summary.failed.is_empty();
        if !fails {
            rank(out)?;
            writeln!(out, "\n#### Figures\n")?;
        }
        figures.write_markdown(out, &mut { COMMENT_ROOM / 2 })?;
        if fails { rank(out) } else { Ok(()) }
    }

    fn table(&self) -> &dyn Records {
        match &self.content {
            Content::Verdicts(comparison) => comparison,
            Content::Summary(summary) => summary,
            Content::Costs(_, costs) => costs,
        }
    }
}

impl Render for Report<'_> {
    fn write_terminal(&self, out: &mut dyn Write, color: bool) -> io::Result<()> {
        let screen = &self.screen;
        match &self.content {
            Content::Verdicts(it) => verdicts::write_terminal(it, screen, out, color),
            Content::Summary(it) => summary::excerpt(it, screen).write_terminal(out, color),
            Content::Costs(_, it) => costs::excerpt(it, screen).write_terminal(out, color),
        }
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        /// Even with every shard missing, the warnings must not fill the comment.
        const MAX_WARNINGS: usize = 10;

        let screen = &self.screen;
        match &self.content {
            Content::Verdicts(it) => verdicts::write_markdown(it, screen, out),
            Content::Summary(it) => self.write_figures(it, out),
            Content::Costs(_, it) => {
                costs::excerpt(it, screen).write_markdown(out, &mut { COMMENT_ROOM })
            }
        }?;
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
