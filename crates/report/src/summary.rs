//! The figures of one variant as text and as records.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use benchforge_compare::{Figure, Summary, Verdict};

use crate::number::{or_blank, quantity, span};
use crate::table::COMMENT_ROOM;
use crate::{Field, Records, Render, Table};

pub(crate) const COLUMNS: [&str; 6] = [
    "case",
    "metric",
    "median",
    "90% interval",
    "processes",
    "note",
];

/// A figure's text for each of [`COLUMNS`].
pub(crate) fn cells(figure: &Figure) -> [String; 6] {
    let sample = figure.sample.as_ref();
    let show = |value| quantity(value, sample.map_or("", |sample| sample.unit));
    [
        figure.case.to_owned(),
        or_blank(sample, |sample| sample.metric.name.clone()),
        or_blank(figure.median, |median| show(median.value)),
        span(figure.interval(), show),
        or_blank(sample, |sample| sample.values.len().to_string()),
        note(figure.failure, figure.skipped, sample.is_some()),
    ]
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

fn table(summary: &Summary) -> Table {
    let mut table = Table::new(COLUMNS).align_right(2..=4);
    for figure in &summary.figures {
        table.styled_row(style(figure.failure.is_some()), cells(figure));
    }
    table.without_empty_columns()
}

impl Render for Summary<'_> {
    fn write_terminal(&self, out: &mut dyn Write, color: bool) -> io::Result<()> {
        table(self).write_terminal(out, color)
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        table(self).write_markdown_within(out, &mut { COMMENT_ROOM })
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
        self.figures.iter().try_for_each(|figure| {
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
