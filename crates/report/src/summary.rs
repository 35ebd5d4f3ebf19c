//! The figures of one variant as text and as records.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use benchforge_compare::{Figure, Summary, Throughput, Verdict};

use crate::excerpt::Excerpt;
use crate::number::{or_blank, quantity, span, throughput};
use crate::screen::{BRIEF_ROWS, Screen, counted};
use crate::table::COMMENT_ROOM;
use crate::{Field, Records, Render, Table};

pub(crate) const COLUMNS: [&str; 7] = [
    "case",
    "metric",
    "median",
    "throughput",
    "90% interval",
    "processes",
    "note",
];

/// A figure's text for each of [`COLUMNS`].
pub(crate) fn cells(summary: &Summary, figure: &Figure) -> [String; 7] {
    let sample = figure.sample.as_ref();
    let show = |value| quantity(value, sample.map_or("", |sample| sample.unit));
    [
        figure.case.to_owned(),
        or_blank(sample, |sample| sample.metric.name.clone()),
        or_blank(figure.median, |median| show(median.value)),
        throughput(rate(summary, figure)),
        span(figure.interval(), show),
        or_blank(sample, |sample| sample.values.len().to_string()),
        note(figure.failure, figure.skipped, sample.is_some()),
    ]
}

/// The throughput, which stands beside the time that gates.
pub(crate) fn rate<'a>(summary: &Summary<'a>, figure: &Figure) -> Option<Throughput<'a>> {
    let time = figure.sample.as_ref().filter(|sample| sample.metric.gate)?;
    let case = &summary.results.cases[figure.index];
    Throughput::beside(case, 0, time.median()?, time.unit)
}

/// Why a row has no value, if it has none.
pub(crate) fn note(failure: Option<&str>, skipped: Option<&str>, has_value: bool) -> String {
    match (failure, skipped) {
        (Some(failure), _) => format!("failed: {failure}"),
        (None, Some(reason)) => format!("skipped: {reason}"),
        (None, None) if has_value => String::new(),
        (None, None) => "no value".into(),
    }
}

pub(crate) fn style(fails: bool) -> Style {
    if fails {
        AnsiColor::Red.on_default()
    } else {
        Style::new()
    }
}

/// The figures, failures first. A brief table has one figure of each case.
pub(crate) fn excerpt(summary: &Summary, screen: &Screen) -> Excerpt {
    let all: Vec<_> = summary.figures().collect();
    let cases = || all.chunk_by(|a, b| a.case == b.case);
    let screen = screen.for_rows(cases().count());
    let mut figures: Vec<_> = all.iter().collect();
    if screen.is_brief() {
        let interest = |it: &&Figure| {
            let gates = it.sample.as_ref().is_some_and(|sample| sample.metric.gate);
            (it.failure.is_none(), !gates)
        };
        figures = cases()
            .filter_map(|own| own.iter().min_by_key(interest))
            .collect();
    }
    figures.sort_by_key(|it| {
        (
            it.failure.is_none(),
            screen.is_brief() && it.skipped.is_some(),
        )
    });
    let mut remarks = Vec::new();
    if screen.is_brief() {
        let count = counted(figures.len(), "case");
        let failed = figures.iter().filter(|it| it.failure.is_some()).count();
        let skipped = figures.iter().filter(|it| it.skipped.is_some()).count();
        let rest = figures.split_off(BRIEF_ROWS);
        remarks = troubles(
            &screen,
            rest.iter().map(|it| (it.case, it.failure, it.skipped)),
        );
        remarks.extend(screen.left_out(all.len() - BRIEF_ROWS, "row"));
        remarks.push(format!("{count}: {failed} failed, {skipped} skipped."));
    }
    let mut table = Table::new(COLUMNS).align_right(2..=5);
    for figure in figures {
        table.styled_row(style(figure.failure.is_some()), cells(summary, figure));
    }
    let table = table.without_empty_columns();
    Excerpt {
        screen,
        table,
        remarks,
    }
}

/// Sentences on the failures and skips among rows of a case, its failure and its reason to skip.
pub(crate) fn troubles<'a>(
    screen: &Screen,
    rows: impl Iterator<Item = (&'a str, Option<&'a str>, Option<&'a str>)> + Clone,
) -> Vec<String> {
    let failures = rows
        .clone()
        .filter_map(|(case, failure, _)| Some((case, failure?)));
    let skips = rows.filter_map(|(case, _, reason)| Some((case, reason?)));
    [
        screen.by_cause("Failed", failures),
        screen.by_cause("Skipped", skips),
    ]
    .concat()
}

impl Render for Summary<'_> {
    fn write_terminal(&self, out: &mut dyn Write, color: bool) -> io::Result<()> {
        excerpt(self, &Screen::default()).write_terminal(out, color)
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        excerpt(self, &Screen::default()).write_markdown(out, &mut { COMMENT_ROOM })
    }
}

impl Records for Summary<'_> {
    fn columns(&self) -> &'static [&'static str] {
        &[
            "case",
            "metric",
            "change",
            "low",
            "high",
            "verdict",
            "median",
            "unit",
            "processes",
            "note",
        ]
    }

    fn records(&self, write: &mut dyn FnMut(&[Field]) -> io::Result<()>) -> io::Result<()> {
        self.figures().try_for_each(|figure| {
            let (low, high) = figure.interval().unzip();
            let sample = figure.sample.as_ref();
            let note = note(figure.failure, figure.skipped, sample.is_some());
            write(&[
                figure.case.into(),
                sample.map(|sample| &sample.metric.name).into(),
                Field::Empty,
                low.into(),
                high.into(),
                figure.failure.map(|_| Verdict::Failed.name()).into(),
                figure.median.map(|median| median.value).into(),
                sample.map(|sample| sample.unit).into(),
                sample.map_or(0, |sample| sample.values.len()).into(),
                Some(note).filter(|note| !note.is_empty()).into(),
            ])
        })
    }
}
