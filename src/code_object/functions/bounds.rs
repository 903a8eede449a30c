//! Where code ends and padding starts, for functions that no symbol measures.

use std::borrow::Cow;
use std::ops::Range;

use crate::bytes::{Region, Result};
use crate::instruction::{Decoder, Flow, InstructionSet};
use crate::isa::WaveSize;

const WORD_BYTES: u64 = 4;
/// More than the padding that compilers and linkers put after a function.
const TAIL_BYTES: u64 = 2048;

/// Looks at ranges of a code object's file.
pub(super) struct Bounds<'a> {
    region: &'a Region,
    set: InstructionSet,
}

impl<'a> Bounds<'a> {
    pub fn new(region: &'a Region, set: InstructionSet) -> Self {
        Self { region, set }
    }

    fn read(&self, bytes: Range<u64>) -> Result<Cow<'a, [u8]>> {
        self.region.read(bytes.start, bytes.end - bytes.start, "a function")
    }

    /// No instruction's length depends on the wave size, and some exist only in wave32.
    fn decoder<'code>(&self, offset: u64, code: &'code [u8]) -> Decoder<'code> {
        Decoder::new(self.set, WaveSize::Wave32, offset, code)
    }

    /// The end of the one function in `bytes`. Most often the last of them are enough to tell.
    pub fn end_of_code(&self, bytes: Range<u64>) -> Result<u64> {
        let skipped = (bytes.end - bytes.start).saturating_sub(TAIL_BYTES);
        let tail_start = bytes.start + skipped / WORD_BYTES * WORD_BYTES;
        let tail = self.read(tail_start..bytes.end)?;
        let code = self.decoder(0, &tail).without_padding().remaining();
        let last_word = code.last_chunk::<4>().and_then(|word| self.decoder(0, word).next());
        if tail_start == bytes.start || last_word.is_some_and(|word| word.flow().ends_a_path()) {
            return Ok(tail_start + code.len() as u64);
        }
        let whole = self.read(bytes.clone())?;
        Ok(bytes.start + self.decoder(0, &whole).without_padding().remaining().len() as u64)
    }

    /// The functions in `bytes`. Each ends with a return that no branch of its own goes past.
    pub fn functions_in(&self, bytes: Range<u64>) -> Result<Vec<Range<u64>>> {
        let code = self.read(bytes.clone())?;
        let decoder = self.decoder(bytes.start, &code).without_padding();
        let end = bytes.start + decoder.remaining().len() as u64;
        let mut functions = Vec::new();
        let (mut start, mut farthest_target) = (None, 0);
        for instruction in decoder {
            if start.is_none() && instruction.is_padding() {
                continue;
            }
            let first = *start.get_or_insert(instruction.address());
            farthest_target = farthest_target.max(instruction.branch_target().unwrap_or(0));
            let next = instruction.next_address();
            if matches!(instruction.flow(), Flow::Return | Flow::End) && farthest_target < next {
                functions.push(first..next);
                start = None;
            }
        }
        functions.extend(start.map(|first| first..end));
        Ok(functions)
    }
}
