//! The records that `build/instructions` makes of `data/instructions`.
//!
//! A word's top bits choose a [`Route`] to its opcode, and the opcode a list of [`Candidate`]s.
//! The first of these whose [`Form`] fits the word is the instruction. Every variant of an
//! instruction has a form of its own, whose [`Slot`]s say where the operands are.

use super::{
    Access, AddressSpace, Encoding, Flow, Half, InstructionClass, MatrixOperation, MemoryOperation,
    Modifier, OperandRole, RegisterFile, SpecialRegister,
};
use crate::isa::{ElementType, WaveSize};

include!(concat!(env!("OUT_DIR"), "/instructions.rs"));

/// The most bytes that an instruction takes.
pub const MAX_BYTES: usize = 20;

/// An instruction's bytes, and whatever follows them: five little-endian words.
pub type Words = [u8; MAX_BYTES];

/// An index into [`Words`] that needs no bounds check.
#[derive(Clone, Copy)]
pub enum Word {
    W0,
    W1,
    W2,
    W3,
    W4,
}

/// Neighbouring bits of one word.
#[derive(Clone, Copy)]
pub struct Part {
    word: Word,
    rotation: u8,
    width: u8,
    /// The bits, where they are in the word.
    mask: u32,
}

impl Part {
    /// No bits, so always 0.
    const NONE: Self = Self::new(Word::W0, 0, 0);

    const fn new(word: Word, shift: u8, width: u8) -> Self {
        Self { word, rotation: shift, width, mask: (((1u64 << width) - 1) << shift) as u32 }
    }

    /// With its value multiplied by a power of two.
    const fn times(self, scale: u32) -> Self {
        Self { rotation: (self.rotation + 32 - scale.ilog2() as u8) % 32, ..self }
    }

    #[inline]
    pub fn get(&self, words: &Words) -> u32 {
        (word(words, self.word as usize) & self.mask).rotate_right(self.rotation.into())
    }

    #[inline]
    pub fn is_set(&self, words: &Words) -> bool {
        word(words, self.word as usize) & self.mask != 0
    }
}

/// The word with this index, or 0 beyond the last.
#[inline]
pub fn word(words: &Words, index: usize) -> u32 {
    words.as_chunks().0.get(index).map_or(0, |&bytes| u32::from_le_bytes(bytes))
}

/// A number whose bits may lie apart, the least significant first.
#[derive(Clone, Copy)]
pub struct Field {
    parts: [Part; 3],
    /// The sign bit, or 0.
    sign: i64,
}

impl Field {
    #[inline]
    pub fn get(&self, words: &Words) -> i64 {
        let [low, middle, high] = &self.parts;
        let mut value = i64::from(low.get(words));
        if middle.width != 0 {
            let upper = i64::from(middle.get(words)) | i64::from(high.get(words)) << middle.width;
            value |= upper << low.width;
        }
        (value ^ self.sign).wrapping_sub(self.sign)
    }

    /// The value with all bits set.
    pub fn largest(&self) -> i64 {
        (1 << self.parts.iter().map(|part| part.width).sum::<u8>()) - 1
    }

    /// The field's bits in the first word.
    pub fn bits(&self) -> u32 {
        self.parts.iter().fold(0, |bits, part| bits | part.mask)
    }
}

/// The start and the length of a run in one of the tables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Span(u16, u16);

impl Span {
    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        usize::from(self.0)..usize::from(self.0) + usize::from(self.1)
    }
}

/// The start and the length of a text.
#[derive(Clone, Copy)]
pub struct Text(u32, u16);

impl Text {
    #[inline]
    pub fn as_str(self) -> &'static str {
        &TEXTS[self.0 as usize..][..self.len()]
    }

    #[inline]
    pub fn len(self) -> usize {
        self.1.into()
    }

    /// A name and the bytes after it, to be copied at once.
    #[inline]
    pub fn padded(self) -> &'static [u8; NAME_BYTES] {
        TEXTS.as_bytes()[self.0 as usize..].first_chunk().expect("the texts end in padding")
    }
}

