//! Lists that `list --format json` printed.

use std::path::Path;

use crate::error::without_position;
use crate::{Error, Form, Inventory, Kernel, Launch, Unit};

pub(crate) fn read(path: &Path, text: &str, launch: &Launch) -> Result<Inventory, Error> {
    let kernels: Vec<Kernel> = serde_json::from_str(text).map_err(|error| {
        let cause = format!("not a saved list of kernels: {}", without_position(&error));
        Error::text(path, error.line(), cause)
    })?;
    let is_other = |kernel: &Kernel| {
        kernel
            .model
            .as_deref()
            .and_then(Launch::from_model)
            .as_ref()
            != Some(launch)
    };
    let warning = (*launch != Launch::default() && kernels.iter().any(is_other)).then(|| {
        format!(
            "{}: its occupancy is as it was saved, not by the model `{}`",
            path.display(),
            launch.model()
        )
    });
    let mut units: Vec<Unit> = Vec::new();
    for kernel in kernels {
        match units.last_mut() {
            Some(unit) if unit.target == kernel.target => unit.kernels.push(kernel),
            _ => {
                let unit = Unit::new(path, Form::SavedList, kernel.target.clone());
                units.push(Unit {
                    kernels: vec![kernel],
                    ..unit
                });
            }
        }
    }
    Ok(Inventory {
        units,
        warnings: Vec::from_iter(warning),
        ..Inventory::default()
    })
}
