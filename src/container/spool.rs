//! Room for members of a stream that are needed again after they have gone by.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use super::limits::{BUFFERED_BYTES, MAX_WAITING_BYTES};
use crate::bytes::{Cursor, ReadError, Region, Result};

/// Memory up to a limit, and past that a temporary file, which has no name and so is never left behind.
#[derive(Default)]
pub(super) struct Spool {
    bytes_in_memory: u64,
    file: Option<File>,
}

pub(super) enum Stored {
    InMemory(Region),
    InFile { offset: u64, len: u64 },
}

fn temporary_file() -> io::Result<File> {
    tempfile::tempfile().map_err(no_room)
}

fn no_room(error: io::Error) -> io::Error {
    ReadError::Io(io::Error::other(format!("cannot keep it in a temporary file: {error}")).into())
        .into()
}

impl Spool {
    pub fn has_memory_for(&self, bytes: u64) -> bool {
        self.bytes_in_memory.saturating_add(bytes) <= MAX_WAITING_BYTES
    }

    pub fn store(&mut self, bytes: &Region) -> Result<Stored> {
        let len = bytes.len();
        if self.has_memory_for(len) {
            self.bytes_in_memory += len;
            return Ok(Stored::InMemory(bytes.clone()));
        }
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(temporary_file()?),
        };
        let offset = file.seek(SeekFrom::End(0))?;
        file.write_all(&bytes.read(0, len, "a member")?).map_err(no_room)?;
        Ok(Stored::InFile { offset, len })
    }

    pub fn take(&mut self, stored: Stored) -> Result<Region> {
        match stored {
            Stored::InMemory(bytes) => {
                self.bytes_in_memory -= bytes.len();
                Ok(bytes)
            }
            Stored::InFile { offset, len } => {
                let mut bytes = vec![0; len as usize];
                if let Some(file) = &mut self.file {
                    file.seek(SeekFrom::Start(offset))?;
                    file.read_exact(&mut bytes)?;
                }
                Ok(Region::of_bytes(bytes))
            }
        }
    }
}

/// The rest of `data`, such that it can be read several times.
pub(super) fn rereadable(mut data: Cursor<'_>) -> Result<Region> {
    let size = data.remaining().unwrap_or(0);
    if !data.is_stream() || size <= BUFFERED_BYTES {
        return data.into_region(BUFFERED_BYTES);
    }
    let mut file = temporary_file()?;
    if io::copy(&mut data, &mut file)? < size {
        return Err(ReadError::CutShort("the data"));
    }
    Region::of_file(file, size, Arc::default())
}
