//! Finding `{}` and `{NAME}` in a command, and how a shell would read the place of each.

use benchforge_results::redact;

use super::error::Error;

/// `{print}` and the like are programs for awk.
const AWK_STATEMENTS: [&str; 4] = ["print", "next", "exit", "getline"];
/// After these words, `{}` is another program's placeholder.
const BRACE_USERS: [&str; 6] = ["-exec", "-execdir", "xargs", "parallel", "fd", "fdfind"];
/// Stands for a placeholder while a command is cut into words, since no command can hold it.
pub(super) const MARK: char = '\0';

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    /// An index into the names.
    pub name: usize,
    pub context: Context,
    /// Whether it is a whole word without quotes, and so may become several words or none.
    pub is_alone: bool,
}

/// What surrounds a place in a script.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Context {
    /// No quotes, or only outside the parentheses that it is in.
    Bare,
    Backticks,
    SingleQuotes,
    DoubleQuotes,
    Arithmetic,
}

/// A command with [`MARK`] for each placeholder, and their slots. Without any names, it stays as it is.
pub(super) fn marked(text: &str, names: &[&str]) -> Result<(String, Vec<Slot>), Error> {
    let fault = |cause: String| Error::Mismatch(format!("in `{}`, {cause}", redact(text)));
    let (mut marked, mut slots) = (String::new(), Vec::new());
    let (mut open, mut at) = (Vec::new(), 0);
    while at < text.len() {
        let (before, rest) = text.split_at(at);
        let context = open.last().copied().unwrap_or(Context::Bare);
        let Some(name) = braced(rest, names).filter(|_| !before.ends_with('$')) else {
            let doubled = (rest
                .strip_prefix('{')
                .and_then(|inner| braced(inner, names)))
            .map(|name| name.len() + 2)
            .filter(|length| !names.is_empty() && rest[1 + length..].starts_with('}'));
            if let Some(length) = doubled {
                marked += &rest[1..=length];
                at += length + 2;
            } else {
                let begins_word = before.is_empty() || before.ends_with([' ', '\t', '\n', ';']);
                let length = match rest.starts_with('#') && begins_word && context == Context::Bare
                {
                    true => rest.find('\n').unwrap_or(rest.len()),
                    false => advance(rest, context, &mut open),
                };
                marked += &rest[..length];
                at += length;
            }
            continue;
        };
        let (whole, after) = rest.split_at(name.len() + 2);
        at += whole.len();
        let is_bare = matches!(context, Context::Bare | Context::Backticks);
        let Some(index) = names.iter().position(|known| *known == name) else {
            let is_text = match name {
                "" => !is_bare || before.split_whitespace().any(uses_braces),
                _ => !is_bare && (names.is_empty() || AWK_STATEMENTS.contains(&name)),
            };
            if !is_text {
                let remedy = match names {
                    [] => "put it in quotes".into(),
                    _ => format!("write {{{whole}}}"),
                };
                return Err(fault(format!(
                    "{whole} has no value; if it is plain text, {remedy}"
                )));
            }
            marked += whole;
            continue;
        };
        if before
            .split_once("<<")
            .is_some_and(|it| is_here_document(it.1))
        {
            return Err(fault(format!("{whole} cannot follow a here-document")));
        }
        let is_gap = |it: Option<char>| it.is_none_or(|it| " \t\n;&|()<>`".contains(it));
        marked.push(MARK);
        slots.push(Slot {
            name: index,
            context,
            is_alone: is_bare && is_gap(before.chars().next_back()) && is_gap(after.chars().next()),
        });
    }
    Ok((marked, slots))
}

fn uses_braces(word: &str) -> bool {
    BRACE_USERS.contains(&word.rsplit(['/', '|']).next().unwrap_or(word))
}

fn is_here_document(after_arrows: &str) -> bool {
    !after_arrows.starts_with('<') && after_arrows.contains('\n')
}

/// The name in the braces that begin a text. `{3}` and `{a,b}` hold none.
fn braced<'a>(text: &'a str, names: &[&str]) -> Option<&'a str> {
    let (name, _) = text.strip_prefix('{')?.split_once('}')?;
    let is_word = name
        .chars()
        .all(|it| it.is_alphanumeric() || "_-".contains(it))
        && !name.starts_with(|it: char| it.is_ascii_digit() || it == '-');
    (is_word || names.contains(&name)).then_some(name)
}

/// Steps over one piece of shell syntax, and returns its length.
fn advance(rest: &str, context: Context, open: &mut Vec<Context>) -> usize {
    use Context::{Arithmetic, Backticks, Bare, DoubleQuotes, SingleQuotes};
    let mut lengths = rest.chars().map(char::len_utf8);
    let (first, second) = (lengths.next().unwrap_or(0), lengths.next().unwrap_or(0));
    let (length, opened): (_, &[_]) = match (context, rest.as_bytes()) {
        (SingleQuotes, [b'\'', ..])
        | (DoubleQuotes, [b'"', ..])
        | (Backticks, [b'`', ..])
        | (Bare | Arithmetic, [b')', ..]) => {
            open.pop();
            (1, &[])
        }
        (SingleQuotes, _) => (first, &[]),
        (_, [b'\\', ..]) => (first + second, &[]),
        (_, [b'$', b'(', b'(', ..]) => (3, &[Arithmetic; 2]),
        (Bare, [b'(', b'(', ..]) => (2, &[Arithmetic; 2]),
        (_, [b'$', b'(', ..]) => (2, &[Bare]),
        (_, [b'`', ..]) => (1, &[Backticks]),
        (Arithmetic, [b'(', ..]) => (1, &[Arithmetic]),
        (Bare, [b'(', ..]) => (1, &[Bare]),
        (Bare | Backticks, [b'\'', ..]) => (1, &[SingleQuotes]),
        (Bare | Backticks, [b'"', ..]) => (1, &[DoubleQuotes]),
        _ => (first, &[]),
    };
    open.extend(opened);
    length
}
