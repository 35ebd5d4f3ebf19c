//! Which of the names that are gone became which of those that came.

use std::borrow::Cow;
use std::hash::Hash;
use std::str::FromStr;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::signature::Signature;
use crate::{Error, demangle};

/// Lists of arguments that are longer than this are not searched for the place of new ones.
const MAX_ITEMS: usize = 256;

/// A rule for old names, parsed from `REGEX=REPLACEMENT`. `${1}` stands for the first group.
#[derive(Clone, Debug)]
pub struct Rename {
    pattern: Regex,
    replacement: String,
}

impl FromStr for Rename {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (pattern, replacement) = text
            .rsplit_once('=')
            .ok_or_else(|| Error::Rename("there is no `=`".into()))?;
        let pattern = Regex::new(pattern).map_err(|error| Error::Rename(error.into()))?;
        Ok(Self {
            pattern,
            replacement: replacement.to_owned(),
        })
    }
}

impl std::fmt::Display for Rename {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}={}", self.pattern, self.replacement)
    }
}

/// Indices into the names that are gone, and into those that came.
type Sides = [Vec<usize>; 2];

/// Pairs names of one target. A name that could be paired in two ways is not paired at all.
pub struct Matcher<'a> {
    rules: &'a [Rename],
    /// Whether each rule has helped to make a pair.
    pub used: Vec<bool>,
}

impl<'a> Matcher<'a> {
    pub fn new(rules: &'a [Rename]) -> Self {
        Self {
            rules,
            used: vec![false; rules.len()],
        }
    }

    /// `kept` are the names on both sides.
    pub fn pair(&mut self, gone: &[&str], come: &[&str], kept: &[&str]) -> Vec<[usize; 2]> {
        let stored = Vec::from_iter(gone.iter().map(|&name| self.rewrite(name.into())));
        let demangled = Vec::from_iter(gone.iter().map(|name| self.rewrite(demangle(name))));
        let come_demangled = Vec::from_iter(come.iter().map(|name| demangle(name)));
        let as_stored = [
            Vec::from_iter(stored.iter().map(|it| &*it.0)),
            come.to_vec(),
        ];
        let as_read: [Vec<&str>; 2] = [
            demangled.iter().map(|(name, _)| &**name).collect(),
            come_demangled.iter().map(|name| &**name).collect(),
        ];
        let signatures = (as_read.each_ref())
            .map(|side| Vec::from_iter(side.iter().copied().map(Signature::parse)));
        let kept = Vec::from_iter(kept.iter().map(|name| demangle(name)));
        let overloads: FxHashSet<_> = kept
            .iter()
            .map(|name| Signature::parse(name))
            .map(|kept| (kept.name, kept.arguments))
            .collect();
        let instance = |side: usize, index: usize| {
            let signature: &Signature = &signatures[side][index];
            (signature.name, signature.arguments.clone())
        };

        let mut open = Open {
            sides: [gone.len(), come.len()].map(|count| (0..count).collect()),
            pairs: Vec::new(),
        };
        open.settle(|side, index| as_stored[side][index], alone);
        open.settle(|side, index| as_read[side][index], alone);
        // Any parameters may change, unless there are overloads, which differ in nothing else.
        open.settle(instance, |sides| match alone(sides)[..] {
            [pair] if !overloads.contains(&instance(0, pair[0])) => vec![pair],
            _ => by_insertion(sides, |side, index| &signatures[side][index].parameters),
        });
        open.settle(
            |side, index| signatures[side][index].name,
            |sides| by_insertion(sides, |side, index| &signatures[side][index].arguments),
        );
        for &[old, _] in &open.pairs {
            for &rule in stored[old].1.iter().chain(&demangled[old].1) {
                self.used[rule] = true;
            }
        }
        open.pairs
    }

    /// The name after every rule in turn, and the rules that changed it.
    fn rewrite<'n>(&self, mut name: Cow<'n, str>) -> (Cow<'n, str>, Vec<usize>) {
        let mut applied = Vec::new();
        for (index, rule) in self.rules.iter().enumerate() {
            if let Cow::Owned(changed) = rule.pattern.replace(&name, &rule.replacement) {
                name = changed.into();
                applied.push(index);
            }
        }
        (name, applied)
    }
}

struct Open {
    sides: Sides,
    pairs: Vec<[usize; 2]>,
}

impl Open {
    /// Lets `pair` choose among the open names of each key.
    fn settle<K: Hash + Eq>(
        &mut self,
        key: impl Fn(usize, usize) -> K,
        pair: impl Fn(&Sides) -> Vec<[usize; 2]>,
    ) {
        let found = Vec::from_iter(groups(&self.sides, key).iter().flat_map(pair));
        for (side, open) in self.sides.iter_mut().enumerate() {
            let settled: FxHashSet<_> = found.iter().map(|pair| pair[side]).collect();
            open.retain(|index| !settled.contains(index));
        }
        self.pairs.extend(found);
    }
}

/// The names of each key that both sides have.
fn groups<K: Hash + Eq>(sides: &Sides, key: impl Fn(usize, usize) -> K) -> Vec<Sides> {
    let mut groups: FxHashMap<K, Sides> = FxHashMap::default();
    for (side, indices) in sides.iter().enumerate() {
        for &index in indices {
            groups.entry(key(side, index)).or_default()[side].push(index);
        }
    }
    groups
        .into_values()
        .filter(|[old, new]| !old.is_empty() && !new.is_empty())
        .collect()
}

fn alone([old, new]: &Sides) -> Vec<[usize; 2]> {
    match (&old[..], &new[..]) {
        (&[old], &[new]) => vec![[old, new]],
        _ => Vec::new(),
    }
}

/// Pairs lists that are equal but for a run of items that one side has gained, at the same place in all.
fn by_insertion<'a>(
    sides: &Sides,
    list: impl Fn(usize, usize) -> &'a Vec<&'a str>,
) -> Vec<[usize; 2]> {
    let [old, new] = [0, 1].map(|side| {
        sides[side]
            .iter()
            .map(|&index| list(side, index).len())
            .min()
            .unwrap_or(0)
    });
    if old == new || old.max(new) > MAX_ITEMS {
        return Vec::new();
    }
    let longer = usize::from(new > old);
    let at_place = |place: usize| {
        let without_run = |side, index| {
            let run = if side == longer { old.abs_diff(new) } else { 0 };
            (
                &list(side, index)[..place],
                &list(side, index)[place + run..],
            )
        };
        groups(sides, without_run)
    };
    // The right place explains the most of the shorter lists. Where several do, they must agree.
    let places = Vec::from_iter((0..=old.min(new)).map(at_place));
    let explained = |groups: &Vec<Sides>| {
        groups
            .iter()
            .map(|group| group[1 - longer].len())
            .sum::<usize>()
    };
    let most = places.iter().map(explained).max();
    let best = places
        .iter()
        .filter(|groups| Some(explained(groups)) == most);
    let pairs = best.map(|groups| FxHashSet::from_iter(groups.iter().flat_map(alone)));
    pairs
        .reduce(|agreed, pairs| &agreed & &pairs)
        .into_iter()
        .flatten()
        .collect()
}
