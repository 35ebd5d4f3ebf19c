//! The order in which cases are shown, whatever order they were measured in.

use std::cmp::Ordering;

use benchforge_results::{Case, Results};
use rayon::prelude::*;

/// Orders text as people do, with `n:8` before `n:16`.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let shared = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (a_rest, b_rest) = (&a[shared..], &b[shared..]);
    let (a_digits, b_digits) = (digits(a_rest), digits(b_rest));
    let in_number = a[..shared].last().is_some_and(u8::is_ascii_digit);
    if in_number || a_digits.min(b_digits) > 0 {
        a_digits.cmp(&b_digits).then_with(|| a_rest.cmp(b_rest))
    } else {
        a_rest.cmp(b_rest)
    }
}

/// The cases in the natural order of their names, each with its index in [`Results::cases`].
pub fn sorted_cases(results: &Results) -> impl Iterator<Item = (usize, &str, &Case)> {
    let mut names: Vec<_> = results
        .cases
        .keys()
        .map(String::as_str)
        .zip(0_u32..)
        .collect();
    names.par_sort_unstable_by(|a, b| natural_order(a.0, b.0));
    let order: Vec<_> = names.iter().map(|&(_, index)| index).collect();
    order.into_iter().map(|index| {
        let (name, case) = case_at(results, index);
        (index as usize, name, case)
    })
}

pub(crate) fn case_at(results: &Results, index: u32) -> (&str, &Case) {
    let (name, case) = (results.cases.get_index(index as usize)).expect("the index of a case");
    (name, case)
}
