//! What the text shows of an expression's value.

use ruff_python_ast::{self as ast, BoolOp, CmpOp, Expr, UnaryOp};

/// What is known of a value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Value {
    Function,
    /// No function, and of this truth.
    Constant(bool),
    /// The module `typing`, whose `TYPE_CHECKING` is false.
    Typing,
    /// No function, or nothing at all.
    Other,
    Unknown,
}

impl Value {
    pub fn is_no_function(self) -> bool {
        !matches!(self, Self::Function | Self::Unknown)
    }

    /// What holds of a value that is one of the two.
    pub fn or(self, other: Self) -> Self {
        if self == other {
            self
        } else {
            self.with(other)
        }
    }

    /// The result of an operator, which only an object of the user's can make a function.
    pub fn with(self, other: Self) -> Self {
        if self.is_no_function() && other.is_no_function() {
            Self::Other
        } else {
            Self::Unknown
        }
    }

    pub fn truth(self) -> Option<bool> {
        match self {
            Self::Constant(truth) => Some(truth),
            Self::Function | Self::Typing => Some(true),
            Self::Other | Self::Unknown => None,
        }
    }
}

/// Evaluates expressions, given the value of each name that the module has bound.
pub(crate) struct Evaluator<'a>(pub &'a dyn Fn(&str) -> Option<Value>);

impl Evaluator<'_> {
    pub fn value(&self, expr: &Expr) -> Value {
        let constant = |truth: Option<bool>| truth.map_or(Value::Unknown, Value::Constant);
        match expr {
            Expr::Lambda(_) => Value::Function,
            Expr::Name(name) => self.0(&name.id).unwrap_or(Value::Unknown),
            Expr::Attribute(ast::ExprAttribute { value, attr, .. }) if attr == "TYPE_CHECKING" => {
                constant((self.value(value) == Value::Typing).then_some(false))
            }
            Expr::NoneLiteral(_) => Value::Constant(false),
            Expr::BooleanLiteral(literal) => Value::Constant(literal.value),
            Expr::StringLiteral(literal) => Value::Constant(!literal.value.is_empty()),
            Expr::NumberLiteral(literal) => literal
                .value
                .as_int()
                .map_or(Value::Other, |number| Value::Constant(*number != 0)),
            Expr::UnaryOp(unary) => match (unary.op, self.value(&unary.operand)) {
                (UnaryOp::Not, value) => value
                    .truth()
                    .map_or(Value::Other, |truth| Value::Constant(!truth)),
                (_, value) => value.with(Value::Other),
            },
            Expr::BinOp(binary) => self.value(&binary.left).with(self.value(&binary.right)),
            Expr::BoolOp(chain) => self.short_circuit(chain),
            Expr::Compare(comparison) => constant(self.main_guard(comparison)),
            Expr::If(choice) => match self.value(&choice.test).truth() {
                Some(true) => self.value(&choice.body),
                Some(false) => self.value(&choice.orelse),
                None => self.value(&choice.body).or(self.value(&choice.orelse)),
            },
            Expr::BytesLiteral(_)
            | Expr::EllipsisLiteral(_)
            | Expr::FString(_)
            | Expr::TString(_) => Value::Other,
            Expr::List(_) | Expr::Tuple(_) | Expr::Set(_) | Expr::Dict(_) => Value::Other,
            Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) | Expr::Generator(_) => {
                Value::Other
            }
            _ => Value::Unknown,
        }
    }

    /// `and` gives its first false operand, `or` its first true one, and both else their last.
    fn short_circuit(&self, chain: &ast::ExprBoolOp) -> Value {
        let stops_at = chain.op == BoolOp::Or;
        let backwards = chain.values.iter().rev().map(|operand| self.value(operand));
        let result = backwards.reduce(|rest, value| match value.truth() {
            Some(truth) if truth == stops_at => value,
            Some(_) => rest,
            None => value.or(rest),
        });
        result.unwrap_or(Value::Unknown)
    }

    /// The truth of `__name__ == "__main__"` and its variants, in a module that is imported.
    fn main_guard(&self, comparison: &ast::ExprCompare) -> Option<bool> {
        let ([operator], [right]) = (&*comparison.ops, &*comparison.comparators) else {
            return None;
        };
        let is_guard = |name: &Expr, text: &Expr| {
            name.as_name_expr()
                .is_some_and(|name| name.id == "__name__")
                && text
                    .as_string_literal_expr()
                    .is_some_and(|text| text.value == *"__main__")
        };
        let left = &*comparison.left;
        let guard =
            (is_guard(left, right) || is_guard(right, left)) && self.0("__name__").is_none();
        (guard && matches!(operator, CmpOp::Eq | CmpOp::NotEq)).then_some(*operator == CmpOp::NotEq)
    }
}
