//! The records that `build/instructions` makes of `data/instructions`.
//!
//! A word's top bits choose a [`Route`] to its opcode, and the opcode a list of [`Candidate`]s.
//! The first of these whose [`Form`] fits the word is the instruction. Every variant of an
//! instruction has a form of its own, whose [`Slot`]s say where the operands are.

use super::{
    Access, AddressSpace, ElementType, Encoding, Flow, InstructionClass, MatrixOperation,
    MemoryOperation, Modifier, OperandRole, SpecialRegister,
};
use crate::isa::WaveSize;

include!(concat!(env!("OUT_DIR"), "/instructions.rs"));

/// The most words that an instruction takes.
pub const MAX_WORDS: usize = 5;

/// An instruction's words, and whatever follows them.
pub type Words = [u32; MAX_WORDS];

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
    shift: u8,
    width: u8,
    mask: u32,
}

impl Part {
    /// No bits, so always 0.
    const NONE: Self = Self::new(Word::W0, 0, 0);

    const fn new(word: Word, shift: u8, width: u8) -> Self {
        Self { word, shift, width, mask: ((1u64 << width) - 1) as u32 }
    }

    #[inline]
    pub fn get(self, words: &Words) -> u32 {
        words[self.word as usize] >> self.shift & self.mask
    }

    #[inline]
    pub fn is_set(self, words: &Words) -> bool {
        self.get(words) != 0
    }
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
        let [low, middle, high] = self.parts;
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
        self.parts.iter().fold(0, |bits, part| bits | part.mask << part.shift)
    }
}

/// The start and the length of a run in one of the tables.
#[derive(Clone, Copy)]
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
    /// The wave sizes in which it reads code for 32 and for 64 lanes.
    wave_sizes: [WaveSize; 2],
    /// Its maps in `ROUTE_MAPS`, for the same two.
    routes: [u8; 2],
    names: [Span; NAME_TABLES],
    scalars: u8,
    pub packs_d16: bool,
    pub needs_even_vgprs: bool,
    /// Where a range of VGPRs must end.
    pub vgprs: u16,
}

/// The index in `ROUTES` for each value of a word's top bits.
pub type RouteMap = [[u8; 2]; 1 << Route::TOP_BITS];

impl SetRecord {
    /// The nearest wave size that the set has, and the routes for it.
    pub fn routes(&self, wanted: WaveSize) -> (WaveSize, &'static RouteMap) {
        let index = usize::from(wanted == WaveSize::Wave64);
        (self.wave_sizes[index], &ROUTE_MAPS.as_chunks().0[usize::from(self.routes[index])])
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

/// Where an encoding has its opcode.
pub struct Route {
    low: Part,
    high: Part,
    block: u32,
    /// The length of the encoding's plain instructions.
    pub length: u8,
    /// The route to the second half of a dual instruction.
    partner: Option<u16>,
}

impl Route {
    const TOP_BITS: u32 = 9;
    const HIGH_SHIFT: u32 = 8;

    #[inline]
    pub fn of(map: &RouteMap, first_word: u32) -> &'static Self {
        let index = map[(first_word >> (u32::BITS - Self::TOP_BITS)) as usize];
        &ROUTES[usize::from(u16::from_le_bytes(index))]
    }

    pub fn partner(&self) -> Option<&'static Self> {
        self.partner.map(|index| &ROUTES[usize::from(index)])
    }

    /// What the words can be, to be tried in turn. Any words fit the last of them, which is data.
    #[inline]
    pub fn candidates(&self, words: &Words) -> impl Iterator<Item = Candidate> + use<> {
        let opcode = self.low.get(words) + (self.high.get(words) << Self::HIGH_SHIFT);
        let start = u16::from_le_bytes(DISPATCH[(self.block + opcode) as usize]);
        CANDIDATES[usize::from(start)..].iter().map(|&[a, b, c, d]| Candidate {
            opcode: u16::from_le_bytes([a, b]),
            form: u16::from_le_bytes([c, d]),
        })
    }
}

/// An opcode in one of its forms.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Candidate {
    pub opcode: u16,
    form: u16,
}

impl Candidate {
    /// No instruction.
    pub const DATA: Self = Self { opcode: 0, form: 0 };

    #[inline]
    pub fn form(self) -> &'static Form {
        &FORMS[usize::from(self.form)]
    }
}

/// Why the decoder must leave its quick path: these bits, or none.
pub type Concern = u8;
/// A source is a literal.
pub const LITERAL: Concern = 1;
/// A field's value may be invalid, or the form is not a plain one.
pub const UNUSUAL: Concern = 2;

/// A field that has values of concern.
#[derive(Clone, Copy)]
pub struct Check {
    field: Part,
    page: u16,
}

impl Check {
    const NONE: Self = Self { field: Part::NONE, page: 0 };

    #[inline]
    fn concern(self, words: &Words) -> Concern {
        CONCERNS[usize::from(self.page) + self.field.get(words) as usize][0]
    }
}

pub struct Form {
    fixed_bits: u128,
    fixed_values: u128,
    checks: [Check; CHECKS],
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
    /// Its operands are no plain list, as those of an image instruction or an export.
    pub is_irregular: bool,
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
        checks: [Check::NONE; CHECKS],
        concern: UNUSUAL,
        length: 4,
        literal_word: 0,
        literal_bytes: 0,
        is_conclusive: true,
        sets_vgpr_msb: false,
        suffix: [0; 16],
        slots: Span(0, 0),
        flag_bits: 0,
        is_irregular: false,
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
    pub fn concern(&self, words: &Words) -> Concern {
        self.checks.iter().fold(self.concern, |all, check| all | check.concern(words))
    }

    #[inline]
    pub fn slots(&self) -> &'static [Slot] {
        &SLOTS[self.slots.range()]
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
    let pair = |low: u32, high: u32| u128::from(u64::from(low) | u64::from(high) << 32);
    pair(words[0], words[1]) | pair(words[2], words[3]) << 64
}

/// One operand of a form.
pub struct Slot {
    pub kind: SlotKind,
    pub role: OperandRole,
    pub access: Access,
    /// It is written, and some values of the form's modifiers make that a partial write.
    pub may_be_partial: bool,
    pub field: Part,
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
    pub fn concern(&self, words: &Words) -> Concern {
        Check { field: self.field, page: self.pages[0] }.concern(words)
    }

    /// The operand's text, or an empty one where it has to be worked out.
    #[inline]
    pub fn piece(&self, words: &Words) -> &'static Piece {
        let page = self.pages[usize::from(self.alternate.is_set(words))];
        &PIECES[usize::from(page) + self.field.get(words) as usize]
    }
}

pub enum SlotKind {
    /// A register or a constant.
    Coded(Coding),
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

/// How a field's value becomes a code: below 256 a [`Scalar`], and from there a vector register.
#[derive(Clone, Copy)]
pub struct Coding {
    pub scale: u8,
    pub base: u16,
    pub count: u8,
    pub vectors: Vectors,
    /// `None` if it cannot be a constant.
    pub number_type: Option<NumberType>,
}

#[derive(Clone, Copy)]
pub enum Vectors {
    VgprsOrAgprs,
    Agprs,
    Halves,
    HalvesByTopBit,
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
    PackedBf16,
    PackedB32,
    PackedF32,
}

#[derive(Clone, Copy)]
pub enum Scalar {
    Invalid,
    Sgpr,
    Ttmp(u8),
    Single(SpecialRegister),
    SingleOrPair(SpecialRegister, SpecialRegister),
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
    pub fp8: Option<Fp8>,
    pub memory: Option<MemoryRecord>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fp8 {
    Fnuz,
    Ocp,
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
