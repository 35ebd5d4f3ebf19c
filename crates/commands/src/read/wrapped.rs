//! Lines that a console has wrapped.
//!
//! The pieces are not joined, since a break may fall within a word or may have replaced a space.
//! A command whose arguments go on in the next line is refused instead.

use std::ops::ControlFlow;

use super::line::Form;
use super::{Line, Skip};

/// Holds back each command until the next line shows that it has ended.
#[derive(Default)]
pub(super) struct Lookahead {
    /// The command before this line, without its text.
    held: Option<Line<'static>>,
    /// The text of the line before, if it is a command, a search, or a piece of either.
    before: Vec<u8>,
}

impl Lookahead {
    /// Takes a line, of which `whole` is all the text.
    pub fn push<'a>(
        &mut self,
        mut line: Line<'a>,
        whole: &'a [u8],
        visit: &mut impl FnMut(Line) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.goes_on_in(&line, whole) {
            self.held.iter_mut().for_each(|head| head.form = Form::Cut);
            (line.form, line.calls, line.text) = (Form::LeftOut(Skip::Rest), 1, whole);
        } else if is_headless(&line) {
            line.form = Form::Cut;
        }
        self.release(visit)?;
        self.before.clear();
        if matches!(line.left_out(), None | Some(Skip::Search | Skip::Rest)) {
            self.before.extend_from_slice(line.text);
        }
        if line.left_out().is_some() {
            return visit(line);
        }
        self.held = Some(Line { text: &[], ..line });
        ControlFlow::Continue(())
    }

    /// Visits the command that is held back, if there is one.
    pub fn release(&mut self, visit: &mut impl FnMut(Line) -> ControlFlow<()>) -> ControlFlow<()> {
        match self.held.take() {
            Some(line) => visit(Line {
                text: &self.before,
                ..line
            }),
            None => ControlFlow::Continue(()),
        }
    }

    fn goes_on_in(&self, line: &Line, whole: &[u8]) -> bool {
        let is_bare = match line.form {
            _ if self.before.is_empty() => return false,
            Form::LeftOut(Skip::NoCommand | Skip::UnknownOp | Skip::Fusilli) => false,
            _ if is_of_a_list(line) => true,
            _ => return false,
        };
        let mut last_words = self.before.rsplit(u8::is_ascii_whitespace);
        let (last, last_but_one) = (last_words.next().unwrap_or_default(), last_words.next());
        if is_bare {
            // An op follows the driver's name, and `conv` is also a value of `-m`.
            return last == b"-m" || memchr::memmem::find(last, b"MIOpenDriver").is_some();
        }
        let whole = whole.trim_ascii_start();
        // Only in these closing flags does a number that lost its last digits change the problem.
        if whole.iter().all(u8::is_ascii_digit) {
            return matches!(last_but_one, Some(b"--batch_count" | b"-S"));
        }
        // A word that begins with a letter may as well be an unknown op, or an application's text.
        let is_word = whole[0].is_ascii_alphabetic() && !matches!(whole, [b'x', b'0'..=b'9', ..]);
        let pieces = match last {
            [b'-', ..] => 2,
            [.., b'0'..=b'9'] | [.., b'_', b'r'] => usize::from(!is_word),
            _ => usize::from(!is_word || !self.held.is_some_and(|head| is_of_a_list(&head))),
        };
        are_arguments(whole, pieces)
    }
}

fn is_of_a_list(line: &Line) -> bool {
    matches!(line.form, Form::Command(syntax) if !syntax.logged && !syntax.dialect.is_blas())
}

/// Whether a line is a BLAS call's arguments, which a break has parted from the client's name.
fn is_headless(line: &Line) -> bool {
    matches!(
        line.left_out(),
        Some(Skip::NoCommand | Skip::UnknownOp | Skip::Fusilli)
    ) && are_arguments(line.text, 1)
        && memchr::memmem::find(line.text, b" --lda ").is_some()
}

/// Whether `text` is flags and their values, after at most `pieces` ends of earlier arguments.
pub(super) fn are_arguments(text: &[u8], mut pieces: usize) -> bool {
    let mut has_flag = false;
    for word in text
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
    {
        match word {
            [b'#', ..] => break,
            [b'-', b'-', letter, ..] | [b'-', letter] if letter.is_ascii_alphabetic() => {
                (has_flag, pieces) = (true, 1)
            }
            // The line may be wrapped once more within a flag's dashes, or have been before.
            [b'-'] | [b'-', b'-'] if has_flag => {}
            [b'-', letter, ..] if letter.is_ascii_alphabetic() => pieces = 1,
            _ if pieces > 0
                && word
                    .iter()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"_.,+-".contains(byte)) =>
            {
                pieces -= 1
            }
            _ => return false,
        }
    }
    has_flag
}
