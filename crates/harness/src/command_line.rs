//! From a command as the user typed it to a variant.

use std::path::{Path, PathBuf};

use benchforge_exec::{Command, is_far_path};
use benchforge_results::{Variant, redact};
use benchforge_sweep::variant_in;

use crate::saved::CaseNames;

pub(crate) const SHELL: &str = "/bin/sh";
/// Unlike `sh`, it tells how each command of a pipeline ended.
pub(crate) const PIPELINE_SHELL: &str = "bash";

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

/// A command as the user typed it, and where it runs.
#[derive(Clone, Debug, Default)]
pub struct Side {
    /// What to call it, if not by its text.
    pub name: Option<String>,
    /// The command.
    pub text: String,
    /// Its working folder, if not ours.
    pub folder: Option<PathBuf>,
    /// Whether it runs on another machine, which may have programs that we lack.
    pub is_far: bool,
}

impl Side {
    /// Commands that run in our folder, and are called by their text.
    pub fn all(commands: &[String]) -> Vec<Self> {
        let side = |text: &String| Self {
            text: text.clone(),
            ..Self::default()
        };
        commands.iter().map(side).collect()
    }

    fn words(&self) -> Result<Vec<String>, Error> {
        if self.is_path() {
            return Ok(vec![self.text.clone()]);
        }
        shlex::split(&self.text).ok_or_else(|| self.malformed())
    }

    /// Whether the whole text is one file, whose spaces and brackets then mean nothing.
    fn is_path(&self) -> bool {
        let folder = self.folder.as_deref().unwrap_or(Path::new(""));
        self.text.contains('/') && folder.join(&self.text).is_file()
    }

    /// The variant that these words start. A far machine's own program is not looked for here.
    fn variant(&self, command: Vec<String>) -> Result<Variant, Error> {
        let program = Path::new(&command[0]);
        let is_elsewhere = program.is_absolute() && (is_far_path(program) || !program.exists());
        if self.is_far && (is_elsewhere || !command[0].contains('/')) {
            return Ok(self.unchecked(command));
        }
        Ok(variant_in(self.folder.clone(), "", command)?)
    }

    /// The variant that these words start, without a look for its program.
    fn unchecked(&self, command: Vec<String>) -> Variant {
        Variant {
            command,
            folder: self.folder.clone(),
            ..Variant::default()
        }
    }

    fn malformed(&self) -> Error {
        Error::Words(self.text.clone())
    }
}

/// Variants that run each command's words directly, with `NAME=value` allowed in front.
pub fn direct(commands: &[String]) -> Result<Vec<Variant>, Error> {
    direct_sides(&Side::all(commands))
}

/// As [`direct`], for commands that have names or folders of their own.
pub fn direct_sides(sides: &[Side]) -> Result<Vec<Variant>, Error> {
    without_shell(sides, &|_| false)
}

fn without_shell(sides: &[Side], comes_later: ComesLater) -> Result<Vec<Variant>, Error> {
    named(sides, |side| {
        let words = side.words()?;
        let program = assignments(&words);
        if program == words.len() {
            return Err(side.malformed());
        } else if program == 0 && comes_later(&words[0]) {
            return Ok(side.unchecked(words));
        }
        let mut variant = side.variant(words[program..].to_vec())?;
        if program > 0 {
            variant.command = [vec!["env".into()], words].concat();
        }
        Ok(variant)
    })
}

/// Whether a program is not known until a job starts, as when a step builds it.
type ComesLater<'a> = &'a dyn Fn(&str) -> bool;

/// As [`direct_sides`], unless a command needs a shell. Then all get it, so that all pay for it.
pub(crate) fn variants(sides: &[Side], comes_later: ComesLater) -> Result<Vec<Variant>, Error> {
    let shell = match sides.iter().map(syntax).max() {
        Some(Syntax::Pipeline) => PIPELINE_SHELL,
        Some(Syntax::Script) => SHELL,
        Some(Syntax::Words) | None => return without_shell(sides, comes_later),
    };
    named(sides, |side| {
        let script = match &side.text {
            text if side.is_path() => Command::new([text]).to_string(),
            text if text.trim().is_empty() => return Err(side.malformed()),
            text => text.clone(),
        };
        let command = vec![shell.into(), "-c".into(), script];
        side.variant(command)
    })
}

