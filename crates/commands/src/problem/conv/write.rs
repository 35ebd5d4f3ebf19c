//! From a convolution to a command for either driver.

use super::parse::BOO_GRADIENTS;
use super::{Axis, Conv, ConvPasses, default_layout};
use crate::{Command, Dialect, Element};

const MIOPEN_LAYOUTS: [&str; 5] = ["NCHW", "NHWC", "CHWN", "NCDHW", "NDHWC"];

/// The flags that MIOpen's logs use for depth, height and width, for each field of an axis.
type AxisFlags = ([&'static str; 3], fn(&Axis) -> u64);
const INPUT: AxisFlags = (["--in_d", "-H", "-W"], |axis| axis.input);
const WINDOW: [AxisFlags; 4] = [
    (["--fil_d", "-y", "-x"], |axis| axis.filter),
    (["--pad_d", "-p", "-q"], |axis| axis.padding),
    (["--conv_stride_d", "-u", "-v"], |axis| axis.stride),
    (["--dilation_d", "-l", "-j"], |axis| axis.dilation),
];
const OUTPUT_PADDING: AxisFlags = (["--trans_output_pad_d", "-Y", "-X"], |axis| {
    axis.output_padding
});

impl Conv {
    /// A problem for each pass. The bias gradient goes with the last, as MIOpenDriver runs it.
    pub(in crate::problem) fn split_for(mut self, driver: Dialect) -> impl Iterator<Item = Self> {
        if driver == Dialect::Miopen && self.axes.len() == 1 {
            self.add_unit_height();
        }
        let ConvPasses {
            forward,
            bias,
            data_gradient,
            weight_gradient,
            bias_gradient,
        } = self.passes;
        let none = ConvPasses::default();
        let with_data = bias_gradient && !weight_gradient;
        let parts = [
            ConvPasses {
                forward,
                bias,
                ..none
            },
            ConvPasses {
                data_gradient,
                bias_gradient: with_data,
                ..none
            },
            ConvPasses {
                weight_gradient,
                bias_gradient: bias_gradient && !with_data,
                ..none
            },
        ];
        let parts = parts.into_iter().filter(move |passes| *passes != none);
        parts.map(move |passes| Self {
            passes,
            ..self.clone()
        })
    }

    /// MIOpen has no 1-D convolution. Frameworks give it a 2-D one, one row high.
    fn add_unit_height(&mut self) {
        let unit = Axis {
            input: 1,
            filter: 1,
            padding: 0,
            stride: 1,
            dilation: 1,
            output_padding: 0,
        };
        self.axes.insert(0, unit);
        self.layouts
            .iter_mut()
            .for_each(|layout| *layout = layout.replace('H', "HW"));
    }

    /// Writes the flags in the order of MIOpen's logs. For MIOpenDriver there must be one pass.
    pub(in crate::problem) fn write(&self, driver: Dialect) -> Command {
        let mut words = Command::of_op(driver, "conv", self.element.suffix());
        words.flag("-n", self.batch).flag("-c", self.in_channels);
        self.write_axes(&mut words, INPUT);
        words.flag("-k", self.out_channels);
        WINDOW
            .into_iter()
            .for_each(|flags| self.write_axes(&mut words, flags));
        if self.axes.iter().any(|axis| axis.output_padding > 0) {
            self.write_axes(&mut words, OUTPUT_PADDING);
        }
        words.flag_unless("--spatial_dim", self.axes.len(), 2);
        for (flag, layout) in ["--in_layout", "--fil_layout", "--out_layout"]
            .iter()
            .zip(&self.layouts)
        {
            words.flag_unless(flag, layout.as_str(), default_layout(self.axes.len()));
        }
        words
            .flag("-m", if self.transposed { "trans" } else { "conv" })
            .flag("-g", self.groups);

        let (passes, is_boo) = (self.passes, driver == Dialect::Boo);
        let gradients = [
            passes.data_gradient,
            passes.weight_gradient,
            passes.bias_gradient && is_boo,
        ];
        let code = BOO_GRADIENTS
            .iter()
            .find(|(_, known)| !passes.forward && *known == gradients);
        words.flag("-F", code.map_or(1, |(code, _)| *code));
        let has_bias = passes.bias || (passes.bias_gradient && !is_boo);
        words.flag_unless("-b", u8::from(has_bias), 0);
        words
    }

    fn write_axes(&self, words: &mut Command, (flags, field): AxisFlags) {
        let flags = if self.axes.len() == 3 {
            &flags[..]
        } else {
            &flags[1..]
        };
        for (flag, axis) in flags.iter().zip(&self.axes) {
            words.flag(flag, field(axis));
        }
    }

    /// Why `driver` cannot run it.
    pub(in crate::problem) fn refusal(&self, driver: Dialect) -> Option<&'static str> {
        let (is_boo, passes) = (driver == Dialect::Boo, self.passes);
        let is_miopens = |layout: &String| MIOPEN_LAYOUTS.contains(&layout.as_str());
        let keeps_channels = passes.forward && self.in_channels == self.out_channels;
        if is_boo && self.element == Element::I8 {
            Some("has no int8 convolution")
        } else if is_boo && !self.fits() {
            Some("cannot run a filter that does not fit the input")
        } else if is_boo && self.transposed && !keeps_channels {
            Some(
                "gives a transposed convolution the wrong shapes, unless it is forward with -c equal to -k",
            )
        } else if !is_boo && !passes.forward && !passes.data_gradient && !passes.weight_gradient {
            Some("cannot compute the bias gradient alone")
        } else if !is_boo && !self.layouts.iter().all(is_miopens) {
            Some("has only the layouts NCHW, NHWC, CHWN, NCDHW and NDHWC")
        } else {
            None
        }
    }
}
