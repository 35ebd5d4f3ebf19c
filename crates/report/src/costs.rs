//! The cost table as text and as records.

use std::io::{self, Write};

use benchforge_compare::{Cost, Costs};

use crate::excerpt::Excerpt;
use crate::number::{or_blank, quantity};
use crate::screen::{BRIEF_ROWS, Screen};
use crate::summary::{note, style, troubles};
use crate::table::COMMENT_ROOM;
use crate::{Field, Records, Render, Table};

pub(crate) const COLUMNS: [&str; 8] = [
    "time", "calls", "total", "share", "TFLOP/s", "GB/s", "case", "note",
];

/// A cost's text for each of [`COLUMNS`].
pub(crate) fn cells(cost: &Cost) -> [String; 8] {
    [
        or_blank(cost.time, |time| quantity(time, "s")),
        or_blank(cost.calls, |calls| calls.to_string()),
        or_blank(cost.total(), |total| quantity(total, "s")),
        or_blank(cost.share, |share| format!("{:.1}%", share * 100.0)),
        or_blank(cost.tflops(), |rate| quantity(rate, "")),
        or_blank(cost.gbps(), |rate| quantity(rate, "")),
        cost.case.to_owned(),
        note(cost.failure, cost.skipped, cost.time.is_some()),
    ]
}

pub(crate) fn total(costs: &Costs) -> String {
    let timed = || costs.rows.iter().filter(|row| row.total().is_some());
    let calls = timed().filter_map(|row| row.calls).sum::<f64>() + 0.0;
    let (time, cases) = (quantity(costs.total, "s"), costs.rows.len());
    format!(
        "Total: {time} in {calls} calls; {} of {cases} cases timed.",
        timed().count()
    )
}

/// The failures, and then the costliest cases.
pub(crate) fn excerpt(costs: &Costs, screen: &Screen) -> Excerpt {
    let screen = screen.for_rows(costs.rows.len());
    let (mut failed, mut others): (Vec<_>, Vec<_>) =
        costs.rows.iter().partition(|cost| cost.failure.is_some());
    let mut remarks = Vec::new();
    if screen.is_brief() {
        let mut rest = failed.split_off(failed.len().min(BRIEF_ROWS / 2));
        rest.extend(others.split_off(others.len().min(BRIEF_ROWS)));
        remarks = troubles(
            &screen,
            rest.iter().map(|it| (it.case, it.failure, it.skipped)),
        );
        let share = rest.iter().filter_map(|cost| cost.share).sum::<f64>() + 0.0;
        remarks.extend(screen.left_out(rest.len(), "row"));
        remarks.push(format!(
            "Those rows take {:.1}% of the time.",
            share * 100.0
        ));
    }
    remarks.push(total(costs));
    let mut table = Table::new(COLUMNS).align_right(0..=5);
    for cost in failed.into_iter().chain(others) {
        table.styled_row(style(cost.failure.is_some()), cells(cost));
    }
    let table = table.without_empty_columns();
    Excerpt {
        screen,
        table,
        remarks,
    }
}

impl Render for Costs<'_> {
    fn write_terminal(&self, out: &mut dyn Write, color: bool) -> io::Result<()> {
        excerpt(self, &Screen::default()).write_terminal(out, color)
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        excerpt(self, &Screen::default()).write_markdown(out, &mut { COMMENT_ROOM })
    }
}

impl Records for Costs<'_> {
    fn columns(&self) -> &'static [&'static str] {
        &[
            "case", "time", "calls", "total", "share", "tflops", "gbps", "flops", "bytes",
            "failure", "skipped",
        ]
    }

    fn records(&self, write: &mut dyn FnMut(&[Field]) -> io::Result<()>) -> io::Result<()> {
        let count = |count: Option<f64>| count.map_or(Field::Empty, |n| Field::Integer(n as i128));
        self.rows.iter().try_for_each(|cost| {
            write(&[
                cost.case.into(),
                cost.time.into(),
                count(cost.calls),
                cost.total().into(),
                cost.share.into(),
                cost.tflops().into(),
                cost.gbps().into(),
                count(cost.flops),
                count(cost.bytes),
                cost.failure.into(),
                cost.skipped.into(),
            ])
        })
    }
}
