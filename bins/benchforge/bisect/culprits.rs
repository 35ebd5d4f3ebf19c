//! What `bisect` found, for people and for programs.

use std::io::{self, Write};

use benchforge_report::{Field, Records, Render, Table, markdown_text, percent, printable};
use benchforge_revisions::Commit;
use benchforge_revisions::search::{Finding, Kind, Suspect};

pub struct Culprits<'a> {
    pub commits: &'a [Commit],
    pub suspects: &'a [Suspect],
    pub findings: &'a [Finding],
    /// The closing sentence.
    pub headline: String,
}

impl Culprits<'_> {
    fn culprit(&self, finding: &Finding) -> Option<&Commit> {
        (finding.kind == Kind::Culprit).then(|| &self.commits[finding.revisions[0]])
    }

    /// Why no single commit is blamed.
    fn note(finding: &Finding) -> Option<String> {
        let count = finding.revisions.len();
        Some(match finding.kind {
            Kind::Culprit => return None,
            Kind::Untestable => {
                format!("one of {count} commits, of which only the last can be measured")
            }
            Kind::Slight => "most of the slowdown, but within the threshold".into(),
            Kind::Gradual => format!("small steps over {count} commits"),
            _ if count == 1 => "not confirmed".into(),
            _ => format!("not confirmed, somewhere in {count} commits"),
        })
    }

    fn table(&self) -> Table {
        let columns = [
            "case",
            "metric",
            "change",
            "90% interval",
            "commit",
            "subject",
        ];
        let mut table = Table::new(columns).align_right([2, 3]);
        for finding in self.findings {
            let (suspect, change) = (&self.suspects[finding.suspect], finding.change);
            let short =
                |revision: Option<&usize>| revision.map_or("", |&it| self.commits[it].short());
            let commits = match (
                short(finding.revisions.first()),
                short(finding.revisions.last()),
            ) {
                (first, last) if first == last => first.into(),
                (first, last) => format!("{first} to {last}"),
            };
            let subject = self.culprit(finding).map(|commit| commit.subject.clone());
            table.row([
                suspect.case.clone(),
                suspect.metric.clone(),
                percent(change.value),
                format!("{} to {}", percent(change.low), percent(change.high)),
                commits,
                subject.unwrap_or_else(|| format!("({})", Self::note(finding).unwrap_or_default())),
            ]);
        }
        table
    }
}

impl Render for Culprits<'_> {
    fn write_terminal(&self, out: &mut dyn Write, color: bool) -> io::Result<()> {
        if !self.findings.is_empty() {
            self.table().write_terminal(out, color)?;
        }
        writeln!(out, "{}", printable(&self.headline))
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "### {}", markdown_text(&self.headline))?;
        if !self.findings.is_empty() {
            writeln!(out)?;
            self.table().write_markdown(out)?;
        }
        Ok(())
    }
}

impl Records for Culprits<'_> {
    fn columns(&self) -> &'static [&'static str] {
        &[
            "case",
            "metric",
            "commit",
            "subject",
            "change",
            "low",
            "high",
            "candidates",
            "note",
        ]
    }

    fn records(&self, write: &mut dyn FnMut(&[Field]) -> io::Result<()>) -> io::Result<()> {
        self.findings.iter().try_for_each(|finding| {
            let (suspect, culprit) = (&self.suspects[finding.suspect], self.culprit(finding));
            let hashes: Vec<_> =
                (finding.revisions.iter().map(|&it| &*self.commits[it].hash)).collect();
            write(&[
                (&suspect.case).into(),
                (&suspect.metric).into(),
                culprit.map(|commit| &commit.hash).into(),
                culprit.map(|commit| &commit.subject).into(),
                finding.change.value.into(),
                finding.change.low.into(),
                finding.change.high.into(),
                culprit.map_or(Field::Words(&hashes), |_| Field::Empty),
                Self::note(finding).into(),
            ])
        })
    }
}
