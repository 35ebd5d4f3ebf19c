//! Telling repetitions of one figure from the figures of different things, by the text around them.
//!
//! The median of three shapes would hide that one of them has halved. So matches are repetitions
//! only if their lines and headings agree in all but measurements, times of day and counters.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use benchforge_results::{Direction, convert};
use regex::Regex;

use super::pattern::Figure;

/// A whole number after one of these, or before its plural, counts repetitions.
const COUNTERS: [&str; 15] = [
    "#",
    "attempt",
    "epoch",
    "i",
    "iter",
    "iteration",
    "loop",
    "pass",
    "rep",
    "repeat",
    "repetition",
    "round",
    "run",
    "sample",
    "trial",
];
/// How many lines above a table are its heading.
const HEADING: usize = 2;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let ignored = r"\x1b\[[0-9;]*m|[0-9]+:[0-9]{2}:[0-9]{2}[.,0-9]*|0x[0-9a-fA-F]{6,}";
    let number = r"[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?";
    Regex::new(&format!(r"{ignored}|({number}|[\pL_/%]+|#)")).expect("a valid expression")
});

/// Where a pattern's matches stand in an output.
pub(super) struct Surroundings<'a> {
    text: &'a str,
    /// The numbers and units that any pattern reads, in order.
    figures: &'a [Range<usize>],
    /// For each match, in order.
    places: Vec<Place>,
}

struct Place {
    /// Its lines, or its part of a line that it shares.
    own: Range<usize>,
    value: usize,
    shares_line: bool,
    /// The nearest lines above that hold no match, from the last.
    heading: Vec<Range<usize>>,
}

impl<'a> Surroundings<'a> {
    /// Finds the lines and the heading of each match.
    pub(super) fn new(text: &'a str, figures: &'a [Range<usize>], matches: &[Figure]) -> Self {
        let mut all = Self {
            text,
            figures,
            places: Vec::new(),
        };
        let line_end = |from: usize, limit: usize| match text[..from].ends_with('\n') {
            true => Some(from),
            false => text[from..limit].find('\n').map(|at| from + at + 1),
        };
        // What also follows the last match ends each repetition, and heads none.
        let last = matches
            .last()
            .and_then(|it| line_end(it.span.end, text.len()));
        let trailers = lines(text, last.unwrap_or(text.len())..text.len());
        let trailers: HashSet<_> = trailers.map(|line| all.words(line)).collect();
        let (mut done, mut shared) = (0, false);
        for (index, Figure { span, value, .. }) in matches.iter().enumerate() {
            let start = text[done..span.start]
                .rfind('\n')
                .map_or(done, |at| done + at + 1);
            let next = matches.get(index + 1).map(|it| it.span.start);
            let end = line_end(span.end, next.unwrap_or(text.len()));
            let shares_next = end.is_none() && next.is_some();
            let is_heading = |line: &Range<usize>| {
                let words = all.words(line.clone());
                !words.is_empty() && !trailers.contains(&words)
            };
            let above = lines(text, done..start).filter(is_heading);
            let mut heading: Vec<_> = above.take(HEADING).collect();
            if let Some(earlier) = all.places.last().filter(|_| heading.is_empty()) {
                heading.clone_from(&earlier.heading);
            }
            done = end.unwrap_or(if shares_next { span.end } else { text.len() });
            let shares_line = std::mem::replace(&mut shared, shares_next) || shares_next;
            all.places.push(Place {
                own: start..if shares_line { span.end } else { done },
                value: value.start(),
                shares_line,
                heading,
            });
        }
        all
    }

