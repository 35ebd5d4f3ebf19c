//! Arguments that `rocsparse-bench` takes without a word, but not as their author meant.

pub(super) const MATRIX_OPTIONS: [&str; 6] = [
    "--rocalution",
    "--rocsparseio",
    "--mtx",
    "--smtx",
    "--bsmtx",
    "--file",
];

/// What `rocsparse-bench` calls the matrix at `path`: its file's name without the last ending.
pub fn matrix_name(path: &str) -> &str {
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    file.rsplit_once('.').map_or(file, |(name, _)| name)
}

/// It copies a matrix's path, unchecked, into a field of this many bytes.
const PATH_FIELD: usize = 128;
/// And its name without folder and ending into another.
const NAME_FIELD: usize = 64;

/// A warning for each option that will go astray.
pub(super) fn doubts(args: &[String], is_sweep: bool) -> impl Iterator<Item = String> {
    let is_option = |word: &str| word.starts_with('-') && !is_negative(word);
    args.chunk_by(move |_, next| !is_option(next))
        .filter(move |words| is_option(&words[0]))
        .filter_map(move |words| doubt(&words[0], &words[1..], is_sweep))
}

fn doubt(option: &str, values: &[String], is_sweep: bool) -> Option<String> {
    let count = values.len();
    if option.contains('=') {
        Some(format!(
            "rocsparse-bench ignores {option}: write a space for the `=`"
        ))
    } else if !is_sweep && option == "--bench-o" {
        Some("without --bench-x, no result file is written".into())
    } else if !is_sweep && count > 1 {
        Some(format!(
            "without --bench-x, only the first of the {count} values of {option} is measured"
        ))
    } else if MATRIX_OPTIONS.contains(&option) {
        values.iter().find_map(|path| overflow(path))
    } else if count > 1 {
        let negative = values.iter().find(|value| is_negative(value))?;
        Some(format!(
            "not all values of {option} are measured: in a sweep {negative} counts as an option"
        ))
    } else {
        None
    }
}

fn is_negative(word: &str) -> bool {
    matches!(word.as_bytes(), [b'-', b'.' | b'0'..=b'9', ..])
}

fn overflow(path: &str) -> Option<String> {
    let name = matrix_name(path);
    let (_, field, what) = [(path, PATH_FIELD, "path"), (name, NAME_FIELD, "name")]
        .into_iter()
        .find(|(text, field, _)| text.len() >= *field)?;
    Some(format!(
        "{path} overflows rocsparse-bench's {field} bytes for a matrix's {what}"
    ))
}
