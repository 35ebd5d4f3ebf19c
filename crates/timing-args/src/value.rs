//! The values of timing flags, spelled as Python's `int` and `float` take them.

use std::borrow::Cow;
use std::num::IntErrorKind;

/// MIOpenDriver keeps its numbers in a C `int`.
const LARGEST: u32 = i32::MAX as u32;

/// Why a word is no value for a timing flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidValue {
    /// A fraction, an exponent or other text where an integer is due.
    #[error("not a whole number")]
    NotInteger,
    /// Text, an infinity or NaN where seconds are due.
    #[error("not a finite number of seconds")]
    NotSeconds,
    /// Below zero.
    #[error("negative")]
    Negative,
    /// Zero iterations.
    #[error("too few: at least one iteration must run")]
    Zero,
    /// More than a driver can count.
    #[error("too large: the limit is {LARGEST}")]
    TooLarge,
}

/// Reads the value of `--time`, where 0 is off.
pub fn parse_switch(word: &str) -> Result<u32, InvalidValue> {
    let number = bare_digits(word)
        .parse::<i64>()
        .map_err(|error| match error.kind() {
            IntErrorKind::PosOverflow => InvalidValue::TooLarge,
            IntErrorKind::NegOverflow => InvalidValue::Negative,
            _ => InvalidValue::NotInteger,
        })?;
    if number < 0 {
        return Err(InvalidValue::Negative);
    }
    u32::try_from(number)
        .ok()
        .filter(|&number| number <= LARGEST)
        .ok_or(InvalidValue::TooLarge)
}

/// Reads the value of `--iter` or `--min-iter`.
pub fn parse_iterations(word: &str) -> Result<u32, InvalidValue> {
    match parse_switch(word)? {
        0 => Err(InvalidValue::Zero),
        count => Ok(count),
    }
}

/// Reads the value of `--min-time`.
pub fn parse_seconds(word: &str) -> Result<f64, InvalidValue> {
    match bare_digits(word).parse::<f64>() {
        Ok(seconds) if seconds < 0.0 => Err(InvalidValue::Negative),
        Ok(seconds) if seconds.is_finite() => Ok(seconds.abs()),
        _ => Err(InvalidValue::NotSeconds),
    }
}

/// Drops surrounding spaces, and underscores that stand between two digits.
fn bare_digits(word: &str) -> Cow<'_, str> {
    let word = word.trim();
    let is_digit = |c: char| c.is_ascii_digit();
    let separates =
        |at: usize| word[..at].ends_with(is_digit) && word[at + 1..].starts_with(is_digit);
    if word.contains('_') && word.match_indices('_').all(|(at, _)| separates(at)) {
        word.replace('_', "").into()
    } else {
        word.into()
    }
}
