//! What a command computes, however it is spelled.

mod batch_norm;
mod blas;
mod conv;
mod cost;
mod flags;
mod gemm;
mod layer_norm;
mod tables;

pub use batch_norm::{BatchNorm, BatchNormPass};
pub(crate) use blas::usual_name;
pub use blas::{Blas, BlasType, MatrixProduct};
pub use conv::{Axis, Conv, ConvPasses};
pub use cost::{Cost, Element};
pub use flags::Setting;
pub use gemm::{Gemm, GemmPass};
pub use layer_norm::{LayerNorm, LayerNormPass};

use self::flags::{Role, Values};
use crate::read::DROPOUT_RANK;
use crate::registry::{only_driver, type_suffix};
use crate::{Command, CommandError, Dialect};

/// What a command computes. Two commands that measure the same thing give equal problems.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Problem {
    /// A convolution.
    Conv(Conv),
    /// A matrix product.
    Gemm(Gemm),
    /// A batch normalisation.
    BatchNorm(BatchNorm),
    /// A layer normalisation.
    LayerNorm(LayerNorm),
    /// A call of rocBLAS or hipBLASLt.
    Blas(Box<Blas>),
    /// Any other command, known only by its words, with the flags sorted.
    Other(String),
}

/// A command for one driver.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rewritten {
    /// What it computes.
    pub problem: Problem,
    /// The words that state the problem, in one fixed spelling unless they are a BLAS client's.
    pub command: Command,
    /// MIOpenDriver's flags that leave the problem alone, such as `-V 0`.
    pub reporting: Vec<String>,
}

impl Problem {
    /// Reads `command` as the driver of its dialect does. Timing flags make no difference.
    pub fn parse(command: &Command) -> Result<Self, CommandError> {
        if command.dialect.is_blas() {
            let blas = Blas::parse(command)?;
            blas.cost().map(Cost::checked).transpose()?;
            return Ok(Self::Blas(blas.into()));
        }
        Ok(
            Self::parse_typed(command)?
                .map_or_else(|| Self::other(command), |(problem, _)| problem),
        )
    }

    /// The identity of a command that is not understood.
    pub fn other(command: &Command) -> Self {
        let arguments = command.arguments();
        let mut pairs: Vec<_> = arguments.chunks(2).collect();
        if pairs
            .iter()
            .all(|pair| pair.len() == 2 && pair[0].starts_with('-'))
        {
            pairs.sort_by_key(|pair| pair[0]);
        }
        let mut identity = [command.op(), &pairs.concat().join("\0")].join("\0");
        if command.op().starts_with("aten::") {
            identity.retain(|letter| letter != ' ');
        }
        Self::Other(identity)
    }

    /// The work of one call, if the problem is understood.
    pub fn cost(&self) -> Option<Cost> {
        match self {
            Self::Conv(conv) => Some(conv.cost()),
            Self::Gemm(gemm) => Some(gemm.cost()),
            Self::BatchNorm(norm) => Some(norm.cost()),
            Self::LayerNorm(norm) => Some(norm.cost()),
            Self::Blas(blas) => blas.cost(),
            Self::Other(_) => None,
        }
    }

    /// The command with which BOO or MIOpenDriver computes a problem of [`Self::parse_typed`].
    fn write(&self, driver: Dialect) -> Result<Command, CommandError> {
        let (settings, refusal, mut command) = match self {
            Self::Conv(it) => (&it.settings, it.refusal(driver), it.write(driver)),
            Self::Gemm(it) => (&it.settings, it.refusal(driver), it.write(driver)),
            Self::BatchNorm(it) => (&it.settings, it.refusal(driver), it.write(driver)),
            Self::LayerNorm(it) => (&it.settings, it.refusal(driver), it.write(driver)),
            Self::Blas(_) | Self::Other(_) => unreachable!("other ops pass through"),
        };
        if let (Dialect::Boo, [Setting { name, value, .. }, ..]) = (driver, &settings[..]) {
            let reason =
                format!("has nothing like --{name} {value}, which changes what is measured");
            return Err(CommandError::refused(driver, reason));
        } else if let Some(reason) = refusal {
            return Err(CommandError::refused(driver, reason));
        }
        command.extend(settings.iter().flat_map(Setting::words));
        Ok(command)
    }

