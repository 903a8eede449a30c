//! An instruction's text, as LLVM 22 prints it.

mod cache;
mod constants;
mod immediates;
mod line;
mod modifiers;
mod operands;

use std::fmt;

use super::table::{Candidate, first_bits, word};
use super::{Instruction, Opcode, Register};
use line::{Line, Listener, Styled};

pub(crate) use cache::TextCache;
pub use line::TextBuffer;
pub(crate) use line::{hex_digits, small_digits};

/// What a piece of an instruction's text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextKind {
    /// The mnemonic with its suffix, or the `.long` or `.byte` of data.
    Mnemonic,
    /// A register, or `off`.
    Register,
    /// A constant or an immediate.
    Number,
    /// A modifier with its value, or an immediate that has a name, such as `vmcnt(0)`.
    Modifier,
    /// A branch's distance in words, with the address that it goes to.
    BranchTarget(u64),
    /// The whole number of a VGPR above 255.
    Comment,
    /// Spaces, commas, brackets and an operand's neg, abs and sext.
    Punctuation,
}

/// Takes an instruction's text piece by piece, so as to add colour or labels. Any closure with the
/// arguments of [`write`](Self::write) is one.
pub trait TextSink {
    /// Takes the next piece, which is ASCII.
    fn write(&mut self, kind: TextKind, text: &str);
}

impl<F: FnMut(TextKind, &str)> TextSink for F {
    fn write(&mut self, kind: TextKind, text: &str) {
        self(kind, text);
    }
}

impl Instruction {
    /// Writes its text, which is ASCII, at the start of `buffer`, and returns the text's length.
    /// The rest of the buffer may be overwritten.
    ///
    /// This is the fastest way to text. A listing can lend it the free end of its own buffer:
    ///
    /// ```
    /// # use isa_info::instruction::*;
    /// # let gfx90a = isa_info::processor("gfx90a").unwrap();
    /// # let (set, wave_size) = (InstructionSet::of(gfx90a).unwrap(), gfx90a.default_wave_size());
    /// # let code = [0xbf8c_c07f_u32, 0xbf81_0000].map(u32::to_le_bytes).concat();
    /// let (mut listing, mut used) = (vec![0; 65536], 0);
    /// for instruction in Decoder::new(set, wave_size, 0, &code) {
    ///     let free = listing[used..].first_chunk_mut().expect("written out before it is full");
    ///     used += instruction.write_text(free);
    ///     listing[used] = b'\n';
    ///     used += 1;
    /// }
    /// assert_eq!(&listing[..used], b"s_waitcnt lgkmcnt(0)\ns_endpgm\n");
    /// ```
    pub fn write_text(&self, buffer: &mut TextBuffer) -> usize {
        let mut line = Line::new(buffer, ());
        line.instruction(self);
        line.len()
    }

    /// Gives `sink` the same text in pieces, each with its kind.
    ///
    /// ```
    /// # use isa_info::instruction::*;
    /// # let gfx90a = isa_info::processor("gfx90a").unwrap();
    /// # let (set, wave_size) = (InstructionSet::of(gfx90a).unwrap(), gfx90a.default_wave_size());
    /// # let code = 0xbf88_0003_u32.to_le_bytes();
    /// # let branch = Decoder::new(set, wave_size, 0x100, &code).next().unwrap();
    /// let mut text = String::new();
    /// branch.write_styled(&mut |kind, piece: &str| match kind {
    ///     TextKind::BranchTarget(address) => text += &format!("label_{address:x}"),
    ///     _ => text += piece,
    /// });
    /// assert_eq!(branch.to_string(), "s_cbranch_execz 3");
    /// assert_eq!(text, "s_cbranch_execz label_110");
    /// ```
    pub fn write_styled(&self, sink: &mut dyn TextSink) {
        Line::new(&mut [0; size_of::<TextBuffer>()], Styled::new(sink)).instruction(self);
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut buffer = [0; size_of::<TextBuffer>()];
        let length = self.write_text(&mut buffer);
        f.pad(line::ascii(&buffer[..length]))
    }
}

pub(super) fn format_register(register: Register, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut buffer = [0; size_of::<TextBuffer>()];
    let mut line = Line::new(&mut buffer, ());
    line.register_name(register);
    let length = line.len();
    f.pad(line::ascii(&buffer[..length]))
}

impl<L: Listener> Line<'_, L> {
    #[inline(always)]
    fn instruction(&mut self, instruction: &Instruction) {
        match instruction.opcode() {
            Some(opcode) if instruction.second == Candidate::DATA => {
                self.operation(instruction, opcode)
            }
            Some(_) => self.dual(instruction),
            None => self.data(instruction),
        }
    }

    #[inline(always)]
    fn operation(&mut self, instruction: &Instruction, opcode: Opcode) {
        let (record, form) = (opcode.record(), instruction.first.form());
        self.put(record.mnemonic.padded(), record.stem_len.into());
        self.piece_from(&form.suffix, 0);
        self.end(TextKind::Mnemonic);

        let bits = first_bits(&instruction.words);
        if bits & form.flag_bits == 0 && instruction.vgpr_msb == 0 && !form.is_irregular {
            self.plain_operands(instruction, form.slots());
        } else {
            self.any_operands(instruction);
        }
        if bits & form.modifier_bits != 0 || form.always_has_modifiers {
            self.modifiers(instruction);
        }
    }

    #[inline(never)]
    fn dual(&mut self, instruction: &Instruction) {
        for (index, half) in instruction.halves().iter().flatten().enumerate() {
            if index > 0 {
                self.punctuation(" :: ");
            }
            if let Some(opcode) = half.opcode() {
                self.operation(half, opcode);
            }
        }
    }

    #[cold]
    fn data(&mut self, data: &Instruction) {
        let is_word = data.length() == size_of::<u32>();
        self.text(if is_word { ".long" } else { ".byte" });
        self.end(TextKind::Mnemonic);
        if is_word {
            self.punctuation(" ");
            self.padded_hex(word(&data.words, 0), 8);
            return self.end(TextKind::Number);
        }
        for (index, &byte) in data.bytes().iter().enumerate() {
            self.separator(index == 0);
            self.padded_hex(byte.into(), 2);
            self.end(TextKind::Number);
        }
    }
}
