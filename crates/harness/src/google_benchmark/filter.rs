//! A `--benchmark_filter` that matches exactly some names.

use indexmap::IndexMap;

/// A POSIX extended expression in which names share their prefixes: the program tries it on every
/// name that it has, and a flat list of alternatives would take it longer than the measuring.
/// Given `all` names, sorted and distinct, it stops wherever a prefix leaves only chosen ones.
pub(super) fn exactly(mut names: Vec<&str>, all: Option<&[String]>) -> String {
    names.sort_unstable();
    names.dedup();
    let mut filter = String::from("^");
    write_tree(&names, all, 0, &mut filter);
    filter
}

/// The first `done` bytes of `names`, and of all that is left of `all`, are in the filter.
fn write_tree(names: &[&str], mut all: Option<&[String]>, mut done: usize, filter: &mut String) {
    let (first, last) = (names[0], names[names.len() - 1]);
    let next = |name: &str, done: usize| name[done..].chars().next();
    while all.is_none_or(|all| all.len() > names.len()) {
        let Some(letter) = next(first, done).filter(|&it| Some(it) == next(last, done)) else {
            if names.len() == 1 {
                return filter.push('$');
            }
            let branches = names.chunk_by(|a, b| next(a, done) == next(b, done));
            return write_choice(branches, all, done, filter);
        };
        // Escaping any other letter is undefined, and some libraries refuse it.
        filter.extend(r".[\()*+?{|^$".contains(letter).then_some('\\'));
        filter.push(letter);
        all = all.map(|all| {
            let start = all.partition_point(|name| next(name, done) < Some(letter));
            &all[start..all.partition_point(|name| next(name, done) <= Some(letter))]
        });
        done += letter.len_utf8();
    }
}

/// Branches that differ only in a first letter or digit become one, as `[0-9]` would have them.
/// `std::regex` takes time for the whole expression on every name, however soon that fails.
fn write_choice<'a>(
    branches: impl Iterator<Item = &'a [&'a str]>,
    all: Option<&[String]>,
    done: usize,
    filter: &mut String,
) {
    let mut letters_by_rest: IndexMap<_, String> = IndexMap::new();
    for branch in branches {
        let mut text = String::new();
        write_tree(branch, all, done, &mut text);
        let is_plain = text.starts_with(|letter: char| letter.is_ascii_alphanumeric());
        let rest = text.split_off(is_plain.into());
        letters_by_rest
            .entry((is_plain, rest))
            .or_default()
            .push_str(&text);
    }
    let choices = letters_by_rest
        .iter()
        .map(|((_, rest), letters)| match letters.len() {
            0 | 1 => format!("{letters}{rest}"),
            _ => format!("[{letters}]{rest}"),
        });
    filter.extend(["(", &Vec::from_iter(choices).join("|"), ")"]);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn prefixes_are_shared() {
        assert_eq!(
            exactly(vec!["f<a*>/8", "f<a*>/80", "g"], None),
            r"^(f<a\*>/8($|0$)|g$)"
        );
        let all = ["f/10/x", "f/11/x", "f/20/x", "f/21/x"].map(String::from);
        assert_eq!(
            exactly(vec!["f/10/x", "f/11/x", "f/21/x"], Some(&all)),
            "^f/(1|21)"
        );
    }

    #[test]
    fn a_range_of_numbers_takes_few_letters() {
        let names: Vec<_> = (1..=6250).map(|size| format!("f/{size}")).collect();
        let filter = exactly(names.iter().map(String::as_str).collect(), None);
        assert!(filter.len() < 400, "{filter}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_matches_the_names_and_no_other(all in prop::collection::vec(r"[ab/é.*(|$\\\[]{1,4}", 2..12)) {
            let chosen = &all[..all.len() / 2];
            let sorted = Vec::from_iter(std::collections::BTreeSet::from_iter(all.clone()));
            for known in [None, Some(&sorted[..])] {
                let filter = exactly(chosen.iter().map(String::as_str).collect(), known);
                let filter = regex::Regex::new(&filter).unwrap();
                for name in &all {
                    prop_assert_eq!(filter.is_match(name), chosen.contains(name));
                }
            }
        }
    }
}
