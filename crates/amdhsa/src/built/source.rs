//! A stretch of a file or of memory, which many threads can read at once.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use crate::cause::Result;

#[derive(Clone, Copy)]
enum Store<'a> {
    File(&'a File),
    Memory(&'a [u8]),
}

/// A library may have gigabytes, so it is neither loaded nor mapped.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    store: Store<'a>,
    start: u64,
    len: u64,
    position: u64,
}

impl<'a> Source<'a> {
    pub fn file(file: &'a File) -> io::Result<Self> {
        Ok(Self {
            store: Store::File(file),
            start: 0,
            len: file.metadata()?.len(),
            position: 0,
        })
    }

    pub fn memory(bytes: &'a [u8]) -> Self {
        Self {
            store: Store::Memory(bytes),
            start: 0,
            len: bytes.len() as u64,
            position: 0,
        }
    }

    /// Its offset in the whole file.
    pub fn start(&self) -> u64 {
        self.start
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn slice(self, offset: u64, len: u64, what: &str) -> Result<Self> {
        match offset.checked_add(len) {
            Some(end) if end <= self.len => Ok(Self {
                len,
                ..self.after(offset)
            }),
            _ => Err(format!(
                "{what} reaches past the end: the file is truncated or damaged"
            )),
        }
    }

    pub fn after(self, offset: u64) -> Self {
        let offset = offset.min(self.len);
        Self {
            start: self.start + offset,
            len: self.len - offset,
            position: 0,
            ..self
        }
    }

    pub fn buffered(self) -> BufReader<Self> {
        BufReader::with_capacity(4096, self)
    }

    pub fn head(self, length: usize) -> Result<Vec<u8>> {
        let mut head = vec![0; self.len.min(length as u64) as usize];
        self.after(0)
            .read_exact(&mut head)
            .map_err(|error| error.to_string())?;
        Ok(head)
    }

    pub fn starts_with(self, magic: &[u8]) -> Result<bool> {
        Ok(self.head(magic.len())? == magic)
    }

    pub fn skip_zeros(self) -> Result<Self> {
        let mut reader = self.buffered();
        let mut skipped = 0;
        loop {
            let chunk = reader.fill_buf().map_err(|error| error.to_string())?;
            let zeros = chunk.iter().take_while(|&&byte| byte == 0).count();
            skipped += zeros as u64;
            if zeros < chunk.len() || chunk.is_empty() {
                return Ok(self.after(skipped));
            }
            reader.consume(zeros);
        }
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let rest = self.after(self.position);
        let wanted = rest.len.min(buffer.len() as u64) as usize;
        let buffer = &mut buffer[..wanted];
        let count = match self.store {
            #[cfg(unix)]
            Store::File(file) => std::os::unix::fs::FileExt::read_at(file, buffer, rest.start)?,
            #[cfg(windows)]
            Store::File(file) => {
                std::os::windows::fs::FileExt::seek_read(file, buffer, rest.start)?
            }
            Store::Memory(bytes) => (&bytes[rest.start as usize..]).read(buffer)?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Source<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::End(offset) => self.len.saturating_add_signed(offset),
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
        };
        Ok(self.position)
    }
}
