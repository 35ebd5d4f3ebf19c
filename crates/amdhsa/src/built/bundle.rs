//! The table at the start of an offload bundle.

use std::io::{self, Read};

use crate::cause::Result;
use crate::magic::BUNDLE;

const MAX_ENTRIES: u64 = 4096;
const MAX_ID_BYTES: u64 = 4096;

pub struct Entry {
    /// From the bundle's start.
    pub offset: u64,
    pub size: u64,
    pub id: String,
}

pub struct Table {
    /// The entries that are not empty, in order of offset and without overlap.
    pub entries: Vec<Entry>,
    /// The size of the table itself, and of the whole bundle.
    pub size: u64,
    pub length: u64,
}

pub fn unreadable(error: io::Error) -> String {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => {
            "it ends early: the file is truncated or damaged".to_owned()
        }
        _ => format!("it cannot be read or unpacked: {error}"),
    }
}

pub fn read_array<const N: usize>(input: &mut impl Read) -> Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

impl Table {
    pub fn read(input: &mut impl Read) -> Result<Self> {
        if read_array::<24>(input)? != BUNDLE {
            return Err("it does not start as an offload bundle does".to_owned());
        }
        let count = u64::from_le_bytes(read_array(input)?);
        if count > MAX_ENTRIES {
            return Err(format!(
                "it claims {count} entries, over the limit of {MAX_ENTRIES}"
            ));
        }
        let mut entries = Vec::new();
        let mut table_size = 32;
        for _ in 0..count {
            let mut number = || read_array(input).map(u64::from_le_bytes);
            let (offset, size, id_bytes) = (number()?, number()?, number()?);
            if id_bytes > MAX_ID_BYTES {
                return Err(format!(
                    "it claims an id of {id_bytes} bytes, over the limit of {MAX_ID_BYTES}"
                ));
            }
            let mut id = vec![0; id_bytes as usize];
            input.read_exact(&mut id).map_err(unreadable)?;
            table_size += 24 + id_bytes;
            if size > 0 {
                entries.push(Entry {
                    offset,
                    size,
                    id: String::from_utf8_lossy(&id).into_owned(),
                });
            }
        }
        entries.sort_by_key(|entry| entry.offset);
        let mut length = table_size;
        for Entry { offset, size, id } in &entries {
            if *offset < length {
                return Err(format!(
                    "entry {} overlaps what is before it",
                    id.escape_debug()
                ));
            }
            length = offset.saturating_add(*size);
        }
        Ok(Self {
            entries,
            size: table_size,
            length,
        })
    }
}
