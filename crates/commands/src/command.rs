//! A driver command, and the two ways to read one.

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::str::FromStr;

/// Whose reading of a command applies. The drivers share most flags but not all their meanings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    /// IREE Turbine's `iree-boo-driver`.
    Boo,
    /// MIOpen's `MIOpenDriver`.
    Miopen,
}

impl fmt::Display for Dialect {
    /// Writes the driver's name.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Boo => "BOO",
            Self::Miopen => "MIOpenDriver",
        })
    }
}

impl FromStr for Dialect {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_str() {
            "boo" => Ok(Self::Boo),
            "miopen" => Ok(Self::Miopen),
            _ => Err("the dialects are boo and miopen"),
        }
    }
}

/// The words of one run of a driver: the op, then its arguments.
#[derive(Clone, PartialEq, Eq)]
pub struct Command {
    /// How the words are to be read.
    pub dialect: Dialect,
    /// All words in one allocation: a command has dozens, and a list thousands of commands.
    text: String,
    ends: Vec<usize>,
}

impl Command {
    /// A command of these words.
    pub fn new(dialect: Dialect, words: &[impl AsRef<str>]) -> Self {
        let text = String::with_capacity(words.iter().map(|word| word.as_ref().len()).sum());
        let mut command = Self {
            dialect,
            text,
            ends: Vec::with_capacity(words.len()),
        };
        command.extend(words);
        command
    }

    /// The op, then its arguments.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        let mut start = 0;
        self.ends
            .iter()
            .map(move |&end| &self.text[std::mem::replace(&mut start, end)..end])
    }

    /// The first word, such as `convfp16`.
    pub fn op(&self) -> &str {
        self.words().next().unwrap_or_default()
    }

    /// The words after the op.
    pub fn arguments(&self) -> Vec<&str> {
        self.words().skip(1).collect()
    }

    /// Appends a flag and its value.
    pub fn flag(&mut self, flag: &str, value: impl fmt::Display) -> &mut Self {
        self.extend([flag]);
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{value}");
        self.ends.push(self.text.len());
        self
    }

    /// Appends the flag unless its value is the default.
    pub(crate) fn flag_unless<T: PartialEq + fmt::Display>(
        &mut self,
        flag: &str,
        value: T,
        default: T,
    ) -> &mut Self {
        if value == default {
            self
        } else {
            self.flag(flag, value)
        }
    }
}

impl<S: AsRef<str>> Extend<S> for Command {
    fn extend<I: IntoIterator<Item = S>>(&mut self, words: I) {
        for word in words {
            self.text.push_str(word.as_ref());
            self.ends.push(self.text.len());
        }
    }
}

impl fmt::Debug for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} ", self.dialect)?;
        f.debug_list().entries(self.words()).finish()
    }
}

impl fmt::Display for Command {
    /// Writes the words as a shell or a BOO commands file takes them.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = String::with_capacity(self.text.len() + self.ends.len());
        for word in self.words() {
            line.push_str(&quote(word));
            line.push(' ');
        }
        line.pop();
        f.write_str(&line)
    }
}

/// Quotes as Python's `shlex` does: BOO splits with it, and it reads `"\$"` unlike a shell.
fn quote(word: &str) -> Cow<'_, str> {
    let is_plain = |byte: u8| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'+'..=b':' | b'_' | b'=' | b'@' | b'%')
    };
    if !word.is_empty() && word.bytes().all(is_plain) {
        word.into()
    } else if word.contains('\'') && !word.contains(['"', '$', '`', '\\', '!']) {
        format!("\"{word}\"").into()
    } else {
        format!("'{}'", word.replace('\'', r#"'"'"'"#)).into()
    }
}
