//! The keys of `benchforge.toml` as flags, so that the file knows every flag that `run` has.

use std::any::TypeId;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use benchforge::invocation;
use benchforge_revisions::config::{Setting, Value};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};

/// One flag, as the words of a command line.
#[derive(Clone)]
pub struct Flag {
    pub id: clap::Id,
    pub words: Vec<OsString>,
}

/// The flags that the user typed.
pub fn typed(parser: &Command, matches: &ArgMatches) -> Vec<Flag> {
    let is_typed =
        |arg: &&Arg| matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine);
    let flags = parser.get_arguments().filter(|arg| !arg.is_positional());
    let flag = |arg: &Arg| Flag {
        id: arg.get_id().clone(),
        words: invocation::spelled(arg, matches),
    };
    flags.filter(is_typed).map(flag).collect()
}

/// The flag that a key stands for, or what is wrong with it. Paths start from `root`.
pub fn flag(
    parser: &Command,
    setting: &Setting,
    own_keys: &[&str],
    root: &Path,
) -> Result<Flag, String> {
    let key = &setting.key;
    let mut args = parser.get_arguments();
    let Some(arg) = args.find(|arg| arg.get_long() == Some(key) && key != "help") else {
        let known = parser.get_arguments().filter_map(Arg::get_long);
        let scored = (own_keys.iter().copied().chain(known)).map(|it| (strsim::jaro(key, it), it));
        return Err(match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((0.8.., near)) => format!("unknown key `{key}`; did you mean `{near}`?"),
            _ => format!("unknown key `{key}`; the keys are the long flags of `benchforge check`"),
        });
    };
    let mut uses = uses(arg, &setting.value).map_err(|form| format!("`{key}` takes {form}"))?;
    if arg.get_value_parser().type_id() == TypeId::of::<PathBuf>() {
        (uses.iter_mut().flatten()).for_each(|path| *path = root.join(&path).into());
    }
    let flag = Flag {
        id: arg.get_id().clone(),
        words: invocation::spell(arg, uses),
    };
    match parser.clone().try_get_matches_from(&flag.words) {
        // It may need a flag that another key gives.
        Err(error) if error.kind() != ErrorKind::MissingRequiredArgument => Err(cause(&error)),
        _ => Ok(flag),
    }
}

/// The parser's complaint in one line, without its usage text.
pub fn cause(error: &clap::Error) -> String {
    let text = error.to_string();
    let cause = text.split("\n\n").next().unwrap_or_default();
    let words = cause.trim_start_matches("error: ").split_whitespace();
    words.collect::<Vec<_>>().join(" ")
}

/// The values of each use of a flag, or else the form that the key should have.
fn uses(arg: &Arg, value: &Value) -> Result<Vec<Vec<OsString>>, &'static str> {
    let word = |value: &Value| match value {
        Value::Word(word) => Ok(OsString::from(word)),
        _ => Err("a string or a number, or a list of those"),
    };
    let words = |values: &[Value]| values.iter().map(word).collect::<Result<Vec<_>, _>>();
    let takes_several = arg.get_num_args().is_some_and(|it| it.max_values() > 1)
        || arg.get_value_delimiter().is_some();
    let repeats = matches!(arg.get_action(), clap::ArgAction::Append);
    match value {
        Value::Switch(is_on) if !arg.get_action().takes_values() => {
            Ok(vec![Vec::new(); usize::from(*is_on)])
        }
        _ if !arg.get_action().takes_values() => Err("true or false"),
        Value::List(items) if takes_several && words(items).is_ok() => Ok(vec![words(items)?]),
        Value::List(items) if repeats => (items.iter())
            .map(|item| match item {
                Value::List(values) if takes_several => words(values),
                _ => Ok(vec![word(item)?]),
            })
            .collect(),
        Value::Table(entries) if repeats => (entries.iter())
            .map(|entry| {
                Ok(vec![
                    [(&entry.key).into(), word(&entry.value)?].join("=".as_ref()),
                ])
            })
            .collect(),
        Value::List(_) => Err("one value, not a list"),
        _ => Ok(vec![vec![word(value)?]]),
    }
}
