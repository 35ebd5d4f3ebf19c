//! From an entry of `cmdlines` to arguments: words, variables, wildcards.

use super::ErrorKind;
use super::wildcard::Word;

/// The variable that stands for the folder of sparse matrices.
pub const DATA_DIR: &str = "ROCSPARSE_BENCH_DATA_DIR";

const MATRIX_OPTIONS: [&str; 6] = [
    "--rocalution",
    "--rocsparseio",
    "--mtx",
    "--smtx",
    "--bsmtx",
    "--file",
];
const OUTPUT_OPTIONS: [&str; 2] = ["--bench-o", "--memstat-report"];
/// `rocsparse-bench` copies a matrix's path, unchecked, into a field of this many bytes.
const PATH_FIELD: usize = 128;

/// What the variables of a case file stand for. Neither value is split or taken as a pattern.
#[derive(Clone, Debug)]
pub struct Variables {
    /// `$dev` and `${dev}`.
    pub device: String,
    /// `${ROCSPARSE_BENCH_DATA_DIR}`, which only the commands that use it need.
    pub data_dir: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Variable {
    Device,
    DataDir,
}

/// Cuts `text` into variables and the text between them.
fn pieces(mut text: &str) -> impl Iterator<Item = (&str, Option<Variable>)> {
    std::iter::from_fn(move || {
        let (length, variable) = variable_at(text).map_or_else(
            || {
                let mut dollars = text.match_indices('$').map(|(at, _)| at);
                (
                    dollars
                        .find(|&at| variable_at(&text[at..]).is_some())
                        .unwrap_or(text.len()),
                    None,
                )
            },
            |(length, variable)| (length, Some(variable)),
        );
        let piece;
        (piece, text) = text.split_at(length);
        (!piece.is_empty()).then_some((piece, variable))
    })
}

/// The variable that `text` starts with, and its length. A name ends as it does in a shell.
fn variable_at(text: &str) -> Option<(usize, Variable)> {
    let after_dollar = text.strip_prefix('$')?;
    let braced = |name| {
        after_dollar
            .strip_prefix('{')?
            .strip_prefix(name)?
            .strip_prefix('}')
    };
    let bare = after_dollar
        .strip_prefix("dev")
        .filter(|rest| !rest.starts_with(in_name));
    let (rest, variable) = match bare.or_else(|| braced("dev")) {
        Some(rest) => (rest, Variable::Device),
        None => (braced(DATA_DIR)?, Variable::DataDir),
    };
    Some((text.len() - rest.len(), variable))
}

fn in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

pub(super) fn with_device(entry: &str, device: &str) -> String {
    pieces(entry)
        .map(|(text, variable)| {
            if variable == Some(Variable::Device) {
                device
            } else {
                text
            }
        })
        .collect()
}

pub(super) fn arguments(
    entry: &str,
    variables: &Variables,
    warnings: &mut Vec<String>,
) -> Result<Vec<String>, Vec<ErrorKind>> {
    let data_dir = variables
        .data_dir
        .as_deref()
        .filter(|folder| !folder.is_empty());
    let (mut args, mut faults) = (Vec::new(), Vec::new());
    let mut option = "";
    for written in entry.split(' ').filter(|word| !word.is_empty()) {
        if written.starts_with('-') {
            option = written;
        }
        let mut word = Word::default();
        let mut in_data_dir = false;
        for (text, variable) in pieces(written) {
            match variable {
                Some(Variable::Device) => word.push_literal(&variables.device),
                Some(Variable::DataDir) => {
                    word.push_literal(data_dir.ok_or_else(|| vec![ErrorKind::NoDataDir])?);
                    in_data_dir = true;
                }
                None => {
                    word.push_pattern(text);
                    warnings.extend(doubt(text).map(|doubt| format!("{written:?} {doubt}")));
                }
            }
        }
        let is_matrix = MATRIX_OPTIONS.contains(&option);
        let first = args.len();
        if OUTPUT_OPTIONS.contains(&option) || !(in_data_dir || word.has_wildcard()) {
            args.push(word.into_text());
        } else {
            match word.matches() {
                Ok(matches) if !matches.is_empty() => args.extend(matches),
                Ok(_) if in_data_dir || is_matrix => {
                    faults.push(ErrorKind::NoMatch(word.into_text()));
                }
                Ok(_) => {
                    warnings.push(format!(
                        "{written:?} matches no file, and is passed as it is"
                    ));
                    args.push(word.into_text());
                }
                Err(fault) => faults.push(fault),
            }
        }
        if is_matrix && let Some(path) = args[first..].iter().find(|path| path.len() >= PATH_FIELD)
        {
            warnings.push(format!(
                "{path} overflows rocsparse-bench's {PATH_FIELD} bytes for a path"
            ));
        }
    }
    args.retain(|arg| !arg.is_empty());
    if faults.is_empty() {
        Ok(args)
    } else {
        Err(faults)
    }
}

/// `rocsparse-bench` ignores words that it does not know, so such slips would go unnoticed.
fn doubt(text: &str) -> Option<&'static str> {
    let opens_name = |rest: &str| rest.starts_with(|next| next == '{' || in_name(next));
    if text.split('$').skip(1).any(opens_name) {
        Some("is passed as it is: the variables are $dev, ${dev} and ${ROCSPARSE_BENCH_DATA_DIR}")
    } else if text.contains(char::is_whitespace) {
        Some("is one argument: only plain spaces separate them")
    } else {
        None
    }
}
