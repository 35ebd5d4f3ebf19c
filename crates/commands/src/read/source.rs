//! Where lines come from.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::{mem, thread};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::wrapped::are_arguments;
use crate::{MAX_LINE_BYTES, ReadError};

/// Small enough to stay in a core's cache between the read and the search.
pub(super) const BLOCK_BYTES: usize = 128 << 10;
/// Less than this is not worth a thread.
const MIN_PART_BYTES: u64 = 4 << 20;
/// More threads than this only wait for memory.
const MAX_THREADS: u64 = 4;
/// More than an application prints before its first call.
const EARLY_BYTES: u64 = 8 << 20;

pub(super) type Text<'a> = Box<dyn Read + Send + 'a>;

/// A file or stream in UTF-8, or in UTF-16 with a byte-order mark.
///
/// If its name ends in `.tsv`, tabs separate the words of a command.
pub struct Source<'a> {
    path: PathBuf,
    input: Input<'a>,
}

enum Input<'a> {
    File(File),
    Stream(Text<'a>),
}

impl<'a> Source<'a> {
    /// Opens `path`. A relative path that does not exist is looked for in each of `folders`.
    pub fn open(path: &Path, folders: &[PathBuf]) -> Result<Self, ReadError> {
        let path = std::iter::once(path.to_owned())
            .chain(folders.iter().map(|folder| folder.join(path)))
            .find(|candidate| candidate.exists() && !candidate.is_dir())
            .unwrap_or_else(|| path.to_owned());
        match File::open(&path) {
            Ok(file) => Ok(Self {
                path,
                input: Input::File(file),
            }),
            Err(cause) => Err(ReadError::Io { path, cause }),
        }
    }

    /// Reads from `stream`, which errors call `name`.
    pub fn new(name: impl Into<PathBuf>, stream: impl Read + Send + 'a) -> Self {
        Self {
            path: name.into(),
            input: Input::Stream(Box::new(stream)),
        }
    }

    /// Where the file was found, or the stream's name.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The first answer that `test` gives for a line near the beginning. The whole text is still
    /// there to read.
    pub(super) fn ask_early_lines(
        &mut self,
        test: impl FnMut(&[u8]) -> Option<bool>,
    ) -> Result<Option<bool>, ReadError> {
        let found = match &mut self.input {
            Input::File(file) if file.metadata().is_ok_and(|about| about.is_file()) => {
                read_until_line(BufReader::new(decoded(&*file)), test)
                    .and_then(|(_, found)| file.rewind().map(|()| found))
            }
            input => {
                let stream = mem::replace(input, Input::Stream(Box::new(io::empty())));
                let mut rest = BufReader::with_capacity(BLOCK_BYTES, stream.into_text());
                read_until_line(&mut rest, test).map(|(mut head, found)| {
                    // In one piece, so that the first block shows the width of the counts.
                    head.extend_from_slice(rest.buffer());
                    *input =
                        Input::Stream(Box::new(io::Cursor::new(head).chain(rest.into_inner())));
                    found
                })
            }
        };
        let path = self.path.clone();
        found.map_err(|cause| ReadError::Io { path, cause })
    }

    pub(super) fn into_text(self) -> Text<'a> {
        self.input.into_text()
    }

    /// Cuts the text into a part for each thread, at the beginnings of lines.
    pub(super) fn into_parts(self) -> io::Result<Vec<Text<'a>>> {
        let Input::File(file) = &self.input else {
            return Ok(vec![self.into_text()]);
        };
        let length = file.metadata()?.len();
        let threads = thread::available_parallelism().map_or(1, |count| count.get() as u64);
        let count = threads.min(MAX_THREADS).min(length / MIN_PART_BYTES);
        if count < 2 || !is_utf8(file)? {
            return Ok(vec![self.into_text()]);
        }
        let mut parts = Vec::<Text>::new();
        let mut start = 0;
        for part in 1..=count {
            let end = if part == count {
                Some(length)
            } else {
                next_cut(file, length / count * part)?
            };
            if let Some(end) = end.filter(|&end| end > start) {
                let mut file = File::open(&self.path)?;
                file.seek(SeekFrom::Start(start))?;
                parts.push(Box::new(file.take(end - start)));
                start = end;
            }
        }
        Ok(parts)
    }
}

impl<'a> Input<'a> {
    fn into_text(self) -> Text<'a> {
        match self {
            Self::File(file) => Box::new(decoded(file)),
            Self::Stream(stream) => Box::new(decoded(stream)),
        }
    }
}

fn decoded(bytes: impl Read + Send) -> impl Read + Send {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .build(bytes)
}

/// The text up to the end of the first early line for which `test` has an answer, and that answer.
fn read_until_line(
    text: impl BufRead,
    mut test: impl FnMut(&[u8]) -> Option<bool>,
) -> io::Result<(Vec<u8>, Option<bool>)> {
    let (mut early, mut head) = (text.take(EARLY_BYTES), Vec::new());
    loop {
        let start = head.len();
        if early.read_until(b'\n', &mut head)? == 0 {
            return Ok((head, None));
        }
        if let answer @ Some(_) = test(&head[start..]) {
            return Ok((head, answer));
        }
    }
}

fn is_utf8(mut file: &File) -> io::Result<bool> {
    let mut mark = [0; 3];
    file.read_exact(&mut mark)?;
    file.rewind()?;
    Ok(Encoding::for_bom(&mark).is_none_or(|(encoding, _)| encoding == UTF_8))
}

/// The start of the first line after `from` that is no part of the one before, if one is near.
fn next_cut(mut file: &File, from: u64) -> io::Result<Option<u64>> {
    file.seek(SeekFrom::Start(from))?;
    let mut near = BufReader::new(file.take(MAX_LINE_BYTES as u64));
    let mut position = from + near.skip_until(b'\n')? as u64;
    let (mut line, mut is_continued) = (Vec::new(), true);
    loop {
        line.clear();
        let length = near.read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") {
            return Ok(None);
        }
        let text = line.trim_ascii();
        if !is_continued && !text.iter().all(u8::is_ascii_digit) && !are_arguments(text, 2) {
            return Ok(Some(position));
        }
        is_continued = text.last().is_none_or(|&last| last == b'\\');
        position += length as u64;
    }
}
