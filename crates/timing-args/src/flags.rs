//! Lifting timing flags out of a command.

use crate::{InvalidValue, Policy, parse_iterations, parse_seconds, parse_switch};

/// Why a command's timing flags cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The flag is the last word, or another flag follows it.
    #[error("{flag} needs a value")]
    MissingValue {
        /// The flag's full name.
        flag: &'static str,
    },
    /// The flag's value is malformed or out of range.
    #[error("the value `{value}` of {flag} is {cause}")]
    Value {
        /// The flag's full name.
        flag: &'static str,
        /// The value as it was written.
        value: String,
        /// What is wrong with it.
        #[source]
        cause: InvalidValue,
    },
    /// A prefix fits two flags.
    #[error("{0} could be --min-iter or --min-time")]
    Ambiguous(String),
    /// A driver would print its help, run nothing and exit 0.
    #[error("{0} asks for the driver's help, so nothing would run")]
    Help(String),
}

/// The timing flags that a command spells out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Flags {
    /// `--time` or `-t`.
    pub time: Option<u32>,
    /// `--iter` or `-i`.
    pub iter: Option<u32>,
    /// `--min-iter`.
    pub min_iter: Option<u32>,
    /// `--min-time`.
    pub min_time: Option<f64>,
}

type Setter = fn(&mut Flags, &str) -> Result<(), InvalidValue>;
type Flag = (&'static str, Setter);

const TIME: Flag = ("--time", |flags, word| {
    parse_switch(word).map(|n| flags.time = Some(n))
});
const ITER: Flag = ("--iter", |flags, word| {
    parse_iterations(word).map(|n| flags.iter = Some(n))
});
const MIN_ITER: Flag = ("--min-iter", |flags, word| {
    parse_iterations(word).map(|n| flags.min_iter = Some(n))
});
const MIN_TIME: Flag = ("--min-time", |flags, word| {
    parse_seconds(word).map(|s| flags.min_time = Some(s))
});

impl Flags {
    /// Takes the timing flags from anywhere before a `--`, and returns the other words in order.
    ///
    /// The last repeat of a flag wins.
    pub fn lift<S: AsRef<str>>(
        words: impl IntoIterator<Item = S>,
    ) -> Result<(Self, Vec<S>), Error> {
        let mut words = words.into_iter();
        let mut flags = Self::default();
        let mut rest = Vec::with_capacity(words.size_hint().0);
        while let Some(word) = words.next() {
            let Some(((flag, set), attached)) = recognise(word.as_ref())? else {
                let ends_flags = word.as_ref() == "--";
                rest.push(word);
                if ends_flags {
                    break;
                }
                continue;
            };
            let next = if attached.is_none() {
                words.next()
            } else {
                None
            };
            let value = attached
                .or(next
                    .as_ref()
                    .map(S::as_ref)
                    .filter(|next| !looks_like_flag(next)))
                .ok_or(Error::MissingValue { flag })?;
            set(&mut flags, value).map_err(|cause| Error::Value {
                flag,
                value: value.into(),
                cause,
            })?;
        }
        rest.extend(words);
        Ok((flags, rest))
    }

    /// These flags with `later` ones appended, which win where both give the same flag.
    pub fn then(self, later: Self) -> Self {
        Self {
            time: later.time.or(self.time),
            iter: later.iter.or(self.iter),
            min_iter: later.min_iter.or(self.min_iter),
            min_time: later.min_time.or(self.min_time),
        }
    }

    /// Fills in the defaults. `--iter N` means `--min-iter N --min-time 0`, whatever else is given.
    pub fn policy(self) -> Policy {
        let default = Policy::default();
        Policy {
            time: self.time.unwrap_or(default.time),
            min_iter: self.iter.or(self.min_iter).unwrap_or(default.min_iter),
            min_time: self
                .iter
                .map(|_| 0.0)
                .or(self.min_time)
                .unwrap_or(default.min_time),
        }
    }
}

/// The timing flag that `word` names, with the value that is attached to it.
#[inline]
fn recognise(word: &str) -> Result<Option<(Flag, Option<&str>)>, Error> {
    match word.as_bytes() {
        b"-i" => Ok(Some((ITER, None))),
        b"-t" => Ok(Some((TIME, None))),
        [b'-', b't', b'=', ..] => Ok(Some((TIME, Some(&word[3..])))),
        [b'-', b't', ..] => Ok(Some((TIME, Some(&word[2..])))),
        [b'-', b'h', ..] => Err(Error::Help(word.into())),
        // Two letters rule out most of a convolution's long flags.
        [b'-', b'-', b't' | b'i' | b'm' | b'h']
        | [
            b'-',
            b'-',
            b't' | b'i' | b'm' | b'h',
            b'i' | b't' | b'e' | b'=',
            ..,
        ] => {
            let (name, value) = word
                .split_once('=')
                .map_or((word, None), |(n, v)| (n, Some(v)));
            if "--help".starts_with(name) {
                return Err(Error::Help(word.into()));
            }
            let mut fitting = [TIME, ITER, MIN_ITER, MIN_TIME]
                .into_iter()
                .filter(|(long, _)| long.starts_with(name));
            match (fitting.next(), fitting.next()) {
                (flag, None) => Ok(flag.map(|flag| (flag, value))),
                _ => Err(Error::Ambiguous(name.into())),
            }
        }
        _ => Ok(None),
    }
}

fn looks_like_flag(word: &str) -> bool {
    word.starts_with('-') && word.parse::<f64>().is_err()
}
