//! Counting repeated lines before anyone splits them, a thread for each part of a file.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use super::frame::Framer;
use super::scan::{Fault, scan};
use super::source::Text;
use super::{Line, Memo, Source};
use crate::ReadError;

/// More threads than this only wait for memory.
const MAX_THREADS: u64 = 4;
/// What a thread may count before it hands its lines over...
const BATCH_BYTES: usize = 4 << 20;
/// ...and how much more, for each distinct thing that the caller has found.
const BYTES_PER_DISTINCT: usize = 1 << 10;

/// Lines with their repeats counted together.
#[derive(Default)]
struct Batch(Memo<Count>);

struct Count {
    number: u64,
    repeats: u64,
    calls: u64,
}

impl Batch {
    /// Counts `line`, and gives up everything counted if that takes too much memory.
    fn add(&mut self, line: &Line, distinct: &AtomicUsize) -> Option<Self> {
        let first = || Count {
            number: line.number,
            repeats: 0,
            calls: 0,
        };
        let count = self.0.get_or_insert_with(line, first);
        count.repeats += line.repeats;
        count.calls = count.calls.saturating_add(line.calls);
        let limit = BATCH_BYTES + distinct.load(Ordering::Relaxed) * BYTES_PER_DISTINCT;
        (self.0.bytes() > limit).then(|| std::mem::take(self))
    }

    fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let lines = self.0.iter();
        lines.map(
            |(
                form,
                text,
                &Count {
                    number,
                    repeats,
                    calls,
                },
            )| Line {
                number,
                repeats,
                calls,
                form,
                text,
            },
        )
    }
}

pub(super) fn tally(
    framer: Framer,
    source: Source,
    mut visit: impl FnMut(Line) -> usize,
) -> Result<(), ReadError> {
    let path = source.path().to_owned();
    let threads = thread::available_parallelism().map_or(1, |count| count.get() as u64);
    let parts = (source.into_parts(threads.min(MAX_THREADS))).map_err(|cause| ReadError::Io {
        path: path.clone(),
        cause,
    })?;
    let distinct = &AtomicUsize::new(0);
    let mut hand_over = |batch: Batch| {
        batch
            .lines()
            .for_each(|line| distinct.store(visit(line), Ordering::Relaxed))
    };
    let mut merged = Batch::default();
    let result = thread::scope(|scope| {
        let start = |part| {
            let (sender, batches) = mpsc::sync_channel(0);
            let framer = framer.clone();
            (
                batches,
                scope.spawn(move || count_part(part, framer, distinct, sender)),
            )
        };
        let workers: Vec<_> = parts.into_iter().map(start).collect();
        let mut lines_before = 0;
        for (batches, worker) in workers {
            for batch in batches {
                let lines = batch.lines().map(|line| Line {
                    number: lines_before + line.number,
                    ..line
                });
                lines
                    .filter_map(|line| merged.add(&line, distinct))
                    .for_each(&mut hand_over);
            }
            let lines = worker
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            lines_before += lines.map_err(|fault| fault.at(path.clone(), lines_before))?;
        }
        Ok(())
    });
    hand_over(merged);
    result
}

/// Sends the counted lines of `text` in batches, and returns how many lines it has.
fn count_part(
    text: Text,
    framer: Framer,
    distinct: &AtomicUsize,
    batches: SyncSender<Batch>,
) -> Result<u64, Fault> {
    // Nobody listens once an earlier part has failed.
    let send = |batch| {
        batches
            .send(batch)
            .map_or(ControlFlow::Break(()), ControlFlow::Continue)
    };
    let mut batch = Batch::default();
    let lines = scan(text, framer, |line| {
        batch
            .add(&line, distinct)
            .map_or(ControlFlow::Continue(()), send)
    });
    let _ = send(batch);
    lines
}
