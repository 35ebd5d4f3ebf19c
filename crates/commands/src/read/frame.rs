//! Where in a line its command lies. This runs on every line of a log, so it allocates nothing.

use std::iter;

use memchr::memmem::{self, Finder};

use super::endings::lacks_last_flag;
use super::line::{Form, Quoting, Syntax, stands_alone};
use super::log_faults::is_echo;
use super::{Line, Skip, Source};
use crate::registry::Arguments;
use crate::{Dialect, ReadError, Registry};

/// No application prints this many lines that look like commands, so a list need not wait longer.
const COMMANDS_OF_A_LIST: usize = 100;
const FUSILLI_FLAGS: [&[u8]; 3] = [b"--device", b"--dump", b"--a_type"];
const FUSILLI_OPS: [&[u8]; 4] = [b"matmul", b"sdpa", b"rmsnorm", b"batchnorm"];

#[derive(Clone)]
pub(super) struct Framer<'r> {
    registry: &'r Registry,
    dialect: Option<Dialect>,
    tabs: bool,
    driver: Finder<'static>,
    client: Finder<'static>,
    /// How wide the counts are, if this is a log that went through `uniq -c`.
    count_width: usize,
    /// Whether a library's lines are mixed with whatever else the application printed.
    pub is_log: bool,
}

