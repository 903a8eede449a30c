//! From bytes to instructions.

use std::fmt;
use std::iter::FusedIterator;

use super::operand::Reading;
use super::table::{Candidate, LITERAL, MAX_WORDS, Route, RouteMap, Words};
use super::{Flow, Instruction, InstructionSet};
use crate::isa::WaveSize;

const WORD_BYTES: u8 = 4;

/// The instructions in some machine code. It allocates nothing.
///
/// A word that starts no valid instruction comes as an item without an
/// [opcode](Instruction::opcode), and decoding goes on at the next word. So do the words of an
/// instruction that is cut off, and last the bytes that are less than a word.
///
/// ```
/// use isa_info::instruction::{Decoder, InstructionSet};
/// use isa_info::isa::WaveSize;
///
/// let set = InstructionSet::of(isa_info::processor("gfx1100")?).unwrap();
/// let code = [0x7c94_0501_u32, 0xffff_ffff, 0xbfb0_0000].map(u32::to_le_bytes).concat();
/// let listing = Decoder::new(set, WaveSize::Wave64, 0, &code).map(|each| each.to_string());
/// assert!(listing.eq(["v_cmp_eq_u32_e32 vcc, v1, v2", ".long 0xffffffff", "s_endpgm"]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Decoder<'a> {
    code: &'a [u8],
    address: u64,
    routes: &'static RouteMap,
    set: InstructionSet,
    wave_size: WaveSize,
    vgpr_msb: u8,
}

impl<'a> Decoder<'a> {
    /// Decodes `code`, whose first byte is at `address`.
    ///
    /// The wave size sets the width of lane masks and of matrix operands; a kernel's descriptor has
    /// it. A set with only one wave size takes that one.
    pub fn new(set: InstructionSet, wave_size: WaveSize, address: u64, code: &'a [u8]) -> Self {
        let (wave_size, routes) = set.record().routes(wave_size);
        Self { code, address, routes, set, wave_size, vgpr_msb: 0 }
    }

    /// The address of the next instruction.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// The code that is still to be decoded.
    pub fn remaining(&self) -> &'a [u8] {
        self.code
    }

    /// The top bits of VGPR numbers that the next instruction runs under, on gfx125x.
    ///
    /// They are the low byte of the last `s_set_vgpr_msb` in address order, or 0 if a jump, a return
    /// or the program's end came after that. Compiled code needs no more, since it resets them
    /// before each branch.
    pub fn vgpr_msb(&self) -> u8 {
        self.vgpr_msb
    }

    /// Sets [`vgpr_msb`](Self::vgpr_msb), for a caller that follows branches itself.
    pub fn set_vgpr_msb(&mut self, bits: u8) {
        self.vgpr_msb = bits;
    }

    /// A decoder like this one for some of the code that remains.
    pub(super) fn part(&self, range: std::ops::Range<usize>) -> Self {
        let address = self.address.wrapping_add(range.start as u64);
        Self { code: &self.code[range], address, ..*self }
    }

    /// The next words, with zeros after the code's end.
    #[inline]
    fn words(&self) -> Words {
        const BYTES: usize = MAX_WORDS * WORD_BYTES as usize;
        let bytes = self.code.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; BYTES];
            padded[..self.code.len()].copy_from_slice(self.code);
            padded
        });
        let (words, _) = bytes.as_chunks();
        std::array::from_fn(|index| u32::from_le_bytes(words[index]))
    }
}

