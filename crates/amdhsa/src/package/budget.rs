//! The limit on what one package, with all inside it, may unpack to.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Any package may unpack to this much, plus a multiple of its size. librocsparse's is 14.
const BASE_BYTES: u64 = 256 << 20;
const RATIO: u64 = 200;

pub struct Budget {
    limit: u64,
    spent: AtomicU64,
}

impl Budget {
    pub fn new(package_bytes: u64) -> Self {
        let limit = package_bytes
            .saturating_mul(RATIO)
            .saturating_add(BASE_BYTES);
        Self {
            limit,
            spent: AtomicU64::new(0),
        }
    }

    /// Fails if `bytes` more would be too many.
    pub fn check(&self, bytes: u64) -> io::Result<()> {
        if self.spent.load(Relaxed).saturating_add(bytes) <= self.limit {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "the package unpacks to more than the limit of {} MiB plus {RATIO} times its size",
            BASE_BYTES >> 20
        )))
    }

    pub fn spend(&self, bytes: u64) -> io::Result<()> {
        self.check(bytes)?;
        self.spent.fetch_add(bytes, Relaxed);
        Ok(())
    }
}

/// A reader that pays for what it gives.
pub struct Metered<'a, R>(pub R, pub &'a Budget);

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.spend(count as u64).map(|()| count)
    }
}
