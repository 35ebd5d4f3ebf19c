//! The rows of `amdhsa-kernels diff`.

use anstyle::{AnsiColor, Style};
use benchforge_amdhsa::{Change, Status, Subject};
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
    ("figures", |it| {
        it.figures.as_ref().map(ToString::to_string).into()
    }),
];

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
            change.kernel_in_words().into(),
            (*change.file).into(),
        ];
        table.styled_row(style, &cells[..shown]);
    }
    table
}
