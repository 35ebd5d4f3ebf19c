//! What every binary does around its own work: arguments, logging, errors and the exit code.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Arg, ArgAction, Command, Parser, ValueEnum};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::{Exit, UsageError, invocation, output};

// With the unwinder linked in, libgcc_s is not loaded, which took a twentieth of a short run.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "the block declares nothing")]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

const GENERATE: &str = "--generate";

/// Parses the command line into `A`, calls `run`, and reports its error.
///
/// Every binary gains `--version`, prefixes of long flags, `--generate` and `-v`. The second
/// argument of `run` says whether `-v` was given.
pub fn main<A: Parser>(run: impl FnOnce(A, bool) -> anyhow::Result<Exit>) -> ExitCode {
    let mut command = with_common_flags(A::command());
    let mut words = std::env::args_os().skip(1);
    let result = if words.next().is_some_and(|word| word == GENERATE) {
        generate(command, &words.next().unwrap_or_default().to_string_lossy())
    } else {
        let mut matches = command.get_matches_mut();
        let verbosity = matches.get_count("verbose");
        start_logging(verbosity);
        invocation::remember(&command, &matches);
        let args = A::from_arg_matches_mut(&mut matches)
            .unwrap_or_else(|error| error.format(&mut command).exit());
        run(args, verbosity > 0)
    };
    result.unwrap_or_else(|error| report(&error)).into()
}

fn with_common_flags(command: Command) -> Command {
    // `--v` and `--ver` meant `--verbose` to the originals, which have no `--version`.
    let verbose = Arg::new("verbose")
        .short('v')
        .long("verbose")
        .aliases(["v", "ve", "ver"])
        .action(ArgAction::Count)
        .global(true)
        .help("Say more on stderr; twice for debugging (RUST_LOG also works)");
    command
        .version(env!("CARGO_PKG_VERSION"))
        .infer_long_args(true)
        .args_override_self(true)
        .max_term_width(100)
        .arg(verbose)
}

fn start_logging(verbosity: u8) {
    let filter = match (std::env::var("RUST_LOG"), verbosity) {
        (Ok(directives), _) if !directives.is_empty() => match directives.parse() {
            Ok(filter) => filter,
            Err(error) => return output::warn(format_args!("RUST_LOG is ignored: {error}")),
        },
        (_, 0) => return,
        (_, 1) => Targets::new().with_default(Level::INFO),
        _ => Targets::new().with_default(Level::DEBUG),
    };
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .without_time()
        .with_target(false);
    tracing_subscriber::registry()
        .with(lines)
        .with(filter)
        .init();
    tracing::info!("benchforge {}", env!("CARGO_PKG_VERSION"));
}

/// Prints the man page, or the completions for a shell.
fn generate(mut command: Command, what: &str) -> anyhow::Result<Exit> {
    let mut text = Vec::new();
    if what == "man" {
        command.build();
        clap_mangen::Man::new(command.clone()).render(&mut text)?;
        for subcommand in command
            .get_subcommands()
            .filter(|sub| sub.get_name() != "help")
        {
            let page = clap_mangen::Man::new(subcommand.clone());
            writeln!(text, ".SH \"SUBCOMMAND {}\"", subcommand.get_name())?;
            page.render_synopsis_section(&mut text)?;
            page.render_options_section(&mut text)?;
        }
    } else {
        let shell = clap_complete::Shell::from_str(what, false).map_err(|_| {
            UsageError(format!(
                "{GENERATE} takes man, bash, elvish, fish, powershell or zsh"
            ))
        })?;
        let name = command.get_name().to_owned();
        clap_complete::generate(shell, &mut command, name, &mut text);
    }
    output::print(|out| out.write_all(&text))?;
    Ok(Exit::Yes)
}

fn report(error: &anyhow::Error) -> Exit {
    output::error(output::explained(error));
    if error.is::<UsageError>() {
        Exit::Usage
    } else {
        Exit::Failed
    }
}
