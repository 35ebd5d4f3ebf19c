//! Keeping passwords and tokens out of what is stored and shown.

use std::borrow::Cow;
use std::ops::Range;

const MASK: &str = "***";
/// A name that holds one of these always names a secret.
const SECRET_PARTS: [&str; 6] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "credential",
    "apikey",
];
/// So does one that ends in one of these, unless its value is a small number, as in `PAD_TOKEN=0`.
const SECRET_ENDINGS: [&str; 7] = [
    "token",
    "auth",
    "authorization",
    "_key",
    "_pass",
    "_pwd",
    "_pat",
];
/// In a URL's query, these are secrets too. Elsewhere they are `sort --key=2`.
const SECRET_PARAMETERS: [&str; 6] = ["key", "pass", "pwd", "sig", "signature", "code"];
/// Shorter values are masked only where they follow their name, or they would riddle a log.
const SHORTEST_LOOSE_SECRET: usize = 6;

/// The text with `***` for each password or token in a URL or in a `NAME=value`.
///
/// ```
/// let text = "API_TOKEN=abc MAX_TOKENS=8 ./post https://me:pw@host/?key=k1&n=2";
/// let shown = "API_TOKEN=*** MAX_TOKENS=8 ./post https://me:***@host/?key=***&n=2";
/// assert_eq!(benchforge_results::redact(text), shown);
/// ```
pub fn redact(text: &str) -> Cow<'_, str> {
    mask(text, places(text, false))
}

/// The secrets of one command, which are then masked wherever its program prints them.
#[derive(Clone, Debug, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Finds them in a command's words. A value goes on to the end of its word, except in a script.
    pub fn of(words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut values = Vec::new();
        let mut is_script = false;
        for word in words {
            let word = word.as_ref();
            let found = places(word, !is_script);
            values.extend(found.into_iter().map(|place| word[place].to_owned()));
            is_script = word == "-c";
        }
        values.retain(|value| value.len() >= SHORTEST_LOOSE_SECRET);
        Self(values)
    }

    /// As [`redact`], and also masks these secrets where they stand alone.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut found = places(text, false);
        for value in &self.0 {
            found.extend(
                text.match_indices(value)
                    .map(|(at, _)| at..at + value.len()),
            );
        }
        mask(text, found)
    }
}

fn mask(text: &str, mut places: Vec<Range<usize>>) -> Cow<'_, str> {
    if places.is_empty() {
        return text.into();
    }
    places.sort_by_key(|place| place.start);
    let (mut masked, mut copied) = (String::new(), 0);
    for place in places {
        if place.start >= copied {
            masked.extend([&text[copied..place.start], MASK]);
        }
        copied = copied.max(place.end);
    }
    (masked + &text[copied..]).into()
}

fn places(text: &str, is_one_word: bool) -> Vec<Range<usize>> {
    let mut places: Vec<_> = (text.match_indices("://"))
        .filter_map(|(at, scheme_end)| password(text, at + scheme_end.len()))
        .collect();
    let mut scanned = 0;
    for (at, _) in text.match_indices('=') {
        if let Some(place) = (at >= scanned)
            .then(|| value(text, at, is_one_word))
            .flatten()
        {
            scanned = place.end;
            places.push(place);
        }
    }
    places
}

/// The password before a URL's host. A user without one may be a token, unless it is short.
fn password(text: &str, start: usize) -> Option<Range<usize>> {
    let is_end = |letter: char| letter.is_whitespace() || letter == '/';
    let user = text[start..].split(is_end).next()?.rsplit_once('@')?.0;
    let secret = match user.split_once(':') {
        Some((_, password)) if !password.is_empty() && password != "x-oauth-basic" => password,
        _ if user.len() >= 16
            || text[..start]
                .trim_end_matches(['s', ':', '/'])
                .ends_with("http") =>
        {
            user
        }
        _ => return None,
    };
    Some(start + user.len() - secret.len()..start + user.len())
}

/// The value after the `=` at `at`, if the name before it is that of a secret.
fn value(text: &str, at: usize, is_one_word: bool) -> Option<Range<usize>> {
    let is_letter = |letter: char| letter.is_ascii_alphanumeric() || "_-.".contains(letter);
    let before = text[..at].trim_end_matches(is_letter);
    let name = text[before.len()..at].to_ascii_lowercase();
    let name = name.trim_start_matches('-').replace('-', "_");
    let in_query = before.ends_with(['?', '&']);
    let is_certain = SECRET_PARTS.iter().any(|part| name.contains(part))
        || (in_query && SECRET_PARAMETERS.iter().any(|end| name.ends_with(end)));
    if !is_certain && !SECRET_ENDINGS.iter().any(|end| name.ends_with(end)) {
        return None;
    }
    let rest = &text[at + 1..];
    let opening = rest.chars().next().filter(|it| matches!(it, '\'' | '"'));
    let inner = &rest[usize::from(opening.is_some())..];
    let length = match opening {
        _ if is_one_word && before.is_empty() => None,
        Some(quote) => inner.find([quote, '\n']),
        _ => inner.find(|letter: char| letter.is_whitespace() || "&;'\"`".contains(letter)),
    };
    let value = &inner[..length.unwrap_or(inner.len())];
    let is_setting = value.len() <= 6 && value.bytes().all(|byte| byte.is_ascii_digit());
    let is_harmless = value.is_empty() || value.starts_with('$') || (is_setting && !is_certain);
    let start = text.len() - inner.len();
    (!is_harmless).then_some(start..start + value.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_and_settings_stay() {
        for (text, shown) in [
            ("HF_TOKEN=hf_1 ./a", "HF_TOKEN=*** ./a"),
            ("DB_PASSWORD='a b' ./a", "DB_PASSWORD='***' ./a"),
            ("a --api-key=k; b", "a --api-key=***; b"),
            ("PGPASSWORD=1234 psql", "PGPASSWORD=*** psql"),
            (
                "http://u:p@s@h/x?token=t&n=1",
                "http://u:***@h/x?token=***&n=1",
            ),
            ("https://ghp_1@host/x", "https://***@host/x"),
            (
                "s3://b/k?X-Amz-Signature=ab",
                "s3://b/k?X-Amz-Signature=***",
            ),
        ] {
            assert_eq!(redact(text), shown);
            assert_eq!(redact(shown), shown);
        }
        let plain = "MAX_TOKENS=128 PAD_TOKEN=0 sort --key=2 pass=fwd ssh://me@box TOKEN=$T";
        assert_eq!(redact(plain), plain);
    }

    #[test]
    fn a_commands_secret_is_masked_where_it_stands_alone() {
        let secrets = Secrets::of(["env", "MY_SECRET=open sesame", "./a"]);
        assert_eq!(secrets.redact("bad `open sesame`"), "bad `***`");
    }
}
