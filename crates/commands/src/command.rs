//! A driver command, and the two ways to read one.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use crate::Words;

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
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    /// How the words are to be read.
    pub dialect: Dialect,
    words: Words,
}

impl Command {
    /// A command of these words.
    ///
    /// # Panics
    ///
    /// If they take more than 4 GiB.
    pub fn new(dialect: Dialect, words: &[impl AsRef<str>]) -> Self {
        let words = words.iter().map(AsRef::as_ref).collect();
        Self { dialect, words }
    }

    /// A command that is only its op so far.
    pub(crate) fn of_op(dialect: Dialect, family: &str, type_suffix: &str) -> Self {
        Self::new(dialect, &[[family, type_suffix].concat()])
    }

    /// The op, then its arguments.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.words.iter()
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
        self.extend([flag, &value.to_string()]);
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
            self.words.push(word.as_ref());
        }
    }
}

impl fmt::Display for Command {
    /// Writes the words as a shell or a BOO commands file takes them.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words().map(quote).collect::<Vec<_>>().join(" "))
    }
}

/// Stored results name a case by its command, and there `=`, `,` and `%` have no quotes.
fn quote(word: &str) -> Cow<'_, str> {
    let is_plain = |byte: u8| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'+'..=b':' | b'_' | b'=' | b'@' | b'%')
    };
    match !word.is_empty() && word.bytes().all(is_plain) {
        true => word.into(),
        false => shlex::try_quote(word).unwrap_or(word.into()),
    }
}
