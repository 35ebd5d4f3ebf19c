//! Batch normalisation.

use std::num::Saturating;

use super::cost::product;
use super::flags::{Role, Values};
use super::{Cost, Element, Setting};
use crate::{Command, CommandError, Dialect};

/// A batch normalisation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct BatchNorm {
    /// The type of the input.
    pub element: Element,
    /// Whether the op's name ends in a second type, `fp32`. MIOpen's versions differ on its meaning.
    pub mixed: bool,
    /// Batch, channels, depth if there is one, height and width, in that order whatever the layout.
    pub shape: Vec<u64>,
    /// Whether channels vary fastest in memory.
    pub channels_last: bool,
    /// Whether statistics are kept for each channel, and not for each activation.
    pub per_channel: bool,
    /// What is computed.
    pub pass: BatchNormPass,
    /// Whether training saves the batch's statistics, or the backward pass reads them.
    pub saved_statistics: bool,
    /// Whether training updates running statistics, or inference reads them.
    pub running_statistics: bool,
    /// MIOpenDriver's own settings.
    pub settings: Vec<Setting>,
}

/// The result that a bnorm command computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BatchNormPass {
    /// The output, from the batch's own statistics.
    Training,
    /// The output, from given statistics.
    Inference,
    /// The gradients of input, scale and bias.
    Backward,
}

/// The layouts with channels first and last, for a shape of this length.
fn layouts(rank: usize) -> [&'static str; 2] {
    if rank == 5 {
        ["NCDHW", "NDHWC"]
    } else {
        ["NCHW", "NHWC"]
    }
}

impl BatchNorm {
    pub(super) fn parse(suffix: &str, values: &Values) -> Result<Self, CommandError> {
        let first_type = suffix
            .strip_suffix("fp32")
            .filter(|first| !first.is_empty());
        let mut shape = vec![values.size("batchsize", 1)?, values.size("in_channels", 1)?];
        shape.extend(Some(values.size("in_d", 0)?).filter(|&depth| depth > 0));
        shape.extend([values.size("in_h", 1)?, values.size("in_w", 1)?]);

        let forward = match values.given("forw") {
            None => u8::from(values.dialect == Dialect::Boo && !values.switch("back")?),
            Some(_) => values.parse("forw", &"0, 1 or 2", |code| *code <= 2)?,
        };
        let pass = match forward {
            2 => BatchNormPass::Inference,
            0 if values.switch("back")? => BatchNormPass::Backward,
            _ => BatchNormPass::Training,
        };
        let layout = values.text("layout").to_ascii_uppercase();
        let channels_last = match layout.as_str() {
            "" | "NCHW" | "NCDHW" => false,
            "NHWC" | "NDHWC" => true,
            _ => {
                let [first, last] = layouts(shape.len());
                let cause = format!("--layout must be {first} or {last}, not `{layout}`");
                return Err(CommandError::Invalid(cause));
            }
        };
        let mode: u8 = values.parse("mode", &"0 or 1", |mode| *mode <= 1)?;
        Ok(Self {
            element: Element::from_suffix(first_type.unwrap_or(suffix))?,
            mixed: first_type.is_some(),
            shape,
            channels_last,
            // BOO asks for mode 0, and then computes what MIOpen calls mode 1.
            per_channel: mode == 1 || values.dialect == Dialect::Boo,
            pass,
            saved_statistics: values.switch("save")? && pass != BatchNormPass::Inference,
            running_statistics: values.switch("run")? && pass != BatchNormPass::Backward,
            settings: values.changed(Role::Setting),
        })
    }

    /// Counts the operations on each element, and takes parameters and statistics as fp32.
    pub fn cost(&self) -> Cost {
        let [saved, running] = [self.saved_statistics, self.running_statistics].map(u64::from);
        // Normalising, scaling and shifting take 4; finding mean and variance 3 more.
        let (operations, tensors, vectors) = match self.pass {
            BatchNormPass::Training => (7, 2, 2 + 2 * saved + 4 * running),
            BatchNormPass::Inference => (7 - 3 * running, 2, 2 + 2 * running),
            BatchNormPass::Backward => (12 - 3 * saved, 3, 3 + 2 * saved),
        };
        let elements = product(self.shape.iter().copied());
        let axes = if self.per_channel {
            &self.shape[1..2]
        } else {
            &self.shape[1..]
        };
        Cost::new(
            elements * Saturating(operations),
            elements * Saturating(tensors * self.element.bytes())
                + product(axes.iter().copied()) * Saturating(vectors * 4),
        )
    }

    /// Why `driver` cannot run it.
    pub(super) fn refusal(&self, driver: Dialect) -> Option<&'static str> {
        if driver != Dialect::Boo {
            None
        } else if self.element != Element::Bf16 || self.mixed {
            Some("has no bnorm but bnormbfp16")
        } else if self.pass != BatchNormPass::Training {
            Some("has only the training pass of bnorm")
        } else if !self.per_channel {
            Some("computes bnorm for each channel, not each activation")
        } else if self.shape.len() != 4 || !self.channels_last {
            Some("has bnorm only in the layout NHWC")
        } else if !self.saved_statistics || !self.running_statistics {
            Some("has bnorm only with -s 1 -r 1")
        } else {
            None
        }
    }

    pub(super) fn write(&self, driver: Dialect) -> Command {
        let suffix = [self.element.suffix(), if self.mixed { "fp32" } else { "" }].concat();
        let mut words = Command::of_op(driver, "bnorm", &suffix);
        let flags = ["-n", "-c", "-D", "-H", "-W"].into_iter();
        let flags = flags.filter(|flag| *flag != "-D" || self.shape.len() == 5);
        for (flag, size) in flags.zip(&self.shape) {
            words.flag(flag, size);
        }
        let (forward, back) = match self.pass {
            BatchNormPass::Training => (1, 0),
            BatchNormPass::Inference => (2, 0),
            BatchNormPass::Backward => (0, 1),
        };
        words.flag(
            "-m",
            u8::from(self.per_channel && driver == Dialect::Miopen),
        );
        words.flag("-F", forward).flag("-b", back);
        words
            .flag("-s", u8::from(self.saved_statistics))
            .flag("-r", u8::from(self.running_statistics));
        if self.channels_last {
            words.flag("--layout", layouts(self.shape.len())[1]);
        }
        words
    }
}
