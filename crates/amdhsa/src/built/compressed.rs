//! Compressed offload bundles, unpacked an entry at a time.
//!
//! No size in the file is trusted: memory grows only with what really unpacks.

use std::io::{self, BufReader, Read, Seek};

use super::bundle::{Entry, Table, read_array, unreadable};
use super::source::Source;
use crate::cause::Result;
use crate::text::MAX_BYTES;

/// Entries are aligned to a page, so more than this between them is a false size.
const MAX_PADDING: u64 = 1 << 20;
const ZLIB: u16 = 0;
const ZSTD: u16 = 1;

pub struct Header {
    method: u16,
    /// With the header. Version 1 does not say.
    pub length: Option<u64>,
    unpacked: u64,
}

impl Header {
    pub fn read(input: &mut impl Read) -> Result<Self> {
        let [_, _, _, _, a, b, c, d] = read_array(input)?;
        let (version, method) = (u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d]));
        let mut size = || match version {
            1 | 2 => read_array(input).map(u32::from_le_bytes).map(u64::from),
            3 => read_array(input).map(u64::from_le_bytes),
            _ => Err(format!("its version, {version}, is not known")),
        };
        let length = (version != 1).then(&mut size).transpose()?;
        let unpacked = size()?;
        // As in LLVM, the hash is a cache key, and no check.
        read_array::<8>(input)?;
        if length.is_some_and(|length| length < 24) {
            return Err("its stated size is less than its header".to_owned());
        }
        Ok(Self {
            method,
            length,
            unpacked,
        })
    }
}

/// Calls `entry` with the bytes and the id of each, and gives the bundle's packed length.
pub fn unpack(source: Source, entry: impl FnMut(&[u8], &str) -> Result<()>) -> Result<u64> {
    let mut packed = BufReader::with_capacity(1 << 16, source);
    let header = Header::read(&mut packed)?;
    match header.method {
        ZLIB => entries(
            flate2::bufread::ZlibDecoder::new(&mut packed),
            header.unpacked,
            entry,
        )?,
        ZSTD => {
            let mut decoder = zstd::Decoder::with_buffer(&mut packed).map_err(unreadable)?;
            // LLVM matches over long distances, since the entries are much alike.
            decoder.window_log_max(30).map_err(unreadable)?;
            entries(decoder.single_frame(), header.unpacked, entry)?;
        }
        method => return Err(format!("its method of compression, {method}, is not known")),
    }
    let length = packed.stream_position().map_err(unreadable)?;
    match header.length {
        Some(stated) if stated != length => Err(format!(
            "its stated size is {stated} bytes, but it has {length}"
        )),
        _ => Ok(length),
    }
}

fn entries(
    mut input: impl Read,
    stated: u64,
    mut entry: impl FnMut(&[u8], &str) -> Result<()>,
) -> Result<()> {
    let false_size =
        || format!("its contents do not fit its stated unpacked size of {stated} bytes");
    let table = Table::read(&mut input)?;
    if !(table.length..=table.length.saturating_add(MAX_PADDING)).contains(&stated) {
        return Err(false_size());
    }
    let mut position = table.size;
    let mut bytes = Vec::new();
    for Entry { offset, size, id } in &table.entries {
        if offset - position > MAX_PADDING || *size > MAX_BYTES {
            return Err(format!(
                "entry {} is misplaced, or over the limit of {} GiB",
                id.escape_debug(),
                MAX_BYTES >> 30
            ));
        }
        position += skip(&mut input, offset - position)?;
        bytes.clear();
        let mut contents = input.by_ref().take(*size);
        position += contents.read_to_end(&mut bytes).map_err(unreadable)? as u64;
        if position != offset + size {
            return Err(false_size());
        }
        entry(&bytes, id)?;
    }
    position += skip(&mut input, MAX_PADDING + 1)?;
    if position == stated {
        Ok(())
    } else {
        Err(false_size())
    }
}

fn skip(input: impl Read, most: u64) -> Result<u64> {
    io::copy(&mut input.take(most), &mut io::sink()).map_err(unreadable)
}
