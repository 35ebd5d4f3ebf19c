//! A comparison as text and as records.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use benchforge_compare::{Comparison, Conclusion, Finding, Sample, Trouble, Verdict};

use crate::excerpt::Excerpt;
use crate::finding::{COLUMNS, DERIVED, cells, typical};
use crate::number::{exact_percent, or_blank, percent};
use crate::screen::{BRIEF_ROWS, Screen, listed};
use crate::table::COMMENT_ROOM;
use crate::{Field, Records, Render, Table, markdown_text, printable};

/// A longer table may scroll away, so it ends with the rows that matter.
const SCREEN_ROWS: usize = 24;
/// Beyond a brief table, so many cases of each verdict are still named.
const BRIEF_NAMES: usize = 10;

fn table<'a>(comparison: &Comparison, findings: impl Iterator<Item = &'a Finding<'a>>) -> Table {
    let mut table = Table::new(COLUMNS).align_right(3..=7);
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
pub(crate) fn by_urgency<'a>(comparison: &'a Comparison) -> Vec<&'a Finding<'a>> {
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

/// How to read the rows of these findings.
pub(crate) fn legend(comparison: &Comparison, shown: &[&Finding]) -> String {
    let threshold = exact_percent(comparison.threshold);
    let mut legend = format!("A positive change is worse. The threshold is {threshold}.");
    if shown.iter().any(|it| it.threshold != comparison.threshold) {
        legend += " Some cases have their own.";
    }
    if shown.iter().any(|finding| typical(finding).1) {
        legend += &format!(
            " {DERIVED} marks the baseline moved by the change, where noise puts the median elsewhere."
        );
    }
    legend
}

/// The changes of the whole run, each with what it is.
pub(crate) fn totals(comparison: &Comparison) -> Vec<(String, f64)> {
    let variants = &comparison.results.variants;
    let means = (1..variants.len()).filter_map(|variant| {
        let (change, cases) = comparison.mean_change(variant).filter(|it| it.1 > 1)?;
        let whose = or_blank((variants.len() > 2).then_some(variant), |at| {
            format!(", {}", variants[at])
        });
        Some((format!("Geometric mean of {cases} cases{whose}"), change))
    });
    let weighted = comparison.call_weighted_change();
    means
        .chain(weighted.map(|change| ("Call-weighted change".into(), change)))
        .collect()
}

/// The findings that get a row, by urgency, and sentences on what has none.
fn choose<'a>(comparison: &'a Comparison, screen: &Screen) -> (Vec<&'a Finding<'a>>, Vec<String>) {
    let mut shown = by_urgency(comparison);
    let mut remarks = Vec::new();
    if screen.is_brief() {
        // Of the open cases, those that are shown to be no worse need no attention.
        shown.retain(|it| match it.verdict {
            Verdict::Unconfirmed | Verdict::Inconclusive => {
                it.is_suspect()
                    || it
                        .change
                        .is_some_and(|change| change.value.abs() > it.threshold)
            }
            verdict => verdict != Verdict::Unchanged,
        });
        shown.sort_by_key(|it| it.verdict > Verdict::Missing && !it.is_suspect());
        let rest = shown.split_off(shown.len().min(BRIEF_ROWS));
        remarks = name_the_rest(comparison, screen, &rest);
    }
    let left_out: HashSet<_> = comparison.left_out.iter().collect();
    if !left_out.is_empty() {
        let skips = Trouble::all(comparison.results).into_iter();
        let skips = skips.filter(|it| left_out.contains(&it.case));
        remarks.extend(screen.by_cause("Skipped", skips.map(|it| (it.case, it.cause))));
    }
    remarks.extend(screen.left_out(comparison.findings.len() - shown.len(), "row"));
    (shown, remarks)
}

/// Names the findings that fail the gate, and for which the table has no room.
fn name_the_rest(comparison: &Comparison, screen: &Screen, rest: &[&Finding]) -> Vec<String> {
    let named = |lead: &str, is_wanted: fn(&Finding) -> bool, most| {
        let name = |it: &&Finding| {
            let change = or_blank(it.change, |change| format!(" {}", percent(change.value)));
            format!("{}{change}", it.case)
        };
        let names: Vec<_> = rest.iter().filter(|it| is_wanted(it)).map(name).collect();
        (!names.is_empty()).then(|| format!("Also {lead}: {}", listed(&names, most)))
    };
    // If doubt alone decides, the reader needs every case that it is about.
    let open = match comparison.conclusion() {
        Conclusion::Unconfirmed => usize::MAX,
        _ => BRIEF_NAMES,
    };
    let cause = |it: &Finding| {
        it.remark
            .map_or("no cause is known".into(), |why| why.to_string())
    };
    let with = |verdict| rest.iter().filter(move |it| it.verdict == verdict);
    let mut remarks = Vec::from_iter(named(
        "regressed",
        |it| it.verdict == Verdict::Regressed,
        BRIEF_NAMES,
    ));
    remarks.extend(screen.by_cause(
        "Also failed",
        with(Verdict::Failed).map(|it| (it.case, cause(it))),
    ));
    let lack = |it: &Finding| {
        it.remark
            .map_or("the candidate lacks it".into(), |why| why.to_string())
    };
    remarks.extend(screen.by_cause(
        "Also missing",
        with(Verdict::Missing).map(|it| (it.case, lack(it))),
    ));
    remarks.extend(named("open", |it| it.is_suspect(), open));
    remarks
}

