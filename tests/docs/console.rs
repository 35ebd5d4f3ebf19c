//! Runs the `console` blocks of a page.
//!
//! They run in one shell, in a copy of `docs/examples`. A `$ command` must exit 0, or N if it ends
//! in `# exits N`. Each line under it must appear in its output, whatever the spacing, where `...`
//! stands for any text.

use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;

use crate::root;
use crate::support::{Ran, Scratch};

const END_OF_COMMAND: &str = "--- exit code ";

/// Makes the programs in the scratch folder's `bin` stand in for the real ones.
pub const USE_STAND_INS: &str = "PATH=$PWD/bin:$PATH";

pub struct Example {
    pub command: String,
    pub output: Vec<String>,
}

impl Example {
    /// Accepts any value for what differs between real runs: times, changes, counts and hashes.
    pub fn with_any_figures(mut self) -> Self {
        static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"[~+-]?\d+\.\d+(%| [nµm]s)?|\b[0-9a-f]{10}\b|  \d+$").unwrap()
        });
        for line in &mut self.output {
            *line = FIGURE.replace_all(line, "...").into();
        }
        self
    }
}

pub fn examples(page: &str) -> Vec<Example> {
    let mut examples: Vec<Example> = Vec::new();
    for block in page.split("```console\n").skip(1) {
        for line in block.lines().take_while(|line| !line.starts_with("```")) {
            match (line.strip_prefix("$ "), examples.last_mut()) {
                (_, Some(last)) if last.command.ends_with('\\') => {
                    write!(last.command, "\n{line}").unwrap()
                }
                (Some(command), _) => examples.push(Example {
                    command: command.into(),
                    output: Vec::new(),
                }),
                (None, last) => last
                    .expect("a block starts with a command")
                    .output
                    .push(line.into()),
            }
        }
    }
    examples
}

fn has_line(output: &str, expected: &str) -> bool {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    let expected = squeeze(expected);
    output.lines().map(squeeze).any(|line| {
        let mut pieces = expected.split("...");
        pieces
            .try_fold(&*line, |rest, piece| Some(rest.split_once(piece)?.1))
            .is_some()
    })
}

/// Runs the examples, and returns what is wrong with them.
pub fn faults(scratch: &Scratch, examples: &[Example]) -> Vec<String> {
    let mut script = format!("exec 2>&1; cp -R \"$0\"/. .; {USE_STAND_INS}\n");
    for example in examples {
        writeln!(script, "{}\necho \"{END_OF_COMMAND}$?\"", example.command).unwrap();
    }
    let mut shell = scratch.program("sh");
    shell
        .args(["-c", &script])
        .arg(root().join("docs/examples"));
    let all_output = Ran::of(&mut shell).stdout;

    let mut rest = &*all_output;
    let mut faults = Vec::new();
    for example in examples {
        let command = &example.command;
        let (output, after) = rest
            .split_once(END_OF_COMMAND)
            .unwrap_or_else(|| panic!("the shell died at {command}: {rest}"));
        let code;
        (code, rest) = after.split_once('\n').unwrap();
        let expected_code = command
            .rsplit_once("# exits ")
            .map_or("0", |(_, code)| code.trim());
        let missing: Vec<_> = (example.output.iter())
            .filter(|line| !has_line(output, line))
            .collect();
        if code != expected_code || !missing.is_empty() {
            faults.push(format!(
                "`{command}` exits {code} and lacks {missing:?}:\n{output}"
            ));
        }
    }
    faults
}
