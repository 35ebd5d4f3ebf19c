//! From an entry of `cmdlines` to arguments: words, variables, wildcards.

use std::collections::hash_map::{Entry, HashMap};

use super::doubts::MATRIX_OPTIONS;
use super::wildcard::Word;
use super::{DATA_DIR, ErrorKind, MAX_ARGUMENT_BYTES};

const OUTPUT_OPTIONS: [&str; 2] = ["--bench-o", "--memstat-report"];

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
        let next_variable = || {
            let mut dollars = text.match_indices('$').map(|(at, _)| at);
            dollars.find(|&at| variable_at(&text[at..]).is_some())
        };
        let (length, variable) = variable_at(text).unzip();
        let length = length.or_else(next_variable).unwrap_or(text.len());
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

pub(super) struct Expander<'a> {
    variables: &'a Variables,
    /// The matches of each word as written, since many commands repeat one pattern.
    matches: HashMap<String, Vec<String>>,
    /// The size of the arguments so far.
    bytes: usize,
}

impl<'a> Expander<'a> {
    pub(super) fn new(variables: &'a Variables) -> Self {
        Self {
            variables,
            matches: HashMap::new(),
            bytes: 0,
        }
    }

    pub(super) fn with_device(&self, entry: &str) -> String {
        let fill = |(text, variable)| match variable {
            Some(Variable::Device) => self.variables.device.as_str(),
            _ => text,
        };
        pieces(entry).map(fill).collect()
    }

    pub(super) fn arguments(
        &mut self,
        entry: &str,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<String>, Vec<ErrorKind>> {
        let (mut args, mut faults) = (Vec::new(), Vec::new());
        let mut option = "";
        for written in entry.split(' ').filter(|word| !word.is_empty()) {
            if written.starts_with('-') {
                option = written;
            }
            let before = args.len();
            if let Err(fault) = self.expand(written, option, &mut args, warnings) {
                faults.push(fault);
                if matches!(faults.last(), Some(ErrorKind::NoDataDir)) {
                    break;
                }
            }
            let size = |arg: &String| size_of::<String>() + arg.len();
            self.bytes += args[before..].iter().map(size).sum::<usize>();
            if self.bytes > MAX_ARGUMENT_BYTES {
                return Err(vec![ErrorKind::TooManyArguments]);
            }
        }
        if faults.is_empty() {
            Ok(args)
        } else {
            Err(faults)
        }
    }

    /// Adds what one word after `option` stands for.
    fn expand(
        &mut self,
        written: &str,
        option: &str,
        args: &mut Vec<String>,
        warnings: &mut Vec<String>,
    ) -> Result<(), ErrorKind> {
        let mut word = Word::default();
        let mut in_data_dir = false;
        for (text, variable) in pieces(written) {
            match variable {
                Some(Variable::Device) => word.push_literal(&self.variables.device),
                Some(Variable::DataDir) => {
                    let folder = self
                        .variables
                        .data_dir
                        .as_deref()
                        .filter(|folder| !folder.is_empty());
                    word.push_literal(folder.ok_or(ErrorKind::NoDataDir)?);
                    in_data_dir = true;
                }
                None => {
                    word.push_pattern(text);
                    warnings.extend(doubt(text).map(|doubt| format!("{written:?} {doubt}")));
                }
            }
        }
        if !OUTPUT_OPTIONS.contains(&option) && (in_data_dir || word.has_wildcard()) {
            let matches = match self.matches.entry(written.to_owned()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(word.matches()?),
            };
            if !matches.is_empty() {
                args.extend_from_slice(matches);
                return Ok(());
            } else if in_data_dir || MATRIX_OPTIONS.contains(&option) {
                return Err(ErrorKind::NoMatch(word.text().into()));
            }
            warnings.push(format!(
                "{written:?} matches no file, and is passed as it is"
            ));
        }
        if !word.text().is_empty() {
            args.push(word.text().into());
        }
        Ok(())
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
