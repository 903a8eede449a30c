//! Which scratch accesses are spills and reloads, and which belong to private arrays.
//!
//! A spill's address is a constant. So are some of an array's, but LLVM puts arrays below the spills
//! in the frame, and a kernel's metadata says how many registers it stores in spills.

use std::collections::BTreeMap;

use super::scratch::{Scratch, ScratchAccess, Slot};

pub(super) struct VgprSpills {
    /// For each access.
    pub is_spill: Vec<bool>,
    pub are_confirmed: bool,
}

#[derive(Clone, Copy, Default)]
struct Traffic {
    stores: u32,
    is_loaded: bool,
}

impl VgprSpills {
    /// `stated` is the metadata's count.
    pub fn of_kernel(accesses: &[ScratchAccess], stated: Option<u32>) -> Self {
        if stated == Some(0) || accesses.is_empty() {
            return Self { is_spill: vec![false; accesses.len()], are_confirmed: true };
        }
        let traffic = traffic(accesses);
        let stored: u32 = traffic.values().map(|slot| slot.stores).sum();
        if Some(stored) == stated && !has_indexed(accesses) {
            let is_spill = accesses.iter().map(|access| access.width > 0).collect();
            return Self { is_spill, are_confirmed: true };
        }
        let (area, stored) = topmost_run(&traffic, stated.unwrap_or(u32::MAX));
        Self::within(accesses, &area, Some(stored) == stated)
    }

    /// Nothing states a called function's count. Arguments on the stack are only stored or only
    /// loaded, so without a private array all the rest are spills.
    pub fn of_callee(accesses: &[ScratchAccess], scratch: &Scratch<'_>) -> Self {
        let mut traffic = traffic(accesses);
        if has_indexed(accesses) || scratch.takes_frame_address() {
            return match scratch.may_lack_vgprs() {
                true => Self::within(accesses, &topmost_run(&traffic, u32::MAX).0, false),
                false => Self::within(accesses, &BTreeMap::new(), true),
            };
        }
        traffic.retain(|_, slot| slot.stores > 0 && slot.is_loaded);
        Self::within(accesses, &traffic, true)
    }

    fn within(
        accesses: &[ScratchAccess],
        area: &BTreeMap<Slot, Traffic>,
        are_confirmed: bool,
    ) -> Self {
        let is_spill = |access: &ScratchAccess| access.slots().any(|slot| area.contains_key(&slot));
        Self { is_spill: accesses.iter().map(is_spill).collect(), are_confirmed }
    }
}

fn has_indexed(accesses: &[ScratchAccess]) -> bool {
    accesses.iter().any(|access| access.slot.is_none())
}

fn traffic(accesses: &[ScratchAccess]) -> BTreeMap<Slot, Traffic> {
    let mut all = BTreeMap::<_, Traffic>::new();
    for access in accesses {
        for slot in access.slots() {
            let traffic = all.entry(slot).or_default();
            traffic.stores += u32::from(!access.is_load);
            traffic.is_loaded |= access.is_load;
        }
    }
    all
}

/// The highest neighbouring slots that are both stored and loaded, until they have `most_stores`;
/// and the stores that they do have.
fn topmost_run(all: &BTreeMap<Slot, Traffic>, most_stores: u32) -> (BTreeMap<Slot, Traffic>, u32) {
    let (mut run, mut stores) = (BTreeMap::new(), 0);
    for (&slot, &traffic) in all.iter().rev().filter(|(_, it)| it.stores > 0 && it.is_loaded) {
        let above = Slot { number: slot.number + 1, ..slot };
        if stores >= most_stores || !(run.is_empty() || run.contains_key(&above)) {
            break;
        }
        run.insert(slot, traffic);
        stores += traffic.stores;
    }
    (run, stores)
}
