//! The decoder's careful path, for all but plain instructions with ordinary operands.

use super::operand::{FIRST_VECTOR, VECTOR_REGISTERS};
use super::table::{
    Candidate, Concerns, DOUBTFUL, INVALID, LITERAL, Route, RouteMap, Scalar, Slot, SlotKind,
};
use super::{
    Encoding, Instruction, Opcode, OperandValue, Register, RegisterFile, RegisterRange,
    SpecialRegister,
};

const WORD_BYTES: u8 = 4;
const SGPRS: u16 = 106;
const TTMPS: u16 = 16;

impl Instruction {
    /// Works out which instruction the words are, given that `available` bytes of them are code.
    pub(super) fn identify(&mut self, available: usize) {
        let data = (Candidate::DATA, Candidate::DATA, available.min(WORD_BYTES.into()) as u8);
        (self.first, self.second, self.length) = self.valid_halves(available).unwrap_or(data);
    }

    /// With the length of both. The second is data unless the instruction is a dual one.
    #[inline]
    fn valid_halves(&mut self, available: usize) -> Option<(Candidate, Candidate, u8)> {
        let [routes, second_routes] = self.set.record().routes(self.wave_size);
        let (first, length) = self.first_valid(routes, available)?;
        if !matches!(Opcode::new(first.opcode()).encoding(), Encoding::Vopd | Encoding::Vopd3) {
            return Some((first, Candidate::DATA, length));
        }
        let (second, second_length) = self.first_valid(second_routes, available)?;
        Some((first, second, length.max(second_length)))
    }

    /// The first candidate that is not cut off and has only valid operands, and its length.
    #[inline]
    fn first_valid(&mut self, routes: &RouteMap, available: usize) -> Option<(Candidate, u8)> {
        let concerns = self.set.record().concerns();
        for candidate in Route::of(routes, &self.words).candidates() {
            let form = candidate.form();
            if form.fits(&self.words) {
                self.first = candidate;
                let length = match form.concern(&self.words, concerns) {
                    concern if concern & INVALID != 0 => None,
                    concern if concern & (DOUBTFUL | LITERAL) != 0 => self.valid_length(concerns),
                    _ => Some(form.length),
                };
                match length {
                    Some(length) if usize::from(length) <= available => {
                        return Some((candidate, length));
                    }
                    _ if form.is_conclusive => break,
                    _ => {}
                }
            }
        }
        None
    }

    /// The length with any literal, if all the operands are valid.
    fn valid_length(&self, concerns: &Concerns) -> Option<u8> {
        let form = self.first.form();
        let plain_length = form.literal_word * WORD_BYTES;
        let constant_bytes = form.length - plain_length;
        // All the sources that are literals share one, with any constant that is always there.
        let mut shared_bytes = constant_bytes;
        for slot in form.slots() {
            if slot.concern(&self.words, concerns) != 0 || form.is_irregular {
                match (self.literal_bytes(slot), shared_bytes) {
                    _ if !self.is_valid(slot) => return None,
                    (0, _) => {}
                    (bytes, 0) => shared_bytes = bytes,
                    (bytes, shared) if bytes != shared => return None,
                    _ => {}
                }
            }
        }
        (shared_bytes <= form.literal_bytes.max(constant_bytes))
            .then_some(plain_length + shared_bytes)
    }

    /// The size of the literal that a source asks for, or 0.
    #[inline]
    pub(super) fn literal_bytes(&self, slot: &Slot) -> u8 {
        match self.scalar_of(slot) {
            Some(Scalar::Literal) => 4,
            Some(Scalar::Literal64) => 8,
            _ => 0,
        }
    }

    #[inline]
    fn scalar_of(&self, slot: &Slot) -> Option<Scalar> {
        let code = slot.code(&self.words);
        let is_scalar = matches!(slot.kind, SlotKind::Coded) && code < FIRST_VECTOR;
        is_scalar.then(|| self.set.record().scalar(code as u8))
    }

    #[inline]
    fn is_valid(&self, slot: &Slot) -> bool {
        match self.scalar_of(slot) {
            Some(Scalar::Invalid) => false,
            Some(Scalar::Special(_, pair)) => match slot.coding.count {
                1 => true,
                2 => pair.is_some(),
                _ => pair == Some(SpecialRegister::Null),
            },
            Some(Scalar::Integer(_) | Scalar::Float(_) | Scalar::Literal | Scalar::Literal64) => {
                slot.coding.number_type.is_some()
            }
            Some(Scalar::Sgpr | Scalar::Ttmp(_)) | None => match self.value(slot) {
                Some(OperandValue::Register(Register::Range(range))) => self.is_within_file(range),
                _ => true,
            },
        }
    }

    fn is_within_file(&self, range: RegisterRange) -> bool {
        let size = match range.file {
            RegisterFile::Vgpr => self.set.record().vgprs,
            RegisterFile::Agpr => VECTOR_REGISTERS,
            RegisterFile::Sgpr => SGPRS,
            RegisterFile::Ttmp => TTMPS,
        };
        range.numbers().end <= size
    }
}
