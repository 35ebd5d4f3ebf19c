//! Several harnesses as one, or some of their cases.

use std::borrow::Cow;
use std::io;

use benchforge_exec::{self as exec, Command};
use benchforge_results::{Description, Failure, Measurement, Outcome, UsedFile, Variant};

use crate::harness::{Harness, Job, Reading, Sampling, Step};

type Vet<'a> = dyn Fn(&[UsedFile]) -> Result<(), String> + Sync + 'a;

/// The cases of several harnesses of the same variants, which then share a run and a verdict.
pub struct Combined<'a> {
    /// The variants of the first part, with the programs of all.
    pub variants: Vec<Variant>,
    /// Stands for [`Harness::vet`], after that of each part.
    pub vet: Box<Vet<'a>>,
    parts: Vec<Part>,
    /// Each case's part, and its number there.
    cases: Vec<(usize, usize)>,
}

/// One of the harnesses of a [`Combined`].
pub struct Part {
    /// What its cases' names begin with, before a colon. An only case that is called after its
    /// harness has no other name.
    pub label: Option<String>,
    /// The harness.
    pub harness: Box<dyn Harness>,
}

impl Combined<'_> {
    /// All cases of all parts, in their order.
    pub fn new(parts: Vec<Part>) -> Self {
        let mut all = parts.iter().map(|part| part.harness.variants());
        let mut variants = all.next().unwrap_or_default().to_vec();
        for others in all {
            for (variant, other) in variants.iter_mut().zip(others) {
                variant.programs.extend_from_slice(&other.programs);
            }
        }
        let cases = (parts.iter().enumerate())
            .flat_map(|(at, part)| (0..part.harness.case_count()).map(move |case| (at, case)));
        Self {
            variants,
            vet: Box::new(|_| Ok(())),
            cases: cases.collect(),
            parts,
        }
    }

    /// Keeps only the cases with these names.
    pub fn retain(&mut self, is_wanted: impl Fn(&str) -> bool) {
        let wanted = (0..self.cases.len()).filter(|&case| is_wanted(&self.case_name(case)));
        self.cases = wanted.map(|case| self.cases[case]).collect();
    }

    fn find(&self, case: usize) -> (&dyn Harness, usize) {
        let (part, inner) = self.cases[case];
        (&*self.parts[part].harness, inner)
    }

    /// The first case's harness, and its numbers for as many cases, from the first, as it has.
    fn leading(&self, cases: &[usize]) -> (&dyn Harness, Vec<usize>) {
        let (part, _) = self.cases[cases[0]];
        let own = (cases.iter().map(|&case| self.cases[case])).take_while(|it| it.0 == part);
        (&*self.parts[part].harness, own.map(|it| it.1).collect())
    }

    fn delegate<T>(&self, job: &Job, act: impl FnOnce(&dyn Harness, &Job) -> T) -> T {
        let (harness, cases) = self.leading(job.cases);
        let inner = Job {
            cases: &cases,
            ..job.clone()
        };
        act(harness, &inner)
    }
}

/// No job covers more cases, and to offer a harness all that are left would take quadratic time.
const MAX_JOB: usize = 1024;

#[deny(clippy::missing_trait_methods, reason = "each must reach the parts")]
impl Harness for Combined<'_> {
    fn name(&self) -> &str {
        let mut names = self.parts.iter().map(|part| part.harness.name());
        let first = names.next();
        first
            .filter(|&first| names.all(|name| name == first))
            .unwrap_or("several")
    }

    fn variants(&self) -> &[Variant] {
        &self.variants
    }

    fn case_count(&self) -> usize {
        self.cases.len()
    }

    fn case_name(&self, case: usize) -> Cow<'_, str> {
        let (harness, inner) = self.find(case);
        match (
            &self.parts[self.cases[case].0].label,
            harness.case_name(inner),
        ) {
            (None, name) => name,
            (Some(label), name) if harness.case_count() == 1 && name == harness.name() => {
                label.into()
            }
            (Some(label), name) => format!("{label}: {name}").into(),
        }
    }

    fn describe(&self, case: usize) -> Option<Description> {
        let (harness, inner) = self.find(case);
        harness.describe(inner)
    }

    fn command(&self, job: &Job) -> io::Result<Command> {
        self.delegate(job, |harness, job| harness.command(job))
    }

    fn step(&self, step: Step, job: &Job) -> Option<Command> {
        self.delegate(job, |harness, job| harness.step(step, job))
    }

    fn read(&self, job: &Job, process: &exec::Outcome) -> Vec<Option<Reading>> {
        self.delegate(job, |harness, job| {
            let mut readings = harness.read(job, process);
            readings.resize(job.cases.len(), None);
            // `explain` is told no case, so it could not find this harness.
            if let [alone @ None] = readings.as_mut_slice() {
                *alone = Some(Outcome::failed(harness.explain(process)).into());
            }
            readings
        })
    }

    fn explain(&self, process: &exec::Outcome) -> String {
        crate::harness::explain_failure(process)
    }

    fn define(&self, include: &mut dyn FnMut(&[u8])) {
        for Part { harness, .. } in &self.parts {
            for variant in harness.variants() {
                include(variant.command.join("\0").as_bytes());
            }
            harness.define(include);
        }
    }

    fn vet(&self, files: &[UsedFile]) -> Result<(), String> {
        (self.parts.iter()).try_for_each(|part| part.harness.vet(files))?;
        (self.vet)(files)
    }

    fn has_case(&self, case: usize, variant: usize) -> bool {
        let (harness, inner) = self.find(case);
        harness.has_case(inner, variant)
    }

    fn job_len(&self, cases: &[usize]) -> usize {
        let (harness, first) = self.leading(&cases[..cases.len().min(MAX_JOB)]);
        harness.job_len(&first).min(first.len())
    }

    fn sampling(&self, case: usize, warm_ups: &[&Measurement]) -> Sampling {
        let (harness, inner) = self.find(case);
        harness.sampling(inner, warm_ups)
    }

    fn stays_with_previous(&self, case: usize) -> bool {
        let (harness, inner) = self.find(case);
        inner > 0 && harness.stays_with_previous(inner)
    }

    fn will_avoid(&self, case: usize, variant: usize, failure: &Failure) -> bool {
        let (harness, inner) = self.find(case);
        harness.will_avoid(inner, variant, failure)
    }
}
