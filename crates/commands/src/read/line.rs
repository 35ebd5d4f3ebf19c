//! One line of a list or log, and its words.

use std::borrow::Cow;
use std::fmt;

use super::log_faults;
use crate::{Command, CommandError, Dialect};

const FUSILLI_TYPES: [&str; 3] = ["f32", "f16", "bf16"];
/// Enough for a convolution with every flag written out.
const USUAL_WORDS: usize = 64;

/// Why a line is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Skip {
    /// MIOpen logged a search for an algorithm, which is not a call.
    Search,
    /// It looks like a command, but its op is not in the registry.
    UnknownOp,
    /// It is a command in Fusilli's dialect.
    Fusilli,
    /// It begins with `#`.
    Comment,
    /// It is other text, such as an application's own output.
    NoCommand,
    /// It holds NUL bytes.
    Binary,
    /// It is MIOpen's copy, on stdout, of a call that it also logs.
    Echo,
    /// It is the beginning of a logged call, in which the file ends.
    CutOff,
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Search => "algorithm search",
            Self::UnknownOp => "unknown op",
            Self::Fusilli => "Fusilli's dialect",
            Self::Comment => "comment",
            Self::NoCommand => "no command",
            Self::Binary => "binary data, or UTF-16 without a byte-order mark",
            Self::Echo => "copy of a logged call",
            Self::CutOff => "call cut off by the end of the file",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Command(Syntax),
    LeftOut(Skip),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Syntax {
    pub dialect: Dialect,
    pub logged: bool,
    pub quoting: Quoting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Quoting {
    Shell,
    /// As a shell, inside double quotes that a spreadsheet or a program put around the line.
    Wrapped,
    Tabs,
}

/// A line, or in a [tally](crate::Reader::tally) all the repeats of one.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// Where it first begins, counted from 1.
    pub number: u64,
    /// How many lines it stands for.
    pub repeats: u64,
    /// How many calls those lines stand for: more than one each if `uniq -c` counted them.
    pub calls: u64,
    pub(super) form: Form,
    pub(super) text: &'a [u8],
}

impl Line<'_> {
    /// Why it holds no command to keep, if it does not.
    pub fn left_out(&self) -> Option<Skip> {
        match self.form {
            Form::Command(_) => None,
            Form::LeftOut(skip) => Some(skip),
        }
    }

    /// The command as it is written, or the whole of a line that is left out.
    pub fn text(&self) -> Cow<'_, str> {
        // The strict check is several times faster.
        str::from_utf8(self.text).map_or_else(|_| String::from_utf8_lossy(self.text), Cow::from)
    }

    /// Splits the command into words, with the op first.
    pub fn command(&self) -> Result<Command, CommandError> {
        let syntax = match self.form {
            Form::Command(syntax) => syntax,
            Form::LeftOut(Skip::Fusilli) => return Err(CommandError::Fusilli),
            Form::LeftOut(skip) => return Err(CommandError::invalid(skip.to_string())),
        };
        if memchr::memchr(0, self.text).is_some() {
            return Err(CommandError::invalid("the command holds a NUL byte"));
        }
        let text = self.text();
        let mut words = split(&text, syntax.quoting).ok_or(CommandError::Unfinished)?;
        if words
            .windows(2)
            .any(|pair| pair[0] == "-t" && FUSILLI_TYPES.contains(&&*pair[1]))
        {
            return Err(CommandError::Fusilli);
        }
        let mut op = 0;
        while let Some(flag) = words.get(op).filter(|word| word.starts_with('-')) {
            op += if has_value_attached(flag.as_bytes()) {
                1
            } else {
                2
            };
        }
        words
            .get_mut(..=op)
            .ok_or_else(|| CommandError::invalid("no op"))?
            .rotate_right(1);
        if syntax.logged {
            log_faults::repair(&mut words);
        }
        Ok(Command::new(syntax.dialect, &words))
    }
}

/// Whether a flag is written like `--iter=3` or `-t0`.
pub(super) fn has_value_attached(flag: &[u8]) -> bool {
    flag.contains(&b'=') || (flag.len() > 2 && !flag.starts_with(b"--"))
}

fn split(text: &str, quoting: Quoting) -> Option<Vec<Cow<'_, str>>> {
    let as_shell = |text: &str| Some(shlex::split(text)?.into_iter().map(Cow::from).collect());
    let is_plain = || memchr::memchr3(b'"', b'\'', b'\\', text.as_bytes()).is_none();
    match quoting {
        Quoting::Tabs if text.contains('\t') => {
            let cells = text
                .split('\t')
                .map(str::trim)
                .filter(|cell| !cell.is_empty());
            Some(
                cells
                    .take_while(|cell| !cell.starts_with('#'))
                    .map(unquote_cell)
                    .collect(),
            )
        }
        _ if is_plain() => {
            let mut words = Vec::with_capacity(USUAL_WORDS);
            let plain = text
                .split_ascii_whitespace()
                .take_while(|word| !word.starts_with('#'));
            words.extend(plain.map(Cow::from));
            Some(words)
        }
        Quoting::Wrapped => as_shell(&text.replace("\"\"", "\"").replace("\\\"", "\"")),
        Quoting::Shell | Quoting::Tabs => as_shell(text),
    }
}

/// A spreadsheet may put a cell in double quotes.
fn unquote_cell(cell: &str) -> Cow<'_, str> {
    let quoted = cell
        .strip_prefix('"')
        .and_then(|cell| cell.strip_suffix('"'));
    quoted.map_or(cell.into(), |quoted| quoted.replace("\"\"", "\"").into())
}
