//! The flags of `rocblas-bench` and `hipblaslt-bench`, read as the clients read them.

use std::str::FromStr;

use crate::command::is_flag;
use crate::{Command, CommandError, Dialect};

/// Other names of flags, and the ones that stand for them here.
const SYNONYMS: [(&str, &str); 8] = [
    ("--batch", "--batch_count"),
    ("--sizem", "-m"),
    ("--sizen", "-n"),
    ("--sizek", "-k"),
    ("--function", "-f"),
    ("--precision", "-r"),
    ("--verify", "-v"),
    ("--init", "--initialization"),
];

/// Flags that say how a problem is called, timed, checked or printed.
const NOT_OF_THE_PROBLEM: &[&str] = &[
    "-i",
    "-j",
    "-t",
    "-v",
    "-z",
    "--iters",
    "--cold_iters",
    "--test",
    "--device",
    "--api",
    "--api_method",
    "--fortran",
    "--algo",
    "--algo_method",
    "--solution_index",
    "--requested_solution",
    "--skip_slow_solution_ratio",
    "--rotating",
    "--flush",
    "--flush_batch_count",
    "--flush_memory_size",
    "--initialization",
    "--use_gpu_timer",
    "--print_kernel_info",
    "--log_function_name",
    "--log_datatype",
];

/// Flags of the problem whose value here changes nothing.
const DEFAULTS: &[(&str, &str)] = &[
    ("--activation_type", "none"),
    ("--batch_count", "1"),
    ("--batch_mode", "0"),
    ("--bias_source", "d"),
    ("--flags", "0"),
    ("--incx", "1"),
    ("--incy", "1"),
    ("--math_mode", "0"),
    ("--scaleA", "0"),
    ("--scaleB", "0"),
    ("--scale_type", "f32_r"),
    ("--splitk", "0"),
    ("--wgm", "0"),
];

/// The name that stands for a flag here.
pub(crate) fn usual_name(flag: &str) -> &str {
    let synonym = SYNONYMS.iter().find(|(other, _)| *other == flag);
    synonym.map_or(flag, |(_, usual)| usual)
}

/// The flags that nothing has taken yet, in order. A switch has an empty value.
pub(super) struct Flags<'a> {
    client: Dialect,
    left: Vec<(&'a str, &'a str)>,
}

impl<'a> Flags<'a> {
    pub fn read(command: &'a Command) -> Result<Self, CommandError> {
        let mut words = command.words().skip(1).peekable();
        let mut left = Vec::with_capacity(words.len());
        while let Some(word) = words.next() {
            if !is_flag(word) || word.contains('=') || word.trim_matches('-').is_empty() {
                return Err(CommandError::Invalid(format!(
                    "`{word}` stands where a flag is due"
                )));
            }
            let flag = usual_name(word);
            let value = words.next_if(|next| !is_flag(next)).unwrap_or_default();
            if value.is_empty() && DEFAULTS.iter().any(|(known, _)| *known == flag) {
                return Err(CommandError::Invalid(format!("{flag} needs a value")));
            } else if !NOT_OF_THE_PROBLEM.contains(&flag) {
                left.push((flag, value));
            }
        }
        let client = command.dialect;
        Ok(Self { client, left })
    }

    /// Takes each value that a flag is given.
    pub fn take_all(&mut self, flag: &str) -> Vec<&'a str> {
        let taken = self.left.extract_if(.., |(name, _)| *name == flag);
        taken.map(|(_, value)| value).collect()
    }

    /// Takes the last value of a flag, if it is given.
    pub fn take<T: FromStr>(
        &mut self,
        flag: &str,
        expected: &str,
    ) -> Result<Option<T>, CommandError> {
        let value = self.take_all(flag).pop();
        value.map(|value| parse(flag, value, expected)).transpose()
    }

    /// The most values that any one of these flags has.
    pub fn most_repeats(&self, flags: &[&str]) -> usize {
        let repeats = |flag| self.left.iter().filter(|(name, _)| name == flag).count();
        flags.iter().map(repeats).max().unwrap_or(0)
    }

    /// Takes a size for each of the `members` of a group.
    pub fn take_sizes(
        &mut self,
        flag: &str,
        members: usize,
    ) -> Result<Vec<Option<u64>>, CommandError> {
        let values = self.take_all(flag);
        // hipblaslt-bench gives every member the last value, unless each has its own.
        let are_listed = self.client == Dialect::Hipblaslt && values.len() >= members;
        let size = |member| {
            let value = if are_listed {
                values.get(member)
            } else {
                values.last()
            };
            value
                .map(|value| parse(flag, value, "a whole number"))
                .transpose()
        };
        (0..members).map(size).collect()
    }

    /// The other flags of the problem, sorted, without those that change nothing.
    pub fn rest(mut self) -> Vec<(&'a str, &'a str)> {
        if self.most_repeats(&["--bias_vector"]) == 0 {
            self.left.retain(|(flag, _)| !flag.starts_with("--bias_"));
        }
        for (flag, value) in &mut self.left {
            // Later versions number the modes that were letters in 2024.
            match (*flag, *value) {
                ("--scaleA" | "--scaleB", "s") => *value = "1",
                ("--scaleA" | "--scaleB", "v") => *value = "2",
                _ => {}
            }
        }
        self.left.sort_by_key(|(flag, _)| *flag);
        self.left.retain(|given| !DEFAULTS.contains(given));
        self.left
    }
}

fn parse<T: FromStr>(flag: &str, value: &str, expected: &str) -> Result<T, CommandError> {
    let cause = || match value {
        "" => format!("{flag} needs a value"),
        _ => format!("{flag} must be {expected}, not `{value}`"),
    };
    let parsed = value.parse().ok().filter(|_| !value.is_empty());
    parsed.ok_or_else(|| CommandError::Invalid(cause()))
}
