//! The words, strings and marks of one statement.

use crate::cause::Result;

const IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128u8 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'@' | b'?');
        byte += 1;
    }
    table
};

pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// The length of the string or character literal that starts `bytes`. A stray `'` has length 1.
pub fn quoted_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b'\'', b'\\', _, b'\'', ..] => return Some(4),
        [b'\'', character, b'\'', ..] if *character != b'\n' => return Some(3),
        [b'\'', ..] => return Some(1),
        _ => {}
    }
    let mut at = 1;
    loop {
        match bytes.get(at)? {
            b'"' => return Some(at + 1),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// What is left of a statement. Methods pass over blanks first, unless they say otherwise.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    pub fn new(statement: &'a str) -> Self {
        Self(statement)
    }

    /// All that is left, with blanks and any comment.
    pub fn raw(&self) -> &'a str {
        self.0
    }

    /// Takes `length` bytes from right here.
    pub fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.0.split_at(length);
        self.0 = rest;
        taken
    }

    #[inline]
    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        self.take(
            self.0
                .bytes()
                .position(|byte| !wanted(byte))
                .unwrap_or(self.0.len()),
        )
    }

    #[inline]
    pub fn blanks(&mut self) -> &'a str {
        self.take_while(is_blank)
    }

    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        self.blanks();
        self.0.bytes().next().filter(|&byte| byte != b';')
    }

    pub fn at_end(&mut self) -> bool {
        self.peek().is_none()
    }

    #[inline]
    pub fn eat(&mut self, mark: u8) -> bool {
        let is_next = self.peek() == Some(mark);
        self.take(usize::from(is_next));
        is_next
    }

    /// Takes `=`, but not `==`.
    #[inline]
    pub fn eat_lone_equals(&mut self) -> bool {
        self.peek() == Some(b'=') && !self.0.starts_with("==") && self.eat(b'=')
    }

    /// An identifier or a number.
    #[inline]
    pub fn word(&mut self) -> Option<&'a str> {
        self.blanks();
        Some(self.take_while(|byte| IN_WORD[usize::from(byte)])).filter(|word| !word.is_empty())
    }

    /// The contents of a string, with escapes as they stand.
    pub fn string(&mut self) -> Option<&'a str> {
        self.peek().filter(|&byte| byte == b'"')?;
        let quoted = self.take(quoted_length(self.0.as_bytes())?);
        Some(&quoted[1..quoted.len() - 1])
    }

    /// What may start a statement: a name, or the number of a local label.
    #[inline]
    pub fn first_word(&mut self) -> Option<&'a str> {
        self.word().or_else(|| self.string())
    }

    /// An identifier, which may be quoted.
    pub fn name(&mut self, what: &str) -> Result<&'a str> {
        let is_number = self.peek().is_some_and(|byte| byte.is_ascii_digit());
        let name = if is_number { None } else { self.first_word() };
        name.filter(|name| !name.is_empty())
            .ok_or_else(|| self.expected(what))
    }

    /// A word, a literal or a single character; empty at the end.
    pub fn token(&mut self) -> &'a str {
        match self.peek() {
            None => "",
            Some(b'"' | b'\'') => self.take(quoted_length(self.0.as_bytes()).unwrap_or(1)),
            Some(_) => self
                .word()
                .unwrap_or_else(|| self.take(self.0.ceil_char_boundary(1))),
        }
    }

    /// The text up to `stop` or the end, with the blanks at its start.
    pub fn until(&mut self, stop: Option<u8>) -> &'a str {
        let start = self.0;
        while !self.at_end() && self.peek() != stop {
            self.token();
        }
        start[..start.len() - self.0.len()].trim_end()
    }

    pub fn expect(&mut self, mark: u8) -> Result<()> {
        if self.eat(mark) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{}`", char::from(mark))))
        }
    }

    pub fn end(&mut self) -> Result<()> {
        if self.at_end() {
            Ok(())
        } else {
            Err(self.expected("the end of the line"))
        }
    }

    pub fn expected(&self, what: &str) -> String {
        match Self(self.0).token() {
            "" => format!("expected {what}, but the line ends"),
            token => format!(
                "expected {what}, not {:?}",
                &token[..token.floor_char_boundary(80)]
            ),
        }
    }
}
