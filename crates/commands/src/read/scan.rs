//! From bytes to lines: line ends, continued lines and the limit on length.

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::PathBuf;

use super::endings::{lacks_its_pass, lacks_last_flag};
use super::frame::Framer;
use super::line::Form;
use super::source::BLOCK_BYTES;
use super::wrapped::Lookahead;
use super::{Line, Skip};
use crate::{MAX_LINE_BYTES, Problem, ReadError};

pub(super) enum Fault {
    Io(io::Error),
    LongLine(u64),
}

impl Fault {
    pub fn at(self, path: PathBuf, lines_before: u64) -> ReadError {
        match self {
            Self::Io(cause) => ReadError::Io { path, cause },
            Self::LongLine(line) => ReadError::LongLine {
                path,
                line: lines_before + line,
            },
        }
    }
}

/// Visits the lines of `text` that are not blank, and returns how many lines it read.
pub(super) fn scan(
    mut text: impl Read,
    framer: Framer,
    visit: impl FnMut(Line) -> ControlFlow<()>,
) -> Result<u64, Fault> {
    let mut lines = Joiner {
        framer,
        visit,
        count: 0,
        first: 0,
        held: Vec::new(),
        lookahead: Lookahead::default(),
    };
    let mut buffer = vec![0; BLOCK_BYTES];
    let mut unfinished = 0;
    let mut after_return = false;
    loop {
        if unfinished == buffer.len() {
            buffer.resize((unfinished * 2).min(MAX_LINE_BYTES + 1), 0);
        }
        let filled = match text.read(&mut buffer[unfinished..]) {
            Ok(0) => break,
            Ok(count) => unfinished + count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return lines.fail(Fault::Io(error)),
        };
        blank_no_break_spaces(&mut buffer[unfinished.saturating_sub(1)..filled]);
        if lines.count == 0 && filled <= BLOCK_BYTES {
            lines.framer.preview(&buffer[..filled]);
        }
        let mut start = 0;
        // Progress bars end their lines with a lone return.
        for end in memchr::memchr3_iter(b'\n', b'\r', b'\x0c', &buffer[unfinished..filled]) {
            let end = unfinished + end;
            let completes_crlf = after_return && end == start && buffer[end] == b'\n';
            if !completes_crlf && lines.push(&buffer[start..end]).is_break() {
                return Ok(lines.count);
            }
            after_return = buffer[end] == b'\r';
            start = end + 1;
        }
        buffer.copy_within(start..filled, 0);
        unfinished = filled - start;
        if unfinished + lines.held.len() > MAX_LINE_BYTES {
            let number = lines.count + 1;
            return lines.fail(Fault::LongLine(number));
        }
    }
    let _ = lines.finish(&buffer[..unfinished]);
    Ok(lines.count)
}

/// Commands that are copied from a web page have these between their words.
fn blank_no_break_spaces(mut block: &mut [u8]) {
    while let Some(at) = memchr::memmem::find(block, "\u{a0}".as_bytes()) {
        block[at..at + 2].fill(b' ');
        block = &mut block[at..];
    }
}

/// Holds back a continued line until its end.
struct Joiner<'r, V> {
    framer: Framer<'r>,
    visit: V,
    count: u64,
    /// The number of the first line in `held`.
    first: u64,
    /// The lines so far of a continued line with their last backslash.
    held: Vec<u8>,
    lookahead: Lookahead,
}

impl<V: FnMut(Line) -> ControlFlow<()>> Joiner<'_, V> {
    fn push(&mut self, text: &[u8]) -> ControlFlow<()> {
        self.count += 1;
        let text = text.trim_ascii_end();
        // A spinner's backslash must not swallow the call that is logged next.
        if !self.held.is_empty() && self.framer.is_a_logged_call(text) {
            self.release()?;
        }
        let continues = self.framer.continues(text);
        if self.held.pop().is_none() {
            if !continues {
                return self.hand_on(self.count, text);
            }
            self.first = self.count;
        }
        self.held.extend_from_slice(text);
        if continues {
            ControlFlow::Continue(())
        } else {
            self.release()
        }
    }

    /// Takes what follows the last line end. A full disk or `head -c` can leave half a call there.
    fn finish(&mut self, rest: &[u8]) -> ControlFlow<()> {
        let last = self.framer.line(self.count + 1, rest.trim_ascii_end());
        if let Some(last) = last.filter(|last| self.is_cut_off(last)) {
            self.release()?;
            self.lookahead.release(&mut self.visit)?;
            self.count += 1;
            let form = Form::LeftOut(Skip::CutOff);
            return (self.visit)(Line { form, ..last });
        } else if !rest.is_empty() {
            self.push(rest)?;
        }
        self.release()?;
        self.lookahead.release(&mut self.visit)
    }

    fn is_cut_off(&self, last: &Line) -> bool {
        match last.form {
            Form::Command(syntax) if syntax.dialect.is_blas() => {
                self.framer.is_log
                    && last.command().map_or(true, |it| {
                        lacks_last_flag(&it) || Problem::parse(&it).is_err()
                    })
            }
            Form::Command(syntax) => syntax.logged && lacks_its_pass(last.text),
            Form::Cut => true,
            Form::LeftOut(_) => false,
        }
    }

    fn fail(mut self, fault: Fault) -> Result<u64, Fault> {
        let _ = self.lookahead.release(&mut self.visit);
        Err(fault)
    }

    fn release(&mut self) -> ControlFlow<()> {
        let held = std::mem::take(&mut self.held);
        self.hand_on(self.first, held.trim_ascii_end())
    }

    fn hand_on(&mut self, number: u64, text: &[u8]) -> ControlFlow<()> {
        match self.framer.line(number, text) {
            Some(line) => self.lookahead.push(line, text, &mut self.visit),
            None => ControlFlow::Continue(()),
        }
    }
}
