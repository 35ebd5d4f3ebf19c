//! One walk over the whole tree, function bodies included.
//!
//! It finds the errors that Python's compiler raises after parsing, and the code that can change
//! the module's names from afar.

use std::cell::OnceCell;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, ExprContext, PythonVersion, Stmt};
use ruff_python_parser::semantic_errors::{
    LazyImportContext, SemanticSyntaxChecker, SemanticSyntaxContext, SemanticSyntaxError,
};
use ruff_text_size::{Ranged, TextRange, TextSize};
use rustc_hash::FxHashMap;

use crate::HintKind;

/// What the walk found.
#[derive(Default)]
pub(crate) struct Survey<'a> {
    /// Module names that `global` or `:=` may bind at any time, and where.
    pub volatile: FxHashMap<&'a str, TextSize>,
    /// Code that may add any name, if it runs.
    pub hints: Vec<(TextSize, HintKind)>,
    /// The most dots in a relative import.
    pub package_levels: usize,
}

impl<'a> Survey<'a> {
    pub fn of(
        body: &'a [Stmt],
        text: &'a str,
        prefix: &'a str,
    ) -> Result<Self, SemanticSyntaxError> {
        let mut walker = Walker {
            survey: Self::default(),
            prefix,
            checker: SemanticSyntaxChecker::new(),
            context: Context {
                text,
                place: Place::default(),
                error: OnceCell::new(),
            },
        };
        walker.visit_body(body);
        walker
            .context
            .error
            .into_inner()
            .map_or(Ok(walker.survey), Err)
    }
}

/// What surrounds the node that is being visited.
#[derive(Clone, Copy, Default)]
struct Place {
    /// The number of functions, lambdas and classes around it.
    scopes: usize,
    in_function: bool,
    in_async: bool,
    in_loop: bool,
    in_generator: bool,
}

struct Walker<'a> {
    survey: Survey<'a>,
    prefix: &'a str,
    checker: SemanticSyntaxChecker,
    context: Context<'a>,
}

impl<'a> Walker<'a> {
    fn within(&mut self, place: Place, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.context.place, place);
        visit(self);
        self.context.place = outer;
    }

    fn new_scope(&self, in_function: bool, in_async: bool) -> Place {
        Place {
            scopes: self.context.place.scopes + 1,
            in_function,
            in_async,
            ..Place::default()
        }
    }

    fn visit_loop(&mut self, body: &'a [Stmt], orelse: &'a [Stmt]) {
        self.within(
            Place {
                in_loop: true,
                ..self.context.place
            },
            |walker| walker.visit_body(body),
        );
        self.visit_body(orelse);
    }

    fn hint_in(&self, expr: &Expr) -> Option<HintKind> {
        match expr {
            Expr::Name(name) if name.ctx.is_load() => match name.id.as_str() {
                "globals" => Some(HintKind::Namespace),
                "exec" | "eval" => Some(HintKind::Exec),
                _ => None,
            },
            Expr::Attribute(attribute) => match attribute.attr.as_str() {
                "__globals__" | "f_globals" | "f_locals" | "getmodule" => Some(HintKind::Namespace),
                "modules" if is_name(&attribute.value, &["sys"]) => Some(HintKind::Namespace),
                name if attribute.ctx != ExprContext::Load => (name.starts_with(self.prefix)
                    && !is_instance(&attribute.value))
                .then_some(HintKind::SetAttribute),
                _ => None,
            },
            Expr::Subscript(item) if is_name(&item.slice, &["__name__"]) => {
                Some(HintKind::Namespace)
            }
            Expr::Call(call) => self.hint_in_call(call),
            _ => None,
        }
    }

    fn hint_in_call(&self, call: &ast::ExprCall) -> Option<HintKind> {
        let callee = match &*call.func {
            Expr::Name(name) => name.id.as_str(),
            Expr::Attribute(attribute) => attribute.attr.as_str(),
            _ => "",
        };
        let keywords = call.arguments.keywords.iter().map(|keyword| &keyword.value);
        match (callee, &*call.arguments.args) {
            ("locals" | "vars", []) if self.context.in_module_scope() => Some(HintKind::Namespace),
            ("setattr" | "delattr", [target, name, ..]) => {
                let unrelated = name.as_string_literal_expr().is_some_and(|literal| {
                    let name = literal.value.to_str();
                    !name.starts_with(self.prefix) && name != "__dir__"
                });
                (!unrelated && !is_instance(target)).then_some(HintKind::SetAttribute)
            }
            ("getLogger" | "print", _) => None,
            // Whoever is given the module's name can reach the module.
            (_, args) => (args
                .iter()
                .chain(keywords)
                .any(|arg| is_name(arg, &["__name__"])))
            .then_some(HintKind::Namespace),
        }
    }
}

