//! The keys of `benchforge.toml` as flags, so that the file knows every flag that `run` has.

use std::any::TypeId;
use std::ffi::OsString;
use std::path::PathBuf;

use benchforge::invocation;
use benchforge_revisions::Error;
use benchforge_revisions::config::{Config, OWN_KEYS, Setting, Value};
use clap::error::ErrorKind;
use clap::{Arg, Command};

/// The words that a key stands for. Paths start from the file's folder.
pub fn words(parser: &Command, config: &Config, setting: &Setting) -> Result<Vec<OsString>, Error> {
    let Setting { key, line, value } = setting;
    let keys = || (parser.get_arguments().filter_map(Arg::get_long)).chain(OWN_KEYS);
    let Some(arg) = parser.get_arguments().find(|it| it.get_long() == Some(key)) else {
        let scored = keys().map(|it| (strsim::jaro(key, it), it));
        let advice = match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((0.8.., near)) => format!("did you mean `{near}`?"),
            _ => "the keys are the long flags of `benchforge check`".into(),
        };
        return Err(config.fault(*line, format!("unknown key `{key}`; {advice}")));
    };
    if let Value::Table(entries) = value
        && let Some(stray) = entries.iter().find(|it| keys().any(|key| key == it.key))
    {
        return Err(config.fault(stray.line, format!("`{}` belongs above [{key}]", stray.key)));
    }
    let uses =
        uses(arg, setting).map_err(|form| config.fault(*line, format!("`{key}` takes {form}")));
    let (mut all, mut parser) = (Vec::new(), parser.clone());
    for (line, mut values) in uses? {
        if arg.get_value_parser().type_id() == TypeId::of::<PathBuf>() {
            (values.iter_mut())
                .for_each(|path| *path = config.path.with_file_name("").join(&path).into());
        }
        let words = invocation::spell(arg, vec![values]);
        match parser.try_get_matches_from_mut(&words) {
            // It may need a flag that another key gives.
            Err(error) if error.kind() != ErrorKind::MissingRequiredArgument => {
                return Err(config.fault(line, cause(&error)));
            }
            _ => all.extend(words),
        }
    }
    Ok(all)
}

/// The parser's complaint in one line, without its usage text.
pub fn cause(error: &clap::Error) -> String {
    let text = error.to_string();
    let cause = text.split("\n\n").next().unwrap_or_default();
    let words = cause.trim_start_matches("error: ").split_whitespace();
    words.collect::<Vec<_>>().join(" ")
}

/// The line and the values of each use of a flag, or else the form that the key should have.
fn uses(arg: &Arg, setting: &Setting) -> Result<Vec<(usize, Vec<OsString>)>, &'static str> {
    let word = |it: &Setting| match &it.value {
        Value::Word(word) => Ok(OsString::from(word)),
        _ => Err("a string or a number, or a list of those"),
    };
    let takes_several = arg.get_num_args().is_some_and(|it| it.max_values() > 1)
        || arg.get_value_delimiter().is_some();
    let one_use = |it: &Setting| match &it.value {
        Value::List(all) if takes_several => {
            Ok((it.line, all.iter().map(word).collect::<Result<_, _>>()?))
        }
        Value::List(_) => Err("one value, not a list"),
        _ => Ok((it.line, vec![word(it)?])),
    };
    let entry = |it: &Setting| {
        Ok((
            it.line,
            vec![[(&it.key).into(), word(it)?].join("=".as_ref())],
        ))
    };
    let is_switch = !arg.get_action().takes_values();
    let repeats = matches!(arg.get_action(), clap::ArgAction::Append);
    match (&setting.value, one_use(setting)) {
        (Value::Switch(is_on), _) if is_switch => {
            Ok(vec![(setting.line, Vec::new()); usize::from(*is_on)])
        }
        _ if is_switch => Err("true or false"),
        (Value::List(items), Err(_)) if repeats => items.iter().map(one_use).collect(),
        (Value::Table(entries), _) if repeats => entries.iter().map(entry).collect(),
        (_, only) => Ok(vec![only?]),
    }
}
