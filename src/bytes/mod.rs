//! Bounds-checked access to bytes, wherever they are.

mod cursor;
mod error;
pub(crate) mod msgpack;
mod region;

pub(crate) use cursor::Cursor;
pub use error::ReadError;
pub(crate) use error::{Result, damaged};
pub(crate) use region::{MAX_PIECE_BYTES, Region, RegionReader, WeakRegion};

/// The little-endian integer of `N` bytes at `offset`, if `bytes` reaches that far.
pub(crate) fn le<const N: usize>(bytes: &[u8], offset: usize) -> Option<u64> {
    let mut wide = [0; 8];
    wide[..N].copy_from_slice(bytes.get(offset..)?.get(..N)?);
    Some(u64::from_le_bytes(wide))
}

/// The big-endian integer that is all of `bytes`.
pub(crate) fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// The bytes from `offset` up to the next NUL.
pub(crate) fn c_string(bytes: &[u8], offset: u64) -> Option<&[u8]> {
    let rest = bytes.get(usize::try_from(offset).ok()?..)?;
    Some(&rest[..memchr::memchr(0, rest)?])
}

pub(crate) fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