/// A short text, with its length in the last byte.
pub type Piece = [u8; 16];

pub struct SetRecord {
    pub name: Text,
    /// The name of one of its processors.
    pub processor: Text,
    /// The wave sizes in which it reads code for 32 and for 64 lanes.
    wave_sizes: [WaveSize; 2],
    /// For the same two.
    routes: [RouteMaps; 2],
    names: [Span; NAME_TABLES],
    scalars: u8,
    pub packs_d16: bool,
    pub needs_even_vgprs: bool,
    pub has_scalars_with_dpp: bool,
    /// Where a range of VGPRs must end.
    pub vgprs: u16,
}

/// The indexes of maps in `ROUTES`.
struct RouteMaps {
    first: u8,
    /// For the second half of a dual instruction.
    second: u8,
}

/// A route for each value of a word's top bits.
pub type RouteMap = [[u8; 8]; 1 << Route::TOP_BITS];

impl SetRecord {
    /// The nearest wave size that the set has.
    pub fn wave_size(&self, wanted: WaveSize) -> WaveSize {
        self.wave_sizes[usize::from(wanted == WaveSize::Wave64)]
    }

    /// Whether a form's operands and modifiers mean the same on both sets.
    #[inline]
    pub fn reads_forms_as(&self, other: &Self) -> bool {
        let traits = |set: &Self| (set.scalars, set.packs_d16, set.needs_even_vgprs, set.vgprs);
        traits(self) == traits(other) && self.names == other.names
    }

    /// The map for an instruction, and that for the second half of a dual one.
    #[inline]
    pub fn routes(&self, wave_size: WaveSize) -> [&'static RouteMap; 2] {
        let RouteMaps { first, second } = self.routes[usize::from(wave_size == WaveSize::Wave64)];
        [first, second].map(|index| &ROUTES.as_chunks().0[usize::from(index)])
    }

    #[inline]
    pub fn concerns(&self) -> &'static Concerns {
        &CONCERNS.as_chunks().0[usize::from(self.scalars)]
    }

    #[inline]
    pub fn scalar(&self, code: u8) -> Scalar {
        SCALARS[usize::from(self.scalars)][usize::from(code)]
    }

    #[inline]
    pub fn name(&self, table: NameTable, value: i64) -> Option<Text> {
        let names = &NAMES[self.names[table as usize].range()];
        names.get(usize::try_from(value).ok()?).copied().filter(|name| name.len() > 0)
    }
}

/// From the words of one encoding to their forms.
pub struct Route {
    /// The first candidate, and where they all start in `CANDIDATES`.
    entry: &'static [u8; 6],
    /// The length of the encoding's plain instructions.
    pub length: u8,
}

impl Route {
    const TOP_BITS: u32 = 9;

    #[inline]
    pub fn of(map: &RouteMap, words: &Words) -> Self {
        let word = word(words, 0);
        let [a, b, c, d, e, f, shift, length] =
            map[(word >> (u32::BITS - Self::TOP_BITS)) as usize];
        let (block, mask) = (u32::from_le_bytes([a, b, c, d]), u16::from_le_bytes([e, f]));
        let opcode = word.wrapping_shr(shift.into()) & u32::from(mask);
        Self { entry: &DISPATCH[(block + opcode) as usize], length }
    }

    /// The first candidate whose fixed bits the words have.
    #[inline]
    pub fn first_fitting(&self, words: &Words) -> Candidate {
        let first = Candidate(u32::from_le_bytes(*self.entry.first_chunk().expect("4 bytes")));
        if first.form().fits(words) {
            return first;
        }
        self.candidates().skip(1).find(|each| each.form().fits(words)).unwrap_or(Candidate::DATA)
    }

    /// What the words can be, to be tried in turn. Any words fit the last of them, which is data.
    #[inline]
    pub fn candidates(&self) -> impl Iterator<Item = Candidate> + use<> {
        let start = u16::from_le_bytes(*self.entry.last_chunk().expect("2 bytes"));
        CANDIDATES[usize::from(start)..].iter().map(|&bytes| Candidate(u32::from_le_bytes(bytes)))
    }
}

