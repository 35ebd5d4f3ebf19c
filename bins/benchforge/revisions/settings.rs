//! What to build and measure: `benchforge.toml`, overridden by the flags that were typed.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, ensure};
use benchforge::run::RunFlags;
use benchforge::verdict::Format;
use benchforge::{UsageError, invocation};
use benchforge_revisions::config::{Config, FILE_NAME, Section, Setting};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};

use super::keys;
use crate::harness::HarnessFlags;
use crate::run;

/// The flags that may differ between a run and its resumption.
const PASSING_FLAGS: [&str; 5] = ["format", "out", "resume", "retry-failed", "seed"];

#[derive(clap::Args)]
struct ProjectFlags {
    /// The benchmark, as one argument; it runs in the top folder of each revision
    #[arg(value_name = "COMMAND")]
    command: Option<String>,
    /// The shell command that builds a revision, in its top folder
    #[arg(long, value_name = "COMMAND")]
    build: Option<String>,
    #[command(flatten)]
    shared: run::Flags,
}

/// The flags as they were typed, before the file is known.
pub struct Typed(ArgMatches);

impl Args for Typed {
    fn augment_args(command: Command) -> Command {
        ProjectFlags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        ProjectFlags::augment_args_for_update(command)
    }
}

impl FromArgMatches for Typed {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.clone()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.clone_from(matches);
        Ok(())
    }
}

pub struct Settings {
    pub base: Option<String>,
    pub build: Option<String>,
    /// At least one.
    pub benchmarks: Vec<(Section, HarnessFlags)>,
    pub format: Format,
    pub run: RunFlags,
    /// The words that decide what is measured.
    pub definition: Vec<OsString>,
}

impl Settings {
    pub fn read(root: &Path, Typed(typed): &Typed) -> Result<Self> {
        let config = Config::read(&root.join(FILE_NAME))?;
        let bare = Command::new("benchforge").no_binary_name(true);
        let mut parser = run::Flags::augment_args(bare.disable_help_flag(true));
        parser.build();
        let mut definition = Vec::new();
        // A benchmark's own keys outweigh those of all, and typed flags outweigh both.
        let mut flags_with = |own: &[Setting]| -> Result<run::Flags> {
            let mut flags = BTreeMap::new();
            for setting in config.settings.iter().chain(own) {
                flags.insert(setting.key.clone(), keys::words(&parser, &config, setting)?);
            }
            for arg in parser.get_arguments() {
                if typed.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine) {
                    let key = arg.get_long().unwrap_or_default();
                    flags.insert(key.into(), invocation::spelled(arg, typed));
                }
            }
            let matches = parser
                .clone()
                .try_get_matches_from(flags.values().flatten());
            let matches = matches
                .map_err(|it| UsageError(format!("with {FILE_NAME}: {}", keys::cause(&it))))?;
            flags.retain(|key, _| !PASSING_FLAGS.contains(&key.as_str()));
            definition.extend(flags.into_values().flatten());
            Ok(run::Flags::from_arg_matches(&matches)?)
        };
        let whole = flags_with(&[])?;
        let mut benchmarks = Vec::new();
        for section in &config.benchmarks {
            let mut own = section.settings.iter();
            if let Some(Setting { key, line, .. }) = own.find(|it| is_of_whole_run(&it.key)) {
                let message = format!(
                    "`{key}` applies to all benchmarks, so it belongs above the first [[benchmark]]"
                );
                return Err(config.fault(*line, message).into());
            }
            benchmarks.push((section.clone(), flags_with(&section.settings)?.harness));
        }
        if let Some(command) = typed.get_one::<String>("command") {
            let section = Section {
                name: command.clone(),
                command: command.clone(),
                settings: Vec::new(),
            };
            benchmarks = vec![(section, whole.harness.clone())];
        }
        let advice = format!(
            "give the benchmark's COMMAND, or set `command` in {}",
            config.path.display()
        );
        ensure!(!benchmarks.is_empty(), UsageError(advice));
        for (section, flags) in &benchmarks {
            flags.check()?;
            definition.extend([&section.name, &section.command].map(Into::into));
        }
        Ok(Self {
            base: config.base,
            build: typed.get_one("build").cloned().or(config.build),
            format: whole.format,
            run: whole.run(),
            benchmarks,
            definition,
        })
    }
}

fn is_of_whole_run(key: &str) -> bool {
    let run = RunFlags::augment_args(Command::new("run"));
    ["base", "build", "copy", "format", "via"].contains(&key)
        || run.get_arguments().any(|arg| arg.get_long() == Some(key))
}