    /// The texts that show two matches to be of different things, if any do.
    pub(super) fn difference(&self, one: usize, other: usize) -> Option<[&'a str; 2]> {
        let places = [&self.places[one], &self.places[other]];
        let [mut ours, mut theirs] = places.map(|it| self.tokens(it.own.start..it.value));
        if places.iter().any(|place| place.shares_line) {
            // Only the first on a line has the line's label.
            let common = ours.len().min(theirs.len());
            ours.drain(..ours.len() - common);
            theirs.drain(..theirs.len() - common);
        }
        let [our_end, their_end] = places.map(|it| self.tokens(it.value..it.own.end));
        let shown = |spans: [&Range<usize>; 2]| spans.map(|it| self.text[it.clone()].trim());
        if !are_alike(&ours, &theirs, true) || !are_alike(&our_end, &their_end, false) {
            return Some(shown(places.map(|it| &it.own)));
        }
        let mut headings = places[0].heading.iter().zip(&places[1].heading);
        let (ours, theirs) = headings.find(|&(ours, theirs)| {
            let tokens = |line: &Range<usize>| self.tokens(line.clone());
            ours != theirs && !are_alike(&tokens(ours), &tokens(theirs), false)
        })?;
        Some(shown([ours, theirs]))
    }

    /// The words and numbers of some text, but for the figures that are read.
    fn tokens(&self, span: Range<usize>) -> Vec<Token<'a>> {
        let found = TOKEN.captures_iter(&self.text[span.clone()]);
        let tokens = found.filter_map(|groups| {
            let token = groups.get(1)?;
            let (start, end) = (span.start + token.start(), span.start + token.end());
            let next = self.figures.partition_point(|figure| figure.end <= start);
            let is_read = self.figures.get(next).is_some_and(|it| it.start < end);
            (!is_read).then(|| Token {
                text: token.as_str(),
                ends_label: self.text[end..].starts_with([':', '=', '.', ')', ']', '/']),
            })
        });
        tokens.collect()
    }

    fn words(&self, span: Range<usize>) -> Vec<&'a str> {
        let tokens = self.tokens(span).into_iter();
        (tokens.filter(|it| !it.is_number()).map(|it| it.text)).collect()
    }
}

/// The lines of a part of a text, from the last.
fn lines(text: &str, span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut end = span.end;
    text[span].split_inclusive('\n').rev().map(move |line| {
        end -= line.len();
        end..end + line.len()
    })
}

struct Token<'a> {
    text: &'a str,
    ends_label: bool,
}

impl Token<'_> {
    fn is_number(&self) -> bool {
        self.text
            .starts_with(|letter: char| letter.is_ascii_digit())
    }

    /// pandas prints the whole numbers that label a row as `1024.0`.
    fn whole(&self, is_label: bool) -> Option<u64> {
        let digits = self.text.strip_suffix(".0").filter(|_| is_label);
        digits.unwrap_or(self.text).parse().ok()
    }

    fn counts(&self) -> bool {
        let word = self.text.to_lowercase();
        COUNTERS.contains(
            &word
                .strip_suffix('s')
                .filter(|_| word != "pass")
                .unwrap_or(&word),
        )
    }

    /// Whether it is the unit of a time or a rate.
    fn measures(&self) -> bool {
        Direction::of("", self.text) != Direction::Unknown
    }
}

fn are_alike(ours: &[Token], theirs: &[Token], is_label: bool) -> bool {
    let is_alike = |(at, (one, other)): (usize, (&Token, &Token))| {
        if one.text == other.text {
            return true;
        } else if !one.is_number() || !other.is_number() {
            return convert(1.0, one.text, other.text).is_some() && one.measures();
        }
        let (Some(first), Some(second)) = (one.whole(is_label), other.whole(is_label)) else {
            return true;
        };
        let is_next = second.checked_sub(first) == Some(1);
        let before = ours[..at].last();
        before.map_or(is_next && one.ends_label, |word| {
            word.counts()
                || (word.measures() && word.ends_label)
                || (is_next && word.text.eq_ignore_ascii_case("step"))
        }) || (ours.get(at + 1)).is_some_and(|word| word.measures() || word.counts())
    };
    ours.len() == theirs.len() && ours.iter().zip(theirs).enumerate().all(is_alike)
}
