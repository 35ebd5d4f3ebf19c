//! A comparison as text and as records.

use std::cmp::Reverse;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use benchforge_compare::{Comparison, Conclusion, Finding, Sample, Verdict};

use crate::number::{exact_percent, or_blank, percent, quantity, span};
use crate::table::COMMENT_ROOM;
use crate::{Field, Records, Render, Table, markdown_text, printable};

/// A longer table may scroll away, so it ends with the rows that matter.
const SCREEN_ROWS: usize = 24;

pub(crate) const COLUMNS: [&str; 9] = [
    "case",
    "variant",
    "metric",
    "baseline",
    "candidate",
    "change",
    "90% interval",
    "verdict",
    "note",
];

/// A finding's text for each of [`COLUMNS`].
pub(crate) fn cells(comparison: &Comparison, finding: &Finding) -> [String; 9] {
    let variants = &comparison.results.variants;
    let median = |sample: &Option<Sample>| {
        let shown = |it: &Sample| Some(quantity(it.median()?, it.unit));
        sample.as_ref().and_then(shown).unwrap_or_default()
    };
    [
        finding.case.to_owned(),
        if variants.len() > 2 {
            variants[finding.variant].clone()
        } else {
            String::new()
        },
        or_blank(finding.metric, |metric| metric.name.clone()),
        median(&finding.baseline),
        median(&finding.candidate),
        or_blank(finding.change, |change| percent(change.value)),
        span(finding.interval(), percent),
        finding.verdict.name().to_owned(),
        or_blank(finding.remark, |remark| remark.to_string()),
    ]
}

fn table<'a>(comparison: &Comparison, findings: impl Iterator<Item = &'a Finding<'a>>) -> Table {
    let mut table = Table::new(COLUMNS).align_right(3..=6);
    for finding in findings {
        let style = match finding.verdict {
            Verdict::Regressed | Verdict::Failed | Verdict::Missing => AnsiColor::Red.on_default(),
            Verdict::Unconfirmed | Verdict::Inconclusive => AnsiColor::Yellow.on_default(),
            Verdict::Improved => AnsiColor::Green.on_default(),
            Verdict::New | Verdict::Removed | Verdict::Unchanged => Style::new(),
        };
        table.styled_row(style, cells(comparison, finding));
    }
    table.without_empty_columns()
}

/// What fails the gate sorts first.
fn urgency(finding: &Finding) -> (Verdict, bool) {
    (finding.verdict, !finding.is_suspect())
}

/// The findings by urgency, then the largest change first.
pub(crate) fn by_urgency<'a>(comparison: &'a Comparison<'a>) -> Vec<&'a Finding<'a>> {
    let size = |finding: &Finding| finding.change.map_or(0.0, |change| change.value.abs());
    let mut findings: Vec<_> = comparison.findings.iter().collect();
    findings.sort_by(|a, b| {
        urgency(a)
            .cmp(&urgency(b))
            .then_with(|| size(b).total_cmp(&size(a)))
    });
    findings
}

/// The conclusion in a few words.
pub(crate) fn headline(comparison: &Comparison) -> &'static str {
    let counts = comparison.counts();
    match comparison.conclusion() {
        Conclusion::Pass if comparison.rests_on_lone_processes() => {
            "Nothing looks slower, but one process a side cannot show that"
        }
        Conclusion::Pass => "No regression",
        Conclusion::Regression if counts.contains_key(&Verdict::Regressed) => {
            "The candidate is worse"
        }
        Conclusion::Regression => "The candidate fails or lacks a case",
        Conclusion::Incomplete => "The comparison is incomplete",
        Conclusion::Unconfirmed => "The data cannot rule out a regression",
    }
}

fn tally(comparison: &Comparison) -> String {
    let counts = comparison.counts().into_iter();
    let counts: Vec<_> = counts
        .map(|(verdict, n)| format!("{n} {}", verdict.name()))
        .collect();
    if counts.is_empty() {
        "no verdict".into()
    } else {
        counts.join(", ")
    }
}

