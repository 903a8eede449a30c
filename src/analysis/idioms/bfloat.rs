//! Rounding to bfloat16 in software: `x + 0x7fff + (x >> 16 & 1)`.

use super::Context;
use crate::analysis::listing::{
    SEARCH_DISTANCE, first_operands, mnemonic, overlaps, range_in, sources,
};
use crate::instruction::RegisterFile;

const JUST_UNDER_HALF: u64 = 0x7fff;

/// Whether the `v_bfe_u32` at `index` takes the bit that rounds ties to even.
pub(super) fn rounds(context: &Context<'_>, index: usize) -> bool {
    let Some([bit, float, offset, width]) = first_operands(context.at(index)) else { return false };
    if (offset.constant(), width.constant()) != (Some(16), Some(1)) {
        return false;
    }
    let Some(register) = range_in(RegisterFile::Vgpr, bit) else { return false };
    let later = (index + 1..context.instructions().end).take(SEARCH_DISTANCE);
    let mut later = later.map(|index| context.at(index));
    let Some(sum) = later.find(|each| each.reads().any(|read| overlaps(read, register))) else {
        return false;
    };
    // Before gfx10 the constant is in an SGPR.
    mnemonic(sum) == "v_add3_u32"
        && sources(sum).any(|source| source == float)
        && sources(sum).all(|source| source.constant().is_none_or(|it| it == JUST_UNDER_HALF))
}
