//! A `--benchmark_filter` that matches exactly some names.

/// A POSIX extended expression in which names share their prefixes: the program tries it on every
/// name that it has, and a flat list of alternatives would take it longer than the measuring.
pub(super) fn exactly(mut names: Vec<&str>) -> String {
    names.sort_unstable();
    names.dedup();
    let mut filter = String::from("^");
    write_tree(&names, &mut filter);
    filter
}

fn write_tree(names: &[&str], filter: &mut String) {
    let (first, last) = (names[0], names[names.len() - 1]);
    let shared: usize = first
        .chars()
        .zip(last.chars())
        .take_while(|(a, b)| a == b)
        .map(|(a, _)| a.len_utf8())
        .sum();
    for letter in first[..shared].chars() {
        // Escaping any other letter is undefined, and some libraries refuse it.
        filter.extend(r".[\()*+?{|^$".contains(letter).then_some('\\'));
        filter.push(letter);
    }
    if names.len() == 1 {
        return filter.push('$');
    }
    let tails: Vec<_> = names.iter().map(|name| &name[shared..]).collect();
    for (index, branch) in tails
        .chunk_by(|a, b| a.chars().next() == b.chars().next())
        .enumerate()
    {
        filter.push(if index == 0 { '(' } else { '|' });
        write_tree(branch, filter);
    }
    filter.push(')');
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn prefixes_are_shared() {
        assert_eq!(
            exactly(vec!["f<a*>/8", "f<a*>/80", "g"]),
            r"^(f<a\*>/8($|0$)|g$)"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_matches_the_names_and_no_other(all in prop::collection::vec(r"[ab/é.*(|$\\\[]{1,4}", 2..12)) {
            let chosen = &all[..all.len() / 2];
            let filter = regex::Regex::new(&exactly(chosen.iter().map(String::as_str).collect())).unwrap();
            for name in &all {
                prop_assert_eq!(filter.is_match(name), chosen.contains(name));
            }
        }
    }
}
