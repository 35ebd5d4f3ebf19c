//! The names and descriptions of problems, which a run and saved output share.

use benchforge_commands::{Command, Dialect, Problem, is_flag};
use benchforge_results::{Description, Outcome, Results, Shape};
use benchforge_timing_args::Flags;

/// Marks a command that BOO would read as another problem.
const MIOPEN_MARK: &str = "MIOpenDriver ";

/// The name of a rewritten command. Runs of the two drivers pair no different problems by it.
pub(super) fn case_name(command: &Command, problem: &Problem) -> String {
    let as_boo = || {
        let mut command = command.clone();
        command.dialect = Dialect::Boo;
        Problem::parse(&command)
    };
    if let Problem::Blas(blas) = problem {
        blas.name.to_string()
    } else if command.dialect == Dialect::Miopen && as_boo().is_ok_and(|read| read != *problem) {
        format!("{MIOPEN_MARK}{command}")
    } else {
        command.to_string()
    }
}

/// Splits a command in saved output into its timing flags, which differ from run to run, and the rest.
pub(super) fn lift_timing(dialect: Dialect, text: &str) -> (Flags, Command) {
    let words = shlex::split(text);
    let words = words.unwrap_or_else(|| text.split_whitespace().map(String::from).collect());
    let (flags, words) = Flags::lift(words.clone()).unwrap_or((Flags::default(), words));
    (flags, Command::new(dialect, &words))
}

/// The cases that a run would make of a command in saved output, each with its name.
pub(super) fn cases_of(command: &Command) -> Vec<(String, Problem)> {
    let Ok(parts) = command.rewrite(command.dialect) else {
        let problem = Problem::parse(command).unwrap_or_else(|_| Problem::other(command));
        return vec![(case_name(command, &problem), problem)];
    };
    let parts = parts.into_iter();
    parts
        .map(|part| (case_name(&part.command, &part.problem), part.problem))
        .collect()
}

/// The op is the family, and the flags are the parameters.
pub(super) fn description(command: &Command, problem: &Problem) -> Description {
    let command = match problem {
        Problem::Blas(blas) => &blas.name,
        _ => command,
    };
    let arguments = command.arguments();
    // A switch has no value, and so is no parameter.
    let flags = arguments
        .windows(2)
        .filter(|it| is_flag(it[0]) && !is_flag(it[1]));
    let parameters = flags.map(|it| (it[0].trim_start_matches('-'), it[1]));
    let cost = problem.cost();
    Description {
        family: command.op().into(),
        shape: Shape::labelled(&arguments.join(" "), parameters).into(),
        flops: cost.map(|cost| cost.flops),
        bytes: cost.map(|cost| cost.bytes),
        ..Description::default()
    }
}

/// The command, the problem and the backend in a case's name, which may end in ` [BACKEND]`.
pub(super) fn parse(dialect: Dialect, name: &str) -> (Command, Problem, &str) {
    let backend = name
        .strip_suffix(']')
        .and_then(|rest| rest.rsplit_once(" ["));
    let (name, backend) = backend.unwrap_or((name, ""));
    let (_, command) = match name.strip_prefix(MIOPEN_MARK) {
        Some(text) => lift_timing(Dialect::Miopen, text),
        None => lift_timing(dialect, name),
    };
    let problem = Problem::parse(&command).unwrap_or_else(|_| Problem::other(&command));
    (command, problem, backend)
}

/// The description of a case that is known only by its name.
pub(super) fn describe(dialect: Dialect, name: &str) -> Description {
    let (command, problem, backend) = parse(dialect, name);
    Description {
        kernel: backend.into(),
        ..description(&command, &problem)
    }
}

/// Format version 1 kept a case's weight and work as metrics of each measurement.
pub(super) fn upgrade(dialect: Dialect, results: &mut Results) {
    for (name, case) in &mut results.cases {
        let mut description = describe(dialect, name);
        for measurement in case.iter_mut() {
            let Outcome::Measured(values) = &mut measurement.outcome else {
                continue;
            };
            values.retain(|value| {
                let field = match value.metric.name.as_str() {
                    "calls" => &mut description.weight,
                    "flops" => &mut description.flops,
                    "bytes" => &mut description.bytes,
                    _ => return true,
                };
                *field = Some(value.value as u64);
                false
            });
        }
        case.described = Some(description.into());
    }
}
