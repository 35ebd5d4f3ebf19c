//! Symbols and their values, some of which must wait for later lines.

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::operation::{MAX_DEPTH, Operation, Unknown};
use crate::cause::Result;
use crate::{Options, Processor, Target};

/// The symbols that follow the highest VGPR and SGPR that an instruction has named.
pub const REGISTER_COUNTS: [&str; 2] = [".amdgcn.next_free_vgpr", ".amdgcn.next_free_sgpr"];
const VERSION: [&str; 3] = [
    ".amdgcn.gfx_generation_number",
    ".amdgcn.gfx_generation_minor",
    ".amdgcn.gfx_generation_stepping",
];

const MAX_TERMS: usize = 2_000_000;

#[derive(Clone, Copy)]
pub enum Value {
    Known(i64),
    /// The index of a term.
    Later(usize),
}

#[derive(Clone)]
enum Term {
    Is(Value),
    Unknown(Unknown),
    /// A part of the target's version.
    Version(usize),
    Apply(Operation, [Value; 3]),
}

#[derive(Clone, Copy)]
enum Symbol {
    Defined(Value),
    /// Used but not yet defined. Its first definition will fill this term.
    Awaited(usize),
}

pub struct Symbols {
    table: FxHashMap<CompactString, Symbol>,
    terms: Vec<Term>,
    pub processor: Option<&'static Processor>,
    pub register_counts_were_read: bool,
}

impl Symbols {
    /// The value of every label.
    pub const ADDRESS: Value = Value::Later(0);

    pub fn new(options: &Options, target: Option<&Target>) -> Self {
        let mut symbols = Self {
            table: FxHashMap::with_capacity_and_hasher(100, Default::default()),
            terms: vec![Term::Unknown(Unknown::Address)],
            processor: target.and_then(Target::processor),
            register_counts_were_read: false,
        };
        for (part, name) in VERSION.into_iter().enumerate() {
            symbols.define(name, Value::Later(symbols.terms.len()));
            symbols.terms.push(Term::Version(part));
        }
        let given = options
            .symbols
            .iter()
            .map(|(name, value)| (name.as_str(), *value));
        for (name, value) in REGISTER_COUNTS
            .map(|name| (name, 0))
            .into_iter()
            .chain(given)
        {
            symbols.define(name, Value::Known(value));
        }
        symbols.define(".", Self::ADDRESS);
        symbols.define(".text", Self::ADDRESS);
        symbols
    }

    pub fn define(&mut self, name: &str, value: Value) {
        match self.table.get_mut(name) {
            // An assignment to the location counter moves it; it stays an address.
            Some(_) if name == "." => {}
            Some(symbol) => {
                if let Symbol::Awaited(term) = *symbol {
                    self.terms[term] = Term::Is(value);
                }
                *symbol = Symbol::Defined(value);
            }
            None => drop(self.table.insert(name.into(), Symbol::Defined(value))),
        }
    }

    /// As for `.ifdef`: a symbol that waits for an undefined one is not defined either.
    pub fn is_defined(&mut self, name: &str) -> bool {
        match self.table.get(name) {
            Some(&Symbol::Defined(value)) => {
                !matches!(self.evaluate(value), Err(Unknown::Undefined(_)))
            }
            Some(Symbol::Awaited(_)) | None => false,
        }
    }

    /// The symbol's value at this line, or else its first one to come.
    pub fn value(&mut self, name: &str) -> Result<Value> {
        self.register_counts_were_read |= REGISTER_COUNTS.contains(&name);
        match self.table.get(name) {
            Some(&Symbol::Defined(value)) => Ok(value),
            Some(&Symbol::Awaited(term)) => Ok(Value::Later(term)),
            None => {
                self.table
                    .insert(name.into(), Symbol::Awaited(self.terms.len()));
                self.unknown(Unknown::Undefined(name.into()))
            }
        }
    }

    /// Applies an operation now if it can, and else remembers it. Spare operands are zero.
    pub fn apply(&mut self, operation: Operation, given: &[Value]) -> Result<Value> {
        let mut operands = [Value::Known(0); 3];
        operands[..given.len()].copy_from_slice(given);
        if let [Value::Known(a), Value::Known(b), Value::Known(c)] = operands
            && let Ok(number) = operation.apply([a, b, c], self.processor)
        {
            return Ok(Value::Known(number));
        }
        self.later(Term::Apply(operation, operands))
    }

    pub fn unknown(&mut self, reason: Unknown) -> Result<Value> {
        self.later(Term::Unknown(reason))
    }

    fn later(&mut self, term: Term) -> Result<Value> {
        if self.terms.len() == MAX_TERMS {
            return Err(format!(
                "more than the limit of {MAX_TERMS} terms wait for symbols"
            ));
        }
        self.terms.push(term);
        Ok(Value::Later(self.terms.len() - 1))
    }

    /// A value that is known if it can be by now, so that chains of terms stay short.
    pub fn settled(&mut self, value: Value) -> Value {
        self.evaluate(value).map_or(value, Value::Known)
    }

    pub fn evaluate(&mut self, value: Value) -> std::result::Result<i64, Unknown> {
        self.evaluate_within(value, MAX_DEPTH)
    }

    fn evaluate_within(&mut self, value: Value, depth: usize) -> std::result::Result<i64, Unknown> {
        let index = match value {
            Value::Known(number) => return Ok(number),
            Value::Later(index) => index,
        };
        let depth = depth.checked_sub(1).ok_or(Unknown::Circular)?;
        let number = match self.terms[index].clone() {
            Term::Is(value) => self.evaluate_within(value, depth)?,
            Term::Unknown(unknown) => return Err(unknown),
            Term::Version(part) => {
                return Ok(self.processor.ok_or(Unknown::Target)?.version[part].into());
            }
            Term::Apply(operation, operands) => {
                let mut numbers = [0; 3];
                for (number, operand) in numbers.iter_mut().zip(operands) {
                    *number = self.evaluate_within(operand, depth)?;
                }
                operation.apply(numbers, self.processor)?
            }
        };
        // Terms are shared, so working each out anew could take exponential time.
        self.terms[index] = Term::Is(Value::Known(number));
        Ok(number)
    }
}
