//! The instructions that a processor has.

use std::fmt;

use wildmatch::WildMatch;

use super::table::{Meaning, SETS, SPELLINGS, SetRecord, Spelling};
use super::{Encoding, Opcode};
use crate::isa::{self, Capability, Processor};

/// The instructions of one or more processors.
///
/// Two processors whose sets are equal give all code the same meaning.
///
/// ```
/// use isa_info::instruction::InstructionSet;
///
/// let set = |name| InstructionSet::of(isa_info::processor(name).unwrap());
/// assert_eq!(set("gfx1030"), set("gfx1032"));
/// assert_ne!(set("gfx942"), set("gfx950"));
/// assert_eq!(set("gfx1310"), None);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct InstructionSet(u8);

impl InstructionSet {
    /// `None` for a processor that LLVM 22 does not know, whose instructions are unknown.
    pub fn of(processor: &Processor) -> Option<Self> {
        processor.instruction_set.map(Self)
    }

    /// Every set, oldest first.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..SETS.len() as u8).map(Self)
    }

    /// The processors that have exactly these instructions.
    pub fn processors(self) -> impl Iterator<Item = &'static Processor> {
        isa::processors().iter().filter(move |processor| Self::of(processor) == Some(self))
    }

    /// Its opcodes, in the order of their mnemonics.
    pub fn opcodes(self) -> impl Iterator<Item = Opcode> {
        Opcode::all().filter(move |&opcode| self.contains(opcode))
    }

    /// Whether `opcode` is one of this set's. To ask about another set's instruction by its name,
    /// use [`find`](Self::find).
    pub fn contains(self, opcode: Opcode) -> bool {
        self.is_among(opcode.record().sets)
    }

    /// The opcodes with a mnemonic, in any letter case, in the order of their mnemonics.
    ///
    /// An old spelling that the assembler still takes finds the instruction under its present name.
    /// `*` and `?` are wildcards. A suffix such as `_e64` narrows the search to its encodings.
    ///
    /// ```
    /// # let gfx1100 = isa_info::processor("gfx1100").unwrap();
    /// let set = isa_info::instruction::InstructionSet::of(gfx1100).unwrap();
    /// let found = |name| set.find(name).iter().map(|o| o.full_mnemonic()).collect::<Vec<_>>();
    /// assert_eq!(found("v_add_f32"), ["v_add_f32_e32", "v_add_f32_e64"]);
    /// assert_eq!(found("GLOBAL_LOAD_DWORD"), ["global_load_b32"]);
    /// assert_eq!(found("v_wmma_i32_*"), ["v_wmma_i32_16x16x16_iu4", "v_wmma_i32_16x16x16_iu8"]);
    /// ```
    pub fn find(self, pattern: &str) -> Vec<Opcode> {
        Self::find_in(&[self], pattern)
    }

    /// What [`find`](Self::find) gives for any of `sets`.
    pub(crate) fn find_in(sets: &[Self], pattern: &str) -> Vec<Opcode> {
        let pattern = pattern.trim().to_ascii_lowercase();
        let (pattern, encodings) = without_suffix(&pattern);
        let mut found = Vec::new();
        let mut add = |spelling: &Spelling| {
            for meaning in spelling.meanings().iter().filter(|meaning| meaning.can_be_written) {
                found.extend(sets.iter().flat_map(|set| set.opcodes_of(meaning)));
            }
        };
        if pattern.contains(['*', '?']) {
            let glob = WildMatch::new(pattern);
            SPELLINGS.iter().filter(|spelling| glob.matches(spelling.name.as_str())).for_each(add);
        } else if let Some(spelling) = Spelling::find(pattern) {
            add(spelling);
        }
        found.retain(|opcode| encodings.is_none_or(|only| only.contains(&opcode.encoding())));
        found.sort();
        found.dedup();
        found
    }

    /// The number format of FP8 and BF8, which all its processors share.
    pub(super) fn fp8_format(self) -> Option<Capability> {
        isa::by_name(self.record().processor.as_str())?.fp8_format()
    }

    /// Whether `opcode` is what this set has in place of an instruction called `mnemonic`.
    pub(super) fn has_as(self, mnemonic: &str, opcode: Opcode) -> bool {
        let meanings = Spelling::find(mnemonic).map_or(&[][..], Spelling::meanings);
        meanings.iter().any(|meaning| self.opcodes_of(meaning).any(|meant| meant == opcode))
    }

    pub(super) fn opcodes_of(self, meaning: &Meaning) -> impl Iterator<Item = Opcode> + use<> {
        let indexes = if self.is_among(meaning.sets) { meaning.opcodes.range() } else { 0..0 };
        indexes.map(|index| Opcode::new(index as u16)).filter(move |&opcode| self.contains(opcode))
    }

    pub(super) fn is_among(self, sets: u32) -> bool {
        sets >> self.0 & 1 == 1
    }

    /// How many places the closest of `sets` is away, in the order of their age.
    pub(super) fn distance_to(self, sets: u32) -> u8 {
        let others = Self::all().filter(|other| other.is_among(sets));
        others.map(|other| other.0.abs_diff(self.0)).min().unwrap_or(u8::MAX)
    }

    /// Whether one of `sets` is older.
    pub(super) fn is_after_any_of(self, sets: u32) -> bool {
        sets.trailing_zeros() < self.0.into()
    }

    #[inline]
    pub(super) fn record(self) -> &'static SetRecord {
        &SETS[usize::from(self.0)]
    }
}

/// A mnemonic as a listing has it, without its suffix, and the encodings that the suffix allows.
fn without_suffix(mnemonic: &str) -> (&str, Option<&'static [Encoding]>) {
    use Encoding::{Vintrp, Vop1, Vop2, Vop3, Vop3p, Vopc};
    const SUFFIXES: [(&str, &[Encoding]); 5] = [
        ("_e64_dpp", &[Vop3, Vop3p]),
        ("_e64", &[Vop3, Vop3p]),
        ("_e32", &[Vop1, Vop2, Vopc, Vintrp]),
        ("_dpp", &[Vop1, Vop2, Vopc]),
        ("_sdwa", &[Vop1, Vop2, Vopc]),
    ];
    for (suffix, encodings) in SUFFIXES {
        if let Some(stem) = mnemonic.strip_suffix(suffix) {
            return (stem, Some(encodings));
        }
    }
    (mnemonic, None)
}

impl fmt::Debug for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "InstructionSet({})", self.record().name.as_str())
    }
}
