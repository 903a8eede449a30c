//! The bits that inline constants have in each type of operand.

use super::table::NumberType;

/// The integers that need no literal.
const INLINE_INTEGERS: std::ops::RangeInclusive<i64> = -16..=64;

/// ±0.5, ±1, ±2, ±4 and 1/2π.
type Floats = [u64; 9];

const HALVES: Floats = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
const HALVES_TWICE: Floats = {
    let (mut floats, mut index) = (HALVES, 0);
    while index < floats.len() {
        floats[index] |= floats[index] << 16;
        index += 1;
    }
    floats
};
const BFLOATS: Floats = [0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22];
const SINGLES: Floats = [
    0x3f00_0000,
    0xbf00_0000,
    0x3f80_0000,
    0xbf80_0000,
    0x4000_0000,
    0xc000_0000,
    0x4080_0000,
    0xc080_0000,
    0x3e22_f983,
];
const DOUBLES: Floats = [
    0x3fe0 << 48,
    0xbfe0 << 48,
    0x3ff0 << 48,
    0xbff0 << 48,
    0x4000 << 48,
    0xc000 << 48,
    0x4010 << 48,
    0xc010 << 48,
    0x3fc4_5f30_6dc9_c882,
];

pub enum Inline {
    Integer(i64),
    /// An index into [`NumberType::floats`].
    Float(usize),
}

impl NumberType {
    /// The bits of the inline floats in an operand of this type.
    #[inline]
    pub fn floats(self) -> &'static Floats {
        match self {
            Self::F16 | Self::PackedF16 | Self::PackedF16Literal => &HALVES,
            Self::PackedF16Twice => &HALVES_TWICE,
            Self::Bf16 | Self::PackedBf16 => &BFLOATS,
            Self::B64 | Self::F64 => &DOUBLES,
            Self::B16 | Self::B32 | Self::F32 => &SINGLES,
            Self::PackedB16 | Self::PackedB32 | Self::PackedF32 => &SINGLES,
        }
    }

    /// The inline constant that has these bits in an operand of this type.
    #[inline]
    pub fn inline(self, bits: u64) -> Option<Inline> {
        let (integer, bits) = match self {
            Self::F16 | Self::Bf16 => (i64::from(bits as i16), bits & 0xffff),
            Self::B64 | Self::F64 => (bits.cast_signed(), bits),
            Self::PackedF16Twice if bits >> 16 == bits & 0xffff => (i64::from(bits as i16), bits),
            _ => (i64::from(bits as i32), bits),
        };
        if INLINE_INTEGERS.contains(&integer) {
            return Some(Inline::Integer(integer));
        }
        self.floats().iter().position(|&float| float == bits).map(Inline::Float)
    }
}
