//! Goes through the members of a package, and of the packages among them.

use std::io::{self, BufReader, Read};
use std::path::{Component, Path, PathBuf};

use object::ReadCache;
use object::read::archive::ArchiveFile;
use zip::ZipArchive;

use super::budget::{Budget, Metered};
use super::iree;
use crate::built::{self, Source};
use crate::magic::{self, Format, Kind};
use crate::outcome::Outcome;
use crate::parallel::in_parallel;
use crate::{Error, Inventory, Options, ending, text, triton};

/// Packages and compressions within each other. A `.deb` is three.
const MAX_DEPTH: usize = 8;
/// A member is read from memory. ROCm's largest libraries are about half of this.
const MAX_MEMBER_BYTES: u64 = 4 << 30;
/// Members of a zip archive that are larger than this are in memory one at a time.
const LARGE_MEMBER_BYTES: u64 = 128 << 20;
/// What each member counts against the budget besides its contents, so that their number is bounded.
const MEMBER_COST: u64 = 4096;
/// The largest dictionary of xz, and window of zstd, as a power of two.
const MAX_WINDOW_BITS: u32 = 30;

pub enum Member {
    Read(Outcome),
    /// Assembly, or a file to which another may refer.
    Text(PathBuf, String),
}

type Members = Result<Vec<Member>, Error>;

pub struct Unpacker<'a> {
    pub budget: Budget,
    pub options: &'a Options,
}

impl Unpacker<'_> {
    /// A package that can be read in any order.
    pub fn package(&self, path: &Path, format: Format, source: Source, depth: usize) -> Members {
        match format {
            Format::Zip => self.zip(path, source, deeper(path, depth)?),
            Format::Deb => self.deb(path, source, deeper(path, depth)?),
            Format::Rpm => Err(Error::Elsewhere {
                path: path.to_owned(),
                cause: "RPM packages are not read, so read what rpm2archive makes of it".to_owned(),
            }),
            _ => self.member(path, &mut source.buffered(), Some(source.len()), depth),
        }
    }

    fn zip(&self, path: &Path, source: Source, depth: usize) -> Members {
        let archive = ZipArchive::new(source).map_err(failed(path))?;
        let mut entries = Vec::new();
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index).map_err(failed(path))?;
            self.budget
                .spend(entry.size().saturating_add(MEMBER_COST))
                .map_err(failed(path))?;
            if !entry.is_dir() {
                let name = String::from_utf8_lossy(entry.name_raw());
                entries.push((index, within(path, Path::new(&*name)), entry.size()));
            }
        }
        let is_module = archive.index_for_name(iree::MAIN_MEMBER).is_some();
        let read = |(index, path, size): &(usize, PathBuf, u64)| {
            let mut archive = archive.clone();
            let entry = archive.by_index(*index).map_err(failed(path))?;
            // The byte past the stated size shows a false one, and makes the reader check its sum.
            let mut input = entry.take(size + 1);
            if is_module && ending::of(path) == "fb" {
                return self.flatbuffer(path, &load(path, input, Some(*size))?);
            }
            self.member(path, &mut input, Some(*size), depth)
        };
        let (large, small): (Vec<_>, Vec<_>) = entries
            .into_iter()
            .partition(|entry| entry.2 > LARGE_MEMBER_BYTES);
        let mut members = Vec::new();
        for found in in_parallel(&small, read)
            .into_iter()
            .chain(large.iter().map(read))
        {
            members.extend(found?);
        }
        Ok(members)
    }

    fn deb(&self, path: &Path, source: Source, depth: usize) -> Members {
        let cache = ReadCache::new(source);
        for member in ArchiveFile::parse(&cache).map_err(failed(path))?.members() {
            let member = member.map_err(failed(path))?;
            if member.name().starts_with(b"data.tar") {
                let (offset, size) = member.file_range();
                let data = source
                    .slice(offset, size, "its data")
                    .map_err(|cause| Error::invalid(path, cause))?;
                return self.member(path, &mut data.buffered(), Some(size), depth);
            }
        }
        Err(failed(path)("it has no data.tar"))
    }

    fn tar(&self, path: &Path, input: &mut dyn Read, depth: usize) -> Members {
        let mut archive = tar::Archive::new(input);
        let mut members = Vec::new();
        for entry in archive.entries().map_err(failed(path))? {
            let mut entry = entry.map_err(failed(path))?;
            let (kind, size) = (entry.header().entry_type(), entry.size());
            // The holes of a sparse file pass through no reader that would pay for them.
            let holes = if kind.is_gnu_sparse() { size } else { 0 };
            self.budget
                .check(size)
                .and_then(|()| self.budget.spend(MEMBER_COST + holes))
                .map_err(failed(path))?;
            if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
                let member = within(path, &entry.path().map_err(failed(path))?);
                // Our reader of tar would give the map of its holes for its first bytes.
                if member.to_string_lossy().contains("GNUSparseFile.") {
                    return Err(failed(&member)(
                        "sparse files in the pax format are not read",
                    ));
                }
                members.extend(self.member(&member, &mut entry, Some(size), depth)?);
            }
        }
        // A compression's check sum comes last. So does a block of zeros, unless members are missing.
        match io::copy(archive.into_inner(), &mut io::sink()).map_err(failed(path))? {
            0 => Err(failed(path)("it ends early")),
            _ => Ok(members),
        }
    }

    /// A file that can be read only once, from its start.
    fn member(
        &self,
        path: &Path,
        input: &mut dyn Read,
        size: Option<u64>,
        depth: usize,
    ) -> Members {
        let head = magic::head(&mut *input).map_err(failed(path))?;
        let mut input = head.chain(input);
        let format = match magic::kind(&head) {
            Some(Kind::Package(format)) => format,
            Some(Kind::Built) => {
                let bytes = load(path, input, size)?;
                let found = built::read(path, Source::memory(&bytes), self.options);
                return single(path, found);
            }
            Some(Kind::Cuda) => return Ok(vec![Member::Read(Outcome::cuda(path))]),
            None => return Ok(vec![unmarked(path, input, size)?]),
        };
        let unpacked: Box<dyn Read> = match format {
            Format::Tar => return self.tar(path, &mut input, deeper(path, depth)?),
            Format::Iree => return self.flatbuffer(path, &load(path, input, size)?),
            Format::Zip | Format::Deb | Format::Rpm => {
                let bytes = load(path, input, size)?;
                return match self.package(path, format, Source::memory(&bytes), depth) {
                    Err(error @ Error::Elsewhere { .. }) => single(path, Err(error)),
                    members => members,
                };
            }
            Format::Gzip => Box::new(flate2::read::MultiGzDecoder::new(input)),
            Format::Bzip2 => Box::new(bzip2::read::MultiBzDecoder::new(input)),
            Format::Xz => Box::new(lzma_rust2::XzReader::new_mem_limit(
                BufReader::new(input),
                true,
                1 << (MAX_WINDOW_BITS - 10),
            )),
            Format::Zstd => {
                let mut decoder = zstd::Decoder::new(input).map_err(failed(path))?;
                decoder
                    .window_log_max(MAX_WINDOW_BITS)
                    .map_err(failed(path))?;
                Box::new(decoder)
            }
        };
        self.member(
            path,
            &mut Metered(unpacked, &self.budget),
            None,
            deeper(path, depth)?,
        )
    }

    fn flatbuffer(&self, path: &Path, bytes: &[u8]) -> Members {
        single(path, iree::read(path, bytes, self.options))
    }
}

