//! From a command as the user typed it to a variant.

use std::path::{Path, PathBuf};

use benchforge_exec::Command;
use benchforge_results::{Program, Variant};

use crate::saved::CaseNames;

const SHELL: &str = "/bin/sh";

/// A command that cannot be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It has no program, or a quote in it is never closed.
    #[error("the command `{0}` has no program, or an open quote")]
    Words(String),
    /// Its program is missing or unreadable.
    #[error(transparent)]
    Program(#[from] benchforge_sweep::Error),
}

/// Variants that run each command's words directly, with `NAME=value` allowed in front.
pub fn direct(commands: &[String]) -> Result<Vec<Variant>, Error> {
    named(commands, |name, text| {
        let words = words(text)?;
        let program = assignments(&words);
        if program == words.len() {
            return Err(Error::Words(text.into()));
        }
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
        let script = match text {
            _ if is_path(text) => Command::new([text]).to_string(),
            _ if text.trim().is_empty() => return Err(Error::Words(text.into())),
            _ => text.into(),
        };
        Ok(Variant {
            name: name.into(),
            command: vec![SHELL.into(), "-c".into(), script],
            programs: programs_of_script(text),
            folder: None,
        })
    })
}

/// What is not found may be a builtin or an expansion; the shell will tell.
fn programs_of_script(text: &str) -> Vec<Program> {
    let is_file = is_path(text);
    let mut folder = PathBuf::new();
    let mut programs = Vec::new();
    for part in text.split(|letter| !is_file && ";&|()\n".contains(letter)) {
        let mut words = words(part).unwrap_or_default();
        words.drain(..assignments(&words));
        if let [command, target] = &words[..]
            && command == "cd"
        {
            folder.push(target);
        }
        for (index, word) in words.iter_mut().enumerate() {
            let path = folder.join(&word);
            if (index > 0 || word.contains('/')) && path.is_file() {
                *word = path.display().to_string();
            }
        }
        let variant = benchforge_sweep::variant("", words);
        programs.extend(variant.into_iter().flat_map(|it| it.programs));
    }
    programs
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
    shlex::split(text).ok_or_else(|| Error::Words(text.into()))
}

/// Whether the whole text is one file, whose spaces and brackets then mean nothing.
fn is_path(text: &str) -> bool {
    text.contains('/') && Path::new(text).is_file()
}

/// How many of the words, from the first, are `NAME=value`.
fn assignments(words: &[String]) -> usize {
    let is_letter = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let is_name = |name: &str| !name.is_empty() && name.chars().all(is_letter);
    let is_assignment =
        |word: &&String| word.split_once('=').is_some_and(|(name, _)| is_name(name));
    words.iter().take_while(is_assignment).count()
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
    // `env` could set variables too, but only the commands that have some would pay for it.
    let words = words(text).unwrap_or_default();
    let is_builtin = |word: &String| matches!(&**word, "exit" | "exec" | "." | ":" | "!");
    assignments(&words) > 0 || words.first().is_some_and(is_builtin)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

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
            "N=1 a",
        ] {
            assert!(needs_shell(text), "{text}");
        }
        for text in [
            "a --n=3",
            "a 'x | $y'",
            "a \"x | y\"",
            r"a \$x \|",
            "a N=1",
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
    fn a_path_stays_one_word_and_programs_are_found_after_cd() {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("app (old)");
        std::os::unix::fs::symlink(SHELL, &program).unwrap();
        let after_cd = format!("cd {} && ./app", folder.path().display());
        let texts = [program.display().to_string(), after_cd];
        std::os::unix::fs::symlink(SHELL, folder.path().join("app")).unwrap();
        let variants = direct_or_shell(&texts).unwrap();
        assert_eq!(variants[0].command[2], format!("'{}'", texts[0]));
        assert_eq!(variants[0].programs[0].path, texts[0]);
        assert!(variants[1].programs.last().unwrap().path.ends_with("/app"));
    }

    #[test]
    fn equal_commands_get_distinct_names_and_variables_go_through_env() {
        let variants = direct(&["N=1 true".into(), "N=1 true".into()]).unwrap();
        assert_eq!(variants[1].name, "N=1 true #2");
        assert_eq!(variants[1].command, ["env", "N=1", "true"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn quoted_words_reach_the_program_as_they_are(
            words in prop::collection::vec(r#"[a é$|;*'"\\#~=(`]{0,5}"#, 0..4),
        ) {
            let words = [vec!["true".to_owned()], words].concat();
            let variants = direct_or_shell(&[Command::new(&words).to_string()]).unwrap();
            prop_assert_eq!(&variants[0].command, &words);
        }
    }
}