impl<'r> Framer<'r> {
    pub fn new(
        registry: &'r Registry,
        dialect: Option<Dialect>,
        source: &mut Source,
    ) -> Result<Self, ReadError> {
        let tabs = source
            .path()
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("tsv"));
        let framer = Self {
            registry,
            dialect,
            tabs,
            driver: Finder::new("MIOpenDriver"),
            client: Finder::new("-bench"),
            count_width: usize::MAX,
            is_log: false,
        };
        let mut commands = 0;
        let is_log = source.ask_early_lines(|text| {
            let line = framer.line(0, text.trim_ascii_end())?;
            commands += usize::from(line.left_out().is_none());
            let is_log = framer.is_a_logged_call(text);
            (is_log || commands == COMMANDS_OF_A_LIST).then_some(is_log)
        })?;
        let is_log = is_log.unwrap_or_default();
        Ok(Self { is_log, ..framer })
    }

    /// Learns from the text's beginning whether numbers in front of log lines are counts.
    ///
    /// `uniq -c` pads a count and MIOpen does not pad a thread's id, but a large count fills its field.
    pub fn preview(&mut self, block: &[u8]) {
        let starts = iter::once(0).chain(memchr::memchr_iter(b'\n', block).map(|end| end + 1));
        let padded = starts
            .filter(|&start| block.get(start) == Some(&b' '))
            .filter_map(|start| block[start..].split(|&byte| byte == b'\n').next());
        let mut logged = padded.filter(|text| self.is_logged(text));
        let width = logged.find_map(|text| {
            let (word, _) = first_word(text);
            number(word).map(|_| text.len() - text.trim_ascii_start().len() + word.len())
        });
        self.count_width = width.unwrap_or(usize::MAX);
    }

    /// Whether the next line belongs to this one.
    pub fn continues(&self, text: &[u8]) -> bool {
        let has_comment = || {
            text.split(u8::is_ascii_whitespace)
                .any(|word| word.starts_with(b"#"))
        };
        text.ends_with(b"\\") && !self.tabs && !has_comment()
    }

    /// Whether MIOpen's logger wrote this line, or it is a BLAS call with all the flags of a log.
    pub fn is_a_logged_call(&self, text: &[u8]) -> bool {
        let command = || self.line(0, text.trim_ascii_end())?.command().ok();
        self.is_logged(text)
            || (self.around_client(text).is_some()
                && command().is_some_and(|it| !lacks_last_flag(&it)))
    }

    /// Whether MIOpen's logger wrote this line.
    fn is_logged(&self, text: &[u8]) -> bool {
        self.around_driver(text)
            .and_then(|(before, _)| logging_function(before))
            .is_some()
    }

    /// Takes apart a line that does not end in a space, unless it is blank.
    pub fn line<'a>(&self, line_number: u64, text: &'a [u8]) -> Option<Line<'a>> {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let trimmed = text.trim_ascii_start();
        let (first, rest) = if trimmed.first()?.is_ascii_digit() {
            first_word(trimmed)
        } else {
            Default::default()
        };
        let count = number(first).filter(|_| !rest.is_empty());
        let (form, command) = self.form(if count.is_some() { rest } else { trimmed });
        let is_prefix = || match form {
            _ if !text[0].is_ascii_digit() => false,
            // A BLAS library writes nothing in front, but a launcher or the application may.
            Form::Command(syntax) if syntax.dialect.is_blas() => {
                self.client.find(first_word(rest).0).is_none()
            }
            // A thread's id.
            Form::Command(syntax) => {
                syntax.logged && first.len() < self.count_width && !rest[0].is_ascii_digit()
            }
            _ => false,
        };
        let calls = count.filter(|_| !is_prefix()).unwrap_or(1);
        let text = if matches!(form, Form::Command(_) | Form::Cut) {
            command
        } else {
            text
        };
        Some(Line {
            number: line_number,
            repeats: 1,
            calls,
            form,
            text,
        })
    }

    fn form<'a>(&self, text: &'a [u8]) -> (Form, &'a [u8]) {
        let (text, quoting) = match unwrapped(text) {
            Some(inner) => (inner, Quoting::Wrapped),
            None if self.tabs => (text, Quoting::Tabs),
            None => (text, Quoting::Shell),
        };
        match self.find_command(text) {
            // A logger never ends a line with the driver's name, or with half an op.
            Ok((_, true, command))
                if is_at_most_an_op(command) && self.starts_with_op(command).is_err() =>
            {
                (Form::Cut, text)
            }
            Ok((dialect, logged, command)) => {
                let stated = self
                    .dialect
                    .filter(|it| !it.is_blas() && !dialect.is_blas());
                let dialect = stated.unwrap_or(dialect);
                (
                    Form::Command(Syntax {
                        dialect,
                        logged,
                        quoting,
                    }),
                    command,
                )
            }
            Err(Skip::NoCommand) if ends_before_driver(text) => (Form::Cut, text),
            Err(skip) => (Form::LeftOut(skip), text),
        }
    }

    /// The command's dialect, whether it was logged, and its text.
    fn find_command<'a>(&self, text: &'a [u8]) -> Result<(Dialect, bool, &'a [u8]), Skip> {
        match text {
            [b'#', ..] => return Err(Skip::Comment),
            [b'-', b' ', b'{', .., b'}'] if memmem::rfind(text, b"call_count").is_some() => {
                return Err(Skip::Profile);
            }
            [0, ..] | [_, 0, ..] => return Err(Skip::Binary),
            // As hipBLASLt logs it, the long line need not be searched.
            _ if text.starts_with(b"hipblaslt-bench --") => {
                return Ok((Dialect::Hipblaslt, false, first_word(text).1));
            }
            _ => {}
        }
        let bare = || Ok((Dialect::Boo, false, self.bare(text)?));
        let Some((before, command)) = self.around_driver(text) else {
            if let Some((before, client, arguments)) = self.around_client(text)
                && !(is_commented(before) && self.bare(text).is_ok())
            {
                return Ok((client, false, arguments));
            }
            return bare();
        };
        let function = logging_function(before);
        match function {
            Some(name) if name.windows(4).any(|part| part == b"Find") => return Err(Skip::Search),
            Some(_) => {}
            // The driver's name may be no more than a word in a trailing comment.
            None if is_commented(before) => return bare(),
            None => {}
        }
        if function.is_none() || !is_at_most_an_op(command) {
            self.starts_with_op(command)?;
        }
        Ok((Dialect::Miopen, function.is_some(), command))
    }

    /// The text before and after the word that names MIOpenDriver.
    fn around_driver<'a>(&self, text: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
        let name = self.driver.find(text)?;
        let start = text[..name]
            .iter()
            .rposition(u8::is_ascii_whitespace)
            .unwrap_or(0);
        let (_, after) = first_word(&text[name + self.driver.needle().len() - 1..]);
        Some((text[..start].trim_ascii_end(), after))
    }

    /// The text before the name of a BLAS client, which it is, and the flags after it.
    fn around_client<'a>(&self, text: &'a [u8]) -> Option<(&'a [u8], Dialect, &'a [u8])> {
        // A folder may have the name too.
        self.client.find_iter(text).find_map(|at| {
            let (before, after) = (&text[..at], &text[at + self.client.needle().len()..]);
            let client = match before {
                _ if before.ends_with(b"hipblaslt") => Dialect::Hipblaslt,
                _ if before.ends_with(b"rocblas") => Dialect::Rocblas,
                _ => return None,
            };
            let end = after.iter().position(u8::is_ascii_whitespace)?;
            let arguments = after[end..].trim_ascii_start();
            let is_program = matches!(
                after[..end].strip_prefix(b".exe").unwrap_or(&after[..end]),
                b"" | b"'" | b"\""
            );
            let has_flags = matches!(
                arguments,
                [b'-', b'-', b'a'..=b'z', ..] | [b'-', b'a'..=b'z', ..]
            );
            (is_program && has_flags).then_some((before, client, arguments))
        })
    }

    /// The command in a line that does not name MIOpenDriver.
    fn bare<'a>(&self, mut text: &'a [u8]) -> Result<&'a [u8], Skip> {
        loop {
            let (word, rest) = first_word(text);
            if word == b"[SKIP]" {
                return Err(Skip::Fusilli);
            } else if word.starts_with(b"-") {
                return self.flags_before_op(text).map(|()| text);
            } else if rest.is_empty() || !starts_a_program(word) {
                return self.starts_with_bare_op(text).map(|()| text);
            }
            text = rest;
        }
    }

    /// In a log, an op's name may as well be a layer's name, or begin a row of a profiler's table.
    fn starts_with_bare_op(&self, text: &[u8]) -> Result<(), Skip> {
        self.starts_with_op(text)?;
        if !self.is_log {
            return Ok(());
        }
        match first_word(text) {
            _ if is_echo(text) => Err(Skip::Echo),
            (_, [] | [b'#', ..]) => Err(Skip::NoCommand),
            (op, [next, ..]) if op.starts_with(b"aten::") && !b"\"'[".contains(next) => {
                Err(Skip::NoCommand)
            }
            _ => Ok(()),
        }
    }

    fn starts_with_op(&self, text: &[u8]) -> Result<(), Skip> {
        let (word, rest) = first_word(text);
        let word = match word {
            [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => inner,
            _ => word,
        };
        let has_flags = matches!(rest, [b'-', b'!'..=b'~', ..] | [b'"' | b'\'', b'-', ..]);
        match self.registry.arguments(word) {
            Some(Arguments::Any) => Ok(()),
            Some(Arguments::Flags) if has_flags || matches!(rest, [] | [b'#' | b'\\', ..]) => {
                Ok(())
            }
            None if has_flags && FUSILLI_OPS.contains(&word) => Err(Skip::Fusilli),
            None if has_flags || word.starts_with(b"aten::") => Err(Skip::UnknownOp),
            _ => Err(Skip::NoCommand),
        }
    }

    /// BOO takes timing flags before the op. Fusilli always puts its own there.
    fn flags_before_op(&self, mut text: &[u8]) -> Result<(), Skip> {
        while text.starts_with(b"-") {
            let (flag, rest) = first_word(text);
            if FUSILLI_FLAGS.contains(&flag) {
                return Err(Skip::Fusilli);
            }
            text = if stands_alone(flag) {
                rest
            } else {
                first_word(rest).1
            };
        }
        self.starts_with_bare_op(text)
    }
}

