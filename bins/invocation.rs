//! The command line as it was parsed, in one spelling, so that a changed one can be built from it.

use std::ffi::OsString;
use std::sync::OnceLock;

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};

/// The flags that tie a command to one folder, or to one part of its run.
const PLACING: [&str; 5] = [
    "--out",
    "--shard",
    "--resume",
    "--retry-failed",
    "--no-wait",
];
/// Those of the flags that are ever removed which have a value.
const WITH_VALUE: [&str; 3] = ["--out", "--shard", "--rounds"];

static OURS: OnceLock<Vec<OsString>> = OnceLock::new();

/// This process's program and subcommand, its flags by their long names, then its operands.
pub fn ours() -> Vec<OsString> {
    OURS.get().cloned().unwrap_or_default()
}

pub(crate) fn remember(mut command: &Command, mut matches: &ArgMatches) {
    let mut words = Vec::from_iter(std::env::args_os().next());
    while let Some((name, inner)) = matches.subcommand()
        && let Some(subcommand) = command.find_subcommand(name)
    {
        words.push(name.into());
        (command, matches) = (subcommand, inner);
    }
    let is_given =
        |arg: &&Arg| matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine);
    let given = |is_positional| {
        let args = command.get_arguments().filter(is_given);
        let args = args.filter(|arg| arg.is_positional() == is_positional);
        Vec::from_iter(args.flat_map(|arg| spelled(arg, matches)))
    };
    let (mut flags, operands) = (given(false), given(true));
    flags.extend(operands.iter().any(looks_like_flag).then(|| "--".into()));
    OURS.get_or_init(|| [words, flags, operands].concat());
}

fn looks_like_flag(word: &OsString) -> bool {
    word.as_encoded_bytes().starts_with(b"-")
}

/// The words that give an argument the values that it has in `matches`.
pub fn spelled(arg: &Arg, matches: &ArgMatches) -> Vec<OsString> {
    let id = arg.get_id().as_str();
    if matches!(arg.get_action(), ArgAction::Count) {
        return spell(arg, vec![Vec::new(); matches.get_count(id).into()]);
    }
    let occurrences = matches.get_raw_occurrences(id).into_iter().flatten();
    let uses = occurrences.map(|values| values.map(Into::into).collect());
    spell(arg, uses.collect())
}

/// The words that use an argument once for each list of values.
pub fn spell(arg: &Arg, uses: Vec<Vec<OsString>>) -> Vec<OsString> {
    let flag = OsString::from(match (arg.get_long(), arg.get_short()) {
        (Some(long), _) => format!("--{long}"),
        (None, Some(short)) => format!("-{short}"),
        (None, None) => return uses.concat(),
    });
    if !arg.get_action().takes_values() {
        return vec![flag; uses.len()];
    }
    let spell = |values: Vec<OsString>| match (&values[..], arg.get_value_delimiter()) {
        ([_, _, ..], Some(mark)) => vec![flag.clone(), values.join(mark.to_string().as_ref())],
        ([only], _) if looks_like_flag(only) || arg.is_require_equals_set() => {
            vec![[flag.clone(), only.clone()].join("=".as_ref())]
        }
        _ => [vec![flag.clone()], values].concat(),
    };
    uses.into_iter().flat_map(spell).collect()
}

/// Adds flags, which outweigh earlier ones of their names. Returns where they begin.
pub fn add(
    words: &mut Vec<OsString>,
    flags: impl IntoIterator<Item = impl Into<OsString>>,
) -> usize {
    let end = words
        .iter()
        .position(|word| word == "--")
        .unwrap_or(words.len());
    words.splice(end..end, flags.into_iter().map(Into::into));
    end
}

/// Recorded words of [`ours`], without their folder, their shard and the flags in `also`.
pub(crate) fn unplaced(words: &[String], also: &[&str]) -> Vec<OsString> {
    let (mut kept, mut words) = (Vec::new(), words.iter());
    while let Some(word) = words.next() {
        let flag = word.split('=').next().unwrap_or_default();
        if word == "--" {
            kept.extend([word].into_iter().chain(&mut words).map(Into::into));
        } else if !PLACING.contains(&flag) && !also.contains(&flag) {
            kept.push(word.into());
        } else if WITH_VALUE.contains(&word.as_str()) {
            words.next();
        }
    }
    kept
}
