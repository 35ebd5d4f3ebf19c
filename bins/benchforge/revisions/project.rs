//! What to build and measure: `benchforge.toml`, overridden by the flags that were typed.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use benchforge::UsageError;
use benchforge::run::RunFlags;
use benchforge::verdict::Format;
use benchforge_revisions::config::{Config, FILE_NAME, Setting, Value};
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};

use super::settings::{self, Flag};
use crate::harness::HarnessFlags;
use crate::run;

/// The keys that are no flags of `run`.
const OWN_KEYS: [&str; 4] = ["base", "benchmark", "command", "name"];
/// The flags that may differ between a run and its resumption.
const PASSING_FLAGS: [&str; 5] = ["format", "out", "resume", "retry_failed", "seed"];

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
    pub benchmarks: Vec<Benchmark>,
    pub format: Format,
    pub run: RunFlags,
    /// The words that decide what is measured.
    pub definition: Vec<OsString>,
}

pub struct Benchmark {
    pub name: String,
    pub command: String,
    pub flags: HarnessFlags,
}

/// The keys above the first `[[benchmark]]`, or those of one.
#[derive(Clone, Default)]
struct Section {
    line: usize,
    base: Option<String>,
    command: Option<String>,
    name: Option<String>,
    flags: Vec<Flag>,
}

impl Settings {
    pub fn read(root: &Path, Typed(matches): &Typed) -> Result<Self> {
        let mut parser =
            ProjectFlags::augment_args(Command::new("benchforge").no_binary_name(true));
        parser.build();
        let file = File {
            parser: &parser,
            root,
        };
        let mut sections = file.sections(matches.get_one("command"))?;
        let typed = settings::typed(&parser, matches);

        let (mut benchmarks, mut definition, mut whole) = (Vec::new(), Vec::new(), None);
        for section in &mut sections {
            section.flags = overridden(&section.flags, &typed);
            let words = section.flags.iter().flat_map(|flag| &flag.words);
            let ProjectFlags {
                build,
                shared: flags,
                ..
            } = ProjectFlags::from_arg_matches(&file.parse(words)?)?;
            let command = section.command.clone().ok_or_else(|| {
                UsageError(format!(
                    "give the benchmark's COMMAND, or set `command` in {}",
                    root.join(FILE_NAME).display()
                ))
            })?;
            let name = section.name.clone().unwrap_or_else(|| command.clone());
            if benchmarks.iter().any(|it: &Benchmark| it.name == name) {
                let message = format!("another benchmark is `{name}` too; give this one a `name`");
                return Err(file.fault(section.line, message));
            }
            let lasting =
                (section.flags.iter()).filter(|it| !PASSING_FLAGS.contains(&it.id.as_str()));
            definition.extend(lasting.flat_map(|flag| flag.words.clone()));
            definition.extend([&name, &command].map(Into::into));
            flags.harness.check()?;
            whole = Some((build, flags.format, flags.run()));
            benchmarks.push(Benchmark {
                name,
                command,
                flags: flags.harness,
            });
        }
        let (build, format, run) = whole.expect("there is a section");
        Ok(Self {
            base: sections.swap_remove(0).base,
            format,
            build,
            benchmarks,
            run,
            definition,
        })
    }
}

/// `flags`, with those of `stronger` in the place of their namesakes.
fn overridden(flags: &[Flag], stronger: &[Flag]) -> Vec<Flag> {
    let kept = (flags.iter()).filter(|flag| stronger.iter().all(|it| it.id != flag.id));
    kept.chain(stronger).cloned().collect()
}

struct File<'a> {
    parser: &'a Command,
    root: &'a Path,
}

impl File<'_> {
    fn fault(&self, line: usize, message: String) -> anyhow::Error {
        anyhow!("{}:{line}: {message}", self.root.join(FILE_NAME).display())
    }

    fn parse<'w>(&self, words: impl Iterator<Item = &'w OsString>) -> Result<ArgMatches> {
        let parsed = self.parser.clone().try_get_matches_from(words);
        parsed.map_err(|error| {
            UsageError(format!("with {FILE_NAME}: {}", settings::cause(&error))).into()
        })
    }

    /// One section for each benchmark, with what it inherits. A typed command replaces the file's.
    fn sections(&self, command: Option<&String>) -> Result<Vec<Section>> {
        let config = Config::read(&self.root.join(FILE_NAME))?;
        let top = self.section(Section::default(), &config.settings)?;
        let is_one_of_several = config.benchmarks.len() > 1;
        let mut sections = Vec::new();
        for benchmark in &config.benchmarks {
            let mut keys = benchmark.settings.iter();
            if let Some(key) = keys.find(|it| is_one_of_several && is_of_whole_run(&it.key)) {
                let message = format!(
                    "`{}` applies to all benchmarks, so it belongs above the first [[benchmark]]",
                    key.key
                );
                return Err(self.fault(key.line, message));
            }
            let inherited = Section {
                line: benchmark.line,
                ..top.clone()
            };
            let section = self.section(inherited, &benchmark.settings)?;
            ensure!(
                section.command.is_some(),
                self.fault(benchmark.line, "this benchmark has no `command`".into())
            );
            sections.push(section);
        }
        if sections.is_empty() || (command.is_some() && is_one_of_several) {
            sections = vec![top];
        }
        if command.is_some() {
            sections[0].command = command.cloned();
        }
        Ok(sections)
    }

    fn section(&self, mut section: Section, settings: &[Setting]) -> Result<Section> {
        let mut flags = Vec::new();
        for setting in settings {
            match (&*setting.key, &setting.value) {
                ("base", _) => section.base = Some(self.text(setting)?),
                ("command", _) => section.command = Some(self.text(setting)?),
                ("name", _) => section.name = Some(self.text(setting)?),
                _ => flags.push(self.flag(setting)?),
            }
        }
        section.flags = overridden(&section.flags, &flags);
        Ok(section)
    }

    fn text(&self, setting: &Setting) -> Result<String> {
        match &setting.value {
            Value::Word(text) if text.trim().is_empty() => {
                Err(self.fault(setting.line, format!("`{}` is empty", setting.key)))
            }
            Value::Word(text) => Ok(text.clone()),
            _ => Err(self.fault(setting.line, format!("`{}` takes a string", setting.key))),
        }
    }

    fn flag(&self, setting: &Setting) -> Result<Flag> {
        let convert = |setting: &Setting, line| {
            settings::flag(self.parser, setting, &OWN_KEYS, self.root)
                .map_err(|message| self.fault(line, message))
        };
        // Each entry of a table has a line of its own.
        if let Value::Table(entries) = &setting.value {
            for entry in entries {
                let mut keys =
                    (self.parser.get_arguments().filter_map(Arg::get_long)).chain(OWN_KEYS);
                if keys.any(|key| key == entry.key) {
                    let message = format!("`{}` belongs above [{}]", entry.key, setting.key);
                    return Err(self.fault(entry.line, message));
                }
                let is_known =
                    (self.parser.get_arguments()).any(|it| it.get_long() == Some(&setting.key));
                let alone = Setting {
                    key: setting.key.clone(),
                    line: setting.line,
                    value: Value::Table(vec![entry.clone()]),
                };
                convert(&alone, if is_known { entry.line } else { setting.line })?;
            }
        }
        convert(setting, setting.line)
    }
}

fn is_of_whole_run(key: &str) -> bool {
    let run = RunFlags::augment_args(Command::new("run"));
    ["base", "build", "copy", "format", "via"].contains(&key)
        || run.get_arguments().any(|arg| arg.get_long() == Some(key))
}
