//! One line of a list or log, and its words.

use std::borrow::Cow;
use std::fmt;

use super::{endings, log_faults};
use crate::{Command, CommandError, Dialect};

const FUSILLI_TYPES: [&str; 3] = ["f32", "f16", "bf16"];
const BOO_SWITCHES: [&str; 3] = ["--verbose", "--no-verbose", "--verify-numerics"];
const BOO_OPTIONS: [&str; 5] = [
    "--backend",
    "--reference-backend",
    "--csv",
    "--gpu-id",
    "--splat-input-value",
];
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
    /// It goes on with the arguments of the line before.
    Rest,
    /// It is a row of a BLAS library's profile, which holds no command.
    Profile,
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
            Self::Rest => "rest of a wrapped line",
            Self::Profile => "BLAS profile row (log with ROCBLAS_LAYER=2 or HIPBLASLT_LOG_MASK=32)",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Command(Syntax),
    /// Part of a command, of which another line has the rest.
    Cut,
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
            Form::Command(_) | Form::Cut => None,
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
            Form::Cut => return Err(CommandError::Cut),
            Form::LeftOut(Skip::Fusilli) => return Err(CommandError::Fusilli),
            Form::LeftOut(skip) => return Err(CommandError::invalid(skip.to_string())),
        };
        if memchr::memchr(0, self.text).is_some() {
            return Err(CommandError::invalid("the command holds a NUL byte"));
        }
        let text = self.text();
        let mut words = split(&text, syntax.quoting).ok_or(CommandError::Unfinished)?;
        let is_error = |it: &&Cow<str>| it.starts_with('#') && is_error_cell(it);
        if syntax.quoting == Quoting::Tabs
            && let Some(cell) = words.iter().find(is_error)
        {
            return Err(CommandError::Invalid(format!(
                "a cell holds a spreadsheet's error, {cell}"
            )));
        } else if syntax.dialect.is_blas() {
            let mut command = Command::new(syntax.dialect, &[syntax.dialect.to_string()]);
            command.extend(&words);
            return match endings::is_cut_blas(&command) {
                true => Err(CommandError::Cut),
                false => Ok(command),
            };
        } else if syntax.logged && endings::is_cut_miopen(self.text) {
            return Err(CommandError::Cut);
        }
        if words
            .windows(2)
            .any(|pair| pair[0] == "-t" && FUSILLI_TYPES.contains(&&*pair[1]))
        {
            return Err(CommandError::Fusilli);
        }
        if syntax.dialect == Dialect::Boo {
            drop_flags_of_boo(&mut words);
        }
        let mut op = 0;
        while let Some(flag) = words.get(op).filter(|word| word.starts_with('-')) {
            op += if stands_alone(flag.as_bytes()) { 1 } else { 2 };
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

/// Removes what a pasted command line says to BOO itself, and not to its op.
fn drop_flags_of_boo(words: &mut Vec<Cow<str>>) {
    let mut is_value = false;
    words.retain(|word| {
        if !matches!(word.as_bytes(), [b'-', b'-', ..]) {
            return !std::mem::take(&mut is_value);
        }
        let (flag, attached) = word.split_once('=').unwrap_or((word, ""));
        let has_value = BOO_OPTIONS.contains(&flag);
        let was_value = std::mem::replace(&mut is_value, has_value && attached.is_empty());
        !(was_value || has_value || BOO_SWITCHES.contains(&flag))
    });
}

/// Whether the next word is no value of this flag, as after `--iter=3`, `-t0` or `--verbose`.
pub(super) fn stands_alone(flag: &[u8]) -> bool {
    flag.contains(&b'=')
        || (flag.len() > 2 && !flag.starts_with(b"--"))
        || BOO_SWITCHES.iter().any(|it| it.as_bytes() == flag)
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
            let cells = cells.take_while(|cell| !cell.starts_with('#') || is_error_cell(cell));
            Some(cells.map(unquote_cell).collect())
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

/// Whether a cell is a spreadsheet's `#N/A`, `#REF!` or the like, or a number too wide to show.
fn is_error_cell(cell: &str) -> bool {
    let is_shouted =
        cell.ends_with(['!', '?']) && !cell.contains(|it: char| it == ' ' || it.is_lowercase());
    cell == "#N/A" || is_shouted || (cell.len() > 2 && cell.bytes().all(|byte| byte == b'#'))
}

/// A spreadsheet may put a cell in double quotes.
fn unquote_cell(cell: &str) -> Cow<'_, str> {
    let quoted = cell
        .strip_prefix('"')
        .and_then(|cell| cell.strip_suffix('"'));
    quoted.map_or(cell.into(), |quoted| quoted.replace("\"\"", "\"").into())
}
