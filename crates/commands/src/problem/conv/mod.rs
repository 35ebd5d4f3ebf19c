//! Convolutions: their shapes and their cost.

mod parse;
mod write;

use std::num::Saturating;

use super::cost::product;
use super::{Cost, Element, Setting};

/// A convolution over one to three axes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Conv {
    /// The type of the input and the weights.
    pub element: Element,
    /// How many inputs are convolved together.
    pub batch: u64,
    /// The input's channels, over all groups.
    pub in_channels: u64,
    /// The output's channels, over all groups.
    pub out_channels: u64,
    /// How many groups the channels fall into.
    pub groups: u64,
    /// Depth, height and width, or the last one or two of them.
    pub axes: Vec<Axis>,
    /// Whether it is transposed.
    pub transposed: bool,
    /// The layouts of input, weights and output, such as `NHWC`. The axis of a 1-D problem is `H`.
    pub layouts: [String; 3],
    /// What is computed.
    pub passes: ConvPasses,
    /// MIOpenDriver's own settings.
    pub settings: Vec<Setting>,
}

/// One spatial axis of a convolution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Axis {
    /// The input's length.
    pub input: u64,
    /// The filter's length.
    pub filter: u64,
    /// The zeros at each end of the input.
    pub padding: u64,
    /// The step between two positions of the filter.
    pub stride: u64,
    /// The step between two taps of the filter.
    pub dilation: u64,
    /// What a transposed convolution adds to the output's length.
    pub output_padding: u64,
}

/// The results that a convolution command computes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ConvPasses {
    /// The output.
    pub forward: bool,
    /// Whether a bias is added to that output.
    pub bias: bool,
    /// The gradient of the input.
    pub data_gradient: bool,
    /// The gradient of the weights.
    pub weight_gradient: bool,
    /// The gradient of the bias.
    pub bias_gradient: bool,
}

impl Axis {
    /// The output's length by the formula, which is below 1 if the filter does not fit.
    fn raw_output(&self, transposed: bool) -> i128 {
        let [input, filter, padding, stride, dilation, output_padding] = [
            self.input,
            self.filter,
            self.padding,
            self.stride,
            self.dilation,
            self.output_padding,
        ]
        .map(i128::from);
        let reach = dilation * (filter - 1) + 1;
        if transposed {
            stride * (input - 1) + reach - 2 * padding + output_padding
        } else {
            (input + 2 * padding - reach).div_euclid(stride.max(1)) + 1
        }
    }
}

/// The layout that a tensor with `rank` spatial axes has by default.
fn default_layout(rank: usize) -> &'static str {
    ["NCH", "NCHW", "NCDHW"][rank.clamp(1, 3) - 1]
}

impl Conv {
    /// The input's shape, in the order of its layout.
    pub fn input_shape(&self) -> Vec<u64> {
        self.arrange(
            0,
            [self.batch, self.in_channels],
            self.axes.iter().map(|axis| axis.input),
        )
    }

    /// The weights' shape, in the order of their layout.
    pub fn weight_shape(&self) -> Vec<u64> {
        let channels = if self.transposed {
            [self.in_channels, self.out_channels / self.groups.max(1)]
        } else {
            [self.out_channels, self.in_channels / self.groups.max(1)]
        };
        self.arrange(1, channels, self.axes.iter().map(|axis| axis.filter))
    }

    /// The forward output's shape, in the order of its layout.
    pub fn output_shape(&self) -> Vec<u64> {
        self.arrange(2, [self.batch, self.out_channels], self.output_lengths())
    }

    /// MIOpen raises a length to at least 1.
    fn output_lengths(&self) -> impl Iterator<Item = u64> {
        let length = |axis: &Axis| axis.raw_output(self.transposed).max(1);
        self.axes
            .iter()
            .map(move |axis| length(axis).try_into().unwrap_or(u64::MAX))
    }

    fn fits(&self) -> bool {
        self.axes
            .iter()
            .all(|axis| axis.raw_output(self.transposed) > 0)
    }

    fn arrange(
        &self,
        tensor: usize,
        leading: [u64; 2],
        axes: impl Iterator<Item = u64>,
    ) -> Vec<u64> {
        let sizes: Vec<_> = leading.into_iter().chain(axes).collect();
        let default = default_layout(self.axes.len());
        self.layouts[tensor]
            .chars()
            .filter_map(|letter| sizes.get(default.find(letter)?).copied())
            .collect()
    }

    /// The sum over its passes. A bias counts as operations only where nothing else is computed.
    pub fn cost(&self) -> Cost {
        let input_points = product(self.axes.iter().map(|axis| axis.input));
        let output_points = product(self.output_lengths());
        let weights = product([self.in_channels / self.groups.max(1), self.out_channels])
            * product(self.axes.iter().map(|axis| axis.filter));
        let input = product([self.batch, self.in_channels]) * input_points;
        let output = product([self.batch, self.out_channels]) * output_points;
        // Transposed, the filter is laid once over each point of the input instead.
        let placements = if self.transposed {
            input_points
        } else {
            output_points
        };

        // 8-bit products are summed into 32 bits.
        let output_element = if self.element == Element::I8 {
            4
        } else {
            self.element.bytes()
        };
        let output_bytes = output * Saturating(output_element);
        let pass = Cost::new(
            product([2, self.batch]) * weights * placements,
            (input + weights) * Saturating(self.element.bytes()) + output_bytes,
        );
        let bias = Cost::new(Saturating(0), product([self.out_channels, output_element]));
        let reduction = Cost::new(output, output_bytes);

        let passes = self.passes;
        let is_bias_alone =
            passes.bias_gradient && !passes.data_gradient && !passes.weight_gradient;
        let parts = [
            (passes.forward, pass),
            (passes.data_gradient, pass),
            (passes.weight_gradient, pass),
            (passes.bias, bias),
            (passes.bias_gradient, bias),
            (is_bias_alone, reduction),
        ];
        parts
            .into_iter()
            .filter_map(|(computed, cost)| computed.then_some(cost))
            .sum()
    }
}
