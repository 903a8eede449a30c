//! What is known of an instruction apart from any one use of it.

use std::fmt;

use super::MatrixOperation;
use super::table::{Behaviour, OPCODE_COUNT, OPCODES, OpcodeRecord};

/// One instruction in one encoding, such as `v_add_f32_e64`.
///
/// Sets share an opcode where all that it tells is the same for them, so a mnemonic may have
/// several. They sort by mnemonic.
///
/// ```
/// use isa_info::instruction::{InstructionClass, InstructionSet, Opcode};
///
/// let set = InstructionSet::of(isa_info::processor("MI300X")?).unwrap();
/// let opcode = set.find("ds_write_b64")[0];
/// assert_eq!(opcode.class(), InstructionClass::Lds);
/// assert_eq!(opcode.operands(), "addr: v, data0: v[2]|a[2]");
///
/// // A table by opcode, for a search that compares no text.
/// let mut is_wanted = vec![false; Opcode::COUNT];
/// set.find("v_mfma*fp8*").iter().for_each(|opcode| is_wanted[opcode.index()] = true);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Opcode(u16);

impl Opcode {
    /// The number of opcodes, of all sets together.
    pub const COUNT: usize = OPCODE_COUNT;

    /// The opcodes of all sets, in the order of their indexes.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u16).map(Self)
    }

    /// A number below [`COUNT`](Self::COUNT). It may differ in another release.
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The name, without `_e32` or `_e64`.
    #[inline]
    pub fn mnemonic(self) -> &'static str {
        &self.full_mnemonic()[..self.record().stem_len.into()]
    }

    /// The name, with `_e32` or `_e64` where LLVM prints that.
    #[inline]
    pub fn full_mnemonic(self) -> &'static str {
        self.record().mnemonic.as_str()
    }

    /// The layout of its bits.
    #[inline]
    pub fn encoding(self) -> Encoding {
        self.record().encoding
    }

    /// The kind of work that it does.
    #[inline]
    pub fn class(self) -> InstructionClass {
        self.behaviour().class
    }

    /// Its operands in the usual wave size, for people to read: each one's field and what it can be.
    ///
    /// `v`, `a` and `s` are a VGPR, an AGPR and a scalar register, `v[4]` is four in a row, and
    /// `mask` has a bit for each lane. A type such as `f32` is a constant of that type.
    pub fn operands(self) -> &'static str {
        self.record().operands.as_str()
    }

    /// The names of the modifiers of its plain form, with spaces between them.
    pub fn modifiers(self) -> &'static str {
        self.record().modifiers.as_str()
    }

    /// Its shape, types and speed, if it is a matrix instruction.
    pub fn matrix(self) -> Option<MatrixOperation> {
        self.record().matrix().map(|record| record.operation)
    }

    #[inline]
    pub(super) fn new(index: u16) -> Self {
        Self(index)
    }

    #[inline]
    pub(super) fn record(self) -> &'static OpcodeRecord {
        &OPCODES[self.index()]
    }

    #[inline]
    pub(super) fn behaviour(self) -> &'static Behaviour {
        self.record().behaviour()
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.full_mnemonic())
    }
}

impl fmt::Debug for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Opcode({self})")
    }
}

/// The kind of work that an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum InstructionClass {
    /// A matrix multiplication: MFMA, WMMA or their sparse kinds.
    Matrix,
    /// Other arithmetic or a move, in each lane.
    Vector,
    /// Arithmetic or a move, once for the wave.
    Scalar,
    /// Goes through the local data share. So do some that only permute lanes.
    Lds,
    /// A global, flat, scratch, buffer or image instruction.
    VectorMemory,
    /// Goes through the scalar cache.
    ScalarMemory,
    /// A jump, a call, a return or the program's end.
    Branch,
    /// Waits for a counter or for some cycles.
    Wait,
    /// Takes part in a barrier.
    Barrier,
    /// Hands a graphics shader's result on.
    Export,
    /// Sets a mode or a priority, sends a message or traps.
    Control,
}

/// The layout of an instruction's bits, under the name that AMD's manuals give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
#[non_exhaustive]
pub enum Encoding {
    /// Scalar, with one source.
    Sop1,
    /// Scalar, with two sources.
    Sop2,
    /// A scalar comparison.
    Sopc,
    /// Scalar, with a 16-bit constant.
    Sopk,
    /// Program control.
    Sopp,
    /// Scalar memory, on gfx6 and gfx7.
    Smrd,
    /// Scalar memory.
    Smem,
    /// Vector, with one source, in 4 bytes.
    Vop1,
    /// Vector, with two sources, in 4 bytes.
    Vop2,
    /// A vector comparison in 4 bytes.
    Vopc,
    /// Vector, in 8 bytes.
    Vop3,
    /// Packed or matrix arithmetic.
    Vop3p,
    /// A matrix instruction with scales, in 16 bytes.
    Vop3px2,
    /// Half of a dual instruction.
    Vopd,
    /// Half of a dual instruction of 12 bytes.
    Vopd3,
    /// Interpolation, up to gfx10.
    Vintrp,
    /// Interpolation.
    Vinterp,
    /// A direct load from LDS.
    Ldsdir,
    /// LDS or GDS.
    Ds,
    /// Memory at an address of any kind.
    Flat,
    /// Global memory.
    Global,
    /// Scratch memory.
    Scratch,
    /// A buffer, up to gfx11.
    Mubuf,
    /// A buffer with a format, up to gfx11.
    Mtbuf,
    /// A buffer.
    Vbuffer,
    /// An image, up to gfx11.
    Mimg,
    /// An image or a tensor, without a sampler.
    Vimage,
    /// An image, with a sampler.
    Vsample,
    /// An export.
    Exp,
}