impl Iterator for Decoder<'_> {
    type Item = Instruction;

    #[inline]
    fn next(&mut self) -> Option<Instruction> {
        if self.code.is_empty() {
            return None;
        }
        let words = self.words();
        let route = Route::of(self.routes, words[0]);
        let first = route.candidates(&words).find(|each| each.form().fits(&words))?;
        let form = first.form();
        let mut instruction = Instruction {
            words,
            address: self.address,
            first,
            second: Candidate::DATA,
            // The form has the same length, but then the next instruction would wait for the form.
            length: route.length,
            set: self.set,
            wave_size: self.wave_size,
            vgpr_msb: self.vgpr_msb,
        };

        let concern = form.concern(&words);
        if concern | self.vgpr_msb != 0 || self.code.len() < MAX_WORDS * WORD_BYTES as usize {
            if concern == LITERAL && form.literal_bytes > 0 && self.vgpr_msb == 0
                && self.code.len() >= MAX_WORDS * WORD_BYTES as usize
            {
                instruction.length += WORD_BYTES;
            } else {
                (instruction.first, instruction.second, instruction.length, self.vgpr_msb) =
                    look_closer(instruction, route, self.code.len());
            }
        }
        self.code = &self.code[instruction.length.into()..];
        self.address = self.address.wrapping_add(instruction.length.into());
        Some(instruction)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let words = self.code.len().div_ceil(WORD_BYTES.into());
        (words.div_ceil(MAX_WORDS), Some(words))
    }
}

impl FusedIterator for Decoder<'_> {}

#[inline(never)]
fn look_closer(mut instruction: Instruction, route: &Route, available: usize) -> (Candidate, Candidate, u8, u8) {
    let found = first_valid(&instruction, route).and_then(|(first, length)| match route.partner() {
        None => Some((first, Candidate::DATA, length)),
        Some(partner) => {
            let (second, other_length) = first_valid(&instruction, partner)?;
            Some((first, second, length.max(other_length)))
        }
    });
    let data_length = available.min(WORD_BYTES.into()) as u8;
    (instruction.first, instruction.second, instruction.length) = found
        .filter(|&(_, _, length)| usize::from(length) <= available)
        .unwrap_or((Candidate::DATA, Candidate::DATA, data_length));
    (instruction.first, instruction.second, instruction.length, vgpr_msb_after(&instruction))
}

/// The first candidate in which all the operands are valid, and its length.
fn first_valid(instruction: &Instruction, route: &Route) -> Option<(Candidate, u8)> {
    for candidate in route.candidates(&instruction.words) {
        if candidate == Candidate::DATA {
            break;
        }
        let form = candidate.form();
        if form.fits(&instruction.words) {
            let length = valid_length(&Instruction { first: candidate, ..*instruction });
            if length.is_some() || form.is_conclusive {
                return length.map(|length| (candidate, length));
            }
        }
    }
    None
}

/// The length with any literal, if all the operands are valid.
fn valid_length(instruction: &Instruction) -> Option<u8> {
    let form = instruction.first.form();
    let constant_bytes = form.length - form.literal_word * WORD_BYTES;
    let mut literal_bytes = constant_bytes;
    for slot in form.slots() {
        if slot.concern(&instruction.words) == 0 && !form.is_irregular {
            continue;
        }
        match instruction.read(slot) {
            Reading::Invalid => return None,
            // All the sources that are literals share one, with any constant that is always there.
            Reading::Literal { bytes, .. } if literal_bytes != 0 && bytes != literal_bytes => return None,
            Reading::Literal { bytes, .. } => literal_bytes = bytes,
            Reading::Value(_) | Reading::Absent => {}
        }
    }
    let is_allowed = literal_bytes <= form.literal_bytes.max(constant_bytes);
    is_allowed.then_some(form.literal_word * WORD_BYTES + literal_bytes)
}

fn vgpr_msb_after(instruction: &Instruction) -> u8 {
    if instruction.first.form().sets_vgpr_msb {
        return instruction.words[0] as u8;
    }
    let leaves = || matches!(instruction.flow(), Flow::Jump | Flow::IndirectJump | Flow::Return | Flow::End);
    if instruction.vgpr_msb == 0 || leaves() { 0 } else { instruction.vgpr_msb }
}

impl fmt::Debug for Decoder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder")
            .field("set", &self.set)
            .field("address", &self.address)
            .field("remaining", &self.code.len())
            .finish_non_exhaustive()
    }
}
