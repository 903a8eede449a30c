//! The padding after a function, and so the end of one whose symbol has no size.

use super::{Decoder, Instruction};

const WORD_BYTES: usize = 4;

impl Instruction {
    /// Whether it is what linkers and assemblers fill the gaps between functions with: a word of
    /// zeros, `s_nop 0` or `s_code_end`. Within a function, the first two can be real instructions.
    pub fn is_padding(&self) -> bool {
        let mnemonic = self.opcode().map(|opcode| opcode.mnemonic());
        let has_zero_operand = self.words[..2] == [0, 0];
        self.bytes().iter().all(|&byte| byte == 0)
            || mnemonic == Some("s_code_end")
            || mnemonic == Some("s_nop") && has_zero_operand
    }
}

impl Decoder<'_> {
    /// A decoder of the same code without the [padding](Instruction::is_padding) at its end.
    ///
    /// Given the code from a function's start up to the next function, or to the section's end,
    /// it leaves the function alone. It seldom has to decode more than the last instruction.
    ///
    /// ```
    /// # use isa_info::instruction::*;
    /// # let gfx90a = isa_info::processor("gfx90a").unwrap();
    /// # let (set, wave_size) = (InstructionSet::of(gfx90a).unwrap(), gfx90a.default_wave_size());
    /// // s_endpgm, s_nop 0 and zeros.
    /// let code = [0xbf81_0000_u32, 0xbf80_0000, 0, 0].map(u32::to_le_bytes).concat();
    /// let function = Decoder::new(set, wave_size, 0, &code).without_padding();
    /// assert_eq!(function.remaining().len(), 4);
    /// ```
    #[must_use]
    pub fn without_padding(&self) -> Self {
        let size = self.remaining().len();
        let mut end = size;
        while end > 0 {
            let start = (end - 1) / WORD_BYTES * WORD_BYTES;
            let Some(word) = self.part(start..end).next() else { break };
            if word.is_padding() {
                end = start;
            } else if end == size || word.flow().ends_a_path() {
                break;
            } else {
                return self.part(0..self.end_of_instruction_at(start));
            }
        }
        self.part(0..end)
    }

    /// An instruction's later words can look like padding, and only decoding from the start tells.
    fn end_of_instruction_at(&self, offset: usize) -> usize {
        let mut end = 0;
        for instruction in self.clone() {
            end += instruction.length();
            if end > offset {
                break;
            }
        }
        end
    }
}
