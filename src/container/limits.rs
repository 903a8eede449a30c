//! How much work and memory one input file may cause. The manual states these figures too.

use std::io::{self, Read};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::bytes::{ReadError, Result};
use crate::text;

/// Containers inside each other. A bundle in a library in a static archive in a .deb needs 8.
pub(super) const MAX_DEPTH: usize = 24;
/// Members of a stream up to this size are read into memory; larger ones are swept.
pub(super) const BUFFERED_BYTES: u64 = 16 << 20;
/// What the members of one archive may take in memory while they wait for a sidecar or a hard link.
#[cfg(feature = "packages")]
pub(super) const MAX_WAITING_BYTES: u64 = 32 << 20;
/// An RPM header, or the directory of an AOTriton pack.
#[cfg(feature = "packages")]
pub(super) const MAX_TABLE_BYTES: u64 = 128 << 20;
/// The largest window that a zstd or xz stream may ask for: 256 MiB.
pub(super) const MAX_WINDOW_LOG: u32 = 28;

const EXPANDED_FLOOR: u64 = 1 << 30;
const EXPANDED_RATIO: u64 = 256;
/// Opening a part takes about as long as expanding this much, however small the part is.
const PART_BYTES: u64 = 4 << 10;
const PIECE_FLOOR: u64 = 256 << 20;
const PIECE_RATIO: u64 = 32;
/// For a piece of standard input that was not compressed.
pub(super) const MAX_RAW_PIECE_BYTES: u64 = 4 << 30;

/// What all decompression within one file adds up to, so that nesting cannot multiply it.
#[derive(Debug, Default)]
pub(super) struct Budget {
    input_bytes: AtomicU64,
    expanded_bytes: AtomicU64,
}

impl Budget {
    /// Counts bytes that really are in a file, each of which earns room.
    pub fn add_input(&self, bytes: u64) {
        self.input_bytes.fetch_add(bytes, Relaxed);
    }

    pub fn input_bytes(&self) -> u64 {
        self.input_bytes.load(Relaxed)
    }

    #[cfg(feature = "packages")]
    pub fn expanded_bytes(&self) -> u64 {
        self.expanded_bytes.load(Relaxed)
    }

    /// The largest expanded piece that may be held in memory.
    pub fn max_piece_bytes(&self) -> u64 {
        self.input_bytes().saturating_mul(PIECE_RATIO).saturating_add(PIECE_FLOOR)
    }

    /// Fails unless `more` bytes can still be expanded.
    pub fn check(&self, more: u64) -> Result<()> {
        let limit =
            self.input_bytes().saturating_mul(EXPANDED_RATIO).saturating_add(EXPANDED_FLOOR);
        if self.expanded_bytes.load(Relaxed).saturating_add(more) > limit {
            let limit = text::bytes(limit);
            return Err(ReadError::Limit(format!("it expands to more than {limit}")));
        }
        Ok(())
    }

    /// `decoder`, with what it yields charged to this budget.
    pub fn charging<R: Read>(&self, decoder: R) -> impl Read {
        Watched(decoder, |count| self.charge(count))
    }

    pub fn charge(&self, bytes: u64) -> Result<()> {
        self.expanded_bytes.fetch_add(bytes, Relaxed);
        self.check(0)
    }

    /// Counts one member, bundle or entry.
    pub fn charge_part(&self) -> Result<()> {
        self.charge(PART_BYTES)
    }

    /// `stream`, with what it yields counted as input.
    pub fn crediting<R: Read>(&self, stream: R) -> impl Read {
        Watched(stream, |count| {
            self.add_input(count);
            Ok(())
        })
    }
}

struct Watched<R, F>(R, F);

impl<R: Read, F: Fn(u64) -> Result<()>> Read for Watched<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1(count as u64)?;
        Ok(count)
    }
}

/// A zstd decoder that refuses a window past the limit.
pub(super) fn zstd_decoder<R: io::BufRead>(input: R) -> io::Result<zstd::Decoder<'static, R>> {
    let mut decoder = zstd::Decoder::with_buffer(input)?;
    decoder.window_log_max(MAX_WINDOW_LOG)?;
    Ok(decoder)
}

/// A decoder of one xz stream, on this thread, that refuses a dictionary past the limit.
#[cfg(feature = "packages")]
pub(super) fn xz_decoder(input: impl io::BufRead) -> io::Result<impl Read> {
    let stream = liblzma::stream::Stream::new_stream_decoder((1 << MAX_WINDOW_LOG) + (1 << 20), 0)?;
    Ok(liblzma::bufread::XzDecoder::new_stream(input, stream))
}
