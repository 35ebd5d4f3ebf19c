//! The cost table as text and as records.

use std::io::{self, Write};

use benchforge_compare::{Cost, Costs};

use crate::number::{or_blank, quantity};
use crate::summary::{note, style};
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

fn table(costs: &Costs) -> Table {
    let mut table = Table::new(COLUMNS).align_right(0..=5);
    for cost in &costs.rows {
        table.styled_row(style(cost.failure.is_some()), cells(cost));
    }
    table.without_empty_columns()
}

impl Render for Costs<'_> {
    fn write_terminal(&self, out: &mut dyn Write, color: bool) -> io::Result<()> {
        table(self).write_terminal(out, color)?;
        writeln!(out, "\n{}", total(self))
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        table(self).write_markdown_within(out, &mut { COMMENT_ROOM })?;
        writeln!(out, "\n{}", total(self))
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
