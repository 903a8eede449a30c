//! The text of recent instructions. Most of a library's instructions repeat one of the last two
//! thousand, and copying a text is much quicker than making it.

use super::TextBuffer;
use crate::instruction::table::first_bits;
use crate::instruction::{Instruction, InstructionSet};
use crate::isa::WaveSize;

/// A larger cache has more hits, which then wait for memory.
const INDEX_BITS: u32 = 11;
/// What is left of 64 bytes.
const TEXT_BYTES: usize = 53;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Entry {
    text: [u8; TEXT_BYTES],
    length: u8,
    /// With the bits, all that the text depends on. `None` in an empty entry.
    context: Option<(InstructionSet, WaveSize)>,
    bits: u64,
}

/// Writes as [`Instruction::write_text`] does. The default has no room, and costs nothing to make.
#[derive(Default)]
pub struct TextCache(Box<[Entry]>);

impl TextCache {
    pub fn with_room() -> Self {
        let empty = Entry { text: [0; TEXT_BYTES], length: 0, context: None, bits: 0 };
        Self(vec![empty; 1 << INDEX_BITS].into())
    }

    #[inline(always)]
    pub fn write_text(&mut self, instruction: &Instruction, buffer: &mut TextBuffer) -> usize {
        // Data may be the start of an instruction that is cut off.
        if instruction.length > 8 || instruction.vgpr_msb != 0 || instruction.opcode().is_none() {
            return instruction.write_text(buffer);
        }
        // The first word tells whether there is a second.
        let bits =
            first_bits(&instruction.words) as u64 & u64::MAX >> (64 - 8 * instruction.length);
        let context = Some((instruction.set, instruction.wave_size));
        let Some(entry) = self.0.get_mut(index_of(bits)) else {
            return instruction.write_text(buffer);
        };
        if entry.bits == bits && entry.context == context {
            buffer[..TEXT_BYTES].copy_from_slice(&entry.text);
            return entry.length.into();
        }
        let length = instruction.write_text(buffer);
        if length <= TEXT_BYTES {
            entry.text.copy_from_slice(&buffer[..TEXT_BYTES]);
            (entry.length, entry.context, entry.bits) = (length as u8, context, bits);
        }
        length
    }
}

#[inline(always)]
fn index_of(bits: u64) -> usize {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    (bits.wrapping_mul(GOLDEN_RATIO) >> (64 - INDEX_BITS)) as usize
}
