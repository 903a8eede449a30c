//! Columns between an instruction's address and its text.

use super::Page;
use crate::cli::render::{Look, Tone};
use crate::instruction::Instruction;

/// One column of a function's listing.
pub trait Margin {
    /// Is called for each instruction in turn. It writes the same width each time, with the spaces
    /// that part it from the next column.
    fn write(&mut self, page: &mut Page<'_>, look: Look, instruction: &Instruction);
}

/// The machine code, in words as llvm-objdump shows it.
pub struct Encoding {
    words: usize,
}

impl Encoding {
    pub fn of(instructions: &[Instruction]) -> Self {
        let longest = instructions.iter().map(Instruction::length).max().unwrap_or(0);
        Self { words: longest.div_ceil(4) }
    }
}

impl Margin for Encoding {
    fn write(&mut self, page: &mut Page<'_>, look: Look, instruction: &Instruction) {
        let mut width = 0;
        page.painted(look, Tone::Faint, |page| {
            for word in instruction.bytes().chunks(4) {
                let value = word.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
                page.hex(0, value, 2 * word.len(), 1);
                width += 2 * word.len() + 1;
            }
        });
        page.spaces(9 * self.words + 1 - width);
    }
}
