//! Finishing, in one process, a run that was begun in shards.

use benchforge_results::{Results, Shard, read_header};

use crate::sweep::{read_folder, run};
use crate::{Error, Event, Harness, Options};

/// As [`run`], but a folder of shards may also be resumed as a whole: what is left of each shard
/// then runs here, and the results are those of all.
pub fn run_or_gather(
    harness: &dyn Harness,
    options: &Options,
    observe: &(dyn Fn(Event) + Sync),
) -> Result<Results, Error> {
    let is_whole = options.resume && options.shard.is_none();
    let Some(folder) = options.folder.as_ref().filter(|_| is_whole) else {
        return run(harness, options, observe);
    };
    let Some(Shard { count, .. }) = read_header(folder)?.and_then(|begun| begun.shard) else {
        return run(harness, options, observe);
    };
    let goes_on = |_: &usize| {
        options
            .cancel
            .as_ref()
            .is_none_or(|it| it.signal().is_none())
    };
    for index in (1..=count).take_while(goes_on) {
        let mut part = options.clone();
        part.shard = Some(Shard { index, count });
        run(harness, &part, observe)?;
    }
    read_folder(harness, folder)
}
