//! Positions in an instruction, counted through all its words.

use super::rows::{Result, Word, number, split};

/// The most runs of bits that a `Field` has.
const MAX_PARTS: usize = 3;
const NO_PART: &str = "Part::NONE";

/// A field's positions, the least significant first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bits(pub Vec<u32>);

impl Bits {
    /// Reads `14,60:59`, whose first part is the most significant.
    pub fn parse(text: &str) -> Result<Self> {
        let mut positions = Vec::new();
        for part in text.rsplit(',') {
            let (high, low) = part.split_once(':').unwrap_or((part, part));
            positions.extend(number::<u32>(low)?..=number(high)?);
        }
        Ok(Self(positions))
    }

    /// Those of the bits that are in the first 16 bytes. Only lists of addresses go further.
    pub fn mask(&self) -> u128 {
        self.0.iter().filter_map(|&position| 1u128.checked_shl(position)).sum()
    }

    /// The length in bytes of the shortest instruction that has these bits.
    pub fn end(&self) -> u32 {
        self.0.iter().map(|position| position / 32 * 4 + 4).max().unwrap_or(0)
    }

    /// The runs of neighbouring bits within one word.
    pub fn runs(&self) -> impl Iterator<Item = &[u32]> {
        self.0.chunk_by(|&one, &next| next == one + 1 && next % 32 != 0)
    }

    pub fn holding(&self, value: u32) -> Fixed {
        let ones = self.0.iter().enumerate().filter(|(index, _)| value >> index & 1 == 1);
        Fixed { bits: self.mask(), values: ones.map(|(_, position)| 1 << position).sum() }
    }

    /// A `Part`, as source.
    pub fn part(&self) -> Result<String> {
        match self.runs().collect::<Vec<_>>()[..] {
            [] => Ok(NO_PART.into()),
            [run] => Ok(part(run)),
            _ => Err(format!("the bits {:?} must be neighbours", self.0)),
        }
    }

    /// A `Field`, as source.
    pub fn field(&self, is_signed: bool) -> Result<String> {
        let mut parts: Vec<_> = self.runs().map(part).collect();
        if parts.len() > MAX_PARTS {
            return Err(format!("the bits {:?} are in too many parts", self.0));
        }
        parts.resize(MAX_PARTS, NO_PART.into());
        let sign = if is_signed { 1u64 << (self.0.len() - 1) } else { 0 };
        Ok(format!("Field {{ parts: [{}], sign: {sign} }}", parts.join(", ")))
    }
}

fn part(run: &[u32]) -> String {
    format!("Part::new(Word::W{}, {}, {})", run[0] / 32, run[0] % 32, run.len())
}

/// Bits that must have certain values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fixed {
    pub bits: u128,
    pub values: u128,
}

impl Fixed {
    /// Reads `63:48=0 16=1`.
    pub fn parse(text: Word) -> Result<Self> {
        let mut fixed = Self::default();
        for word in text.split_whitespace() {
            let (bits, value) = split(word, '=')?;
            let lowest = Bits::parse(bits)?;
            fixed.bits |= lowest.mask();
            fixed.values |= number::<u128>(value)? << lowest.0[0];
        }
        Ok(fixed)
    }

    /// Both conditions, unless they contradict each other.
    pub fn and(self, other: Self) -> Option<Self> {
        let agree = (self.values ^ other.values) & self.bits & other.bits == 0;
        agree.then_some(Self { bits: self.bits | other.bits, values: self.values | other.values })
    }

    pub fn without(self, bits: u128) -> Self {
        Self { bits: self.bits & !bits, values: self.values & !bits }
    }
}
