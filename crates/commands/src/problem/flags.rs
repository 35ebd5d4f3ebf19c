//! Reading a command's words against a table of flags.

use std::str::FromStr;

use rustc_hash::FxHashMap;

use crate::{Command, CommandError, Dialect};

/// The drivers keep their numbers in a C `int`.
const LARGEST: u64 = i32::MAX as u64;

/// What a flag has to do with the problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// The op's own module reads it.
    Problem,
    /// Only MIOpenDriver has it, and it changes what is measured.
    Setting,
    /// Only MIOpenDriver has it, and it changes only what is checked, loaded or printed.
    Reporting,
    /// It has no effect on the problem, and is never written out.
    Ignored,
}

/// A row of a flag table: short name (or a space), long name, default and role.
#[derive(Debug)]
pub(super) struct Flag(pub char, pub &'static str, pub &'static str, pub Role);

/// The flags that every op takes.
#[rustfmt::skip]
const COMMON: &[Flag] = &[
    Flag('t', "time",            "", Role::Ignored),
    Flag('i', "iter",            "", Role::Ignored),
    Flag(' ', "min-iter",        "", Role::Ignored),
    Flag(' ', "min-time",        "", Role::Ignored),
    Flag('V', "verify",          "", Role::Reporting),
    Flag('w', "wall",            "0", Role::Reporting),
    Flag(' ', "gpubuffer_check", "0", Role::Reporting),
    Flag(' ', "use_hip_graph",   "0", Role::Setting),
];

/// An op's flags and the common ones, with the position of each name.
pub(super) struct Table {
    flags: Vec<&'static Flag>,
    by_short: FxHashMap<char, usize>,
    by_long: FxHashMap<&'static str, usize>,
}

impl Table {
    pub fn new(own: &'static [Flag]) -> Self {
        let flags: Vec<_> = own.iter().chain(COMMON).collect();
        Self {
            by_short: flags.iter().map(|flag| flag.0).zip(0..).collect(),
            by_long: flags.iter().map(|flag| flag.1).zip(0..).collect(),
            flags,
        }
    }
}

/// The flag that takes any number of values.
pub(super) const PERMUTATION: &str = "input-permutation";

/// A flag of MIOpenDriver alone that changes what is measured, such as a forced solver.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Setting {
    /// Its long name, without dashes.
    pub name: &'static str,
    /// Its value, which is not the default.
    pub value: String,
    short: char,
}

impl Setting {
    /// The flag and its value.
    pub(super) fn words(&self) -> [String; 2] {
        let flag = match self.short.is_ascii_alphabetic() {
            true => format!("-{}", self.short),
            false => format!("--{}", self.name),
        };
        [flag, self.value.clone()]
    }
}

/// The values that a command gives to the flags of its op.
pub(super) struct Values<'a> {
    pub dialect: Dialect,
    table: &'static Table,
    /// The value of each flag of the table.
    given: Vec<Option<&'a str>>,
    pub permutation: Vec<&'a str>,
}

impl<'a> Values<'a> {
    pub fn read(command: &'a Command, table: &'static Table) -> Result<Self, CommandError> {
        let mut values = Self {
            dialect: command.dialect,
            table,
            given: vec![None; table.flags.len()],
            permutation: Vec::new(),
        };
        let mut words = command.words().skip(1).peekable();
        while let Some(word) = words.next() {
            let (index, attached) = values.find(word, command.op())?;
            if table.flags[index].1 == PERMUTATION && attached.is_none() {
                values.permutation =
                    std::iter::from_fn(|| words.next_if(|word| !word.starts_with('-'))).collect();
                continue;
            }
            let value = attached.or_else(|| words.next());
            let missing = || CommandError::invalid(format!("{word} needs a value"));
            values.given[index] = Some(value.ok_or_else(missing)?);
        }
        Ok(values)
    }

