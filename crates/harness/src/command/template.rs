//! A command with placeholders, from which each case gets its own words.
//!
//! A value is never pasted into a script. The shell gets it as an argument, and the script reads it
//! from a variable, so no character of it can be taken for syntax.

use std::borrow::Cow;

use super::error::Error;
use super::placeholders::{Context, MARK, Slot, marked};
use crate::command_line::Error::Words as Malformed;

/// What a script finds in `$0`.
pub(super) const SCRIPT_NAME: &str = "benchforge";
const SHELLS: [&str; 3] = ["sh", "bash", "dash"];

/// The words that each placeholder stands for.
type Values<'a> = [Vec<Cow<'a, str>>];

#[derive(Debug)]
pub(super) struct Template {
    /// The command's words, or the shell's two and the script, with [`MARK`] for each slot.
    words: Vec<String>,
    slots: Vec<Slot>,
    is_script: bool,
}

impl Template {
    /// The template of a variant's `command`, which was made from `text`.
    pub(super) fn new(text: &str, command: &[String], names: &[&str]) -> Result<Self, Error> {
        if let [shell, flag, script] = command
            && SHELLS.contains(&shell.rsplit('/').next().unwrap_or(shell))
            && flag == "-c"
            // In `sh -c {code}`, the value is meant to be the script.
            && (script == text || !names.iter().any(|name| *script == format!("{{{name}}}")))
            && (script == text || !names.is_empty())
        {
            let (script, slots) = marked(script, names)?;
            return Ok(Self {
                words: vec![shell.clone(), flag.clone(), script],
                slots,
                is_script: true,
            });
        }
        // A path is one word, whatever it holds.
        let (marked, slots) = match command {
            [only] if only == text && std::path::Path::new(text).is_file() => Default::default(),
            _ => marked(text, names)?,
        };
        let words = match marked.is_empty() || marked == text {
            true => command.to_vec(),
            false => shlex::split(&marked).ok_or_else(|| Malformed(text.into()))?,
        };
        Ok(Self {
            words,
            slots,
            is_script: false,
        })
    }

    /// Whether it has the placeholder with this index.
    pub(super) fn uses(&self, name: usize) -> bool {
        self.slots.iter().any(|slot| slot.name == name)
    }

    /// The placeholders that a shell computes with, in which Bash would run what a value says.
    pub(super) fn operands(&self) -> impl Iterator<Item = usize> {
        let slots = self.slots.iter().filter(|_| self.is_script);
        (slots.filter(|slot| slot.context == Context::Arithmetic)).map(|slot| slot.name)
    }

    /// The words of one case.
    pub(super) fn fill(&self, values: &Values) -> Vec<String> {
        if self.is_script && !self.slots.is_empty() {
            return self.script(values);
        }
        let (mut words, mut slots) = (Vec::new(), self.slots.iter());
        for word in &self.words {
            let mut texts = word.split(MARK);
            let mut filled = texts.next().map(String::from);
            for (text, slot) in texts.zip(&mut slots) {
                if slot.is_alone && word.len() == MARK.len_utf8() {
                    words.extend(values[slot.name].iter().map(|it| it.to_string()));
                    filled = None;
                } else if let Some(filled) = &mut filled {
                    filled.extend([&values[slot.name].join(" "), text]);
                }
            }
            words.extend(filled);
        }
        words
    }

    fn script(&self, values: &Values) -> Vec<String> {
        let mut arguments = Vec::new();
        let mut texts = self.words[2].split(MARK);
        let mut script = texts.next().unwrap_or_default().to_owned();
        for (text, slot) in texts.zip(&self.slots) {
            let joined = [values[slot.name].join(" ").into()];
            let words = if slot.is_alone {
                &values[slot.name][..]
            } else {
                &joined
            };
            let variables = words.iter().map(|word| {
                arguments.push(word.to_string());
                let variable = format!("${{_v{}}}", arguments.len());
                match slot.context {
                    Context::Bare | Context::Backticks => format!("\"{variable}\""),
                    Context::SingleQuotes => format!("'\"{variable}\"'"),
                    Context::DoubleQuotes | Context::Arithmetic => variable,
                }
            });
            script.extend([&variables.collect::<Vec<_>>().join(" "), text]);
        }
        // A function of the script has arguments of its own, but sees these variables.
        let assign = |number| format!("_v{number}=${{{number}}}; ");
        let start: String = (1..=arguments.len()).map(assign).collect();
        let script = [format!("{start}set --; {script}"), SCRIPT_NAME.into()];
        [&self.words[..2], &script, &arguments].concat()
    }
}

#[cfg(test)]
mod tests {
    use benchforge_exec::{Command, Runner};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn printed(shell: Option<&str>, text: &str, line: &[String]) -> String {
        let command = match shell {
            Some(shell) => vec![shell.into(), "-c".into(), text.into()],
            None => shlex::split(text).unwrap(),
        };
        let template = Template::new(text, &command, &[""]).unwrap();
        let words = template.fill(&[line.iter().map(Into::into).collect()]);
        let process = Runner::new().run(&Command::new(words)).unwrap();
        process.stdout.text().into()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 24, ..ProptestConfig::default() })]

        #[test]
        fn a_value_arrives_as_it_is_wherever_its_placeholder_stands(
            line in prop::collection::vec(r#"[aé $|;*'"\\#~=(`{}&>]{0,6}"#, 1..4),
        ) {
            let (apart, joined) = (line.join("]["), line.join(" "));
            let expected = format!("[{apart}][{joined}][<{joined}>][-x={joined}][{{}}]");
            let text = r#"printf '[%s]' {} "{}" '<{}>' -x={} {{}}"#;
            for shell in [None, Some("sh"), Some("bash")] {
                prop_assert_eq!(&printed(shell, text, &line), &expected);
            }
            let nested = format!(r#"f() {{ printf %s "$({text})"; }}; f 1 2"#);
            prop_assert_eq!(&printed(Some("sh"), &nested, &line), &expected);
        }
    }
}
