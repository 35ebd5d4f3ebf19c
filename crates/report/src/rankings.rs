//! The rankings of all families, on a screen, in a comment and as records.

use std::io::{self, Write};

use benchforge_compare::{Ranking, Standing};

use crate::csv::Field;
use crate::excerpt::{Excerpt, RESERVE};
use crate::ranking::{LEGEND, mean, tables, title};
use crate::records::{Records, Render};
use crate::screen::{BRIEF_ROWS, Screen, counted};
use crate::table::{COMMENT_ROOM, Table, markdown_text, printable};

/// One screen has room for the tables of so many families. Of more, it names each one's best.
const BRIEF_FAMILIES: usize = 3;

/// Rankings, with the room that people have for them.
#[derive(Clone, Copy, Debug)]
pub struct Rankings<'a> {
    /// A ranking for each family.
    pub rankings: &'a [Ranking<'a>],
    /// The room.
    pub screen: &'a Screen,
}

impl Rankings<'_> {
    /// Each table with its title. The last has the remarks on all.
    fn excerpts(&self) -> Vec<(String, Excerpt)> {
        let size = |it: &Ranking| (it.kernels.len() + 2) * it.shapes.len().div_ceil(8);
        let screen = self.screen.for_rows(self.rankings.iter().map(size).sum());
        let mut shown: Vec<_> = self.rankings.iter().collect();
        if screen.is_brief() && shown.iter().any(|ranking| ranking.has_rivals()) {
            shown.retain(|ranking| ranking.has_rivals());
        }
        let cells = self.rankings.iter().flat_map(|ranking| {
            let cells = ranking.kernels.iter().flat_map(|kernel| &kernel.cells);
            cells.map(move |cell| (ranking, cell))
        });
        let failures =
            (cells.clone()).filter_map(|(of, it)| Some((of.case_name(it), it.failure()?)));
        let skips = cells
            .clone()
            .filter_map(|(ranking, cell)| match cell.standing {
                Standing::Skipped(reason) => Some((ranking.case_name(cell), reason)),
                _ => None,
            });
        let mut remarks = screen.by_cause("Failed", failures);
        remarks.extend(screen.by_cause("Skipped", skips));

        let mut titled = Vec::new();
        if screen.is_brief() && shown.len() > BRIEF_FAMILIES {
            shown.truncate(2 * BRIEF_ROWS);
            titled.push((String::new(), overview(&shown)));
            let count = counted(self.rankings.len(), "table");
            remarks.push(format!("Each row names the best kernel in one of {count}."));
            remarks.extend(screen.left_out(self.rankings.len(), "full table"));
        } else {
            let most = screen.is_brief().then(|| BRIEF_ROWS / shown.len().max(1));
            let mut hidden = cells.count();
            for ranking in shown {
                let (tables, cells) = tables(ranking, screen.width, most);
                hidden -= cells;
                titled.extend(tables.into_iter().map(|table| (title(ranking), table)));
            }
            remarks.push(LEGEND.into());
            remarks.extend(screen.left_out(hidden, "result"));
        }
        let excerpt = |(title, table)| {
            let (screen, remarks) = (screen.clone(), Vec::new());
            (
                title,
                Excerpt {
                    screen,
                    table,
                    remarks,
                },
            )
        };
        let mut excerpts: Vec<_> = titled.into_iter().map(excerpt).collect();
        if let Some((_, last)) = excerpts.last_mut() {
            last.remarks = remarks;
        }
        excerpts
    }

    pub(crate) fn write_markdown_within(
        &self,
        out: &mut dyn Write,
        room: &mut usize,
    ) -> io::Result<()> {
        for (title, excerpt) in self.excerpts() {
            let heading = format!("\n#### Ranking {}\n\n", markdown_text(&title));
            if *room <= heading.len() + RESERVE {
                return writeln!(out, "\nFurther tables do not fit in a comment.");
            }
            *room -= heading.len();
            out.write_all(heading.as_bytes())?;
            excerpt.write_markdown(out, room)?;
        }
        Ok(())
    }
}

fn overview(rankings: &[&Ranking]) -> Table {
    let mut table = Table::new(["family", "kernel", "mean", "wins", "rivals"]).align_right(2..=4);
    for ranking in rankings {
        let best = &ranking.kernels[0];
        let wins = best.cells.iter().filter(|cell| cell.is_best()).count();
        table.row([
            title(ranking),
            best.name.into(),
            mean(ranking, best),
            format!("{wins} of {}", ranking.shapes.len()),
            (ranking.kernels.len() - 1).to_string(),
        ]);
    }
    table
}

impl Render for Rankings<'_> {
    fn write_terminal(&self, out: &mut dyn Write, color: bool) -> io::Result<()> {
        for (title, excerpt) in self.excerpts() {
            if !title.is_empty() {
                excerpt.screen.say(out, &printable(&title))?;
            }
            excerpt.write_terminal(out, color)?;
            if excerpt.remarks.is_empty() {
                writeln!(out)?;
            }
        }
        Ok(())
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_markdown_within(out, &mut { COMMENT_ROOM })
    }
}

impl Records for Rankings<'_> {
    fn columns(&self) -> &'static [&'static str] {
        &[
            "family", "kernel", "rank", "geomean", "shape", "metric", "median", "unit", "ratio",
            "best", "tied", "failure",
        ]
    }

    fn records(&self, write: &mut dyn FnMut(&[Field]) -> io::Result<()>) -> io::Result<()> {
        for ranking in self.rankings {
            for (place, kernel) in (1_usize..).zip(&ranking.kernels) {
                for cell in &kernel.cells {
                    write(&[
                        ranking.family.into(),
                        kernel.name.into(),
                        place.into(),
                        kernel.mean.into(),
                        ranking.shapes[cell.shape()].into(),
                        cell.metric.map(|metric| &metric.name).into(),
                        cell.median().into(),
                        cell.metric.map(|metric| &metric.unit).into(),
                        cell.ratio().into(),
                        cell.is_best().into(),
                        cell.is_tied().into(),
                        cell.failure().into(),
                    ])?;
                }
            }
        }
        Ok(())
    }
}

/// All of the rankings, however long.
fn whole<T>(rankings: &[Ranking], show: impl FnOnce(Rankings) -> T) -> T {
    let screen = &Screen::default();
    show(Rankings { rankings, screen })
}

impl Render for Vec<Ranking<'_>> {
    fn write_terminal(&self, out: &mut dyn Write, color: bool) -> io::Result<()> {
        whole(self, |all| all.write_terminal(out, color))
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        whole(self, |all| all.write_markdown(out))
    }
}

impl Records for Vec<Ranking<'_>> {
    fn columns(&self) -> &'static [&'static str] {
        whole(self, |all| all.columns())
    }

    fn records(&self, write: &mut dyn FnMut(&[Field]) -> io::Result<()>) -> io::Result<()> {
        whole(self, |all| all.records(write))
    }
}
