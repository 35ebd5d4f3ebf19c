//! Follows a module's top level, statement by statement, to learn what each name ends up as.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Pattern, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};
use rustc_hash::FxHashMap;

use crate::survey::Survey;
use crate::value::{Evaluator, Value};
use crate::{Certainty, HintKind};

#[derive(Clone, Copy)]
struct Binding {
    value: Value,
    at: TextSize,
}

impl Binding {
    /// A name that is bound as `self` on some paths, and as `other` or not at all on the rest.
    fn or(self, other: Option<Self>) -> Self {
        let value = self
            .value
            .or(other.map_or(Value::Other, |other| other.value));
        Self { value, ..self }
    }
}

type Names<'a> = FxHashMap<&'a str, Binding>;

/// The names of a module.
pub(crate) struct Bindings<'a> {
    survey: &'a Survey<'a>,
    /// What the innermost branch has bound; in the end, the whole module.
    names: Names<'a>,
    /// What was bound before each branch that is being followed.
    outer: Vec<Names<'a>>,
    /// Whether the statement at hand may run several times, or be skipped by an exception.
    erratic: bool,
    /// The star imports so far. Each may have replaced any name.
    stars: Vec<TextSize>,
    /// The blocks that importing never runs, in order.
    dead: Vec<TextRange>,
}

impl<'a> Bindings<'a> {
    pub fn of(body: &'a [Stmt], survey: &'a Survey<'a>) -> Self {
        let mut bindings = Self {
            survey,
            names: Names::default(),
            outer: Vec::new(),
            erratic: false,
            stars: Vec::new(),
            dead: Vec::new(),
        };
        bindings.follow(body);
        for (name, &at) in &survey.volatile {
            bindings.names.insert(
                name,
                Binding {
                    value: Value::Unknown,
                    at,
                },
            );
        }
        bindings
    }

    /// The names with the prefix that may be functions, and where each was last bound.
    pub fn functions(&self, prefix: &str) -> impl Iterator<Item = (&'a str, TextSize, Certainty)> {
        let tampered = self.tampering().next().is_some();
        (self.names.iter())
            .filter(move |(name, binding)| {
                name.starts_with(prefix) && !binding.value.is_no_function()
            })
            .map(move |(name, binding)| {
                let certain = !tampered && self.current(*binding) == Value::Function;
                (
                    *name,
                    binding.at,
                    if certain {
                        Certainty::Certain
                    } else {
                        Certainty::Possible
                    },
                )
            })
    }

    /// The first place that may add names.
    pub fn first_hint(&self) -> Option<(TextSize, HintKind)> {
        let star = self.stars.first().map(|&at| (at, HintKind::StarImport));
        self.tampering().chain(star).min_by_key(|&(at, _)| at)
    }

    /// The places that may add, change or hide any name at any time.
    fn tampering(&self) -> impl Iterator<Item = (TextSize, HintKind)> {
        let is_live = |at: TextSize| {
            let block = self
                .dead
                .get(self.dead.partition_point(|block| block.end() <= at));
            !block.is_some_and(|block| block.contains(at))
        };
        let dir = self
            .names
            .get("__dir__")
            .map(|binding| (binding.at, HintKind::Dir));
        self.survey
            .hints
            .iter()
            .copied()
            .filter(move |&(at, _)| is_live(at))
            .chain(dir)
    }

    fn follow(&mut self, body: &'a [Stmt]) {
        body.iter().for_each(|stmt| self.step(stmt));
    }

