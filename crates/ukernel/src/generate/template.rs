//! A compiled Tera template, built in or the user's.

use std::path::Path;
use std::sync::LazyLock;

use tera::{ErrorKind, Kwargs, State, Tera, TeraResult, Value};

use super::Family;
use super::context::{context, record};
use super::entry::Entry;
use crate::source::Source;
use crate::{Problem, ProblemKind, spelling};

/// Tera's name for the one template. Without an ending such as `.html`, nothing is escaped.
const NAME: &str = "template";

pub(super) struct Template {
    source: Source,
    tera: Tera,
    rules: Option<Family>,
    /// For the user's template, the keys that it names as `keys.KEY` or `keys["KEY"]`.
    own_keys: Option<Vec<String>>,
}

impl Template {
    pub fn built_in(family: Family) -> &'static Self {
        static REDUCE: LazyLock<Template> = LazyLock::new(|| Template::embedded(Family::Reduce));
        static GEMM: LazyLock<Template> = LazyLock::new(|| Template::embedded(Family::Gemm));
        match family {
            Family::Reduce => &REDUCE,
            Family::Gemm => &GEMM,
        }
    }

    fn embedded(family: Family) -> Self {
        let source = Source::new(Path::new(family.name()), family.template().to_owned());
        Self::compile(source, None).expect("built-in templates compile")
    }

    /// The built-in template of this name, or else the template in this file.
    pub fn load(name_or_path: &Path) -> Result<Self, Problem> {
        if let Some(family) = name_or_path.to_str().and_then(Family::named) {
            return Ok(Self::embedded(family));
        }
        let source = Source::read_or_built_in(name_or_path, "templates are reduce and gemm")?;
        if source.text.trim().is_empty() {
            return Err(Problem::new(
                name_or_path,
                ProblemKind::Template,
                "the template is empty",
            ));
        }
        let own_keys = keys_named_in(&source.text);
        Self::compile(source, Some(own_keys))
    }

    fn compile(source: Source, own_keys: Option<Vec<String>>) -> Result<Self, Problem> {
        let mut tera = Tera::new();
        tera.register_filter("runs", runs);
        tera.add_raw_template(NAME, &source.text)
            .map_err(|error| problem(&source, &error))?;
        let rules = rules_asked_by(&source)?;
        Ok(Self {
            source,
            tera,
            rules,
            own_keys,
        })
    }

    /// The family whose checks the first line asks for, as `{# rules: gemm #}`.
    pub fn rules(&self) -> Option<Family> {
        self.rules
    }

    pub fn own_keys(&self) -> Option<&[String]> {
        self.own_keys.as_deref()
    }

    pub fn render(&self, spec: &str, banner: &str, entries: &[Entry]) -> Result<String, Problem> {
        let built_in = self.rules.filter(|_| self.own_keys.is_none());
        let context = context(spec, banner, entries, built_in.map(Family::reads));
        let text = self.tera.render(NAME, &context);
        text.map_err(|error| problem(&self.source, &error))
    }
}

fn rules_asked_by(source: &Source) -> Result<Option<Family>, Problem> {
    let comment = source
        .text
        .strip_prefix("{#")
        .and_then(|rest| rest.split("#}").next());
    let name = comment.and_then(|comment| comment.trim_matches([' ', '-']).strip_prefix("rules:"));
    let family = |name| {
        Family::named(name).ok_or_else(|| {
            let known: Vec<_> = Family::ALL.iter().map(|family| family.name()).collect();
            source.problem(
                1,
                ProblemKind::Template,
                spelling::unknown("family", name, &known),
            )
        })
    };
    name.map(str::trim).map(family).transpose()
}

fn keys_named_in(template: &str) -> Vec<String> {
    let mut names: Vec<String> = template
        .split("keys")
        .skip(1)
        .filter_map(|rest| {
            let rest = [".", "?.", "[\"", "['"]
                .iter()
                .find_map(|open| rest.strip_prefix(open))?;
            let name = rest
                .split(|c: char| !c.is_alphanumeric() && !"_-".contains(c))
                .next()?;
            Some(name.to_owned())
        })
        .collect();
    names.sort();
    names.dedup();
    names
}

fn problem(source: &Source, error: &tera::Error) -> Problem {
    let (message, line) = match error.kind() {
        ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report) => {
            (report.message().to_owned(), Some(report.span().start_line))
        }
        // An unknown filter, test or function comes as a finished report.
        other => {
            let report = other.to_string();
            let place = report.split_once(&format!("--> {NAME}:"));
            let line = place.and_then(|(_, place)| place.split(':').next()?.parse().ok());
            let message = place.map_or(report.as_str(), |(message, _)| message);
            (
                message.trim_start_matches("error: ").trim_end().to_owned(),
                line,
            )
        }
    };
    source.quoting(line, ProblemKind::Template, message)
}

/// The filter `runs(by="guard")`: each run of neighbours that agree, as `value` and `kernels`.
fn runs(kernels: &[Value], arguments: Kwargs, _: &State) -> TeraResult<Value> {
    let path: &str = arguments.must_get("by")?;
    let value_of = |kernel: &Value| {
        kernel
            .get_from_path(path)
            .cloned()
            .unwrap_or_else(Value::none)
    };
    let runs = kernels
        .chunk_by(|a, b| value_of(a) == value_of(b))
        .map(|run| record([("value", value_of(&run[0])), ("kernels", run.into())]));
    Ok(runs.collect::<Vec<_>>().into())
}
