//! What a case is, beyond its name.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

/// What a case's tool knows about it. Texts that it does not know are empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Description {
    /// The job that it does, such as `f32_gemm`. Only the kernels of one family are rivals.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub family: Arc<str>,
    /// The code that does the job, such as `avx2_4x8`. Without one, that is the variant.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub kernel: Arc<str>,
    /// The input that it gets.
    pub shape: Arc<Shape>,
    /// How often the application calls it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<u64>,
    /// The floating-point operations of one call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flops: Option<u64>,
    /// The bytes that one call must move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
}

/// The input of a case. Kernels meet on the shapes whose labels are equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Shape {
    /// The parameters as the case's tool writes them, such as `rows:8/columns:64`.
    pub label: String,
    /// The name and the value of each parameter.
    pub parameters: Vec<(String, String)>,
}

impl Shape {
    /// The shape of these parameters, with a label such as `m=64 n=8`.
    pub fn of<'a>(parameters: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let parameters: Vec<_> = parameters.into_iter().collect();
        let words = parameters
            .iter()
            .map(|(name, value)| format!("{name}={value}"));
        Self::labelled(&words.collect::<Vec<_>>().join(" "), parameters)
    }

    /// The shape of these parameters, with a label of the tool's own.
    pub fn labelled(
        label: &str,
        parameters: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        let owned = |(name, value): (_, _)| (Into::into(name), Into::into(value));
        Self {
            label: label.into(),
            parameters: parameters.into_iter().map(owned).collect(),
        }
    }
}

/// A [`Description`] as results keep it: one kernel on one input.
///
/// A thousand kernels on a thousand inputs are a million cases, so those share both parts.
#[derive(Clone, Debug, PartialEq)]
pub struct Described {
    /// What runs.
    pub kernel: Arc<Kernel>,
    /// What it runs on.
    pub input: Arc<Input>,
}

/// The part of a [`Description`] that is the same for all cases of a kernel.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    /// See [`Description::family`].
    pub family: Arc<str>,
    /// See [`Description::kernel`].
    pub name: Arc<str>,
}

/// The part of a [`Description`] that is the same for a kernel and its rivals.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Input {
    /// See [`Description::shape`].
    pub shape: Arc<Shape>,
    /// See [`Description::weight`].
    pub weight: Option<u64>,
    /// See [`Description::flops`].
    pub flops: Option<u64>,
    /// See [`Description::bytes`].
    pub bytes: Option<u64>,
}

/// Turns descriptions into [`Described`]s that share their equal parts.
#[derive(Debug, Default)]
pub struct Describer {
    kernels: FxHashSet<Arc<Kernel>>,
    inputs: FxHashSet<Arc<Input>>,
}

impl Describer {
    /// The description, made of the parts of earlier ones where those are equal.
    pub fn share(&mut self, description: Description) -> Described {
        let (kernel, input) = split(description);
        Described {
            kernel: shared(&mut self.kernels, kernel),
            input: shared(&mut self.inputs, input),
        }
    }
}

/// One that shares its parts with no other.
impl From<Description> for Described {
    fn from(description: Description) -> Self {
        let (kernel, input) = split(description);
        Self {
            kernel: kernel.into(),
            input: input.into(),
        }
    }
}

fn split(description: Description) -> (Kernel, Input) {
    let kernel = Kernel {
        family: description.family,
        name: description.kernel,
    };
    let input = Input {
        shape: description.shape,
        weight: description.weight,
        flops: description.flops,
        bytes: description.bytes,
    };
    (kernel, input)
}

fn shared<T: Eq + Hash>(known: &mut FxHashSet<Arc<T>>, part: T) -> Arc<T> {
    known.get(&part).cloned().unwrap_or_else(|| {
        let part = Arc::new(part);
        known.insert(Arc::clone(&part));
        part
    })
}