/// An opcode in one of its forms: their indexes, in the low and the high half.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Candidate(u32);

impl Candidate {
    /// No instruction.
    pub const DATA: Self = Self(0);

    #[inline]
    pub fn opcode(self) -> u16 {
        self.0 as u16
    }

    #[inline]
    pub fn form(self) -> &'static Form {
        &FORMS[(self.0 >> 16) as usize]
    }
}

/// Why the decoder must leave its quick path: these bits, or none.
pub type Concern = u8;
/// A source is a literal.
pub const LITERAL: Concern = 1;
/// An operand may be invalid.
pub const DOUBTFUL: Concern = 2;
/// An operand is invalid.
pub const INVALID: Concern = 4;
/// The form is longer than its encoding, or half of a dual instruction, or changes the decoder.
const NOT_PLAIN: Concern = 8;

/// A set's concern for each entry of `PIECES`.
pub type Concerns = [[Concern; 1]; CONCERN_ENTRIES];

/// A form's fields that have values of concern.
struct Checks {
    /// In its first 8 bytes.
    early: [Check; 3],
    /// In its bytes 4 to 11.
    late: Check,
}

impl Checks {
    const NONE: Self = Self { early: [Check::NONE; 3], late: Check::NONE };
}

struct Check {
    rotation: u8,
    mask: u32,
    /// The entry of the field's value 0.
    start: u32,
}

impl Check {
    const NONE: Self = Self { rotation: 0, mask: 0, start: 0 };

    #[inline]
    fn concern(&self, window: u64, concerns: &Concerns) -> Concern {
        let value = window.rotate_right(self.rotation.into()) as u32 & self.mask;
        concerns[(self.start + value) as usize % CONCERN_ENTRIES][0]
    }
}

pub struct Form {
    fixed_bits: u128,
    fixed_values: u128,
    checks: Checks,
    concern: Concern,
    /// With a constant that always follows it, but without a literal that a source asks for.
    pub length: u8,
    pub literal_word: u8,
    /// The size of the widest literal that it can have.
    pub literal_bytes: u8,
    /// Words with its fixed bits are of no later form, even if they are invalid in this one.
    pub is_conclusive: bool,
    pub sets_vgpr_msb: bool,
    /// Such as `_e32` or `_dpp`.
    pub suffix: Piece,
    slots: Span,
    /// The bits of its operands' neg, abs and sext.
    pub flag_bits: u128,
    /// The bits of its slots' `alternate`.
    pub alternate_bits: u128,
    /// Its operands are no plain list, as those of an image instruction or an export.
    pub is_irregular: bool,
    /// One of its slots may be.
    pub may_be_partial: bool,
    modifiers: Span,
    /// Unless `always_has_modifiers`, no modifier prints while these bits are zero.
    pub modifier_bits: u128,
    pub always_has_modifiers: bool,
    /// LLVM prints one more space before its modifiers.
    pub spaces_modifiers: bool,
    implicit: Span,
}

impl Form {
    const DATA: Self = Self {
        fixed_bits: 0,
        fixed_values: 0,
        checks: Checks::NONE,
        concern: INVALID,
        length: 4,
        literal_word: 0,
        literal_bytes: 0,
        is_conclusive: true,
        sets_vgpr_msb: false,
        suffix: [0; 16],
        slots: Span(0, 0),
        flag_bits: 0,
        alternate_bits: 0,
        is_irregular: false,
        may_be_partial: false,
        modifiers: Span(0, 0),
        modifier_bits: 0,
        always_has_modifiers: false,
        spaces_modifiers: false,
        implicit: Span(0, 0),
    };

    #[inline]
    pub fn fits(&self, words: &Words) -> bool {
        first_bits(words) & self.fixed_bits == self.fixed_values
    }

    #[inline]
    pub fn concern(&self, words: &Words, concerns: &Concerns) -> Concern {
        let window =
            |start: usize| u64::from_le_bytes(*words[start..].first_chunk().expect("8 bytes"));
        let Checks { early, late } = &self.checks;
        let concern = self.concern | late.concern(window(4), concerns);
        early.iter().fold(concern, |all, check| all | check.concern(window(0), concerns))
    }

