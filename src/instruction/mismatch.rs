//! What becomes of an instruction on a processor that it was not compiled for.

use super::table::{Candidate, Route};
use super::{
    Access, Decoder, Instruction, InstructionSet, Opcode, Register, RegisterFile, TextBuffer,
};

/// Why an instruction would not do the same on another processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mismatch {
    /// Its bits are no valid instruction there.
    Missing,
    /// Its bits are this other instruction there.
    OtherInstruction(Opcode),
    /// It is the same instruction, but its operands or modifiers mean something else there.
    OtherOperands,
    /// It is the same instruction, but FP8 and BF8 are other number formats there.
    OtherNumberFormat,
}

impl Instruction {
    /// Why a processor with the set `other` would not do the same with these bits, or `None` if it
    /// would. An instruction that has only been renamed is the same. Data has no mismatch.
    ///
    /// ```
    /// use isa_info::instruction::{Decoder, InstructionSet, Mismatch};
    /// use isa_info::isa::WaveSize;
    ///
    /// let set = |name| InstructionSet::of(isa_info::processor(name).unwrap()).unwrap();
    /// let code = 0x0800_0902_u32.to_le_bytes();
    /// let product = Decoder::new(set("gfx908"), WaveSize::Wave64, 0, &code).next().unwrap();
    /// assert_eq!(product.to_string(), "v_mul_legacy_f32_e32 v0, v2, v4");
    /// assert_eq!(product.mismatch_on(set("gfx906")), None);
    ///
    /// let Some(Mismatch::OtherInstruction(other)) = product.mismatch_on(set("gfx90a")) else {
    ///     panic!("gfx90a has another instruction with this opcode");
    /// };
    /// assert_eq!(other.mnemonic(), "v_fmac_f64");
    /// ```
    #[inline]
    pub fn mismatch_on(&self, other: InstructionSet) -> Option<Mismatch> {
        let opcode = self.opcode()?;
        let lacks_scalars_with_dpp =
            self.set.record().has_scalars_with_dpp && !other.record().has_scalars_with_dpp;
        if lacks_scalars_with_dpp && self.has_dpp_and_scalar_second_source() {
            return Some(Mismatch::Missing);
        }
        if other == self.set || self.is_plainly_the_same_on(other, opcode) {
            return None;
        }
        self.compared_on(other)
    }

    /// Whether its bits lead `other` straight to the same opcode and form, as nearly all do.
    #[inline]
    fn is_plainly_the_same_on(&self, other: InstructionSet, opcode: Opcode) -> bool {
        let [routes, _] = other.record().routes(self.wave_size);
        Route::of(routes, &self.words).first_fitting(&self.words) == self.first
            && self.second == Candidate::DATA
            && other.contains(opcode)
            && !opcode.behaviour().uses_fp8
            && self.set.record().reads_forms_as(other.record())
    }

    fn compared_on(&self, other: InstructionSet) -> Option<Mismatch> {
        let there = self.decoded_for(other);
        if there.opcode().is_none() || !there.opcodes().all(|opcode| other.contains(opcode)) {
            return Some(Mismatch::Missing);
        }
        match (self.halves(), there.halves()) {
            (Some([first, second]), Some([other_first, other_second])) => {
                first.mismatch_with(&other_first).or_else(|| second.mismatch_with(&other_second))
            }
            _ => self.mismatch_with(&there),
        }
    }

    fn decoded_for(&self, set: InstructionSet) -> Self {
        let mut decoder = Decoder::new(set, self.wave_size, self.address, &self.words);
        decoder.set_vgpr_msb(self.vgpr_msb);
        decoder.next().expect("there are words to decode")
    }

    fn mismatch_with(&self, there: &Self) -> Option<Mismatch> {
        let (ours, theirs) = (self.opcode()?, there.opcode()?);
        let is_same = ours == theirs
            || ours.mnemonic() == theirs.mnemonic()
            || there.set.has_as(ours.mnemonic(), theirs)
            || self.set.has_as(theirs.mnemonic(), ours);
        if !is_same {
            Some(Mismatch::OtherInstruction(theirs))
        } else if self.is_form_of(there) {
            self.format_mismatch_with(there)
        } else if there.has_misaligned_registers() && !self.has_misaligned_registers() {
            Some(Mismatch::Missing)
        } else if self.length != there.length || !self.has_operands_of(there) {
            Some(Mismatch::OtherOperands)
        } else {
            self.format_mismatch_with(there)
        }
    }

    /// Whether both have one form and read it alike, which spares comparing their operands.
    fn is_form_of(&self, there: &Self) -> bool {
        std::ptr::eq(self.first.form(), there.first.form())
            && self.length == there.length
            && self.set.record().reads_forms_as(there.set.record())
    }

    fn format_mismatch_with(&self, there: &Self) -> Option<Mismatch> {
        let uses_fp8 = self.opcode()?.behaviour().uses_fp8;
        let differs = uses_fp8 && self.set.fp8_format() != there.set.fp8_format();
        differs.then_some(Mismatch::OtherNumberFormat)
    }

    fn has_dpp_and_scalar_second_source(&self) -> bool {
        /// Only with DPP, or with a literal, is an instruction of 8 bytes so long.
        const WITH_DPP: usize = 12;
        if self.length() != WITH_DPP || !self.has_dpp() {
            return false;
        }
        let second = self.operands().filter(|operand| operand.access == Access::Read).nth(1);
        second.is_some_and(|operand| {
            !matches!(operand.value.register(), Some(Register::Range(it)) if it.file == RegisterFile::Vgpr)
        })
    }

    fn has_misaligned_registers(&self) -> bool {
        self.set.record().needs_even_vgprs
            && self.operands().any(|operand| match operand.value.register() {
                Some(Register::Range(range)) => {
                    let is_vector = matches!(range.file, RegisterFile::Vgpr | RegisterFile::Agpr);
                    is_vector && range.count > 1 && range.first % 2 == 1
                }
                _ => false,
            })
    }

    /// The text has all that the operands and modifiers mean, with the names of immediates.
    fn has_operands_of(&self, other: &Self) -> bool {
        fn operand_text<'a>(instruction: &Instruction, buffer: &'a mut TextBuffer) -> &'a [u8] {
            let length = instruction.write_text(buffer);
            let start = buffer[..length].iter().position(|&byte| byte == b' ').unwrap_or(length);
            &buffer[start..length]
        }
        let [mut ours, mut theirs] = [[0; size_of::<TextBuffer>()]; 2];
        operand_text(self, &mut ours) == operand_text(other, &mut theirs)
    }
}
