//! Triton's cache, in which each configuration is a folder with `NAME.hsaco`, the same kernel as
//! `NAME.amdgcn`, its IR as `NAME.ttir`, and how to launch it as `NAME.json`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::error::without_position;
use crate::outcome::Outcome;
use crate::text::Texts;
use crate::{Error, Inventory, Kernel, Launch, TritonConfig};

const OBJECT: &str = "hsaco";
const SOURCE: &str = "amdgcn";
const LAUNCH: &str = "json";
/// A Gluon kernel has the second in place of the first. `TRITON_STORE_BINARY_ONLY` leaves the third.
const IR: [&str; 3] = ["ttir", "glir", "source"];

const NO_JSON: &str = "Triton's JSON, which has its LDS, is not beside it";

/// Whether a kernel takes LDS at launch of which no figure tells.
pub(crate) fn lacks_its_lds(kernel: &Kernel) -> bool {
    (kernel.unknown.get("occupancy")).is_some_and(|reason| reason == NO_JSON)
}

fn ends_in(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own == ending)
}

/// Whether a package's member is worth keeping for [`configure`].
#[cfg(feature = "packages")]
pub(crate) fn may_describe_a_kernel(path: &Path, size: Option<u64>) -> bool {
    // Triton's JSON has a kilobyte or two.
    IR.iter().any(|ending| ends_in(path, ending))
        || (ends_in(path, LAUNCH) && size.is_some_and(|size| size < 1 << 20))
}

/// Those of the paths that are the assembly of a code object among them.
pub(crate) fn sources<'a>(paths: impl Iterator<Item = &'a Path>) -> FxHashSet<PathBuf> {
    let objects = paths.filter(|path| ends_in(path, OBJECT));
    objects.map(|path| path.with_extension(SOURCE)).collect()
}

pub(crate) fn drop_sources(outcomes: &mut Vec<Outcome>) {
    let sources = sources(outcomes.iter().map(|file| &*file.path));
    outcomes.retain(|file| !sources.contains(&file.path));
}

/// Adds to the kernels of a file what Triton has recorded beside it.
pub(crate) fn configure(
    path: &Path,
    mut found: Inventory,
    texts: &Texts,
    launch: &Launch,
) -> Result<Inventory, Error> {
    if !ends_in(path, OBJECT) && !ends_in(path, SOURCE) {
        return Ok(found);
    }
    let beside = |ending| {
        let path = path.with_extension(ending);
        let text = texts.identify(&path).map(|identity| texts.read(&identity));
        text.transpose().map_err(Error::io(&path))
    };
    let ir = IR.into_iter().find_map(|ending| beside(ending).transpose());
    let (json, ir) = (beside(LAUNCH)?, ir.transpose()?);
    let kernels = found.units.iter_mut().flat_map(|unit| &mut unit.kernels);
    match json {
        // An empty file is what an interrupted copy leaves, whoever wrote it.
        Some(json) if ir.is_some() || json.contains("num_warps") || json.trim().is_empty() => {
            let config: TritonConfig = serde_json::from_str(&json).map_err(|error| {
                let cause = format!(
                    "not Triton's record of a kernel: {}",
                    without_position(&error)
                );
                Error::text(&path.with_extension(LAUNCH), error.line(), cause)
            })?;
            let tiles = tiles(&ir.unwrap_or_default());
            let config = Arc::new(TritonConfig { tiles, ..config });
            kernels.for_each(|kernel| apply(&config, kernel, launch));
        }
        None if ir.is_some() => kernels.for_each(|kernel| {
            (kernel.occupancy, kernel.limited_by, kernel.occupancy_at_256) = (None, None, None);
            kernel.unknown.insert("occupancy".into(), NO_JSON.into());
        }),
        _ => {}
    }
    Ok(found)
}

fn apply(config: &Arc<TritonConfig>, kernel: &mut Kernel, launch: &Launch) {
    let before = (kernel.workgroup_size, kernel.occupancy);
    kernel.triton = Some(config.clone());
    kernel.lds_bytes = kernel
        .lds_bytes
        .map(|bytes| bytes.saturating_add(config.shared));
    if let Some(lanes) = kernel.wave_size {
        kernel.workgroup_size = Some(lanes.saturating_mul(config.num_warps));
        kernel.unknown.remove("workgroup_size");
    }
    kernel.occupancy_at_256 = None;
    // More LDS cannot lift a limit that only the descriptor showed.
    if let Some(fit) = kernel.estimate(launch)
        && (before.0 != kernel.workgroup_size || before.1 >= Some(fit.waves))
    {
        (kernel.occupancy, kernel.limited_by) = (Some(fit.waves), Some(fit.limited_by));
        kernel.unknown.remove("occupancy");
    }
}

/// The IR's tensors of pointers, such as `tensor<64x32x!tt.ptr<f16>>`, less the mere rows and
/// columns from which they are built.
fn tiles(ir: &str) -> Vec<String> {
    let types = ir.split("tensor<").skip(1).filter_map(|rest| {
        let (shape, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != 'x')?);
        let element = rest.strip_prefix("!tt.ptr<")?.split(['>', ',']).next()?;
        shape
            .split('x')
            .all(|size| size != "1")
            .then_some((shape, element))
    });
    let tiles = BTreeSet::from_iter(types).into_iter();
    tiles
        .map(|(shape, element)| format!("{shape}{element}"))
        .collect()
}
