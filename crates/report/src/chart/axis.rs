//! An axis that is logarithmic where its values call for that, with ticks at round numbers.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;

/// Values that span this factor get a logarithmic axis.
const WIDE: f64 = 8.0;
/// The part of an axis that stays free at each end.
const MARGIN: f64 = 0.04;
/// The least part of an axis between two ticks.
const TICK_GAP: f64 = 0.095;
/// Up to so many sizes are themselves the ticks, as `1024` says more than `1000`.
const FEW_SIZES: usize = 40;
/// Arithmetic on the ends must not overflow.
const LARGEST: f64 = 1e150;

#[derive(Clone)]
pub(super) struct Axis {
    pub is_log: bool,
    /// The ends, as logarithms if the axis is logarithmic.
    ends: [f64; 2],
    ticks: Vec<f64>,
}

impl Axis {
    /// The axis of these sizes, of which there is at least one.
    pub fn of_sizes(mut sizes: Vec<f64>) -> Self {
        sizes.sort_by(f64::total_cmp);
        sizes.dedup();
        let mut axis = Self::new(sizes[0], sizes[sizes.len() - 1], false);
        let count = sizes.len();
        if count <= FEW_SIZES {
            let round = axis.ticks.clone();
            axis.set_ticks(sizes);
            // Sizes that crowd together leave too few.
            if axis.ticks.len() < count.min(round.len()).min(4) {
                axis.ticks = round;
            }
        }
        axis
    }

    /// The axis of values above zero. A linear one begins at zero, so that heights compare.
    pub fn of_values(values: impl Iterator<Item = f64> + Clone) -> Self {
        let least = values.clone().fold(f64::INFINITY, f64::min);
        Self::new(least, values.fold(0.0, f64::max), true)
    }

    fn new(least: f64, most: f64, from_zero: bool) -> Self {
        let [least, most] = [least, most].map(|end| end.clamp(-LARGEST, LARGEST));
        let is_log = least > LARGEST.recip() && most / least >= WIDE;
        let [low, high] = match (is_log, from_zero) {
            (true, _) => [least.log10(), most.log10()],
            (false, true) => [0.0, most],
            (false, false) => [least, most],
        };
        let margin = (MARGIN * (high - low))
            .max(1e-9 * high.abs())
            .max(LARGEST.recip());
        let start = if from_zero && !is_log {
            low
        } else {
            low - margin
        };
        let mut axis = Self {
            is_log,
            ends: [start, high + margin],
            ticks: Vec::new(),
        };
        axis.set_ticks(if is_log {
            let steps: &[f64] = if high - low < 2.9 {
                &[1.0, 2.0, 5.0]
            } else {
                &[1.0]
            };
            let decades = (start.floor() as i32..=high.ceil() as i32).map(|it| 10_f64.powi(it));
            (decades.flat_map(|decade| steps.iter().map(move |step| step * decade))).collect()
        } else if high - low > 1e-12_f64.max(1e-6 * high.abs()) {
            RangedCoordf64::from(start..high + margin).key_points(8_usize)
        } else {
            vec![high]
        });
        axis
    }

    fn set_ticks(&mut self, mut ticks: Vec<f64>) {
        let mut last = f64::NEG_INFINITY;
        ticks.retain(|&tick| {
            let place = self.place(tick);
            let fits = (0.0..=1.0).contains(&place) && place - last >= TICK_GAP;
            if fits {
                last = place;
            }
            fits
        });
        self.ticks = ticks;
    }

    /// Where a value lies, from 0 to 1.
    fn place(&self, value: f64) -> f64 {
        let value = if self.is_log { value.log10() } else { value };
        (value - self.ends[0]) / (self.ends[1] - self.ends[0])
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, &value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (self.place(value).clamp(0.0, 1.0) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        match hint.weight().allow_light_points() {
            true => Vec::new(),
            false => self.ticks.clone(),
        }
    }

    fn range(&self) -> Range<f64> {
        let [start, end] = (self.ends).map(|end| if self.is_log { 10_f64.powf(end) } else { end });
        start..end
    }
}
