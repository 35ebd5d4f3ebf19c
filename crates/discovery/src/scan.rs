//! From the bytes of one file to its [`Module`].

use std::fmt;
use std::path::Path;

use ruff_python_ast::token::{TokenKind, Tokens};
use ruff_python_ast::{ModModule, PySourceType};
use ruff_python_parser::Parsed;
use ruff_text_size::{Ranged, TextSize};

use crate::bindings::Bindings;
use crate::error::Fault;
use crate::source::{self, Lines, Source};
use crate::survey::Survey;
use crate::{Error, ErrorKind, Function, Hint, HintKind, MAX_FILE_BYTES, Module, nesting};

// Bytes of stack for one level of the tree, ample even in a debug build.
const STACK_TO_DROP: usize = 256;
const STACK_TO_WALK: usize = 4 << 10;
const STACK_BASE: usize = 256 << 10;

/// Reads the content of one Python file. `path` only names it in errors.
pub fn scan(path: impl AsRef<Path>, bytes: &[u8], function_prefix: &str) -> Result<Module, Error> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Error::new(path.as_ref(), None, ErrorKind::TooLarge));
    }
    scan_bytes(bytes, function_prefix).map_err(|(line, kind)| Error::new(path.as_ref(), line, kind))
}

fn scan_bytes(bytes: &[u8], prefix: &str) -> Result<Module, Fault> {
    let Some(source) = source::decode(bytes)? else {
        let open = Some(Hint {
            kind: HintKind::Encoding,
            line: 1,
        });
        return Ok(Module {
            open,
            ..Module::default()
        });
    };
    with_stack(
        nesting::before_parsing(&source.text)? * STACK_TO_DROP,
        || {
            let lines = Lines::new(&source.text);
            let parsed =
                ruff_python_parser::parse_unchecked_source(&source.text, PySourceType::Python);
            let depth = nesting::after_parsing(parsed.tokens(), &lines)?;
            with_stack(depth * STACK_TO_WALK, || {
                examine(&source, &lines, &parsed, prefix)
            })
        },
    )
}

fn with_stack<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BASE + bytes, STACK_BASE + bytes, work)
}

fn examine(
    source: &Source,
    lines: &Lines,
    parsed: &Parsed<ModModule>,
    prefix: &str,
) -> Result<Module, Fault> {
    let syntax =
        |at, cause: &dyn fmt::Display| (Some(lines.line(at)), ErrorKind::Syntax(cause.to_string()));

    if let Some(&at) = source
        .replaced
        .iter()
        .find(|&&at| !in_comment(parsed.tokens(), at))
    {
        return Err(syntax(
            at,
            &"a byte that is not UTF-8, and no coding line for it",
        ));
    }
    if let Some(error) = parsed.errors().first() {
        return Err(syntax(error.location.start(), &error.error));
    }
    let survey = Survey::of(parsed.suite(), &source.text, prefix)
        .map_err(|error| syntax(error.range.start(), &error))?;
    let bindings = Bindings::of(parsed.suite(), &survey);

    let mut functions: Vec<_> = bindings
        .functions(prefix)
        .map(|(name, at, certainty)| Function {
            name: name.into(),
            line: lines.line(at),
            certainty,
        })
        .collect();
    functions.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    let open = bindings.first_hint().map(|(at, kind)| Hint {
        kind,
        line: lines.line(at),
    });
    Ok(Module {
        functions,
        open,
        package_levels: survey.package_levels,
    })
}

fn in_comment(tokens: &Tokens, at: TextSize) -> bool {
    let token = tokens.get(tokens.partition_point(|token| token.end() <= at));
    token.is_some_and(|token| token.kind() == TokenKind::Comment && token.start() <= at)
}
