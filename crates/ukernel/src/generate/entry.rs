//! One kernel of a spec.

use serde_yaml::Value;

use super::yaml::{Mapping, Place};
use crate::Kernel;

pub(super) struct Entry<'a> {
    pub kernel: Kernel<'a>,
    pub keys: &'a Mapping,
    /// Where its name stands.
    pub place: Place,
}

impl Entry<'_> {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.keys.get(key).map(|node| &node.value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| !value.is_null())
    }
}
