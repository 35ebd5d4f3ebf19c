//! Layer normalisation.

use std::num::Saturating;

use super::cost::product;
use super::flags::{PERMUTATION, Role, Values};
use super::{Cost, Element, Setting};
use crate::{Command, CommandError, Dialect};

/// A layer normalisation over the last axes of a tensor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LayerNorm {
    /// The type of all tensors.
    pub element: Element,
    /// The input's shape.
    pub shape: Vec<u64>,
    /// The first of the axes that are normalised together.
    pub first_axis: usize,
    /// Whether the output is scaled by weights and shifted by a bias.
    pub affine: bool,
    /// What is computed.
    pub pass: LayerNormPass,
    /// What is added to the variance, in decimal.
    pub epsilon: String,
    /// The layout or strides that MIOpenDriver takes after the shape, if not the default.
    pub layout: Option<String>,
    /// The order of the axes in memory that BOO takes, or nothing for the default.
    pub permutation: Vec<usize>,
    /// Whether BOO computes all gradients from elementary ops, and not with ATen's one.
    pub decomposed: bool,
    /// MIOpenDriver's own settings.
    pub settings: Vec<Setting>,
}

/// The result that a layernorm command computes. Its value is BOO's `-F`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LayerNormPass {
    /// The output, with each row's mean and deviation.
    Forward = 1,
    /// The gradient of the input.
    InputGradient = 2,
    /// The gradient of the weights.
    WeightGradient = 4,
    /// The gradient of the bias.
    BiasGradient = 8,
    /// The gradient of the input, and of weights and bias if there are any.
    AllGradients = 14,
}

const DEFAULT_EPSILON: &str = "0.00001";

/// Refuses the form that MIOpen logs.
pub(super) fn check_not_logged_form(command: &Command) -> Result<(), CommandError> {
    if command.words().nth(1) == Some("-n") {
        return Err(CommandError::invalid(
            "MIOpen logged this layernorm without its normalised axes; \
             write it as `--input NxCxHxW --normalized_dim AXIS`",
        ));
    }
    Ok(())
}

impl LayerNorm {
    pub(super) fn parse(suffix: &str, values: &Values) -> Result<Self, CommandError> {
        let input = values.text("input");
        let (sizes, layout) = input.split_once(',').unwrap_or((input, ""));
        let size = |text: &str| {
            text.parse::<i32>()
                .ok()?
                .try_into()
                .ok()
                .filter(|&size| size > 0)
        };
        let shape: Vec<u64> = sizes
            .split('x')
            .map(size)
            .collect::<Option<_>>()
            .ok_or_else(|| {
                CommandError::Invalid(format!(
                    "--input must be sizes such as 8x16x32, not `{input}`"
                ))
            })?;
        let last = shape.len() - 1;
        let pass = match (values.dialect, values.size("forw", 0)?) {
            (_, 1) => LayerNormPass::Forward,
            (Dialect::Boo, 2) => LayerNormPass::InputGradient,
            (Dialect::Boo, 4) => LayerNormPass::WeightGradient,
            (Dialect::Boo, 8) => LayerNormPass::BiasGradient,
            (Dialect::Boo, 14) => LayerNormPass::AllGradients,
            (driver, code) => {
                return Err(CommandError::Unknown(format!(
                    "-F {code} is no known layernorm pass of {driver}"
                )));
            }
        };
        let epsilon: f64 = values.parse("eps", &"a number, 0 or more", |e| {
            (0.0..f64::MAX).contains(e)
        })?;
        Ok(Self {
            element: Element::from_suffix(suffix)?,
            first_axis: values.parse("normalized_dim", &format_args!("0 to {last}"), |axis| {
                *axis <= last
            })?,
            affine: values.parse::<u8>("mode", &"0 or 1", |mode| *mode <= 1)? == 1,
            pass,
            epsilon: epsilon.abs().to_string(),
            layout: (!["", "NCHW", "NCDHW"].contains(&layout)).then(|| layout.into()),
            permutation: permutation(values, shape.len())?,
            decomposed: pass == LayerNormPass::AllGradients && values.text("use-aten").is_empty(),
            settings: values.changed(Role::Setting),
            shape,
        })
    }

    /// Counts the operations on each element.
    pub fn cost(&self) -> Cost {
        let affine = u64::from(self.affine);
        // Then how many whole tensors, values for each row, and values for each column are moved.
        let (operations, tensors, for_rows, for_columns) = match self.pass {
            LayerNormPass::Forward => (5 + 2 * affine, 2, 2, 2 * affine),
            LayerNormPass::InputGradient => (9 + affine, 3, 2, affine),
            LayerNormPass::WeightGradient => (4, 2, 2, 1),
            LayerNormPass::BiasGradient => (1, 1, 0, 1),
            LayerNormPass::AllGradients => (9 + 4 * affine, 3, 2, 3 * affine),
        };
        let (outer, inner) = self.shape.split_at(self.first_axis);
        let [rows, columns] = [outer, inner].map(|sizes| product(sizes.iter().copied()));
        let moved = rows * columns * Saturating(tensors)
            + rows * Saturating(for_rows)
            + columns * Saturating(for_columns);
        Cost::new(
            rows * columns * Saturating(operations),
            moved * Saturating(self.element.bytes()),
        )
    }

    /// Why `driver` cannot run it.
    pub(super) fn refusal(&self, driver: Dialect) -> Option<&'static str> {
        let is_boo = driver == Dialect::Boo;
        if self.element == Element::I8 {
            Some("has no int8 layernorm")
        } else if is_boo && self.first_axis + 1 < self.shape.len() {
            Some("normalises only the last axis")
        } else if is_boo && self.layout.is_some() {
            Some("takes no layout or strides after layernorm's input")
        } else if !is_boo && self.pass != LayerNormPass::Forward {
            Some("has no separate gradients of layernorm")
        } else if !is_boo && !self.permutation.is_empty() {
            Some("has no --input-permutation")
        } else {
            None
        }
    }

    pub(super) fn write(&self, driver: Dialect) -> Command {
        let sizes = self
            .shape
            .iter()
            .map(u64::to_string)
            .collect::<Vec<_>>()
            .join("x");
        let input = self
            .layout
            .iter()
            .fold(sizes, |sizes, layout| format!("{sizes},{layout}"));
        let mut words = Command::of_op(driver, "layernorm", self.element.suffix());
        words
            .flag("--input", input)
            .flag("-o", self.first_axis)
            .flag("-m", u8::from(self.affine));
        words
            .flag("-F", self.pass as u8)
            .flag_unless("-e", &*self.epsilon, DEFAULT_EPSILON);
        if self.decomposed {
            words.flag("--use-aten", "");
        }
        if !self.permutation.is_empty() {
            words.extend([format!("--{PERMUTATION}")]);
            words.extend(self.permutation.iter().map(usize::to_string));
        }
        words
    }
}

fn permutation(values: &Values, rank: usize) -> Result<Vec<usize>, CommandError> {
    let words = values
        .permutation
        .iter()
        .copied()
        .chain(values.given(PERMUTATION));
    let order: Vec<_> = words
        .map(|axis| axis.parse().unwrap_or(usize::MAX))
        .collect();
    let mut sorted = order.clone();
    sorted.sort_unstable();
    if !order.is_empty() && !sorted.iter().copied().eq(0..rank) {
        let cause = format!("--{PERMUTATION} must name each of the {rank} axes once, from 0");
        return Err(CommandError::Invalid(cause));
    }
    Ok(if order == sorted { Vec::new() } else { order })
}
