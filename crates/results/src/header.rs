//! What a journal says about its run before the first measurement.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The version of the journal format that this release writes.
pub const FORMAT_VERSION: u32 = 2;

/// The first line of a journal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// See [`FORMAT_VERSION`].
    pub format_version: u32,
    /// The release of benchforge that began the journal.
    pub benchforge: String,
    /// When it began, in RFC 3339 and UTC.
    pub started: String,
    /// Where it began.
    pub machine: Machine,
    /// What identifies that machine, if it was reached through a shell. The run must stay on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub far_machine: Option<String>,
    /// The command line that began it.
    pub invocation: Vec<String>,
    /// The kind of program that was measured.
    pub harness: String,
    /// The builds or commands. The first is the baseline.
    pub variants: Vec<Variant>,
    /// How many cases the whole sweep has, over all its shards.
    pub cases: usize,
    /// A digest of the cases and of all that defines them.
    pub cases_digest: String,
    /// The seed of the random order.
    pub seed: u64,
    /// Whether round 0 was a warm-up.
    pub warm_up: bool,
    /// How the number of rounds was chosen.
    pub rounds: Rounds,
    /// The cases that the gate treats differently.
    #[serde(default)]
    pub exceptions: Exceptions,
    /// The part of the sweep that this journal holds, if not all of it.
    pub shard: Option<Shard>,
}

impl Header {
    /// The header of a run that begins now, with one round. Fill in the rest.
    pub fn new(harness: &str, variants: Vec<Variant>) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            benchforge: env!("CARGO_PKG_VERSION").into(),
            started: now(),
            machine: Machine::default(),
            far_machine: None,
            invocation: Vec::new(),
            harness: harness.into(),
            variants,
            cases: 0,
            cases_digest: String::new(),
            seed: 0,
            warm_up: false,
            rounds: Rounds::fixed(1),
            exceptions: Exceptions::default(),
            shard: None,
        }
    }

    /// Why measurements made under `other` may not join those made under this header.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let differs = |what: &str, old: String, new: String| {
            (old != new).then(|| format!("{what} changed from {old} to {new}"))
        };
        let commands = |header: &Self| {
            let commands = header
                .variants
                .iter()
                .map(|variant| (&variant.name, &variant.command));
            format!("{:?}", commands.collect::<Vec<_>>())
        };
        let shards = |header: &Self| {
            header
                .shard
                .map_or("none".into(), |shard| shard.count.to_string())
        };
        let rounds = |header: &Self| serde_json::json!(header.rounds).to_string();
        let changed_revision = || {
            let mut variants = self.variants.iter().zip(&other.variants);
            let (old, _) = variants.find(|(old, new)| old.revision != new.revision)?;
            Some(format!("the revision of `{}` changed", old.name))
        };
        let machine = |header: &Self| header.far_machine.clone().unwrap_or("the local one".into());
        let changed_program = || {
            let mut variants = self.variants.iter().zip(&other.variants);
            variants.find_map(|(old, new)| {
                let (old, new) = (old.programs.first()?, new.programs.first());
                new.is_none_or(|new| new.digest != old.digest)
                    .then(|| format!("the program {} changed", old.path))
            })
        };
        differs("the harness", self.harness.clone(), other.harness.clone())
            .or_else(|| differs("the machine", machine(self), machine(other)))
            .or_else(|| differs("the commands", commands(self), commands(other)))
            .or_else(changed_revision)
            .or_else(changed_program)
            .or_else(|| {
                differs(
                    "the number of cases",
                    self.cases.to_string(),
                    other.cases.to_string(),
                )
            })
            .or_else(|| {
                (self.cases_digest != other.cases_digest)
                    .then(|| "the cases or their settings changed".into())
            })
            .or_else(|| differs("the rule for rounds", rounds(self), rounds(other)))
            .or_else(|| {
                (self.exceptions != other.exceptions)
                    .then(|| "the thresholds of cases, or what is allowed of them, changed".into())
            })
            .or_else(|| {
                differs(
                    "the warm-up",
                    self.warm_up.to_string(),
                    other.warm_up.to_string(),
                )
            })
            .or_else(|| differs("the number of shards", shards(self), shards(other)))
    }
}

