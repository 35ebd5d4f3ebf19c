//! Showing a job one GPU, as device 0, on either vendor's stack.

use std::sync::Arc;

use benchforge_exec::Command;

use crate::Error;

const ROCR: &str = "ROCR_VISIBLE_DEVICES";
const HIP: &str = "HIP_VISIBLE_DEVICES";
const CUDA: &str = "CUDA_VISIBLE_DEVICES";
const OPENCL: &str = "GPU_DEVICE_ORDINAL";

/// A GPU on which jobs run one at a time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gpu {
    pub(crate) name: Arc<str>,
    /// Its index or UUID in the whole machine.
    physical: String,
}

impl Gpu {
    /// The GPUs with these indices or UUIDs among those that we may see.
    ///
    /// `variable` looks up our environment. Under an inherited mask, indices count within that
    /// mask, as they do for every other program.
    pub fn select(
        names: &[String],
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Vec<Self>, Error> {
        let mask = inherited_mask(variable);
        let mut gpus: Vec<Self> = Vec::new();
        for name in names.iter().map(|name| name.trim()) {
            let is_uuid = name.starts_with("GPU-") || name.starts_with("MIG-");
            let physical = match (&mask, name.parse::<usize>()) {
                (_, Err(_)) if !is_uuid => {
                    return Err(Error::Gpus(format!("`{name}` is neither a GPU's index nor its UUID")));
                }
                (None, index) => index.map_or(name.into(), |index| index.to_string()),
                (Some(mask), _) => pick(mask, name).ok_or_else(|| {
                    Error::Gpus(format!(
                        "there is no GPU {name}: indices count from 0 within the inherited mask \"{}\"",
                        mask.join(",")
                    ))
                })?,
            };
            if gpus.iter().any(|gpu| gpu.physical == physical) {
                return Err(Error::Gpus(format!("GPU {name} is given twice")));
            }
            gpus.push(Self {
                name: name.into(),
                physical,
            });
        }
        Ok(gpus)
    }

    /// On AMD the masks stack: the ROCr runtime filters and renumbers, then HIP filters what is
    /// left by its own variable or, without that, by CUDA's. So HIP's must be set, and to 0.
    pub(crate) fn show_to(&self, command: &mut Command) {
        command
            .set_env(ROCR, &self.physical)
            .set_env(CUDA, &self.physical)
            .set_env(HIP, "0");
        command.env.push((OPENCL.into(), None));
    }
}

/// The physical GPUs that our environment lets us use, if it sets a limit.
fn inherited_mask(variable: impl Fn(&str) -> Option<String>) -> Option<Vec<String>> {
    let list = |name| {
        let text = variable(name)?;
        // A list ends at its first invalid entry, and -1 is the usual way to write one.
        let entries = text
            .split(',')
            .map(str::trim)
            .take_while(|entry| !entry.is_empty() && !entry.starts_with('-'));
        Some(entries.map(String::from).collect::<Vec<_>>())
    };
    // HIP and OpenCL take an empty variable for an unset one; ROCr and CUDA hide every GPU.
    let unless_empty = |name| {
        variable(name)
            .filter(|text| !text.is_empty())
            .and_then(|_| list(name))
    };
    match (
        list(ROCR),
        unless_empty(HIP)
            .or_else(|| list(CUDA))
            .or_else(|| unless_empty(OPENCL)),
    ) {
        // Slurm gives all variables the same list, and means it once.
        (Some(outer), Some(inner)) if outer != inner => Some(
            inner
                .iter()
                .map_while(|entry| pick(&outer, entry))
                .collect(),
        ),
        (outer, inner) => outer.or(inner),
    }
}

fn pick(mask: &[String], entry: &str) -> Option<String> {
    match entry.parse::<usize>() {
        Ok(index) => mask.get(index).cloned(),
        Err(_) => mask.iter().find(|uuid| *uuid == entry).cloned(),
    }
}