fn named(
    sides: &[Side],
    variant: impl Fn(&Side) -> Result<Variant, Error>,
) -> Result<Vec<Variant>, Error> {
    let texts: Vec<_> = sides.iter().map(|side| redact(&side.text)).collect();
    let mut names = CaseNames::default();
    let with_name = |(side, text): (&Side, _)| {
        let name = side.name.clone().unwrap_or_else(|| names.next(text).into());
        Ok(Variant {
            name,
            ..variant(side)?
        })
    };
    let texts = texts.iter().map(AsRef::as_ref);
    sides.iter().zip(texts).map(with_name).collect()
}

/// How many of the words, from the first, are `NAME=value`.
fn assignments(words: &[String]) -> usize {
    let is_letter = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let is_name = |name: &str| !name.is_empty() && name.chars().all(is_letter);
    let is_assignment =
        |word: &&String| word.split_once('=').is_some_and(|(name, _)| is_name(name));
    words.iter().take_while(is_assignment).count()
}

/// What it takes to run a command.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Syntax {
    /// A shell would only cut it into words.
    Words,
    Script,
    Pipeline,
}

fn syntax(side: &Side) -> Syntax {
    if side.is_path() {
        return Syntax::Words;
    }
    let (mut quote, mut is_script) = (None, false);
    let mut letters = side.text.chars().peekable();
    while let Some(letter) = letters.next() {
        match (quote, letter) {
            (Some(open), _) if letter == open => quote = None,
            (Some('\''), _) => {}
            // Only a shell joins a continued line without leaving an empty word.
            (_, '\\') => is_script |= letters.next() == Some('\n'),
            (None, '\'' | '"') => quote = Some(letter),
            (None, '|') if letters.next_if_eq(&'|').is_none() => return Syntax::Pipeline,
            // Within double quotes, a pipe may be part of a command substitution.
            (Some(_), '|') if is_script => return Syntax::Pipeline,
            (_, '$' | '`')
            | (None, '|' | '&' | ';' | '<' | '>' | '(' | ')' | '*' | '?' | '[' | '~' | '\n') => {
                is_script = true;
            }
            _ => {}
        }
    }
    // `env` could set variables too, but only the commands that have some would pay for it.
    let words = side.words().unwrap_or_default();
    let is_builtin = |word: &String| matches!(&**word, "exit" | "exec" | "." | ":" | "!");
    if is_script || assignments(&words) > 0 || words.first().is_some_and(is_builtin) {
        Syntax::Script
    } else {
        Syntax::Words
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn syntax_of(text: &str) -> Syntax {
        syntax(&Side::all(&[text.into()])[0])
    }

    fn variants(texts: &[&str]) -> Vec<Variant> {
        let texts = Vec::from_iter(texts.iter().map(|&it| it.into()));
        super::variants(&Side::all(&texts), &|_| false).unwrap()
    }

    #[test]
    fn only_live_shell_syntax_needs_a_shell() {
        for text in [
            "a || b",
            "a > out",
            "a \\\n b",
            "a \"$HOME\"",
            "a *.csr",
            "a; b",
            "a `b`",
            "exit 1",
            "N=1 a",
        ] {
            assert_eq!(syntax_of(text), Syntax::Script, "{text}");
        }
        for text in [
            "a --n=3",
            "a 'x | $y'",
            "a \"x | y\"",
            r"a \$x \|",
            "a N=1",
            r#"a "\$x""#,
        ] {
            assert_eq!(syntax_of(text), Syntax::Words, "{text}");
        }
        for text in ["a | b", "a || b | c", "a \"$(b | c)\""] {
            assert_eq!(syntax_of(text), Syntax::Pipeline, "{text}");
        }
    }

    #[test]
    fn one_shell_command_gives_all_a_shell() {
        let variants = variants(&["true", "true && N=1 cat"]);
        assert_eq!(variants[0].command, [SHELL, "-c", "true"]);
    }

    #[test]
    fn a_path_stays_one_word_and_is_found_in_its_sides_folder() {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("app (old)");
        std::os::unix::fs::symlink(SHELL, &program).unwrap();
        let path = program.display().to_string();
        assert_eq!(
            variants(&[&path, "a; b"])[0].command[2],
            format!("'{path}'")
        );
        let side = Side {
            text: "./app (old)".into(),
            folder: Some(folder.path().into()),
            ..Side::default()
        };
        let found = &direct_sides(&[side]).unwrap()[0].programs[0].path;
        assert_eq!(Path::new(found), program);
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
            let variants = variants(&[&Command::new(&words).to_string()]);
            prop_assert_eq!(&variants[0].command, &words);
        }
    }
}