    #[inline]
    pub fn slots(&self) -> Slots {
        Slots(SLOT_LISTS[self.slots.range()].iter())
    }

    #[inline]
    pub fn modifiers(&self) -> &'static [ModifierRecord] {
        &MODIFIERS[self.modifiers.range()]
    }

    #[inline]
    pub fn implicit(&self) -> &'static [(SpecialRegister, Access)] {
        &IMPLICIT[self.implicit.range()]
    }
}

/// The first four words, in which all fixed bits, flags and modifiers lie.
#[inline]
pub fn first_bits(words: &Words) -> u128 {
    u128::from_le_bytes(*words.first_chunk().expect("there are more words than four"))
}

#[derive(Clone)]
pub struct Slots(std::slice::Iter<'static, u16>);

impl Iterator for Slots {
    type Item = &'static Slot;

    #[inline]
    fn next(&mut self) -> Option<&'static Slot> {
        self.0.next().map(|&index| &SLOTS[usize::from(index)])
    }
}

/// One operand of a form.
pub struct Slot {
    pub kind: SlotKind,
    pub role: OperandRole,
    pub access: Access,
    /// It is written, and some values of the form's modifiers make that a partial write.
    pub may_be_partial: bool,
    field: Part,
    /// The code of the field's value 0.
    base: u32,
    pub coding: Coding,
    /// Where `PIECES` and `CONCERNS` have the field's values, without and with `alternate`.
    pages: [u16; 2],
    /// Makes a vector register an AGPR, or its high half.
    pub alternate: Part,
    pub neg: Part,
    pub abs: Part,
    pub sext: Part,
    /// Where `s_set_vgpr_msb` has the two bits that extend it.
    pub msb_shift: u8,
}

impl Slot {
    #[inline]
    pub fn code(&self, words: &Words) -> u32 {
        self.field.get(words) + self.base
    }

    #[inline]
    pub fn concern(&self, words: &Words, concerns: &Concerns) -> Concern {
        concerns[usize::from(self.pages[0]) + self.field.get(words) as usize][0]
    }

    /// The operand's text after a comma and a space, or an empty one where it has to be worked out.
    #[inline]
    pub fn piece(&self, words: &Words) -> &'static Piece {
        let page = self.pages[usize::from(self.alternate.is_set(words))];
        &PIECES[usize::from(page) + self.field.get(words) as usize]
    }
}

pub enum SlotKind {
    /// A register or a constant.
    Coded,
    Immediate {
        field: Field,
        syntax: Syntax,
        /// It takes words of its own.
        is_literal: bool,
    },
    Off,
    /// As many registers as `dmask` and other modifiers ask for.
    ImageData {
        gathers: bool,
    },
    /// One field of an address. The last takes all the registers that the others leave.
    ImageAddress {
        index: u8,
        is_last: bool,
        /// The registers of the whole address, for each `dim` without and with `a16`.
        registers: [u8; 16],
    },
}

/// How a code becomes an operand. Below 256 it is a [`Scalar`], and from there a vector register.
pub struct Coding {
    /// How many registers it is.
    pub count: u8,
    /// The bits of a code that are a vector register's number.
    pub vector_mask: u8,
    /// What a vector register is, without and with the slot's `alternate`.
    pub vectors: [(RegisterFile, Option<Half>); 2],
    /// `None` if it cannot be a constant.
    pub number_type: Option<NumberType>,
}

