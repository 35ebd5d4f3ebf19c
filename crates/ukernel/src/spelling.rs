//! Suggestions for mistyped words.

/// The candidate nearest to `word`, with its edit distance, if it is near enough to be meant.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<(usize, &'a str)> {
    let word = word.to_lowercase();
    let allowed = (word.len() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&word, candidate), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
}

/// "unknown key `int`; did you mean `init`?", or the whole list where nothing is near.
pub(crate) fn unknown(what: &str, word: &str, known: &[&str]) -> String {
    let advice = match nearest(word, known.iter().copied()) {
        Some((_, meant)) => format!("did you mean `{meant}`?"),
        None => format!("known are {}", known.join(", ")),
    };
    format!("unknown {what} `{}`; {advice}", word.escape_debug())
}
