//! Which drivers, and which builds of each, the user's commands start.

use std::num::NonZeroUsize;

use benchforge_commands::Dialect;
use benchforge_results::Variant;

use super::harness::Drivers;
use super::workload::{Target, Workload};
use crate::command_line;

const NAMES: [(&str, Dialect); 4] = [
    ("boo", Dialect::Boo),
    ("miopen", Dialect::Miopen),
    ("rocblas", Dialect::Rocblas),
    ("hipblaslt", Dialect::Hipblaslt),
];

/// The driver that these words start, if their file names tell.
pub fn guess_dialect(command: &[String]) -> Option<Dialect> {
    let programs = command.iter().filter(|word| !word.contains('='));
    programs
        .filter_map(|word| word.rsplit('/').next())
        .find_map(|file| {
            let file = file.to_ascii_lowercase();
            let mut named = NAMES.iter().filter(|(name, _)| file.contains(name));
            named
                .next()
                .filter(|_| named.next().is_none())
                .map(|&(_, dialect)| dialect)
        })
}

/// Why some commands make no [`Lineup`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LineupError {
    /// One of them cannot be run.
    #[error(transparent)]
    Command(#[from] command_line::Error),
    /// A driver has no baseline, though another has, or a baseline has no driver.
    #[error("each driver needs one baseline, which is named as a build of the same driver")]
    Unpaired,
    /// A driver and its baseline are of different kinds.
    #[error("a baseline must be the same kind of driver as its candidate")]
    DifferentKinds,
    /// The name of one of several drivers does not tell its kind, or one kind was stated for all.
    #[error(
        "with several drivers, the file name of each must hold `boo`, `miopen`, `rocblas` or `hipblaslt`"
    )]
    UnknownKind,
    /// Two drivers take the same commands.
    #[error("two drivers would run the same commands")]
    SameCommands,
}

/// The drivers of a run, each after its baseline if it has one.
#[derive(Debug)]
pub struct Lineup {
    /// What the commands must be rewritten for.
    pub target: Target,
    /// A lone driver may be of no known kind.
    builds: Vec<(Option<Dialect>, Vec<Variant>)>,
}

impl Lineup {
    /// Pairs each driver with the baseline of its kind, in whatever order they are given.
    ///
    /// `stated` is the kind of a lone driver. Otherwise its name tells that. A wrong guess gives
    /// failures, never wrong times: no driver prints another's format.
    pub fn new(
        drivers: &[String],
        baselines: &[String],
        stated: Option<Dialect>,
    ) -> Result<Self, LineupError> {
        if ![0, drivers.len()].contains(&baselines.len()) {
            return Err(LineupError::Unpaired);
        } else if drivers.len() > 1 && stated.is_some() {
            return Err(LineupError::UnknownKind);
        } else if drivers.len() > 1 {
            return Self::of_several(drivers, baselines);
        }
        let builds = command_line::direct(&[baselines, drivers].concat())?;
        let mut guesses = builds.iter().filter_map(|it| guess_dialect(&it.command));
        let kind = match (stated, guesses.next(), guesses.next()) {
            (None, Some(one), Some(other)) if one != other => {
                return Err(LineupError::DifferentKinds);
            }
            (stated, guessed, _) => stated.or(guessed),
        };
        Ok(Self {
            target: kind.map_or(Target::FirstDialect, Target::Driver),
            builds: vec![(kind, builds)],
        })
    }

    fn of_several(drivers: &[String], baselines: &[String]) -> Result<Self, LineupError> {
        let kind_of = |text: &String| guess_dialect(&shlex::split(text)?);
        let (mut kinds, mut builds) = (Vec::<Dialect>::new(), Vec::new());
        for driver in drivers {
            let kind = kind_of(driver).ok_or(LineupError::UnknownKind)?;
            let baseline = baselines.iter().find(|it| kind_of(it) == Some(kind));
            if kinds
                .iter()
                .any(|&other| other == kind || !(other.is_blas() || kind.is_blas()))
            {
                return Err(LineupError::SameCommands);
            } else if baseline.is_none() && !baselines.is_empty() {
                return Err(LineupError::Unpaired);
            }
            let commands = Vec::from_iter(baseline.into_iter().chain([driver]).cloned());
            builds.push((Some(kind), command_line::direct(&commands)?));
            kinds.push(kind);
        }
        let target = Target::Several {
            ops: kinds.iter().copied().find(|kind| !kind.is_blas()),
            rocblas: kinds.contains(&Dialect::Rocblas),
            hipblaslt: kinds.contains(&Dialect::Hipblaslt),
        };
        Ok(Self { target, builds })
    }

    /// The harness for a workload that was rewritten for [`Self::target`], unless that is empty.
    ///
    /// One process of BOO runs up to `batch_size` commands.
    pub fn harness(self, workload: Workload, batch_size: NonZeroUsize) -> Option<Drivers> {
        let first = workload.dialects().next()?;
        let known = |(kind, builds): (Option<_>, _)| (kind.unwrap_or(first), builds);
        let drivers: Vec<_> = self.builds.into_iter().map(known).collect();
        let has_driver = |dialect| drivers.iter().any(|(kind, _)| *kind == dialect);
        let is_runnable = workload.dialects().all(has_driver);
        is_runnable.then(|| Drivers::new(workload, drivers, batch_size))
    }
}