/// Whether a line of MIOpen's logger stops before the end of the driver's name.
fn ends_before_driver(text: &[u8]) -> bool {
    let start = text.iter().rposition(|&byte| byte == b' ').unwrap_or(0);
    let last = text[start..].trim_ascii_start();
    let is_name = ["./bin/MIOpenDriver", "MIOpenDriver"]
        .iter()
        .any(|name| name.as_bytes().starts_with(last));
    let before = if is_name { &text[..start] } else { text };
    before.ends_with(b"]")
        && logging_function(before)
            .is_some_and(|name| name.starts_with(b"LogCmd") || name.ends_with(b"_cmd"))
}

fn is_at_most_an_op(command: &[u8]) -> bool {
    matches!(first_word(command).1, b"" | b"-")
}

fn is_commented(before: &[u8]) -> bool {
    memmem::find(before, b" #").is_some() || before.ends_with(b"#")
}

/// The first word of `text`, and what follows the spaces after it.
fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    let end = text
        .iter()
        .position(u8::is_ascii_whitespace)
        .unwrap_or(text.len());
    (&text[..end], text[end..].trim_ascii_start())
}

fn number(word: &[u8]) -> Option<u64> {
    word.iter().try_fold(0_u64, |number, &byte| {
        number
            .checked_mul(10)?
            .checked_add(char::from(byte).to_digit(10)?.into())
    })
}

/// What is inside the double quotes of a line that is wrapped in them as a whole.
fn unwrapped(text: &[u8]) -> Option<&[u8]> {
    let inner = text.strip_prefix(b"\"")?;
    let inner = inner
        .strip_suffix(b",")
        .unwrap_or(inner)
        .strip_suffix(b"\"")?;
    let is_escaped = |at: usize| inner[..at].ends_with(b"\\") || inner[at + 1..].starts_with(b"\"");
    memchr::memchr(b'"', inner)
        .is_none_or(is_escaped)
        .then(|| inner.trim_ascii())
}

/// The `FUNCTION` of a log line's `Command [FUNCTION]`, or of version 1.8's `miopenFUNCTION:`.
fn logging_function(before_driver: &[u8]) -> Option<&[u8]> {
    match before_driver.split_last()? {
        (b']', rest) => {
            let open = memchr::memrchr(b'[', rest)?;
            rest[..open]
                .trim_ascii_end()
                .ends_with(b"Command")
                .then(|| &rest[open + 1..])
        }
        (b':', rest) => memmem::rfind(rest, b"miopen").map(|start| &rest[start..]),
        _ => None,
    }
}

/// Whether a word that is no op can stand before one: a path, an interpreter or a variable.
fn starts_a_program(word: &[u8]) -> bool {
    word.iter().any(|byte| matches!(byte, b'/' | b'\\' | b'='))
        || word.starts_with(b"python")
        || word.ends_with(b".py")
        || word.ends_with(b"-driver")
}
