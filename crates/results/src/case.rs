//! One case: its measurements, and what it is.

use std::ops::{Deref, DerefMut};
use std::slice;

use crate::{Described, Description, Input, Measurement};

/// All that is known of one case. It can be used as the list of its measurements.
#[derive(Clone, Debug, Default)]
pub struct Case {
    /// What each process said. Warm-ups are among them.
    pub measurements: Vec<Measurement>,
    /// What it is, if its tool or its name says.
    pub described: Option<Described>,
}

impl Case {
    /// Adds a measurement.
    pub fn push(&mut self, measurement: Measurement) {
        // Most cases of a very large run get very few, for which doubling would waste the most.
        if self.len() == self.capacity() {
            self.measurements.reserve_exact(1 + self.len() / 4);
        }
        self.measurements.push(measurement);
    }

    /// Takes in another part of the same case. Of two descriptions, its own counts.
    pub fn absorb(&mut self, other: Self) {
        self.described = self.described.take().or(other.described);
        if self.is_empty() {
            self.measurements = other.measurements;
        } else {
            self.measurements.reserve_exact(other.measurements.len());
            self.measurements.extend(other.measurements);
        }
    }

    /// Its shape, weight and work.
    pub fn input(&self) -> Option<&Input> {
        Some(&self.described.as_ref()?.input)
    }

    /// A copy of its description, which is empty if it has none.
    pub fn description(&self) -> Description {
        let copy = |Described { kernel, input }: &Described| Description {
            family: kernel.family.clone(),
            kernel: kernel.name.clone(),
            shape: input.shape.clone(),
            weight: input.weight,
            flops: input.flops,
            bytes: input.bytes,
        };
        self.described
            .as_ref()
            .map_or_else(Description::default, copy)
    }
}

impl From<Vec<Measurement>> for Case {
    fn from(measurements: Vec<Measurement>) -> Self {
        Self {
            measurements,
            described: None,
        }
    }
}

impl Deref for Case {
    type Target = Vec<Measurement>;

    fn deref(&self) -> &Self::Target {
        &self.measurements
    }
}

impl DerefMut for Case {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.measurements
    }
}

impl<'a> IntoIterator for &'a Case {
    type Item = &'a Measurement;
    type IntoIter = slice::Iter<'a, Measurement>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a> IntoIterator for &'a mut Case {
    type Item = &'a mut Measurement;
    type IntoIter = slice::IterMut<'a, Measurement>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}