/// A member that holds no others.
fn single(path: &Path, found: Result<Inventory, Error>) -> Members {
    Ok(vec![Member::Read(Outcome::new(path, found).among_others())])
}

/// A member whose first bytes say nothing.
fn unmarked(path: &Path, input: impl Read, size: Option<u64>) -> Result<Member, Error> {
    if ending::may_be_assembly(path)
        || ending::of(path) == "inc"
        || triton::may_describe_a_kernel(path, size)
    {
        return Ok(Member::Text(
            path.to_owned(),
            text::decode(load(path, input, size)?),
        ));
    }
    Ok(Member::Read(
        ending::settles(path).unwrap_or_else(|| Outcome::other(path)),
    ))
}

fn load(path: &Path, input: impl Read, size: Option<u64>) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    text::read_within(MAX_MEMBER_BYTES, input, size.unwrap_or(0), &mut bytes)
        .map_err(failed(path))?;
    if size.is_some_and(|size| size != bytes.len() as u64) {
        return Err(failed(path)("it does not have its stated size"));
    }
    Ok(bytes)
}

fn deeper(path: &Path, depth: usize) -> Result<usize, Error> {
    if depth == MAX_DEPTH {
        return Err(Error::invalid(
            path,
            format!("packages nest deeper than the limit of {MAX_DEPTH}"),
        ));
    }
    Ok(depth + 1)
}

/// A member's path, as if the package were a folder. No name leads out of it.
fn within(package: &Path, name: &Path) -> PathBuf {
    let names = name
        .components()
        .filter(|part| matches!(part, Component::Normal(_)));
    package.components().chain(names).collect()
}

fn failed<E: Into<Box<dyn std::error::Error + Send + Sync>>>(path: &Path) -> impl Fn(E) -> Error {
    move |cause| Error::Unpack {
        path: path.to_owned(),
        cause: cause.into(),
    }
}
