//! The words and numbers on a chart.

use benchforge_compare::Scaling;
use benchforge_results::Direction;

use crate::names::shared_start;
use crate::number::quantity;
use crate::screen::listed;
use crate::table::printable;

/// The letters that fit in the legend.
const NAME_LENGTH: usize = 32;
/// More changes of the winner are only counted.
pub(super) const MAX_LEADS: usize = 8;

pub(super) fn title(scaling: &Scaling) -> String {
    let title = format!("{} {}", scaling.family, scaling.setting);
    match title.trim() {
        "" => format!(
            "{} by {}",
            printable(scaling.measure),
            printable(&scaling.size)
        ),
        title => shortened(title, 90),
    }
}

pub(super) fn axis(name: &str, is_log: bool, direction: Option<Direction>) -> String {
    let better = direction.map(|direction| format!(", {direction} is better"));
    let scale = if is_log { " (log scale)" } else { "" };
    format!(
        "{}{}{scale}",
        shortened(name, 60),
        better.unwrap_or_default()
    )
}

pub(super) fn size(size: f64) -> String {
    match size.abs() {
        ..1e7 => format!("{}", (size * 1e9).round() / 1e9),
        _ => format!("{size:.2e}"),
    }
}

/// A round value without the zeros that would give it four digits.
pub(super) fn value(value: f64, unit: &str) -> String {
    let text = quantity(value, unit);
    let (number, unit) = text.split_once(' ').unwrap_or((&text, ""));
    let number = match number.contains('.') && !number.contains('e') {
        true => number.trim_end_matches('0').trim_end_matches('.'),
        false => number,
    };
    printable(format!("{number} {unit}").trim()).into()
}

/// The name of each line. Long names lose the words with which all begin.
pub(super) fn names(scaling: &Scaling) -> Vec<String> {
    let names = || scaling.lines.iter().map(|line| line.name);
    let shared = shared_start(names());
    (names().map(|name| shortened(&name[shared..], NAME_LENGTH))).collect()
}

/// Who wins where, such as `Best by rows: sse from 8, avx from 1024.`
pub(super) fn leads(scaling: &Scaling, names: &[String]) -> String {
    match &scaling.leads[..] {
        [] => String::new(),
        [only] => format!("Best at every size: {}.", names[only.line]),
        leads => {
            let leads =
                (leads.iter()).map(|it| format!("{} from {}", names[it.line], size(it.from)));
            let leads = listed(&Vec::from_iter(leads), MAX_LEADS);
            format!("Best by {}: {leads}.", shortened(&scaling.size, 30))
        }
    }
}

fn shortened(text: &str, length: usize) -> String {
    let letters: Vec<_> = printable(text).chars().collect();
    if letters.len() <= length {
        return letters.into_iter().collect();
    }
    let (start, end) = (
        &letters[..length / 3],
        &letters[letters.len() - length * 2 / 3..],
    );
    start.iter().chain(&['…']).chain(end).collect()
}
