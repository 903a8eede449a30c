//! A range of a file or of memory, with random access.
//!
//! Files are read by position and never mapped: a mapped file that shrinks kills the process.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use super::{ReadError, Result};

/// Bytes that are read when a file is opened, which is all that most files need.
const HEAD_BYTES: u64 = 4096;
/// The largest table or note that is read in one piece.
pub(crate) const MAX_PIECE_BYTES: u64 = 512 << 20;

struct OpenFile {
    file: File,
    /// The offset of the latest read, for progress bars.
    last_read: Arc<AtomicU64>,
}

enum Source {
    File {
        file: OpenFile,
        head: Vec<u8>,
    },
    Memory(Box<dyn AsRef<[u8]> + Send + Sync>),
    /// The pieces that were kept of a stream, each with its offset.
    Pieces(Vec<(u64, Vec<u8>)>),
}

#[derive(Clone)]
pub(crate) struct Region {
    source: Arc<Source>,
    start: u64,
    len: u64,
}

/// A region that keeps no file open and no memory in use.
#[derive(Clone, Debug)]
pub(crate) struct WeakRegion {
    source: Weak<Source>,
    start: u64,
    len: u64,
}

impl WeakRegion {
    pub fn upgrade(&self) -> Option<Region> {
        Some(Region { source: self.source.upgrade()?, start: self.start, len: self.len })
    }
}

impl std::fmt::Debug for Region {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} bytes", self.len)
    }
}

impl Region {
    pub fn downgrade(&self) -> WeakRegion {
        WeakRegion { source: Arc::downgrade(&self.source), start: self.start, len: self.len }
    }

    fn new(source: Source, len: u64) -> Self {
        Self { source: Arc::new(source), start: 0, len }
    }

    pub fn open(path: &std::path::Path) -> Result<Self> {
        let file = File::open(path)?;
        let len = file.metadata()?.len();
        Self::of_file(file, len, Arc::default())
    }

    pub fn of_file(file: File, len: u64, last_read: Arc<AtomicU64>) -> Result<Self> {
        let file = OpenFile { file, last_read };
        let mut head = vec![0; len.min(HEAD_BYTES) as usize];
        read_exact_at(&file, &mut head, 0)?;
        Ok(Self::new(Source::File { file, head }, len))
    }

    pub fn of_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        let len = bytes.as_ref().len() as u64;
        Self::new(Source::Memory(Box::new(bytes)), len)
    }

    pub fn of_pieces(pieces: Vec<(u64, Vec<u8>)>, len: u64) -> Self {
        Self::new(Source::Pieces(pieces), len)
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// `what` names the part for the error if it does not lie inside.
    pub fn slice(&self, offset: u64, len: u64, what: &'static str) -> Result<Self> {
        Ok(Self { source: Arc::clone(&self.source), start: self.start_of(offset, len, what)?, len })
    }

    fn start_of(&self, offset: u64, len: u64, what: &'static str) -> Result<u64> {
        match offset.checked_add(len) {
            Some(end) if end <= self.len => Ok(self.start + offset),
            _ => Err(ReadError::CutShort(what)),
        }
    }

    /// Where the bytes are: already in memory, or still in a file.
    fn locate(&self, start: u64, len: u64) -> Result<std::result::Result<&[u8], &OpenFile>> {
        fn part(bytes: &[u8], start: u64, len: u64) -> Option<&[u8]> {
            bytes.get(usize::try_from(start).ok()?..)?.get(..usize::try_from(len).ok()?)
        }
        let found = match &*self.source {
            Source::File { file, head } => return Ok(part(head, start, len).ok_or(file)),
            Source::Memory(bytes) => part((**bytes).as_ref(), start, len),
            Source::Pieces(pieces) => {
                pieces.iter().find_map(|(at, bytes)| part(bytes, start.checked_sub(*at)?, len))
            }
        };
        let passed = || ReadError::Unsupported("going back in a stream; unpack it first".into());
        found.map(Ok).ok_or_else(passed)
    }

    /// The bytes at `offset`, in `buffer` unless they are in memory already. The buffer only
    /// grows, so that one which is used again costs neither an allocation nor zeroing.
    pub fn read_with<'b>(
        &'b self,
        offset: u64,
        len: u64,
        what: &'static str,
        buffer: &'b mut Vec<u8>,
    ) -> Result<&'b [u8]> {
        let start = self.start_of(offset, len, what)?;
        let file = match self.locate(start, len)? {
            Ok(bytes) => return Ok(bytes),
            Err(file) => file,
        };
        if len > MAX_PIECE_BYTES {
            let limit = crate::text::bytes(MAX_PIECE_BYTES);
            return Err(ReadError::Limit(format!("{what} is larger than {limit}")));
        }
        if (buffer.len() as u64) < len {
            *buffer = vec![0; len as usize];
        }
        let bytes = &mut buffer[..len as usize];
        read_exact_at(file, bytes, start)?;
        Ok(bytes)
    }

    pub fn read(&self, offset: u64, len: u64, what: &'static str) -> Result<Cow<'_, [u8]>> {
        if let Ok(bytes) = self.locate(self.start_of(offset, len, what)?, len)? {
            return Ok(bytes.into());
        }
        let mut buffer = Vec::new();
        self.read_with(offset, len, what, &mut buffer)?;
        Ok(buffer.into())
    }

    /// The bytes at `offset` if no read is needed to get them.
    pub fn in_memory(&self, offset: u64, len: u64) -> Option<&[u8]> {
        self.locate(self.start_of(offset, len, "").ok()?, len).ok()?.ok()
    }

    /// Fills as much of `buffer` as the region has after `offset`.
    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<usize> {
        let offset = offset.min(self.len);
        let len = (self.len - offset).min(buffer.len() as u64);
        let buffer = &mut buffer[..len as usize];
        match self.locate(self.start + offset, len)? {
            Ok(bytes) => buffer.copy_from_slice(bytes),
            Err(file) => read_exact_at(file, buffer, self.start + offset)?,
        }
        Ok(buffer.len())
    }

    pub fn reader(&self) -> RegionReader {
        RegionReader { region: self.clone(), position: 0 }
    }
}

#[cfg(unix)]
fn read_some_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    std::os::unix::fs::FileExt::read_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_some_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    std::os::windows::fs::FileExt::seek_read(file, buffer, offset)
}

fn read_exact_at(
    OpenFile { file, last_read }: &OpenFile,
    mut buffer: &mut [u8],
    mut offset: u64,
) -> Result<()> {
    last_read.store(offset, Relaxed);
    while !buffer.is_empty() {
        match read_some_at(file, buffer, offset) {
            Ok(0) => {
                let shrank = io::Error::other("the file shrank while it was being read");
                return Err(ReadError::Io(shrank.into()));
            }
            Ok(count) => (buffer, offset) = (&mut buffer[count..], offset + count as u64),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(ReadError::Io(error.into())),
        }
    }
    Ok(())
}

/// A region for libraries that want `Read + Seek`.
#[derive(Clone)]
pub(crate) struct RegionReader {
    region: Region,
    position: u64,
}

impl Read for RegionReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.region.read_at(self.position, buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for RegionReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.region.len.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
