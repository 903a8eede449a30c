//! One decoded instruction. Other modules add the questions that take some work to answer.

use std::fmt;

use super::table::{Candidate, Words};
use super::{InstructionClass, InstructionSet, Opcode};
use crate::isa::WaveSize;

/// One instruction, or one word of data where the code is invalid.
///
/// It is a small plain value that holds its own words, and works each answer out when asked.
#[derive(Clone, Copy)]
pub struct Instruction {
    pub(super) words: Words,
    pub(super) address: u64,
    pub(super) first: Candidate,
    /// The second half of a dual instruction, and otherwise data.
    pub(super) second: Candidate,
    pub(super) length: u8,
    pub(super) set: InstructionSet,
    pub(super) wave_size: WaveSize,
    pub(super) vgpr_msb: u8,
}

impl Instruction {
    /// Where it starts.
    #[inline]
    pub fn address(&self) -> u64 {
        self.address
    }

    /// Its size in bytes, with any literal.
    #[inline]
    pub fn length(&self) -> usize {
        self.length.into()
    }

    /// The address that follows it.
    #[inline]
    pub fn next_address(&self) -> u64 {
        self.address.wrapping_add(self.length.into())
    }

    /// Its machine code.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.words[..self.length()]
    }

    /// `None` for data. Of a dual instruction, that of the first half.
    #[inline]
    pub fn opcode(&self) -> Option<Opcode> {
        opcode_of(self.first)
    }

    /// None for data, two for a dual instruction, and otherwise one.
    #[inline]
    pub fn opcodes(&self) -> impl Iterator<Item = Opcode> + use<> {
        let (mut next, mut later) = (self.first, self.second);
        std::iter::from_fn(move || {
            let opcode = opcode_of(next);
            (next, later) = (later, Candidate::DATA);
            opcode
        })
    }

    /// The class of its opcode; `None` for data.
    #[inline]
    pub fn class(&self) -> Option<InstructionClass> {
        self.opcode().map(Opcode::class)
    }

    /// The two operations of a dual instruction (`v_dual_*`), each with its own opcode and operands.
    ///
    /// Both read their sources before either writes its result.
    #[inline]
    pub fn halves(&self) -> Option<[Self; 2]> {
        let half = |first| Self { first, second: Candidate::DATA, ..*self };
        (self.second != Candidate::DATA).then(|| [half(self.first), half(self.second)])
    }

    /// The set that it was decoded for.
    pub fn set(&self) -> InstructionSet {
        self.set
    }

    /// The wave size that it was decoded for.
    pub fn wave_size(&self) -> WaveSize {
        self.wave_size
    }

    /// The [top bits of VGPR numbers](super::Decoder::vgpr_msb) that it was decoded under. Its
    /// operands include them.
    pub fn vgpr_msb(&self) -> u8 {
        self.vgpr_msb
    }
}

#[inline]
fn opcode_of(candidate: Candidate) -> Option<Opcode> {
    (candidate != Candidate::DATA).then_some(Opcode::new(candidate.opcode()))
}

impl fmt::Debug for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Instruction({:#x}: {self})", self.address)
    }
}
