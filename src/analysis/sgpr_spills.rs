//! SGPRs that are put aside in the lanes of a VGPR.

use foldhash::HashSet;

use super::listing::{first_operands, range_in};
use crate::instruction::{Instruction, RegisterFile};

/// A `v_writelane_b32` or `v_readlane_b32` of a constant lane.
pub(super) struct LaneMove {
    pub index: usize,
    pub is_read: bool,
    /// The VGPR and the lane.
    place: (u16, u64),
}

impl LaneMove {
    pub fn of(index: usize, instruction: &Instruction, is_read: bool) -> Option<Self> {
        let [to, from, lane] = first_operands(instruction)?;
        let (vector, scalar) = if is_read { (from, to) } else { (to, from) };
        scalar.register()?;
        let place = (range_in(RegisterFile::Vgpr, vector)?.first, lane.constant()?);
        Some(Self { index, is_read, place })
    }
}

/// Keeps the spills and reloads among `moves`, and says whether they are confirmed.
///
/// `stated` is the metadata's count, which a called function lacks. There a lane has to be both
/// written and read.
pub(super) fn keep_spills(moves: &mut Vec<LaneMove>, stated: Option<u32>) -> bool {
    if stated == Some(0) || moves.is_empty() {
        moves.clear();
        return true;
    }
    let places = |is_read| -> HashSet<_> {
        moves.iter().filter(|each| each.is_read == is_read).map(|each| each.place).collect()
    };
    let (written, read) = (places(false), places(true));
    let writes = moves.iter().filter(|each| !each.is_read).count();
    let all_writes_spill = stated.is_some_and(|stated| writes <= stated as usize);
    moves.retain(|each| {
        written.contains(&each.place) && (all_writes_spill || read.contains(&each.place))
    });
    let writes = moves.iter().filter(|each| !each.is_read).count();
    stated.is_none_or(|stated| writes <= stated as usize)
}
