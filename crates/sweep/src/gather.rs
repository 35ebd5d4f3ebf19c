//! Finishing, in one process, a run that was begun in shards.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use benchforge_results::{Results, Shard, read_header};

use crate::sweep::{Options, read_folder, run};
use crate::{Error, Event, Harness};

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
    let rounds_done = AtomicU64::new(0);
    for index in (1..=count).take_while(goes_on) {
        let mut part = options.clone();
        part.shard = Some(Shard { index, count });
        // Rounds are counted over the whole process, as its time is.
        let earlier = rounds_done.load(Relaxed);
        run(harness, &part, &|mut event| {
            if let Event::Progress(progress) = &mut event {
                progress.rounds_done += earlier;
                rounds_done.fetch_max(progress.rounds_done, Relaxed);
            }
            observe(event);
        })?;
    }
    read_folder(harness, folder)
}