    /// The flag that `word` names, and its attached value. Only BOO takes those, and prefixes.
    fn find(&self, word: &'a str, op: &str) -> Result<(usize, Option<&'a str>), CommandError> {
        let mut letters = word.chars();
        let (index, attached) = match (letters.next(), letters.next(), letters.as_str()) {
            (Some('-'), Some('-'), long) if !long.is_empty() => {
                let (name, value) = long.split_once('=').unzip();
                let name = name.unwrap_or(long);
                let exact = self.table.by_long.get(name).copied();
                (exact.or_else(|| self.find_prefix(name)), value)
            }
            (Some('-'), Some(short), value) if short != '-' && short != ' ' => {
                let value = (!value.is_empty()).then(|| value.strip_prefix('=').unwrap_or(value));
                (self.table.by_short.get(&short).copied(), value)
            }
            _ => {
                return Err(CommandError::invalid(format!(
                    "`{word}` stands where a flag is due"
                )));
            }
        };
        if attached.is_some() && self.dialect == Dialect::Miopen {
            let cause = format!("MIOpenDriver needs a space between flag and value in `{word}`");
            return Err(CommandError::Invalid(cause));
        }
        let unknown = || CommandError::Unknown(format!("{op} has no flag {word}"));
        Ok((index.ok_or_else(unknown)?, attached))
    }

    fn find_prefix(&self, prefix: &str) -> Option<usize> {
        let fits = |flag: &Flag| flag.3 == Role::Problem && flag.1.starts_with(prefix);
        let mut fitting = self
            .table
            .flags
            .iter()
            .enumerate()
            .filter(|(_, flag)| fits(flag));
        let (index, _) = fitting.next()?;
        (self.dialect == Dialect::Boo && fitting.next().is_none()).then_some(index)
    }

    /// The value of the flag with this long name, if the command gives one.
    pub fn given(&self, name: &str) -> Option<&'a str> {
        self.given[self.table.by_long[name]]
    }

    /// The value of the flag with this long name, or its default.
    pub fn text(&self, name: &str) -> &'a str {
        let index = self.table.by_long[name];
        self.given[index].unwrap_or(self.table.flags[index].2)
    }

    /// A whole number of at least `least`.
    pub fn size(&self, name: &str, least: u64) -> Result<u64, CommandError> {
        self.parse(
            name,
            &format_args!("a whole number from {least} to {LARGEST}"),
            |size| (least..=LARGEST).contains(size),
        )
    }

    pub fn switch(&self, name: &str) -> Result<bool, CommandError> {
        Ok(self.size(name, 0)? != 0)
    }

    /// A value that is one of `choices`.
    pub fn choice(&self, name: &str, choices: &[&str]) -> Result<&'a str, CommandError> {
        let text = self.text(name).trim_ascii();
        let wrong = || {
            CommandError::Invalid(format!(
                "--{name} must be {}, not `{text}`",
                choices.join(" or ")
            ))
        };
        choices.contains(&text).then_some(text).ok_or_else(wrong)
    }

    pub fn parse<T: FromStr>(
        &self,
        name: &str,
        expected: &dyn std::fmt::Display,
        is_valid: impl Fn(&T) -> bool,
    ) -> Result<T, CommandError> {
        let text = self.text(name);
        let wrong = || CommandError::invalid(format!("--{name} must be {expected}, not `{text}`"));
        text.trim_ascii()
            .parse()
            .ok()
            .filter(is_valid)
            .ok_or_else(wrong)
    }

    /// The flags of one role whose values are not the default, in the table's order.
    pub fn changed(&self, role: Role) -> Vec<Setting> {
        let changed = self
            .table
            .flags
            .iter()
            .zip(&self.given)
            .filter_map(|(flag, given)| {
                let given = given.filter(|_| flag.3 == role)?;
                // `1.0` and `1` are one value, but a file may be called `01`.
                let number = given.parse::<f64>().ok().filter(|_| role == Role::Setting);
                let value =
                    number.map_or_else(|| given.to_owned(), |number| (number + 0.0).to_string());
                (value != flag.2).then_some(Setting {
                    name: flag.1,
                    value,
                    short: flag.0,
                })
            });
        changed.collect()
    }
}
