//! The flags that give plain commands their cases and their untimed steps.

use std::path::{Path, PathBuf};

use anyhow::Result;
use benchforge::UsageError;
use benchforge_harness::command::{Cases, Commands, Error, Lines, Parameter, Pattern, Plan};
use benchforge_harness::command_line::Side;
use benchforge_sweep::Step;

const HEADING: &str = "Cases and steps of plain commands";

#[derive(Clone, Default, PartialEq, clap::Args)]
#[command(about = None, long_about = None)]
pub struct CommandFlags {
    /// Make each line of this file a case; {} in the commands stands for its words
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    cases: Option<PathBuf>,
    /// Make each value a case; {NAME} in the commands stands for it. May be repeated
    #[arg(short = 'L', long, num_args = 2, value_names = ["NAME", "V1,V2..."], allow_hyphen_values = true, help_heading = HEADING)]
    parameter_list: Vec<String>,
    /// The same for the whole numbers from MIN to MAX
    #[arg(short = 'P', long, num_args = 3, value_names = ["NAME", "MIN", "MAX"], allow_negative_numbers = true, help_heading = HEADING)]
    parameter_scan: Vec<String>,
    /// Run this, untimed, before a case's first start; give one for all commands, or one for each
    #[arg(short, long, value_name = "COMMAND", help_heading = HEADING)]
    setup: Vec<String>,
    /// The same before every start
    #[arg(short, long, value_name = "COMMAND", help_heading = HEADING)]
    prepare: Vec<String>,
    /// The same after a case's last start
    #[arg(short, long, value_name = "COMMAND", help_heading = HEADING)]
    cleanup: Vec<String>,
    /// Exit codes beside 0 that are no failure, such as 1,2
    #[arg(long, value_name = "CODES", value_delimiter = ',', help_heading = HEADING)]
    accept_exit: Vec<u8>,
}

impl CommandFlags {
    pub fn are_given(&self) -> bool {
        *self != Self::default()
    }

    pub fn harness(&self, sides: &[Side], patterns: Vec<Pattern>) -> Result<Commands> {
        let harness = (self.plan()).and_then(|plan| Commands::planned(sides, patterns, plan));
        harness.map_err(|error| match error {
            Error::Mismatch(message) => UsageError(message).into(),
            // Callers know a missing program by this type.
            Error::Command(error) => error.into(),
            error => error.into(),
        })
    }

    fn plan(&self) -> Result<Plan, Error> {
        let lists = self.parameter_list.as_chunks().0.iter();
        let lists = lists.map(|[name, values]| Parameter::list(name, values));
        let scans = self.parameter_scan.as_chunks().0.iter();
        let scans = scans.map(|[name, first, last]| match (first.parse(), last.parse()) {
            (Ok(first), Ok(last)) => Parameter::range(name, first, last),
            _ => Err(Error::Mismatch(format!(
                "-P takes whole numbers, not {first} and {last}; list other values with -L"
            ))),
        });
        let parameters = lists.chain(scans).collect::<Result<_, _>>()?;
        let read = |path: &Path| {
            Lines::read(if path == "-" {
                "/dev/stdin".as_ref()
            } else {
                path
            })
        };
        let mut plan = Plan::default();
        plan.cases = Cases::new(self.cases.as_deref().map(read).transpose()?, parameters)?;
        plan.steps = vec![
            (Step::Setup, self.setup.clone()),
            (Step::Prepare, self.prepare.clone()),
            (Step::Cleanup, self.cleanup.clone()),
        ];
        plan.accepted = self.accept_exit.iter().map(|&code| code.into()).collect();
        Ok(plan)
    }
}
