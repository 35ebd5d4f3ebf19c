//! Counting repeated lines before anyone splits them, a thread for each part of a file.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use super::frame::Framer;
use super::scan::{Fault, scan};
use super::source::Text;
use super::{Line, Memo, Source};
use crate::ReadError;

/// What a thread may count before it hands its lines over.
const BATCH_BYTES: usize = 16 << 20;

/// Lines with their repeats counted together.
#[derive(Default)]
struct Batch {
    /// The repeats and the calls. Kept apart from the lines, they fit in the processor's cache.
    counts: Memo<(u64, u64)>,
    /// The first of each line, with its text.
    firsts: Vec<(Line<'static>, Box<[u8]>)>,
}

impl Batch {
    /// Counts `line`, and gives up everything counted if that takes too much memory.
    fn add(&mut self, line: &Line) -> Option<Self> {
        let (repeats, calls) = self.counts.get_or_insert_with(line, || {
            let first = Line { text: &[], ..*line };
            self.firsts.push((first, line.text.into()));
            (0, 0)
        });
        *repeats += line.repeats;
        *calls = calls.saturating_add(line.calls);
        (self.counts.bytes() > BATCH_BYTES).then(|| std::mem::take(self))
    }

    fn visit(mut self, mut visit: impl FnMut(Line)) {
        for (first, text) in &self.firsts {
            let mut line = Line { text, ..*first };
            (line.repeats, line.calls) = *self.counts.get_or_insert_with(&line, || (0, 0));
            visit(line);
        }
    }
}

/// This thread counts the first part itself, and then adds what the others counted.
pub(super) fn tally(
    framer: Framer,
    source: Source,
    mut visit: impl FnMut(Line),
) -> Result<(), ReadError> {
    let path = source.path().to_owned();
    let locate = |fault: Fault, lines_before| fault.at(path.clone(), lines_before);
    let mut parts = source
        .into_parts()
        .map_err(|cause| locate(Fault::Io(cause), 0))?;
    let mut merged = Batch::default();
    let mut add = |line: Line| {
        if let Some(full) = merged.add(&line) {
            full.visit(&mut visit);
        }
        ControlFlow::Continue(())
    };
    let result = thread::scope(|scope| {
        let start = |part| {
            let (sender, batches) = mpsc::sync_channel(0);
            let framer = framer.clone();
            let worker = scope.spawn(move || count_part(part, framer, sender));
            (batches, worker)
        };
        let workers: Vec<_> = parts.drain(1..).map(start).collect();
        let first = scan(parts.remove(0), framer.clone(), &mut add);
        let mut lines_before = first.map_err(|fault| locate(fault, 0))?;
        for (batches, worker) in workers {
            for batch in batches {
                batch.visit(|line| {
                    let number = lines_before + line.number;
                    let _ = add(Line { number, ..line });
                });
            }
            let lines = worker
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            lines_before += lines.map_err(|fault| locate(fault, lines_before))?;
        }
        Ok(())
    });
    merged.visit(visit);
    result
}

/// Sends the counted lines of `text` in batches, and returns how many lines it has.
fn count_part(text: Text, framer: Framer, batches: SyncSender<Batch>) -> Result<u64, Fault> {
    // Nobody listens once an earlier part has failed.
    let send = |batch| {
        batches
            .send(batch)
            .map_or(ControlFlow::Break(()), ControlFlow::Continue)
    };
    let mut batch = Batch::default();
    let lines = scan(text, framer, |line| {
        batch.add(&line).map_or(ControlFlow::Continue(()), send)
    });
    let _ = send(batch);
    lines
}
