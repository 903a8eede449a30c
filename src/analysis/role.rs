//! The few opcodes at which an analysis has to look closer, so that it passes the rest quickly.

use std::sync::LazyLock;

use crate::instruction::{Instruction, Opcode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    None,
    /// It has an encoding of 4 bytes, which an optimising compiler uses where it can.
    Shrinkable,
    /// The same, and it may scale the reciprocal of a 64-bit divisor.
    MultiplyF32,
    AgprMove,
    BitFieldExtract,
    CompareAndSwap,
    DivisionF32,
    DivisionF64,
    IntegerReciprocal,
    DoubleToFloat,
    ReadFirstLane,
    ReadLane,
    WriteLane,
    /// It may wait for loads from global memory.
    Wait,
    Trap,
}

static ROLES: LazyLock<Vec<Role>> =
    LazyLock::new(|| Opcode::all().map(|opcode| Role::named(opcode.mnemonic())).collect());

impl Role {
    #[inline]
    pub fn of(instruction: &Instruction) -> Self {
        instruction.opcode().map_or(Self::None, |opcode| ROLES[opcode.index()])
    }

    fn named(mnemonic: &str) -> Self {
        match mnemonic {
            "v_add_u32" | "v_add_nc_u32" | "v_sub_u32" | "v_sub_nc_u32" | "v_add_f32"
            | "v_and_b32" | "v_or_b32" | "v_xor_b32" | "v_lshlrev_b32" | "v_lshrrev_b32"
            | "v_ashrrev_i32" => Self::Shrinkable,
            "v_mul_f32" => Self::MultiplyF32,
            "v_bfe_u32" => Self::BitFieldExtract,
            "v_div_fixup_f16" | "v_div_fixup_f32" => Self::DivisionF32,
            "v_div_fixup_f64" => Self::DivisionF64,
            "v_rcp_iflag_f32" => Self::IntegerReciprocal,
            "v_cvt_f32_f64" => Self::DoubleToFloat,
            "v_readfirstlane_b32" => Self::ReadFirstLane,
            "v_readlane_b32" => Self::ReadLane,
            "v_writelane_b32" => Self::WriteLane,
            "s_waitcnt" | "s_wait_loadcnt" | "s_wait_loadcnt_dscnt" => Self::Wait,
            "s_trap" => Self::Trap,
            _ if mnemonic.starts_with("v_accvgpr_") => Self::AgprMove,
            _ if mnemonic.contains("_atomic_cmpswap") => Self::CompareAndSwap,
            _ => Self::None,
        }
    }
}