    fn parse_typed(command: &Command) -> Result<Option<(Self, Values<'_>)>, CommandError> {
        let suffix = |family| type_suffix(command.op(), family);
        let (problem, values) = if let Some(suffix) = suffix("conv") {
            let values = Values::read(command, &tables::CONV)?;
            (Self::Conv(Conv::parse(suffix, &values)?), values)
        } else if let Some(suffix) = suffix("gemm") {
            let values = Values::read(command, &tables::GEMM)?;
            (Self::Gemm(Gemm::parse(suffix, &values)?), values)
        } else if let Some(suffix) = suffix("bnorm") {
            let values = Values::read(command, &tables::BATCH_NORM)?;
            (Self::BatchNorm(BatchNorm::parse(suffix, &values)?), values)
        } else if let Some(suffix) = suffix("layernorm") {
            layer_norm::check_not_logged_form(command)?;
            let values = Values::read(command, &tables::LAYER_NORM)?;
            (Self::LayerNorm(LayerNorm::parse(suffix, &values)?), values)
        } else {
            return Ok(None);
        };
        problem.cost().map(Cost::checked).transpose()?;
        Ok(Some((problem, values)))
    }
}

impl Command {
    /// The commands with which `driver` computes the same, or the reason why it cannot.
    ///
    /// Passes that run one after the other become a command each. Timing flags should be lifted
    /// out first: they are dropped, except from ops that pass through untouched.
    pub fn rewrite(&self, driver: Dialect) -> Result<Vec<Rewritten>, CommandError> {
        if self.dialect.is_blas() || driver.is_blas() {
            return self.for_own_client(driver);
        }
        let (problem, values) = match Problem::parse_typed(self) {
            Ok(Some(typed)) => typed,
            Ok(None) => return self.pass_through(driver),
            // MIOpenDriver gains flags with every release, and a wrong one spoils no other command.
            Err(CommandError::Unknown(_))
                if (self.dialect, driver) == (Dialect::Miopen, Dialect::Miopen) =>
            {
                return self.pass_through(driver);
            }
            Err(error) => return Err(error),
        };
        let mut reporting = Vec::new();
        if driver == Dialect::Miopen {
            reporting.extend(
                values
                    .changed(Role::Reporting)
                    .iter()
                    .flat_map(Setting::words),
            );
        }
        let parts = match problem {
            // BOO computes several gradients in one launch, which is a problem of its own.
            Problem::Conv(conv)
                if conv.passes.forward
                    || (self.dialect, driver) != (Dialect::Boo, Dialect::Boo) =>
            {
                conv.split_for(driver).map(Problem::Conv).collect()
            }
            whole => vec![whole],
        };
        let write = |problem: Problem| {
            Ok(Rewritten {
                command: problem.write(driver)?,
                problem,
                reporting: reporting.clone(),
            })
        };
        parts.into_iter().map(write).collect()
    }

    /// A BLAS command stays as it is written, since a client's defaults change with its version.
    fn for_own_client(&self, driver: Dialect) -> Result<Vec<Rewritten>, CommandError> {
        if self.dialect != driver {
            let reason = format!("cannot run the commands of {}", self.dialect);
            return Err(CommandError::refused(driver, reason));
        }
        Ok(vec![Rewritten {
            problem: Problem::parse(self)?,
            command: self.clone(),
            reporting: Vec::new(),
        }])
    }

    fn pass_through(&self, driver: Dialect) -> Result<Vec<Rewritten>, CommandError> {
        let op = self.op();
        if only_driver(op).is_some_and(|only| only != driver) {
            return Err(CommandError::refused(driver, format!("has no op {op}")));
        }
        let arguments = self.arguments();
        if op.starts_with("aten::") && arguments.len() != 4 {
            let reason =
                format!("needs four quoted lists after {op}: sizes, types, strides, values");
            return Err(CommandError::refused(driver, reason));
        }
        if driver == Dialect::Miopen {
            let mut flags = arguments.iter().step_by(2);
            // MIOpen itself logs such flags, as in `rope -input 8x16`.
            if let Some(flag) = flags
                .clone()
                .find(|flag| matches!(flag.as_bytes(), [b'-', second, _, ..] if *second != b'-'))
            {
                let reason =
                    format!("reads only the first letter of {flag}, and would run another problem");
                return Err(CommandError::refused(driver, reason));
            }
            if op.starts_with("dropout") && flags.any(|flag| *flag == DROPOUT_RANK) {
                let reason = format!(
                    "needs dropout's sizes, which MIOpen does not log; replace {DROPOUT_RANK} with `-d N,C,H,W`"
                );
                return Err(CommandError::refused(driver, reason));
            }
        }
        let mut command = self.clone();
        command.dialect = driver;
        Ok(vec![Rewritten {
            problem: Problem::other(self),
            command,
            reporting: Vec::new(),
        }])
    }
}
