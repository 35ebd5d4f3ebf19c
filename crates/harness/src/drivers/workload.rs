//! From the lines of lists and logs to distinct problems, with their calls and timing.

use std::hash::{Hash, Hasher};

use benchforge_commands::{Command, CommandError, Dialect, Line, Problem};
use benchforge_timing_args::{Flags, Policy};
use indexmap::IndexMap;
use indexmap::map::{MutableEntryKey, MutableKeys};
use rustc_hash::FxBuildHasher;

use super::clients;

/// Why a line gives no command.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LineError {
    /// It is malformed, or the driver cannot run it.
    #[error(transparent)]
    Command(#[from] CommandError),
    /// It is for a kind of driver that the target lacks.
    #[error("no driver is given for the commands of {0}")]
    NoDriver(Dialect),
    /// Its timing flags are wrong.
    #[error(transparent)]
    Timing(#[from] benchforge_timing_args::Error),
}

/// One command without its timing flags, and what is known about it.
#[derive(Clone, Debug)]
pub struct Entry {
    /// What it computes.
    pub problem: Problem,
    /// The command, as written or as rewritten for a driver.
    pub command: Command,
    /// MIOpenDriver's flags that a rewritten command keeps beside the problem, such as `-V 0`.
    pub reporting: Vec<String>,
    /// How long it is measured.
    pub policy: Policy,
    /// Why the problem of a conv, gemm, bnorm or layernorm is known only by its words.
    pub doubt: Option<CommandError>,
}

impl Entry {
    /// The command with the timing flags that its driver takes.
    pub fn invocation(&self, iterations: Option<u32>) -> Command {
        let mut command = self.command.clone();
        command.extend(&self.reporting);
        match (self.command.dialect, self.policy.is_timed()) {
            // The clients always time.
            (client, _) if client.is_blas() => {
                if let Some(iterations) = iterations {
                    command.flag("--iters", iterations);
                }
                return command;
            }
            (Dialect::Boo, true) => {}
            // MIOpen's RNN ops have no `-t`, and print their GPU time beside the wall time.
            (Dialect::Miopen, is_timed) if self.command.op().starts_with("rnn") => {
                let has_wall = command.words().any(|word| word == "-w" || word == "--wall");
                if is_timed && !has_wall {
                    command.flag("-w", 1);
                }
            }
            (_, is_timed) => _ = command.flag("-t", u8::from(is_timed)),
        }
        if let Some(iterations) = iterations {
            command.flag("--iter", iterations);
        }
        command
    }
}

/// The driver that commands are rewritten for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Target {
    /// None: commands stay as they are.
    #[default]
    AsWritten,
    /// This one.
    Driver(Dialect),
    /// The one whose dialect the first command has.
    FirstDialect,
    /// One for each library of a mixed log.
    Several {
        /// BOO or MIOpenDriver, for the commands of either.
        ops: Option<Dialect>,
        /// Whether there is a `rocblas-bench`.
        rocblas: bool,
        /// Whether there is a `hipblaslt-bench`.
        hipblaslt: bool,
    },
}

impl Target {
    /// The driver for a command of this dialect, unless commands stay as they are.
    fn driver_for(self, dialect: Dialect) -> Result<Option<Dialect>, LineError> {
        let driver = match self {
            Self::AsWritten | Self::FirstDialect => return Ok(None),
            Self::Driver(driver) if driver.is_blas() || dialect.is_blas() => {
                (driver == dialect).then_some(driver)
            }
            Self::Driver(driver) => Some(driver),
            Self::Several {
                ops,
                rocblas,
                hipblaslt,
            } => match dialect {
                Dialect::Rocblas => rocblas.then_some(dialect),
                Dialect::Hipblaslt => hipblaslt.then_some(dialect),
                _ => ops,
            },
        };
        driver.map(Some).ok_or(LineError::NoDriver(dialect))
    }
}

/// How lines become entries.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interpreter {
    /// Timing flags to append to every line.
    pub timing: Flags,
    /// The driver to rewrite commands for.
    pub target: Target,
    /// Whether to forget the solver that a convolution or a GEMM forces.
    pub any_solver: bool,
}