    fn step(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::FunctionDef(function) => {
                let plain = function.decorator_list.is_empty();
                self.bind(
                    &function.name,
                    if plain {
                        Value::Function
                    } else {
                        Value::Unknown
                    },
                );
            }
            Stmt::ClassDef(class) => {
                let plain = class.decorator_list.is_empty() && class.keywords().is_empty();
                self.bind(
                    &class.name,
                    if plain { Value::Other } else { Value::Unknown },
                );
            }
            Stmt::Assign(assign) => {
                // All values come first, as `a, b = b, a` needs.
                let mut pairs = Vec::new();
                assign
                    .targets
                    .iter()
                    .for_each(|target| self.pair(target, &assign.value, &mut pairs));
                pairs
                    .into_iter()
                    .for_each(|(target, value)| self.assign(target, value));
            }
            Stmt::AnnAssign(ast::StmtAnnAssign {
                target,
                value: Some(value),
                ..
            }) => {
                self.assign(target, self.value(value));
            }
            Stmt::AugAssign(ast::StmtAugAssign { target, value, .. }) => {
                self.assign(target, self.value(target).with(self.value(value)));
            }
            Stmt::TypeAlias(alias) => self.assign(&alias.name, Value::Other),
            Stmt::Delete(delete) => delete.targets.iter().for_each(|target| self.delete(target)),
            Stmt::Import(import) => import.names.iter().for_each(|alias| self.import(alias)),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::If(choice) => self.choose(choice),
            Stmt::While(repeat) if self.value(&repeat.test).truth() == Some(false) => {
                self.bury(&repeat.body);
                self.follow(&repeat.orelse);
            }
            Stmt::Try(attempt) => {
                self.follow_erratic(stmt);
                self.follow(&attempt.finalbody);
            }
            Stmt::While(_) | Stmt::For(_) | Stmt::With(_) | Stmt::Match(_) => {
                self.follow_erratic(stmt)
            }
            _ => {}
        }
    }

    /// Follows a statement of whose blocks any part may run, in any order.
    fn follow_erratic(&mut self, stmt: &'a Stmt) {
        let before = std::mem::replace(&mut self.erratic, true);
        match stmt {
            Stmt::While(repeat) => {
                self.follow(&repeat.body);
                self.follow(&repeat.orelse);
            }
            Stmt::For(each) => {
                self.assign(&each.target, Value::Unknown);
                self.follow(&each.body);
                self.follow(&each.orelse);
            }
            Stmt::With(with) => {
                for target in with
                    .items
                    .iter()
                    .filter_map(|item| item.optional_vars.as_deref())
                {
                    self.assign(target, Value::Unknown);
                }
                self.follow(&with.body);
            }
            Stmt::Match(choice) => {
                for case in &choice.cases {
                    self.visit_pattern(&case.pattern);
                    self.follow(&case.body);
                }
            }
            Stmt::Try(attempt) => {
                self.follow(&attempt.body);
                for ast::ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
                    handler
                        .name
                        .iter()
                        .for_each(|name| self.bind(name, Value::Other));
                    self.follow(&handler.body);
                }
                self.follow(&attempt.orelse);
            }
            _ => {}
        }
        self.erratic = before;
    }

    /// Follows each branch that can be taken, and keeps what they have in common.
    fn choose(&mut self, choice: &'a ast::StmtIf) {
        let clauses = choice
            .elif_else_clauses
            .iter()
            .map(|clause| (clause.test.as_ref(), &clause.body));
        let mut merged = FxHashMap::<&str, (Binding, usize)>::default();
        let (mut branches, mut settled) = (0, false);
        for (test, body) in [(Some(&*choice.test), &choice.body)]
            .into_iter()
            .chain(clauses)
        {
            let truth = test.map_or(Some(true), |test| self.value(test).truth());
            if settled || truth == Some(false) {
                self.bury(body);
                continue;
            }
            settled = truth == Some(true);
            branches += 1;
            self.outer.push(std::mem::take(&mut self.names));
            self.follow(body);
            let before = self.outer.pop().unwrap_or_default();
            for (name, binding) in std::mem::replace(&mut self.names, before) {
                (merged.entry(name))
                    .and_modify(|(all, count)| (*all, *count) = (all.or(Some(binding)), *count + 1))
                    .or_insert((binding, 1));
            }
        }
        for (name, (binding, count)) in merged {
            let always = settled && count == branches;
            self.names.insert(
                name,
                if always {
                    binding
                } else {
                    binding.or(self.binding(name))
                },
            );
        }
    }

    fn bury(&mut self, body: &[Stmt]) {
        if let (Some(first), Some(last)) = (body.first(), body.last()) {
            self.dead.push(first.range().cover(last.range()));
        }
    }

    fn import(&mut self, alias: &'a ast::Alias) {
        let module = alias.name.as_str();
        let package = module.split('.').next().unwrap_or(module);
        let name = alias
            .asname
            .as_ref()
            .map_or(package, ast::Identifier::as_str);
        self.bind_at(
            name,
            alias.start(),
            if is_typing(module) {
                Value::Typing
            } else {
                Value::Other
            },
        );
    }

    fn import_from(&mut self, import: &'a ast::StmtImportFrom) {
        let from_typing = import.level == 0 && import.module.as_deref().is_some_and(is_typing);
        for alias in &import.names {
            let name = alias.asname.as_ref().unwrap_or(&alias.name);
            match alias.name.as_str() {
                "*" => self.stars.push(alias.start()),
                "TYPE_CHECKING" if from_typing => self.bind(name, Value::Constant(false)),
                _ => self.bind(name, Value::Unknown),
            }
        }
    }

    /// Matches the parts of `target` with those of `source`, as far as the text shows them.
    fn pair(&self, target: &'a Expr, source: &Expr, pairs: &mut Vec<(&'a Expr, Value)>) {
        match (items(target), items(source)) {
            (Some(targets), Some(sources))
                if targets.len() == sources.len()
                    && !targets.iter().chain(sources).any(Expr::is_starred_expr) =>
            {
                targets
                    .iter()
                    .zip(sources)
                    .for_each(|(target, source)| self.pair(target, source, pairs));
            }
            _ => pairs.push((target, self.value(source))),
        }
    }

    fn assign(&mut self, target: &'a Expr, value: Value) {
        match target {
            Expr::Name(name) => self.bind_at(&name.id, name.start(), value),
            Expr::Starred(rest) => self.assign(&rest.value, Value::Other),
            _ => items(target)
                .into_iter()
                .flatten()
                .for_each(|item| self.assign(item, Value::Unknown)),
        }
    }

    fn delete(&mut self, target: &'a Expr) {
        match items(target) {
            Some(targets) => targets.iter().for_each(|target| self.delete(target)),
            None => self.assign(target, Value::Other),
        }
    }

    fn bind(&mut self, name: &'a ast::Identifier, value: Value) {
        self.bind_at(name.as_str(), name.start(), value);
    }

    fn bind_at(&mut self, name: &'a str, at: TextSize, value: Value) {
        let binding = Binding { value, at };
        self.names.insert(
            name,
            if self.erratic {
                binding.or(self.binding(name))
            } else {
                binding
            },
        );
    }

    fn binding(&self, name: &str) -> Option<Binding> {
        let mut layers = [&self.names].into_iter().chain(self.outer.iter().rev());
        let binding = *layers.find_map(|names| names.get(name))?;
        Some(Binding {
            value: self.current(binding),
            ..binding
        })
    }

    fn current(&self, binding: Binding) -> Value {
        let replaced = self.stars.last().is_some_and(|&star| star > binding.at);
        if replaced {
            Value::Unknown
        } else {
            binding.value
        }
    }

    fn value(&self, expr: &Expr) -> Value {
        Evaluator(&|name| {
            let changes = self.erratic || self.survey.volatile.contains_key(name);
            self.binding(name).map(|binding| {
                if changes {
                    Value::Unknown
                } else {
                    binding.value
                }
            })
        })
        .value(expr)
    }
}

fn is_typing(module: &str) -> bool {
    matches!(module, "typing" | "typing_extensions")
}

fn items(expr: &Expr) -> Option<&[Expr]> {
    match expr {
        Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
            Some(elts)
        }
        _ => None,
    }
}

/// Binds the names that a `case` pattern captures.
impl<'a> Visitor<'a> for Bindings<'a> {
    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        match pattern {
            Pattern::MatchAs(ast::PatternMatchAs {
                name: Some(name), ..
            }) => self.bind(name, Value::Unknown),
            Pattern::MatchStar(ast::PatternMatchStar {
                name: Some(name), ..
            })
            | Pattern::MatchMapping(ast::PatternMatchMapping {
                rest: Some(name), ..
            }) => self.bind(name, Value::Other),
            _ => {}
        }
        visitor::walk_pattern(self, pattern);
    }
}
