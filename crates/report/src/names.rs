//! Kernels' names where there is little room for them.

/// A name of more bytes is worth shortening.
pub(crate) const SHORT: usize = 16;

/// The length of the words with which all of several names begin, if any name is long.
///
/// Without them, `xnn_f32_vtanh_ukernel__avx_u8` is `avx_u8`.
pub(crate) fn shared_start<'a>(names: impl Iterator<Item = &'a str> + Clone) -> usize {
    let mut some = names.clone();
    let (Some(first), Some(_)) = (some.next(), some.next()) else {
        return 0;
    };
    let is_long = names.clone().any(|name| name.len() > SHORT);
    let is_shared = |&end: &usize| {
        is_long && (names.clone()).all(|it| it.len() > end && it.starts_with(&first[..end]))
    };
    let ends = first.match_indices(['_', '/', ' ']).map(|(at, _)| at + 1);
    ends.take_while(is_shared).last().unwrap_or(0)
}
