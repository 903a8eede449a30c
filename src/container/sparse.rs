//! Sparse members of pax files, in GNU tar's formats 0.0, 0.1 and 1.0. The tar crate expands only
//! those of the older GNU format.

use std::io::{self, Read};
use std::ops::Range;

use crate::bytes::{ReadError, Result, damaged, lossy};

const MAX_PIECES: u64 = 1 << 20;
const BLOCK_BYTES: usize = 512;

/// What a member's pax header says about its holes.
#[derive(Default)]
pub(super) struct SparseHeader {
    pub name: Option<String>,
    pub size: u64,
    /// The offset and size of each stored piece, unless they come before the data.
    numbers: Vec<u64>,
    has_map_in_data: bool,
}

fn bad_map() -> ReadError {
    damaged("the map of a sparse member")
}

fn decimal(text: &[u8]) -> Result<u64> {
    str::from_utf8(text).ok().and_then(|digits| digits.parse().ok()).ok_or_else(bad_map)
}

impl SparseHeader {
    /// `None` for a member without holes.
    pub fn of(records: tar::PaxExtensions<'_>) -> Result<Option<Self>> {
        let (mut header, mut is_sparse) = (Self::default(), false);
        // The tar crate cannot split a record that has a line break in it, as an attribute may.
        for record in records.flatten() {
            let Some(key) = record.key_bytes().strip_prefix(b"GNU.sparse.") else { continue };
            is_sparse = true;
            match (key, record.value_bytes()) {
                (b"name", name) => header.name = Some(lossy(name)),
                (b"size" | b"realsize", size) => header.size = decimal(size)?,
                (b"major", b"0") => {}
                (b"major", b"1") => header.has_map_in_data = true,
                (b"major", _) => {
                    return Err(ReadError::Unsupported("this format of sparse members".into()));
                }
                (b"map" | b"offset" | b"numbytes", list) => {
                    for number in list.split(|&byte| byte == b',') {
                        header.numbers.push(decimal(number)?);
                    }
                }
                _ => {}
            }
        }
        Ok(is_sparse.then_some(header))
    }

    /// The member's content, with zeros for the holes.
    pub fn expand<R: Read>(self, mut stored: R) -> Result<Sparse<R>> {
        let numbers = if self.has_map_in_data { read_map(&mut stored)? } else { self.numbers };
        let (mut pieces, mut end) = (Vec::new(), 0);
        for pair in numbers.chunks(2) {
            let &[offset, size] = pair else { return Err(bad_map()) };
            let piece_end = offset.checked_add(size).filter(|&it| end <= offset && it <= self.size);
            end = piece_end.ok_or_else(bad_map)?;
            pieces.push(offset..end);
        }
        pieces.reverse();
        Ok(Sparse { stored, pieces, position: 0, size: self.size })
    }
}

/// Lines of digits in whole blocks: the number of pieces, and then two for each.
fn read_map(stored: &mut impl Read) -> Result<Vec<u64>> {
    let (mut numbers, mut line) = (Vec::new(), Vec::new());
    loop {
        let mut block = [0; BLOCK_BYTES];
        stored.read_exact(&mut block)?;
        for byte in block {
            if byte != b'\n' && line.len() <= 20 {
                line.push(byte);
                continue;
            }
            numbers.push(decimal(&line)?);
            line.clear();
            if numbers[0] > MAX_PIECES {
                return Err(ReadError::Limit(format!(
                    "a sparse member has more than {MAX_PIECES} pieces"
                )));
            } else if numbers.len() as u64 == 1 + 2 * numbers[0] {
                return Ok(numbers.split_off(1));
            }
        }
    }
}

pub(super) struct Sparse<R> {
    stored: R,
    /// Those that are yet to be read, the next one last.
    pieces: Vec<Range<u64>>,
    position: u64,
    size: u64,
}

impl<R: Read> Read for Sparse<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.pieces.pop_if(|piece| piece.end <= self.position).is_some() {}
        let next = self.pieces.last().cloned().unwrap_or(self.size..self.size);
        let is_in_hole = self.position < next.start;
        let left = if is_in_hole { next.start } else { next.end } - self.position;
        let len = left.min(buffer.len() as u64) as usize;
        let count = if is_in_hole {
            buffer[..len].fill(0);
            len
        } else {
            self.stored.read(&mut buffer[..len])?
        };
        self.position += count as u64;
        Ok(count)
    }
}
