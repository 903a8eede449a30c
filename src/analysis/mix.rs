//! How many instructions of each kind some code has.

use std::ops::AddAssign;

use serde::Serialize;

/// The number of instructions of each kind. They add up to all instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Mix {
    /// MFMA, WMMA and their sparse kinds.
    pub matrix: u32,
    /// Other arithmetic and moves in each lane.
    pub vector: u32,
    /// Arithmetic and loads, once for the wave.
    pub scalar: u32,
    /// Those that go through LDS.
    pub lds: u32,
    /// Loads from global memory, by the bytes of a lane.
    pub loads: Widths,
    /// Stores to it.
    pub stores: Widths,
    /// Atomics on it.
    pub atomics: u32,
    /// Loads and stores of scratch memory.
    pub scratch: u32,
    /// Branches, waits, barriers and the rest.
    pub other: u32,
}

/// The number of accesses of each width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Widths {
    /// Of 1 byte.
    pub b1: u32,
    /// Of 2 bytes.
    pub b2: u32,
    /// Of 4 bytes.
    pub b4: u32,
    /// Of 8 bytes.
    pub b8: u32,
    /// Of 12 bytes.
    pub b12: u32,
    /// Of 16 bytes.
    pub b16: u32,
    /// Of a width that a format or a descriptor decides.
    pub other: u32,
}

impl Widths {
    /// Each width in bytes that occurs, with its count, the narrowest first.
    pub fn by_bytes(&self) -> impl DoubleEndedIterator<Item = (u32, u32)> + use<> {
        let Self { b1, b2, b4, b8, b12, b16, .. } = *self;
        let all = [(1, b1), (2, b2), (4, b4), (8, b8), (12, b12), (16, b16)];
        all.into_iter().filter(|&(_, count)| count > 0)
    }

    /// The number of all accesses.
    pub fn total(&self) -> u32 {
        self.b1 + self.b2 + self.b4 + self.b8 + self.b12 + self.b16 + self.other
    }

    pub(super) fn count(&mut self, bytes: Option<u32>) {
        *match bytes {
            Some(1) => &mut self.b1,
            Some(2) => &mut self.b2,
            Some(4) => &mut self.b4,
            Some(8) => &mut self.b8,
            Some(12) => &mut self.b12,
            Some(16) => &mut self.b16,
            Some(_) | None => &mut self.other,
        } += 1;
    }
}

impl AddAssign for Widths {
    fn add_assign(&mut self, more: Self) {
        self.b1 += more.b1;
        self.b2 += more.b2;
        self.b4 += more.b4;
        self.b8 += more.b8;
        self.b12 += more.b12;
        self.b16 += more.b16;
        self.other += more.other;
    }
}

impl AddAssign for Mix {
    fn add_assign(&mut self, more: Self) {
        self.matrix += more.matrix;
        self.vector += more.vector;
        self.scalar += more.scalar;
        self.lds += more.lds;
        self.loads += more.loads;
        self.stores += more.stores;
        self.atomics += more.atomics;
        self.scratch += more.scratch;
        self.other += more.other;
    }
}
