//! Registers.

use std::fmt;
use std::ops::Range;

/// One register, or several in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Register {
    /// Numbered registers, such as `v[4:7]`.
    Range(RegisterRange),
    /// A register with a name, such as `vcc`.
    Special(SpecialRegister),
}

/// Neighbouring 32-bit registers of one file, or a half of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegisterRange {
    /// The file that they are in.
    pub file: RegisterFile,
    /// The first one's number.
    pub first: u16,
    /// How many there are.
    pub count: u8,
    /// The half, where an operand of 16 bits names one (`v1.h`), as it can from gfx11.
    pub half: Option<Half>,
}

impl RegisterRange {
    /// Their numbers.
    #[inline]
    pub fn numbers(self) -> Range<u16> {
        self.first..self.first + u16::from(self.count)
    }
}

/// A file of numbered registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegisterFile {
    /// Vector registers: `v0`.
    Vgpr,
    /// Accumulation registers: `a0`.
    Agpr,
    /// Scalar registers: `s0`.
    Sgpr,
    /// The trap handler's scalar registers, `ttmp0`. From gfx12 some hold the work-group's ID.
    Ttmp,
}

impl RegisterFile {
    pub(super) fn prefix(self) -> &'static str {
        match self {
            Self::Vgpr => "v",
            Self::Agpr => "a",
            Self::Sgpr => "s",
            Self::Ttmp => "ttmp",
        }
    }
}

/// 16 bits of a vector register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    /// Bits 0 to 15: `.l`.
    Low,
    /// Bits 16 to 31: `.h`.
    High,
}

/// A register with a name. Those that start with `Src` are values that can only be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum SpecialRegister {
    /// The mask of active lanes, in 64 bits.
    Exec,
    /// Its low half, which is all of it in wave32.
    ExecLo,
    /// Its high half.
    ExecHi,
    /// The vector condition code, in 64 bits.
    Vcc,
    /// Its low half, which is all of it in wave32.
    VccLo,
    /// Its high half.
    VccHi,
    /// The scalar condition code. It is never printed.
    Scc,
    /// The index or address that some instructions take without naming it.
    M0,
    /// Rounding, denormals and other modes. It is never printed.
    Mode,
    /// Reads as 0, and discards what is written.
    Null,
    /// The base of scratch memory, in 64 bits.
    FlatScratch,
    /// Its low half.
    FlatScratchLo,
    /// Its high half.
    FlatScratchHi,
    /// The lanes to replay after a page fault, in 64 bits.
    XnackMask,
    /// Its low half.
    XnackMaskLo,
    /// Its high half.
    XnackMaskHi,
    /// The address of the trap handler, in 64 bits.
    Tba,
    /// Its low half.
    TbaLo,
    /// Its high half.
    TbaHi,
    /// The address of the trap handler's data, in 64 bits.
    Tma,
    /// Its low half.
    TmaLo,
    /// Its high half.
    TmaHi,
    /// The flat address of scratch memory, or its low half.
    SrcFlatScratchBaseLo,
    /// Its high half.
    SrcFlatScratchBaseHi,
    /// The start of LDS among flat addresses.
    SrcSharedBase,
    /// Its end.
    SrcSharedLimit,
    /// The start of scratch memory among flat addresses.
    SrcPrivateBase,
    /// Its end.
    SrcPrivateLimit,
    /// The last wave to leave a pixel shader's ordered section.
    SrcPopsExitingWaveId,
    /// Whether VCC is zero.
    SrcVccz,
    /// Whether EXEC is zero.
    SrcExecz,
    /// SCC as a number.
    SrcScc,
    /// The word of LDS that M0 points at.
    SrcLdsDirect,
}

/// As in a listing, but with the whole number of a VGPR above 255.
impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::text::format_register(*self, f)
    }
}

impl fmt::Display for RegisterRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Register::Range(*self).fmt(f)
    }
}
