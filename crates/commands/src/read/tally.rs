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
struct Batch(Memo<(Line<'static>, Box<[u8]>)>);

impl Batch {
    /// Counts `line`, and gives up everything counted if that takes too much memory.
    fn add(&mut self, line: &Line) -> Option<Self> {
        let none = Line {
            repeats: 0,
            calls: 0,
            text: &[],
            ..*line
        };
        let (count, _) = self.0.get_or_insert_with(line, || (none, line.text.into()));
        count.repeats += line.repeats;
        count.calls = count.calls.saturating_add(line.calls);
        (self.0.bytes() > BATCH_BYTES).then(|| std::mem::take(self))
    }

    fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.0.values().map(|(line, text)| Line { text, ..*line })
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
            full.lines().for_each(&mut visit);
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
                for line in batch.lines() {
                    let number = lines_before + line.number;
                    let _ = add(Line { number, ..line });
                }
            }
            let lines = worker
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            lines_before += lines.map_err(|fault| locate(fault, lines_before))?;
        }
        Ok(())
    });
    merged.lines().for_each(visit);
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
