//! A driver command, and the two ways to read one.

use std::borrow::Cow;
use std::fmt;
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

/// The arguments of one run of a driver.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    /// How the words are to be read.
    pub dialect: Dialect,
    /// The op, then its arguments.
    pub words: Vec<String>,
}

impl Command {
    /// The first word, such as `convfp16`.
    pub fn op(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }

    /// The words after the op.
    pub fn arguments(&self) -> &[String] {
        self.words.get(1..).unwrap_or_default()
    }
}

impl fmt::Display for Command {
    /// Writes the words as a shell or a BOO commands file takes them.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, word) in self.words.iter().enumerate() {
            if index > 0 {
                f.write_str(" ")?;
            }
            f.write_str(&quote(word))?;
        }
        Ok(())
    }
}

/// Quotes as Python's `shlex` does: BOO splits with it, and it reads `"\$"` unlike a shell.
fn quote(word: &str) -> Cow<'_, str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"@%+=:,./-_".contains(&byte);
    if !word.is_empty() && word.bytes().all(is_plain) {
        word.into()
    } else if word.contains('\'') && !word.contains(['"', '$', '`', '\\', '!']) {
        format!("\"{word}\"").into()
    } else {
        format!("'{}'", word.replace('\'', r#"'"'"'"#)).into()
    }
}
