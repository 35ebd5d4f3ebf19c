//! What is run for each case and variant: its command, and the untimed steps around it.

use benchforge_results::{Variant, redact};
use benchforge_sweep::Step;

use super::cases::Cases;
use super::error::Error;
use super::template::Template;
use crate::command_line::{self, SHELL, Side};

/// All about a run of plain commands but the commands and their figures.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Plan {
    /// What the placeholders stand for.
    pub cases: Cases,
    /// Scripts for `sh`, which may have placeholders too: one for all commands, or one for each.
    pub steps: Vec<(Step, Vec<String>)>,
    /// The exit codes beside 0 that are no failure of a command.
    pub accepted: Vec<i32>,
}

/// A [`Plan`] that is known to fit its commands.
#[derive(Debug, Default)]
pub(super) struct Planned {
    pub plan: Plan,
    pub variants: Vec<Variant>,
    /// One for each variant, or none if they are run as they are.
    commands: Vec<Template>,
    steps: Vec<(Step, Vec<Template>)>,
}

impl Planned {
    pub(super) fn plain(variants: Vec<Variant>) -> Self {
        Self {
            variants,
            ..Self::default()
        }
    }

    pub(super) fn new(sides: &[Side], mut plan: Plan) -> Result<Self, Error> {
        plan.steps.retain(|(_, scripts)| !scripts.is_empty());
        let names: Vec<_> = plan.cases.names().collect();
        let builds = plan.steps.iter().any(|(step, _)| *step != Step::Cleanup);
        let comes_later =
            |program: &str| program.contains('{') || (builds && program.contains('/'));
        let variants = command_line::variants(sides, &comes_later)?;
        let commands = (sides.iter().zip(&variants))
            .map(|(side, variant)| Template::new(&side.text, &variant.command, &names))
            .collect::<Result<_, _>>()?;
        let mut steps = Vec::new();
        for (step, scripts) in &plan.steps {
            if ![1, sides.len()].contains(&scripts.len()) {
                let message = format!("give one {step} step for all commands, or one for each");
                return Err(Error::Mismatch(message));
            }
            let template = |script: &String| {
                Template::new(script, &[SHELL.into(), "-c".into(), script.clone()], &names)
            };
            steps.push((
                *step,
                scripts.iter().map(template).collect::<Result<_, _>>()?,
            ));
        }
        let planned = Self {
            plan,
            variants,
            commands,
            steps,
        };
        planned.check_values()?;
        Ok(planned)
    }

    fn check_values(&self) -> Result<(), Error> {
        let cases = &self.plan.cases;
        let templates = || (self.commands.iter()).chain(self.steps.iter().flat_map(|it| &it.1));
        for (index, name) in cases.names().enumerate() {
            if !templates().any(|template| template.uses(index)) {
                let message =
                    format!("no command has {{{name}}}, so all its values would run alike");
                return Err(Error::Mismatch(message));
            } else if templates()
                .flat_map(Template::operands)
                .any(|it| it == index)
            {
                let mut values = (0..cases.len()).map(|case| cases.values(case)[index].join(" "));
                if let Some(value) = values.find(|value| value.parse::<i64>().is_err()) {
                    return Err(Error::Mismatch(format!(
                        "the shell computes with {{{name}}}, but `{}` is no whole number",
                        redact(&value)
                    )));
                }
            }
        }
        Ok(())
    }

    pub(super) fn command(&self, case: usize, variant: usize) -> Vec<String> {
        match self.commands.get(variant) {
            Some(template) => template.fill(&self.plan.cases.values(case)),
            None => self.variants[variant].command.clone(),
        }
    }

    pub(super) fn step(&self, step: Step, case: usize, variant: usize) -> Option<Vec<String>> {
        let (_, templates) = self.steps.iter().find(|it| it.0 == step)?;
        let template = templates.get(variant).unwrap_or(&templates[0]);
        Some(template.fill(&self.plan.cases.values(case)))
    }

    /// What decides the measurements, beside the commands and the names of the cases.
    pub(super) fn define(&self, include: &mut dyn FnMut(&[u8])) {
        for (step, scripts) in &self.plan.steps {
            for script in scripts {
                include(format!("{step} {}", redact(script)).as_bytes());
            }
        }
        (self.plan.accepted.iter()).for_each(|code| include(&code.to_le_bytes()));
    }
}