pub(crate) fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}

/// The computer that took the measurements. Other tools' files fill in only what they know.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    /// Its host name.
    pub host: Option<String>,
    /// Its operating system and architecture.
    pub system: Option<String>,
    /// Its processor's model.
    pub cpu: Option<String>,
    /// How many logical processors it offers.
    pub cpus: Option<usize>,
    /// What is known of its GPU.
    pub gpu: Option<String>,
}

/// One of the builds or commands that a sweep compares.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variant {
    /// Its name in records and tables.
    pub name: String,
    /// The words that start it, before any that a case adds.
    pub command: Vec<String>,
    /// The program that it starts. What else it uses is noted as a [`UsedFile`] while it runs.
    pub programs: Vec<Program>,
    /// The folder in which its jobs run, if not ours.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<PathBuf>,
    /// What it was built from, if benchforge built it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<Revision>,
}

/// The sources of a variant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
    /// The full hash of a git commit.
    pub commit: String,
    /// Whether the files had changes on top of that commit.
    pub dirty: bool,
}

/// A program file as it was when the run began.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Program {
    /// Its path.
    pub path: String,
    /// A digest of its content.
    pub digest: String,
}

/// A program, script, library, module or input that a variant was seen to use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UsedFile {
    /// An index into [`Header::variants`].
    pub variant: usize,
    /// Its path, which is relative if it lies in the run's working folder.
    pub path: String,
    /// A digest of its content, or `None` once a job has written to it, which makes it no input.
    pub digest: Option<String>,
    /// Whether the variant's command names it.
    pub named: bool,
}

/// The cases that the gate treats differently, as regular expressions that search their names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exceptions {
    /// Thresholds in place of the run's, as fractions. The first that matches applies.
    pub thresholds: Vec<(String, f64)>,
    /// The cases that were removed on purpose.
    pub allow_missing: Vec<String>,
    /// The errors that mean that a case does not apply. These search the message.
    pub allow_error: Vec<String>,
}

/// The rule that ends the measuring of a case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "kebab-case")]
pub enum Rounds {
    /// Every case gets the same number of rounds.
    Fixed {
        /// The smallest change that matters, as a fraction, if the run was given one.
        threshold: Option<f64>,
        /// That number.
        rounds: u32,
    },
    /// A case ends once it is decided.
    Sequential {
        /// The smallest change that matters, as a fraction.
        threshold: f64,
        /// The rounds from which a case may end as unchanged.
        min_rounds: u32,
        /// The rounds after which a case may end early as changed. Each costs significance.
        /// From some look on, only a case that may be worse goes on.
        looks: Vec<u32>,
        /// The rounds after which a case ends, decided or not. A resumed run may add as many again.
        max_rounds: u32,
    },
}

impl Rounds {
    /// The same number of rounds for every case, with no threshold of its own.
    pub fn fixed(rounds: u32) -> Self {
        Self::Fixed {
            threshold: None,
            rounds,
        }
    }

    /// The smallest change that matters, if the run has a say.
    pub fn threshold(&self) -> Option<f64> {
        match *self {
            Self::Fixed { threshold, .. } => threshold,
            Self::Sequential { threshold, .. } => Some(threshold),
        }
    }
}

/// One part of a sweep, written `I/N` with I from 1 to N.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// Which part, counted from 1.
    pub index: usize,
    /// How many parts there are.
    pub count: usize,
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once('/')
            .and_then(|(index, count)| {
                Some(Self {
                    index: index.trim().parse().ok()?,
                    count: count.trim().parse().ok()?,
                })
            })
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("a shard is I/N with I from 1 to N, such as 2/8")
    }
}