/// Which variant is which, as pairs of a role and a name.
pub(crate) fn roles<'a>(comparison: &Comparison<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    let roles = ["Baseline"]
        .into_iter()
        .chain(std::iter::repeat("Candidate"));
    roles.zip(comparison.results.variants.iter().map(String::as_str))
}

pub(crate) fn write_terminal(
    comparison: &Comparison,
    screen: &Screen,
    out: &mut dyn Write,
    color: bool,
) -> io::Result<()> {
    let screen = screen.for_rows(comparison.findings.len().max(comparison.left_out.len()));
    for (role, name) in roles(comparison) {
        screen.say(
            out,
            &format!("{:<11}{}", format!("{role}:"), printable(name)),
        )?;
    }
    writeln!(out)?;
    let (mut shown, mut remarks) = choose(comparison, &screen);
    if !screen.is_brief() {
        shown = comparison.findings.iter().collect();
    }
    if shown.len() > SCREEN_ROWS {
        shown.sort_by_key(|finding| Reverse(urgency(finding)));
    }
    remarks.extend((!comparison.findings.is_empty()).then(|| legend(comparison, &shown)));
    let totals = totals(comparison).into_iter();
    remarks.extend(totals.map(|(what, change)| format!("{what}: {}", percent(change))));
    let table = table(comparison, shown.into_iter());
    let excerpt = Excerpt {
        screen,
        table,
        remarks,
    };
    excerpt.write_terminal(out, color)?;
    let bold = if color {
        Style::new().bold()
    } else {
        Style::new()
    };
    let (headline, tally) = (headline(comparison), tally(comparison));
    (excerpt.screen).say(out, &format!("{bold}{headline}:{bold:#} {tally}."))
}

pub(crate) fn write_markdown(
    comparison: &Comparison,
    screen: &Screen,
    out: &mut dyn Write,
) -> io::Result<()> {
    let screen = screen.for_rows(comparison.findings.len().max(comparison.left_out.len()));
    let (shown, remarks) = choose(comparison, &screen);
    let (headline, tally) = (headline(comparison), tally(comparison));
    let legend = markdown_text(&legend(comparison, &shown));
    writeln!(out, "### {headline}\n\n{tally}. {legend}\n")?;
    // With several candidates, the table names them.
    let named = if comparison.results.variants.len() > 2 {
        1
    } else {
        2
    };
    let roles = roles(comparison).take(named);
    let roles = roles.map(|(role, name)| format!("- {role}: {}", markdown_text(name)));
    let totals = totals(comparison).into_iter().take(BRIEF_ROWS);
    let totals =
        totals.map(|(what, change)| format!("- {}: **{}**", markdown_text(&what), percent(change)));
    let mut room = COMMENT_ROOM;
    for line in roles.chain(totals) {
        room = room.saturating_sub(line.len());
        writeln!(out, "{line}")?;
    }
    let (notable, unchanged) =
        shown.split_at(shown.partition_point(|it| it.verdict != Verdict::Unchanged));
    if !notable.is_empty() {
        writeln!(out)?;
    }
    let excerpt = Excerpt {
        screen,
        table: table(comparison, notable.iter().copied()),
        remarks,
    };
    excerpt.write_markdown(out, &mut room)?;
    if !unchanged.is_empty() {
        let count = unchanged.len();
        writeln!(out, "\n<details><summary>{count} unchanged</summary>\n")?;
        table(comparison, unchanged.iter().copied()).write_markdown_within(out, &mut room)?;
        writeln!(out, "\n</details>")?;
    }
    Ok(())
}

impl Render for Comparison<'_> {
    fn write_terminal(&self, out: &mut dyn Write, color: bool) -> io::Result<()> {
        write_terminal(self, &Screen::default(), out, color)
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        write_markdown(self, &Screen::default(), out)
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
