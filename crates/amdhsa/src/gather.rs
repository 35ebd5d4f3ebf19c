//! Joins the files of folders or of a package into one inventory.

use crate::outcome::{Outcome, drop_included};
use crate::text::Texts;
use crate::{Inventory, Launch, triton};

pub(crate) fn gather(mut outcomes: Vec<Outcome>, texts: &Texts, launch: &Launch) -> Inventory {
    drop_included(&mut outcomes, texts);
    triton::drop_sources(&mut outcomes);
    let mut all = Inventory::default();
    for Outcome { path, result, .. } in outcomes {
        match result.and_then(|found| triton::configure(&path, found, texts, launch)) {
            Ok(found) => all.append(found),
            Err(error) => all.errors.push(error),
        }
    }
    all
}
