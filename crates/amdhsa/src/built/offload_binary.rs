//! LLVM's offload binaries, in which OpenMP and unlinked HIP keep their GPU code.

use super::bundle::read_array;
use super::source::Source;
use crate::cause::Result;

const MAGIC: [u8; 4] = [0x10, 0xff, 0x10, 0xad];
const HEADER_BYTES: u64 = 32;
const ENTRY_BYTES: u64 = 40;
/// Where an entry has its image's offset and size.
const IMAGE_FIELDS: u64 = 24;

/// The images, for any vendor's GPU, of the binaries that fill a section.
pub fn images(section: Source) -> Result<Vec<Source>> {
    let number = |input: &mut Source| read_array(input).map(u64::from_le_bytes);
    let mut images = Vec::new();
    let mut rest = section.skip_zeros()?;
    while rest.len() > 0 {
        if read_array(&mut rest)? != MAGIC {
            return Err("it does not start as an offload binary does".to_owned());
        }
        let version = u32::from_le_bytes(read_array(&mut rest)?);
        let (size, table) = (number(&mut rest)?, number(&mut rest)?);
        let count = match version {
            1 => 1,
            2 => number(&mut rest)?,
            _ => return Err(format!("its version, {version}, is not known")),
        };
        let binary = rest.slice(0, size.max(HEADER_BYTES), "a binary")?;
        let table = binary.slice(table, count.saturating_mul(ENTRY_BYTES), "a table")?;
        let mut room = binary.len();
        for index in 0..count {
            let mut entry = table.after(index * ENTRY_BYTES + IMAGE_FIELDS);
            let image = binary.slice(number(&mut entry)?, number(&mut entry)?, "an image")?;
            room = room.checked_sub(image.len()).ok_or("its images overlap")?;
            images.push(image);
        }
        rest = rest.after(binary.len()).skip_zeros()?;
    }
    Ok(images)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A binary of 200 bytes, whose entries have these offsets and sizes.
    fn binary(version: u8, images: &[[u64; 2]]) -> Vec<u8> {
        let last = if version == 1 {
            ENTRY_BYTES
        } else {
            images.len() as u64
        };
        let entries = images
            .iter()
            .flat_map(|&[offset, size]| [0, 0, 0, offset, size]);
        let numbers = [200, HEADER_BYTES, last].into_iter().chain(entries);
        let mut bytes = [MAGIC, [version, 0, 0, 0]].concat();
        bytes.extend(numbers.flat_map(u64::to_le_bytes));
        bytes.resize(200, 1);
        bytes
    }

    fn places(bytes: &[u8]) -> Result<Vec<[u64; 2]>> {
        let images = images(Source::memory(bytes))?;
        Ok(Vec::from_iter(
            images.iter().map(|image| [image.start(), image.len()]),
        ))
    }

    #[test]
    fn binaries_of_both_versions_follow_each_other() {
        let section = [
            binary(1, &[[80, 9]]),
            vec![0; 8],
            binary(2, &[[120, 5], [128, 72]]),
        ];
        assert_eq!(
            places(&section.concat()).unwrap(),
            [[80, 9], [328, 5], [336, 72]]
        );
    }

    #[test]
    fn a_damaged_binary_is_refused() {
        for (bytes, message) in [
            (
                &binary(1, &[[80, 9]])[..199],
                "a binary reaches past the end",
            ),
            (&binary(1, &[[80, 121]]), "an image reaches past the end"),
            (&binary(2, &[[0, 200], [0, 200]]), "overlap"),
            (&binary(3, &[]), "version, 3,"),
        ] {
            assert!(places(bytes).unwrap_err().contains(message), "{message}");
        }
    }
}
