//! A driver command, and whose it is.

use std::fmt;
use std::str::FromStr;

/// Whose reading of a command applies. BOO and MIOpenDriver share most flags, but not all their meanings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Dialect {
    /// IREE Turbine's `iree-boo-driver`.
    Boo,
    /// MIOpen's `MIOpenDriver`.
    Miopen,
    /// rocBLAS's `rocblas-bench`.
    Rocblas,
    /// hipBLASLt's `hipblaslt-bench`.
    Hipblaslt,
}

impl Dialect {
    /// Whether it is a BLAS client's. Their commands have no op, and begin with the client's name.
    pub fn is_blas(self) -> bool {
        matches!(self, Self::Rocblas | Self::Hipblaslt)
    }
}

impl fmt::Display for Dialect {
    /// Writes the driver's name.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Boo => "BOO",
            Self::Miopen => "MIOpenDriver",
            Self::Rocblas => "rocblas-bench",
            Self::Hipblaslt => "hipblaslt-bench",
        })
    }
}

impl FromStr for Dialect {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_str() {
            "boo" => Ok(Self::Boo),
            "miopen" => Ok(Self::Miopen),
            "rocblas" => Ok(Self::Rocblas),
            "hipblaslt" => Ok(Self::Hipblaslt),
            _ => Err("the dialects are boo, miopen, rocblas and hipblaslt"),
        }
    }
}

/// The words of one run of a driver: the op, then its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Command {
    /// How the words are to be read.
    pub dialect: Dialect,
    /// The words, with spaces between them. A log has thousands of commands of fifty words, so a
    /// string for each word would cost much of the time.
    text: String,
    /// Where each word ends in `text`.
    ends: Vec<u32>,
}

impl Command {
    /// A command of these words.
    ///
    /// # Panics
    ///
    /// If they take more than 4 GiB.
    pub fn new(dialect: Dialect, words: &[impl AsRef<str>]) -> Self {
        let mut command = Self {
            dialect,
            text: String::with_capacity(128),
            ends: Vec::with_capacity(40),
        };
        command.extend(words);
        command
    }

    /// A command that is only its op so far.
    pub(crate) fn of_op(dialect: Dialect, family: &str, type_suffix: &str) -> Self {
        Self::new(dialect, &[[family, type_suffix].concat()])
    }

    /// The op, then its arguments.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.ends.len()).map(|index| {
            let start = index.checked_sub(1).map_or(0, |it| self.ends[it] + 1);
            &self.text[start as usize..self.ends[index] as usize]
        })
    }

    /// The first word, such as `convfp16` or `hipblaslt-bench`.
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

    /// Removes each flag that `is_unwanted`, given its value, and that value. A switch's is empty.
    pub fn remove_flags(&mut self, is_unwanted: impl Fn(&str, &str) -> bool) {
        let mut words = self.words().peekable();
        let mut kept = Vec::new();
        while let Some(word) = words.next() {
            let value = words.next_if(|next| is_flag(word) && !is_flag(next));
            if !is_flag(word) || !is_unwanted(word, value.unwrap_or_default()) {
                kept.push(word);
                kept.extend(value);
            }
        }
        drop(words);
        *self = Self::new(self.dialect, &kept);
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
            if !self.ends.is_empty() {
                self.text.push(' ');
            }
            self.text.push_str(word.as_ref());
            let end = self.text.len().try_into();
            self.ends.push(end.expect("less than 4 GiB of arguments"));
        }
    }
}

impl fmt::Display for Command {
    /// Writes the words as a shell or a BOO commands file takes them.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Most commands have nothing unusual but the spaces between their words.
        // Counted in bytes and without branches, many are tested at once.
        let count = |part: &[u8]| part.iter().map(|&it| u8::from(!is_plain(it))).sum::<u8>();
        let parts = self.text.as_bytes().chunks(128);
        let unusual: usize = parts.map(|part| usize::from(count(part))).sum();
        if unusual + 1 == self.ends.len() && self.words().all(|word| !word.is_empty()) {
            return f.write_str(&self.text);
        }
        let quote = |word| match shlex::try_quote(word) {
            Ok(quoted) if word.is_empty() || !word.bytes().all(is_plain) => quoted,
            _ => word.into(),
        };
        f.write_str(&self.words().map(quote).collect::<Vec<_>>().join(" "))
    }
}

/// Stored results name a case by its command, and there `=`, `,` and `%` have no quotes.
fn is_plain(byte: u8) -> bool {
    let is_sign = (byte == b'_') | (byte == b'=') | (byte == b'@') | (byte == b'%');
    byte.is_ascii_alphabetic() | matches!(byte, b'+'..=b':') | is_sign
}

/// Whether a word names a flag, which `-1` and `-nan` do not.
pub fn is_flag(word: &str) -> bool {
    word.starts_with("--") || (word.starts_with('-') && word.parse::<f64>().is_err())
}