fn is_name(expr: &Expr, names: &[&str]) -> bool {
    expr.as_name_expr()
        .is_some_and(|name| names.contains(&name.id.as_str()))
}

fn is_instance(expr: &Expr) -> bool {
    is_name(expr, &["self", "cls"])
}

impl<'a> Visitor<'a> for Walker<'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        self.checker.visit_stmt(stmt, &self.context);
        match stmt {
            Stmt::FunctionDef(function) => {
                function
                    .decorator_list
                    .iter()
                    .for_each(|decorator| self.visit_decorator(decorator));
                self.visit_parameters(&function.parameters);
                let place = self.new_scope(true, function.is_async);
                self.within(place, |walker| walker.visit_body(&function.body));
            }
            Stmt::ClassDef(class) => {
                class
                    .decorator_list
                    .iter()
                    .for_each(|decorator| self.visit_decorator(decorator));
                class
                    .arguments
                    .iter()
                    .for_each(|arguments| self.visit_arguments(arguments));
                self.within(self.new_scope(false, false), |walker| {
                    walker.visit_body(&class.body)
                });
            }
            Stmt::For(each) => {
                self.visit_expr(&each.iter);
                self.visit_expr(&each.target);
                self.visit_loop(&each.body, &each.orelse);
            }
            Stmt::While(repeat) => {
                self.visit_expr(&repeat.test);
                self.visit_loop(&repeat.body, &repeat.orelse);
            }
            Stmt::Global(global) if !self.context.in_module_scope() => {
                let names = global
                    .names
                    .iter()
                    .map(|name| (name.as_str(), name.start()));
                self.survey.volatile.extend(names);
            }
            Stmt::ImportFrom(import) => {
                self.survey.package_levels = self.survey.package_levels.max(import.level as usize);
            }
            _ => visitor::walk_stmt(self, stmt),
        }
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        self.checker.visit_expr(expr, &self.context);
        if let Some(kind) = self.hint_in(expr) {
            self.survey.hints.push((expr.start(), kind));
        }
        match expr {
            Expr::Lambda(lambda) => {
                lambda
                    .parameters
                    .iter()
                    .for_each(|parameters| self.visit_parameters(parameters));
                self.within(self.new_scope(true, false), |walker| {
                    walker.visit_expr(&lambda.body)
                });
            }
            Expr::Generator(_) => {
                let place = Place {
                    in_generator: true,
                    ..self.context.place
                };
                self.within(place, |walker| visitor::walk_expr(walker, expr));
            }
            Expr::Named(named) if self.context.in_module_scope() => {
                let target = named.target.as_name_expr();
                self.survey
                    .volatile
                    .extend(target.map(|name| (name.id.as_str(), name.start())));
                visitor::walk_expr(self, expr);
            }
            _ => visitor::walk_expr(self, expr),
        }
    }
}

/// Answers Ruff's checker. Where an answer would take a symbol table, it lets the code pass.
struct Context<'a> {
    text: &'a str,
    place: Place,
    error: OnceCell<SemanticSyntaxError>,
}

impl SemanticSyntaxContext for Context<'_> {
    fn report_semantic_error(&self, error: SemanticSyntaxError) {
        self.error.get_or_init(|| error);
    }

    fn source(&self) -> &str {
        self.text
    }

    /// The release under which the checker refuses least.
    fn python_version(&self) -> PythonVersion {
        PythonVersion::PY313
    }

    fn in_module_scope(&self) -> bool {
        self.place.scopes == 0
    }

    fn in_function_scope(&self) -> bool {
        self.place.in_function
    }

    fn in_async_context(&self) -> bool {
        self.place.in_async
    }

    fn in_await_allowed_context(&self) -> bool {
        self.place.in_function || self.place.in_generator
    }

    fn in_yield_allowed_context(&self) -> bool {
        self.place.in_function
    }

    fn in_generator_context(&self) -> bool {
        self.place.in_generator
    }

    fn in_loop_context(&self) -> bool {
        self.place.in_loop
    }

    fn has_nonlocal_binding(&self, _name: &str) -> bool {
        self.place.scopes > 1
    }

    fn future_annotations_or_stub(&self) -> bool {
        false
    }

    fn lazy_import_context(&self) -> Option<LazyImportContext> {
        None
    }

    fn global(&self, _name: &str) -> Option<TextRange> {
        None
    }

    fn is_bound_parameter(&self, _name: &str) -> bool {
        false
    }

    fn in_sync_comprehension(&self) -> bool {
        false
    }

    fn in_class_body_comprehension(&self) -> bool {
        false
    }

    fn in_notebook(&self) -> bool {
        false
    }
}
