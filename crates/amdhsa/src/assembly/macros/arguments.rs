//! A macro's parameters, and the arguments of a call.

use crate::assembly::cursor::Cursor;
use crate::assembly::expression;
use crate::assembly::symbols::Symbols;
use crate::cause::Result;

const MAX_PARAMETERS: usize = 256;
const MAX_VALUES: usize = 1_000_000;

#[derive(Default)]
pub struct Parameters(Vec<Parameter>);

#[derive(Default)]
struct Parameter {
    name: String,
    default: Option<String>,
    is_required: bool,
    takes_the_rest: bool,
}

impl Parameters {
    pub fn single(name: &str) -> Self {
        Self(vec![Parameter {
            name: name.to_owned(),
            ..Parameter::default()
        }])
    }

    pub fn parse(mut cursor: Cursor) -> Result<Self> {
        let mut parameters = Self::default();
        cursor.eat(b',');
        while !cursor.at_end() {
            if parameters.0.len() == MAX_PARAMETERS {
                return Err(format!(
                    "the macro has more than the limit of {MAX_PARAMETERS} parameters"
                ));
            }
            let name = cursor.name("a parameter")?.to_owned();
            let mut parameter = Parameter {
                name,
                ..Parameter::default()
            };
            if cursor.eat(b':') {
                match cursor.word() {
                    Some("req") => parameter.is_required = true,
                    Some("vararg") => parameter.takes_the_rest = true,
                    _ => {
                        return Err(format!(
                            "expected `req` or `vararg` after `{}:`",
                            parameter.name
                        ));
                    }
                }
            }
            if cursor.eat(b'=') {
                parameter.default = plain(&mut cursor)?;
            }
            parameters.0.push(parameter);
            cursor.eat(b',');
        }
        Ok(parameters)
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|parameter| parameter.name == name)
    }

    /// An argument for each parameter. `alternate` has the symbols if `.altmacro` is in force.
    pub fn bind(
        &self,
        mut cursor: Cursor,
        mut alternate: Option<&mut Symbols>,
    ) -> Result<Vec<String>> {
        let mut given = vec![None; self.0.len()];
        let mut position = 0;
        while !cursor.at_end() {
            let mut ahead = cursor;
            let index = match ahead.word().filter(|_| ahead.eat_lone_equals()) {
                Some(keyword) => {
                    cursor = ahead;
                    self.position(keyword)
                        .ok_or_else(|| format!("the macro has no parameter {keyword}"))?
                }
                None => position,
            };
            let value = if self
                .0
                .get(position)
                .is_some_and(|parameter| parameter.takes_the_rest)
            {
                special(&mut cursor, alternate.as_deref_mut())?
                    .or_else(|| Some(cursor.until(None).to_owned()))
            } else {
                argument(&mut cursor, alternate.as_deref_mut())?
            };
            if value.is_some() {
                let too_many = || format!("the macro takes only {} arguments", self.0.len());
                *given.get_mut(index).ok_or_else(too_many)? = value;
            }
            position += 1;
            cursor.eat(b',');
        }
        let complete = |(value, parameter): (Option<String>, &Parameter)| match value {
            None if parameter.is_required => {
                Err(format!("the macro needs a value for {}", parameter.name))
            }
            value => Ok(value
                .or_else(|| parameter.default.clone())
                .unwrap_or_default()),
        };
        given.into_iter().zip(&self.0).map(complete).collect()
    }
}

/// The values of an `.irp`.
pub fn list(mut cursor: Cursor, mut alternate: Option<&mut Symbols>) -> Result<Vec<String>> {
    let mut values = Vec::new();
    let mut given = 0;
    while !cursor.at_end() {
        if values.len() == MAX_VALUES {
            return Err(format!(
                "the list has more than the limit of {MAX_VALUES} values"
            ));
        }
        let value = argument(&mut cursor, alternate.as_deref_mut())?;
        if value.is_some() {
            given = values.len() + 1;
        }
        values.push(value.unwrap_or_default());
        cursor.eat(b',');
    }
    values.truncate(given);
    Ok(values)
}

fn argument(cursor: &mut Cursor, alternate: Option<&mut Symbols>) -> Result<Option<String>> {
    match special(cursor, alternate)? {
        None => plain(cursor),
        special => Ok(special),
    }
}

/// `%expression` or `<text>`, under `.altmacro`.
fn special(cursor: &mut Cursor, alternate: Option<&mut Symbols>) -> Result<Option<String>> {
    cursor.blanks();
    let Some(symbols) = alternate else {
        return Ok(None);
    };
    if cursor.eat(b'%') {
        return Ok(Some(expression::parse_number(cursor, symbols)?.to_string()));
    }
    let Some(inside) = cursor.raw().strip_prefix('<') else {
        return Ok(None);
    };
    let mut text = String::new();
    let mut characters = inside.chars();
    while let Some(character) = characters.next() {
        match character {
            '!' => text.extend(characters.next()),
            '>' => {
                *cursor = Cursor::new(characters.as_str());
                return Ok(Some(text));
            }
            _ => text.push(character),
        }
    }
    Err("the argument has no closing `>`".to_owned())
}

/// An argument ends at a comma, or at a blank that is not next to an operator.
fn plain(cursor: &mut Cursor) -> Result<Option<String>> {
    let is_operator = |token: &str| token.len() == 1 && "+-~/*.=|^&!<>".contains(token);
    let mut value: Option<String> = None;
    let mut depth = 0;
    let mut joins = true;
    loop {
        let blanks = cursor.blanks();
        let mut ahead = *cursor;
        let token = ahead.token();
        let is_apart = !blanks.is_empty() && !joins && !is_operator(token);
        if token.is_empty() || (depth == 0 && (token == "," || is_apart)) {
            return if depth == 0 {
                Ok(value)
            } else {
                Err("the argument has no closing `)`".to_owned())
            };
        }
        let text = value.get_or_insert_default();
        if depth > 0 {
            text.push_str(blanks);
        }
        text.push_str(cursor.string().unwrap_or(token));
        *cursor = ahead;
        joins = is_operator(token);
        depth = (depth + usize::from(token == "(")).saturating_sub(usize::from(token == ")"));
    }
}
