//! Sets of vector registers, by halves of 16 bits.

use crate::instruction::{Half, RegisterFile, RegisterRange};

/// VGPRs have their own numbers, and AGPRs follow. Processors with more VGPRs have no AGPRs.
pub(super) const FIRST_AGPR: u16 = 256;
const WORDS: usize = 33;
const REGISTERS_IN_WORD: u16 = 32;
/// The bit of each register's low half.
const LOW_HALVES: u64 = 0x5555_5555_5555_5555;

/// Up to 32 neighbouring registers, or the same half of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Span {
    word: usize,
    /// For that word and the next.
    masks: [u64; 2],
}

impl Span {
    /// `None` for scalar registers.
    #[inline]
    pub fn of(range: RegisterRange) -> Option<Self> {
        let first = match range.file {
            RegisterFile::Vgpr => range.first,
            RegisterFile::Agpr => FIRST_AGPR + range.first,
            RegisterFile::Sgpr | RegisterFile::Ttmp => return None,
        };
        let halves = match range.half {
            Some(Half::Low) => LOW_HALVES,
            Some(Half::High) => !LOW_HALVES,
            None => u64::MAX,
        };
        let count = u16::from(range.count).min(REGISTERS_IN_WORD);
        let bits = ((1 << (2 * count)) - 1) & u128::from(halves);
        let bits = bits << (2 * (first % REGISTERS_IN_WORD));
        let word = usize::from(first / REGISTERS_IN_WORD);
        (word + 1 < WORDS).then_some(Self { word, masks: [bits as u64, (bits >> 64) as u64] })
    }

    pub fn is_empty(self) -> bool {
        self.masks == [0; 2]
    }

    /// Each register that has a half in it.
    pub fn registers(self) -> impl Iterator<Item = u16> {
        registers_in(self.word, self.masks)
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct RegisterSet([u64; WORDS]);

impl Default for RegisterSet {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

impl RegisterSet {
    #[inline]
    pub fn insert(&mut self, span: Span) {
        self.0[span.word] |= span.masks[0];
        self.0[span.word + 1] |= span.masks[1];
    }

    #[inline]
    pub fn remove(&mut self, span: Span) {
        self.0[span.word] &= !span.masks[0];
        self.0[span.word + 1] &= !span.masks[1];
    }

    /// The part of `span` that is in the set.
    #[inline]
    pub fn inside(&self, span: Span) -> Span {
        Span { masks: [0, 1].map(|at| span.masks[at] & self.0[span.word + at]), ..span }
    }

    /// The part of `span` that is not.
    #[inline]
    pub fn outside(&self, span: Span) -> Span {
        Span { masks: [0, 1].map(|at| span.masks[at] & !self.0[span.word + at]), ..span }
    }

    /// Gives whether that added anything.
    pub fn add_all(&mut self, other: &Self) -> bool {
        let mut added = 0;
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            added |= other & !*own;
            *own |= other;
        }
        added != 0
    }

    pub fn keep_only(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own &= other);
    }

    pub fn remove_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own &= !other);
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    /// Each register that has a half in it.
    pub fn registers(&self) -> impl Iterator<Item = u16> {
        registers_in(0, self.0)
    }
}

/// Counts the registers in a set that changes a little at a time.
#[derive(Default)]
pub(super) struct Census {
    counted: RegisterSet,
    /// Of those below [`FIRST_AGPR`], and of the others.
    pub counts: [u16; 2],
}

impl Census {
    pub fn count_all(&mut self, set: &RegisterSet) {
        (0..WORDS).for_each(|word| self.count_word(set, word));
    }

    /// For a set that has changed only in `span`.
    #[inline]
    pub fn count_span(&mut self, set: &RegisterSet, span: Span) {
        self.count_word(set, span.word);
        self.count_word(set, span.word + 1);
    }

    #[inline]
    fn count_word(&mut self, set: &RegisterSet, word: usize) {
        let (old, new) = (self.counted.0[word], set.0[word]);
        if old != new {
            let count =
                &mut self.counts[usize::from(word >= (FIRST_AGPR / REGISTERS_IN_WORD).into())];
            *count += occupied(new).count_ones() as u16;
            *count -= occupied(old).count_ones() as u16;
            self.counted.0[word] = new;
        }
    }
}

fn occupied(word: u64) -> u64 {
    (word | word >> 1) & LOW_HALVES
}

fn registers_in<const N: usize>(first_word: usize, words: [u64; N]) -> impl Iterator<Item = u16> {
    (first_word as u16..).zip(words).flat_map(|(at, word)| {
        let mut bits = occupied(word);
        std::iter::from_fn(move || {
            let lowest = (bits != 0).then(|| bits.trailing_zeros() as u16 / 2)?;
            bits &= bits - 1;
            Some(at * REGISTERS_IN_WORD + lowest)
        })
    })
}