/// How to read the changes.
pub(crate) fn legend(comparison: &Comparison) -> String {
    let threshold = exact_percent(comparison.threshold);
    format!("A positive change is worse. The threshold is {threshold}.")
}

/// Which variant is which, as pairs of a role and a name.
pub(crate) fn roles<'a>(comparison: &Comparison<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    let roles = ["Baseline"]
        .into_iter()
        .chain(std::iter::repeat("Candidate"));
    roles.zip(comparison.results.variants.iter().map(String::as_str))
}

impl Render for Comparison<'_> {
    fn write_terminal(&self, out: &mut dyn Write, color: bool) -> io::Result<()> {
        for (role, name) in roles(self) {
            writeln!(out, "{:<11}{}", format!("{role}:"), printable(name))?;
        }
        writeln!(out)?;
        let mut findings: Vec<_> = self.findings.iter().collect();
        if findings.len() > SCREEN_ROWS {
            findings.sort_by_key(|finding| Reverse(urgency(finding)));
        }
        if !findings.is_empty() {
            table(self, findings.into_iter()).write_terminal(out, color)?;
            writeln!(out, "\n{}", legend(self))?;
        }
        if let Some(change) = self.call_weighted_change() {
            writeln!(out, "Call-weighted change: {}", percent(change))?;
        }
        let bold = if color {
            Style::new().bold()
        } else {
            Style::new()
        };
        writeln!(out, "{bold}{}:{bold:#} {}.", headline(self), tally(self))
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(
            out,
            "### {}\n\n{}. {}\n",
            headline(self),
            tally(self),
            legend(self)
        )?;
        let mut room = COMMENT_ROOM;
        // With several candidates, the table names them.
        for (role, name) in roles(self).take(if self.results.variants.len() > 2 {
            1
        } else {
            2
        }) {
            let line = format!("- {role}: {}", markdown_text(name));
            room = room.saturating_sub(line.len());
            writeln!(out, "{line}")?;
        }
        if let Some(change) = self.call_weighted_change() {
            writeln!(out, "- Call-weighted change: **{}**", percent(change))?;
        }
        let findings = by_urgency(self);
        let notable = findings.partition_point(|finding| finding.verdict != Verdict::Unchanged);
        let (notable, unchanged) = findings.split_at(notable);
        if !notable.is_empty() {
            writeln!(out)?;
            table(self, notable.iter().copied()).write_markdown_within(out, &mut room)?;
        }
        if !unchanged.is_empty() {
            writeln!(
                out,
                "\n<details><summary>{} unchanged</summary>\n",
                unchanged.len()
            )?;
            table(self, unchanged.iter().copied()).write_markdown_within(out, &mut room)?;
            writeln!(out, "\n</details>")?;
        }
        Ok(())
    }
}

impl Records for Comparison<'_> {
    fn columns(&self) -> &'static [&'static str] {
        &[
            "case",
            "metric",
            "change",
            "low",
            "high",
            "verdict",
            "variant",
            "baseline",
            "candidate",
            "unit",
            "baseline_processes",
            "candidate_processes",
            "p_value",
            "note",
        ]
    }

    fn records(&self, write: &mut dyn FnMut(&[Field]) -> io::Result<()>) -> io::Result<()> {
        self.findings.iter().try_for_each(|finding| {
            let (low, high) = finding.interval().unzip();
            let (base, new) = (finding.baseline.as_ref(), finding.candidate.as_ref());
            let processes = |sample: Option<&Sample>| sample.map_or(0, |it| it.values.len());
            write(&[
                finding.case.into(),
                finding.metric.map(|metric| &metric.name).into(),
                finding.change.map(|change| change.value).into(),
                low.into(),
                high.into(),
                finding.verdict.name().into(),
                (&self.results.variants[finding.variant]).into(),
                base.and_then(Sample::median).into(),
                new.and_then(Sample::median).into(),
                base.or(new).map(|sample| sample.unit).into(),
                processes(base).into(),
                processes(new).into(),
                finding.p_value.into(),
                finding.remark.map(|remark| remark.to_string()).into(),
            ])
        })
    }
}
