//! The rows of `amdhsa-kernels diff`.

use std::collections::HashSet;

use anstyle::{AnsiColor, Style};
use benchforge_amdhsa::{Change, Figures, Status, Subject, demangle};
use benchforge_report::Table;

use crate::rows::{self, Column, figure, target_name};

pub const COLUMNS: &[Column<Change>] = &[
    ("status", |it| it.status.as_str().into()),
    ("name", |it| it.name.as_deref().into()),
    ("target", |it| target_name(&it.target).into()),
    ("what", |it| it.what.as_str().into()),
    ("old", |it| it.old.into()),
    ("new", |it| it.new.into()),
    ("file", |it| (*it.file).into()),
    ("old_name", |it| it.old_name.as_deref().into()),
    ("config", |it| it.config.as_deref().into()),
    ("workgroup_size", |it| it.workgroup_size.into()),
    ("figures", |it| it.figures.as_deref().map(in_words).into()),
];

/// Of the harmless changes, only those that may explain why their kernel fails, unless `all`.
pub fn worth_showing(changes: &[Change], all: bool) -> Vec<&Change> {
    fn kernel(change: &Change) -> (Option<&str>, Option<&str>, &str) {
        (
            change.name.as_deref(),
            target_name(&change.target),
            &change.file,
        )
    }
    let failing: HashSet<_> = changes
        .iter()
        .filter(|change| change.status < Status::Allowed)
        .map(kernel)
        .collect();
    let is_shown = |change: &&Change| {
        all || change.status != Status::Changed
            || (!matches!(change.what, Subject::CodeBytes | Subject::CodeHash)
                && failing.contains(&kernel(change)))
    };
    changes.iter().filter(is_shown).collect()
}

pub fn table(changes: &[&Change], with_files: bool) -> Table {
    let columns = ["status", "target", "what", "old", "new", "kernel", "file"];
    let shown = columns.len() - usize::from(!with_files);
    let mut table = Table::new(&columns[..shown]).align_right([3, 4]);
    for change in changes {
        let style = match change.status {
            Status::Lost | Status::Regressed => rows::colored(AnsiColor::Red),
            Status::Unconfirmed => rows::colored(AnsiColor::Yellow),
            Status::Improved => rows::colored(AnsiColor::Green),
            _ => Style::new(),
        };
        let [old, new] = match change.what {
            Subject::CodeHash | Subject::Name => ["-", "-"].map(Into::into),
            _ => [change.old, change.new].map(figure),
        };
        let what = change.what.as_str();
        let cells = [
            change.status.as_str().into(),
            figure(change.target.as_ref()),
            change
                .workgroup_size
                .map_or(what.into(), |size| format!("{what} at {size}").into()),
            old,
            new,
            kernel(change).into(),
            (*change.file).into(),
        ];
        table.styled_row(style, &cells[..shown]);
    }
    table
}

fn kernel(change: &Change) -> String {
    let name = change.name.as_deref().map_or("(all)".into(), demangle);
    let name = rows::with_config(name, change.config.as_ref());
    match (&change.figures, &change.old_name) {
        (Some(figures), _) => format!("{name}: {}", in_words(figures)),
        (_, Some(old)) if change.what == Subject::Name => format!("{name}, was {}", demangle(old)),
        _ => name.into_owned(),
    }
}

fn in_words(figures: &Figures) -> String {
    format!(
        "occupancy {}, vgprs {}, sgprs {}, lds {}, scratch {}, spills {}/{}",
        figure(figures.occupancy),
        figure(figures.vgprs),
        figure(figures.sgprs),
        figure(figures.lds_bytes),
        figure(figures.scratch_bytes),
        figure(figures.vgpr_spills),
        figure(figures.sgpr_spills),
    )
}