impl Interpreter {
    /// The entry for `line`, or one for each of its passes if it is rewritten.
    pub fn entries(&mut self, line: &Line) -> Result<Vec<Entry>, LineError> {
        let mut written = line.command()?;
        if written.dialect.is_blas() {
            written = clients::with_common_timing(&written);
        }
        if self.any_solver && written.dialect.is_blas() {
            clients::drop_solution_index(&mut written);
        } else if self.any_solver && written.op().starts_with("conv") {
            written.remove_flags(|flag, _| matches!(flag, "-S" | "--solution"));
        }
        let (flags, words) = Flags::lift(written.words())?;
        let policy = flags.then(self.timing).policy();
        let lifted =
            (words.len() < written.words().len()).then(|| Command::new(written.dialect, &words));
        let command = lifted.unwrap_or(written);
        if self.target == Target::FirstDialect {
            self.target = Target::Driver(command.dialect);
        }
        let Some(driver) = self.target.driver_for(command.dialect)? else {
            let (problem, doubt) = match Problem::parse(&command) {
                Ok(problem) => (problem, None),
                // Flags that a client may have gained since are no fault, so this is one.
                Err(fault) if command.dialect.is_blas() => return Err(fault.into()),
                Err(doubt) => (Problem::other(&command), Some(doubt)),
            };
            return Ok(vec![Entry {
                problem,
                command,
                reporting: Vec::new(),
                policy,
                doubt,
            }]);
        };
        let entries = command.rewrite(driver)?.into_iter().map(|part| Entry {
            doubt: part
                .problem
                .cost()
                .is_none()
                .then(|| Problem::parse(&command).err())
                .flatten(),
            problem: part.problem,
            command: part.command,
            reporting: part.reporting,
            policy,
        });
        Ok(entries.collect())
    }
}

/// Distinct problems, each with its calls and its first spelling.
#[derive(Debug, Default)]
pub struct Workload(IndexMap<ByProblem, u64, FxBuildHasher>);

/// An entry that equals any other of its problem.
#[derive(Debug)]
struct ByProblem(Entry);

impl PartialEq for ByProblem {
    fn eq(&self, other: &Self) -> bool {
        self.0.problem == other.0.problem
    }
}

impl Eq for ByProblem {}

impl Hash for ByProblem {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.problem.hash(state);
    }
}

impl Workload {
    /// Counts calls of `entry`. A problem is measured as long as any of its lines asks.
    pub fn add(&mut self, entry: Entry, calls: u64) {
        let policy = entry.policy;
        let mut slot = self.0.entry(ByProblem(entry));
        let ByProblem(first) = slot.key_mut();
        first.policy = first.policy.covering(policy);
        let total = slot.or_default();
        *total = total.saturating_add(calls);
    }

    /// Has the drivers skip the check of their results, which can take far longer than the timing.
    pub fn skip_verification(&mut self) {
        for entry in self.entries() {
            match entry.command.dialect {
                Dialect::Boo => {}
                Dialect::Miopen => entry.reporting.extend(["-V", "0"].map(String::from)),
                _ => (entry.command)
                    .remove_flags(|flag, _| matches!(flag, "-v" | "--verify" | "--test")),
            }
        }
    }

    /// Has each build of a BLAS library choose its own kernels, as it would for the application.
    pub(super) fn drop_solution_indexes(&mut self) {
        let blas = self
            .entries()
            .filter(|entry| entry.command.dialect.is_blas());
        blas.for_each(|entry| clients::drop_solution_index(&mut entry.command));
    }

    /// The dialect of each problem.
    pub(super) fn dialects(&self) -> impl Iterator<Item = Dialect> {
        self.0.keys().map(|ByProblem(entry)| entry.command.dialect)
    }

    fn entries(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.0.iter_mut2().map(|(ByProblem(entry), _)| entry)
    }

    /// The entries with their calls: most-called first, otherwise in order of appearance.
    pub fn ranked(self) -> Vec<(Entry, u64)> {
        let mut entries: Vec<_> = self
            .0
            .into_iter()
            .map(|(key, calls)| (key.0, calls))
            .collect();
        // Sorting the keys apart needs no second copy of the entries.
        entries.sort_by_cached_key(|(_, calls)| std::cmp::Reverse(*calls));
        entries
    }
}
