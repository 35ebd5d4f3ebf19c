//! From a command as the user typed it to a variant.

use std::path::Path;

use benchforge_results::Variant;
use benchforge_results::foreign::CaseNames;

const SHELL: &str = "/bin/sh";

/// A command that cannot be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It is empty, or a quote in it is never closed.
    #[error("the command `{0}` is empty or has an open quote")]
    Words(String),
    /// Its program is missing or unreadable.
    #[error(transparent)]
    Program(#[from] benchforge_sweep::Error),
}

/// Variants that run each command's words directly, with `NAME=value` allowed in front.
pub fn direct(commands: &[String]) -> Result<Vec<Variant>, Error> {
    named(commands, |name, text| {
        let words = words(text)?;
        let program = words.iter().take_while(|word| is_assignment(word)).count();
        let mut variant = benchforge_sweep::variant(name, words[program..].to_vec())?;
        if program > 0 {
            variant.command = [vec!["env".into()], words].concat();
        }
        Ok(variant)
    })
}

/// As [`direct`], unless a command needs a shell. Then all get one, so that all pay for it.
pub fn direct_or_shell(commands: &[String]) -> Result<Vec<Variant>, Error> {
    if !commands.iter().any(|text| needs_shell(text)) {
        return direct(commands);
    }
    named(commands, |name, text| {
        let mut programs = Vec::new();
        for part in text.split([';', '&', '|', '(', ')', '\n']) {
            let words = shlex::split(part).unwrap_or_default();
            let words = words
                .into_iter()
                .skip_while(|word| is_assignment(word))
                .collect();
            // What is not found may be a builtin or an expansion; the shell will tell.
            programs.extend(
                benchforge_sweep::variant("", words)
                    .into_iter()
                    .flat_map(|it| it.programs),
            );
        }
        Ok(Variant {
            name: name.into(),
            command: [SHELL, "-c", text].map(String::from).into(),
            programs,
        })
    })
}

fn named(
    commands: &[String],
    variant: impl Fn(&str, &str) -> Result<Variant, Error>,
) -> Result<Vec<Variant>, Error> {
    let mut names = CaseNames::default();
    commands
        .iter()
        .map(|text| variant(&names.next(text), text))
        .collect()
}

fn words(text: &str) -> Result<Vec<String>, Error> {
    if is_path(text) {
        return Ok(vec![text.into()]);
    }
    shlex::split(text)
        .filter(|words| !words.is_empty())
        .ok_or_else(|| Error::Words(text.into()))
}

/// Whether the whole text is one file, whose spaces and brackets then mean nothing.
fn is_path(text: &str) -> bool {
    text.contains('/') && Path::new(text).is_file()
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty()
            && name
                .chars()
                .all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
    })
}

/// Whether a shell would do more with the text than cut it into words.
fn needs_shell(text: &str) -> bool {
    let mut quote = None;
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match (quote, letter) {
            (Some(open), _) if letter == open => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => drop(letters.next()),
            (None, '\'' | '"') => quote = Some(letter),
            (_, '$' | '`')
            | (None, '|' | '&' | ';' | '<' | '>' | '(' | ')' | '*' | '?' | '[' | '~' | '\n') => {
                return !is_path(text);
            }
            _ => {}
        }
    }
    matches!(
        text.split_whitespace().next(),
        Some("exit" | "exec" | "." | ":" | "!")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_live_shell_syntax_needs_a_shell() {
        for text in [
            "a | b",
            "a > out",
            "a \"$HOME\"",
            "a *.csr",
            "a; b",
            "a `b`",
            "exit 1",
        ] {
            assert!(needs_shell(text), "{text}");
        }
        for text in [
            "a --n=3",
            "a 'x | $y'",
            "a \"x | y\"",
            r"a \$x \|",
            "N=1 a",
            r#"a "\$x""#,
        ] {
            assert!(!needs_shell(text), "{text}");
        }
    }

    #[test]
    fn one_shell_command_gives_all_a_shell() {
        let variants = direct_or_shell(&["true".into(), "true && N=1 cat".into()]).unwrap();
        assert_eq!(variants[0].command, [SHELL, "-c", "true"]);
        assert!(variants[1].programs[1].path.ends_with("/cat"));
    }

    #[test]
    fn equal_commands_get_distinct_names_and_variables_go_through_env() {
        let variants = direct(&["N=1 true".into(), "N=1 true".into()]).unwrap();
        assert_eq!(variants[1].name, "N=1 true #2");
        assert_eq!(variants[1].command, ["env", "N=1", "true"]);
    }
}