impl Coding {
    /// For a slot that is no register.
    const NONE: Self = Self {
        count: 0,
        vector_mask: 0,
        vectors: [(RegisterFile::Vgpr, None); 2],
        number_type: None,
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NumberType {
    B16,
    F16,
    Bf16,
    B32,
    F32,
    B64,
    F64,
    PackedB16,
    PackedF16,
    /// For an instruction that misreads inline constants.
    PackedF16Literal,
    /// For one that puts an inline constant in both halves.
    PackedF16Twice,
    PackedBf16,
    PackedB32,
    PackedF32,
}

#[derive(Clone, Copy)]
pub enum Scalar {
    Invalid,
    Sgpr,
    Ttmp(u8),
    /// As an operand of 32 bits, and as one of 64 if it can be that.
    Special(SpecialRegister, Option<SpecialRegister>),
    Integer(i8),
    Float(u8),
    Literal,
    Literal64,
}

/// How an immediate prints.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Hex,
    /// As an inline constant if one has this value, and otherwise in hex.
    Small,
    /// In decimal, and not at all if 0.
    Nonzero,
    /// Signed, but printed as 16 bits in hex.
    Extended,
    Double,
    Branch,
    Waitcnt,
    Depctr,
    Delay,
    Hwreg,
    Sendmsg,
    Version,
    GprIdx,
    Attribute,
    Parameter,
    Target,
}

pub struct ModifierRecord {
    pub name: Modifier,
    pub field: Field,
    value_mask: i32,
    pub style: Style,
    /// The value at which it does not print.
    pub hidden_at: Option<i32>,
    /// What prints before the value.
    pub label: Text,
}

impl ModifierRecord {
    #[inline]
    pub fn value(&self, words: &Words) -> i32 {
        self.field.get(words) as i32 & self.value_mask
    }
}

/// How a modifier's value prints.
#[derive(Clone, Copy)]
pub enum Style {
    Flag,
    Decimal,
    Hex,
    /// In decimal up to 10, and then in hex.
    TruthTable,
    Name(NameTable),
    /// Some of the value's bits, one by one.
    List {
        bits: [u8; 4],
        len: u8,
    },
    /// A name that also depends on the scope.
    Hint(NameTable),
    Dpp,
    Lanes,
    Swizzle,
    Format,
    SplitFormat,
    /// A part of an immediate, which prints it.
    Part,
}

pub struct OpcodeRecord {
    pub mnemonic: Text,
    pub stem_len: u8,
    pub encoding: Encoding,
    pub operands: Text,
    pub modifiers: Text,
    behaviour: u8,
    matrix: Option<u8>,
    /// One bit for each set that has it.
    pub sets: u32,
}

impl OpcodeRecord {
    #[inline]
    pub fn behaviour(&self) -> &'static Behaviour {
        &BEHAVIOURS[usize::from(self.behaviour)]
    }

    pub fn matrix(&self) -> Option<&'static MatrixRecord> {
        self.matrix.map(|index| &MATRICES[usize::from(index)])
    }
}

pub struct Behaviour {
    pub class: InstructionClass,
    pub flow: Flow,
    pub hides_registers: bool,
    pub uses_fp8: bool,
    pub memory: Option<MemoryRecord>,
}

pub struct MemoryRecord {
    pub space: AddressSpace,
    pub operation: MemoryOperation,
    pub bytes: Option<u8>,
    /// If it has two addresses: the unit of their offsets, in elements.
    pub stride: Option<u8>,
    /// The unit of its offset, in bytes.
    pub unit: u8,
    pub bypasses_registers: bool,
}

pub struct MatrixRecord {
    pub operation: MatrixOperation,
    /// When both inputs are FP6 or FP4.
    pub narrow_cycles: Option<u32>,
}

/// A mnemonic, or another spelling of one.
pub struct Spelling {
    pub name: Text,
    meanings: Span,
}

/// The opcodes that a spelling stands for on some sets.
pub struct Meaning {
    pub opcodes: Span,
    pub sets: u32,
    /// False where the spelling is only a former name, which the assembler does not take for them.
    pub can_be_written: bool,
}

impl Spelling {
    pub fn find(name: &str) -> Option<&'static Self> {
        let hashes = phf_shared::hash(name, &SPELLING_KEY);
        let index = phf_shared::get_index(&hashes, &SPELLING_DISPLACEMENTS, SPELLINGS.len());
        Some(&SPELLINGS[index as usize]).filter(|spelling| spelling.name.as_str() == name)
    }

    pub fn meanings(&self) -> &'static [Meaning] {
        &MEANINGS[self.meanings.range()]
    }
}
