//! From bytes to instructions.

use std::fmt;
use std::iter::FusedIterator;

use super::table::{Candidate, Concerns, LITERAL, MAX_BYTES, Route, RouteMap, Words};
use super::{Instruction, InstructionSet};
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
    concerns: &'static Concerns,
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
        let wave_size = set.record().wave_size(wave_size);
        let ([routes, _], concerns) = (set.record().routes(wave_size), set.record().concerns());
        Self { code, address, routes, concerns, set, wave_size, vgpr_msb: 0 }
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

    #[inline]
    fn instruction(&self, words: Words, Found { first, second, length }: Found) -> Instruction {
        let Self { address, set, wave_size, vgpr_msb, .. } = *self;
        Instruction { words, address, first, second, length, set, wave_size, vgpr_msb }
    }

    /// A plain instruction with ordinary operands, as nearly all are.
    #[inline(always)]
    fn quickly(&self, words: &Words) -> Option<Found> {
        let route = Route::of(self.routes, words);
        let first = route.first_fitting(words);
        let form = first.form();
        // The form has the same length as the route, but then the next instruction would have to
        // wait for the form.
        let length = match form.concern(words, self.concerns) {
            _ if self.vgpr_msb != 0 => return None,
            0 => route.length,
            LITERAL if form.literal_bytes > 0 => route.length + WORD_BYTES,
            _ => return None,
        };
        Some(Found { first, second: Candidate::DATA, length })
    }

    /// Any instruction or data, and the top bits of VGPR numbers after it.
    #[inline(never)]
    fn carefully(self, words: &Words) -> (Found, u8) {
        let data = Found { first: Candidate::DATA, second: Candidate::DATA, length: 0 };
        let mut instruction = self.instruction(*words, data);
        instruction.identify(self.code.len());
        let Instruction { first, second, length, .. } = instruction;
        (Found { first, second, length }, vgpr_msb_after(&instruction))
    }
}

/// What the decoder has to work out of an instruction.
struct Found {
    first: Candidate,
    second: Candidate,
    length: u8,
}

impl Iterator for Decoder<'_> {
    type Item = Instruction;

    // A call would pass each instruction through memory, which takes longer than decoding it.
    #[inline(always)]
    fn next(&mut self) -> Option<Instruction> {
        let padded;
        let (words, found) = match self.code.first_chunk() {
            Some(words) => (words, self.quickly(words)),
            None if self.code.is_empty() => return None,
            None => {
                padded = with_zeros(self.code);
                (&padded, None)
            }
        };
        let (found, vgpr_msb) = match found {
            Some(found) => (found, 0),
            None => self.clone().carefully(words),
        };
        let instruction = self.instruction(*words, found);
        self.code = &self.code[instruction.length()..];
        self.address = instruction.next_address();
        self.vgpr_msb = vgpr_msb;
        Some(instruction)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.code.len().div_ceil(MAX_BYTES), Some(self.code.len().div_ceil(WORD_BYTES.into())))
    }
}

impl FusedIterator for Decoder<'_> {}

#[cold]
fn with_zeros(last_bytes: &[u8]) -> Words {
    let mut words = [0; MAX_BYTES];
    words[..last_bytes.len()].copy_from_slice(last_bytes);
    words
}

fn vgpr_msb_after(instruction: &Instruction) -> u8 {
    if instruction.first.form().sets_vgpr_msb {
        return instruction.words[0];
    }
    if instruction.vgpr_msb == 0 || instruction.flow().ends_a_path() {
        0
    } else {
        instruction.vgpr_msb
    }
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
