//! The targets that kernels lost: in the build as a whole, and in each binary, since a stale one
//! beside it serves nobody.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::binary::Binary;
use super::coverage::is_covered;
use super::index::{Index, Slot};
use super::lineage::{Lineage, Past};
use super::pairing::overlap;
use crate::isa::{Target, TargetId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Loss {
    /// The old entry that stands for the kernel.
    pub kernel: usize,
    /// Whether the target is gone, and not only this kernel's code for it.
    pub is_whole: bool,
    /// The new binary that lacks it; `None` for the whole build.
    pub binary: Option<usize>,
}

pub(super) fn losses(old: &Index<'_>, new: &Index<'_>, lineage: &Lineage) -> BTreeSet<Loss> {
    let mut heirs = vec![Vec::new(); old.binaries().len()];
    let mut is_copy = vec![false; new.binaries().len()];
    for (binary, past) in lineage.pasts.iter().enumerate() {
        match *past {
            Past::Same(past) => heirs[past].push(binary),
            Past::Renamed(_) | Past::Among(_) | Past::Unknown => {
                is_copy[binary] = is_copy_of_old(old, new, binary)
            }
        }
    }
    let scope = old.snapshot.summary.selection.named_targets();
    let mut search = Search { old, new, scope, served: Vec::new(), losses: BTreeSet::new() };
    for name in (0..old.name_count()).filter(|&name| !old.entries(name).is_empty()) {
        search.served.clear();
        search.served.extend(new.slots(name).map(|slot| (slot.holder.binary, slot.target)));
        search.served.sort_by_key(|&(binary, _)| binary);
        let (mut last, bystanders) = (None, LazyCell::new(|| bystanders(old, new, lineage, name)));
        for slot in old.slots(name).filter(|it| lineage.is_compared(it.holder.binary, it.target)) {
            let heirs = &heirs[slot.holder.binary];
            // Files for different targets are parts of one whole, and no bystanders to each other.
            let is_removed_from = |&heir: &usize| {
                search.served_by(Some(heir)).next().is_none()
                    && bystanders.iter().any(|&it| new.binaries()[heir].has_processor_of(it))
            };
            let is_removed = !heirs.is_empty() && heirs.iter().all(is_removed_from);
            let kernel = Some(old.kernels[slot.index]);
            if !is_removed && std::mem::replace(&mut last, kernel) != kernel {
                search.check(slot, None);
            }
            heirs.iter().for_each(|&heir| search.in_heir(slot, heir));
        }
        let mut copies: Vec<_> =
            search.served.iter().map(|it| it.0).filter(|&it| is_copy[it]).collect();
        copies.dedup();
        if !copies.is_empty() {
            search.in_copies(name, &copies);
        }
    }
    search.losses
}

/// The targets for which the new build has `name`, if each such kernel is in a binary that had
/// the name before. One that another binary no longer has was then removed, and did not move.
fn bystanders(
    old: &Index<'_>,
    new: &Index<'_>,
    lineage: &Lineage,
    name: usize,
) -> BTreeSet<Target> {
    let holders: HashSet<_> = old.slots(name).map(|slot| slot.holder.binary).collect();
    let had_it = |slot: &Slot<'_>| match lineage.pasts[slot.holder.binary] {
        Past::Same(past) => holders.contains(&past),
        Past::Renamed(_) | Past::Among(_) | Past::Unknown => false,
    };
    let staying: HashSet<_> =
        new.slots(name).filter(had_it).map(|it| new.kernels[it.index]).collect();
    let all = new.entries(name).iter();
    match all.clone().all(|copy| staying.contains(&new.kernels[copy.index])) {
        true => all.map(|copy| copy.target).collect(),
        false => BTreeSet::new(),
    }
}

/// Whether a binary without a past of its own is mostly made of kernels that the old build had.
fn is_copy_of_old(old: &Index<'_>, new: &Index<'_>, binary: usize) -> bool {
    // Format 1 cannot say which targets any one binary had.
    if new.binaries()[binary].has_sidecar() || old.binaries().iter().all(Binary::is_anonymous) {
        return false;
    }
    let names = new.names_in([binary]);
    names.iter().filter(|&&name| !old.entries(name).is_empty()).count() * 2 > names.len()
}

struct Search<'a> {
    old: &'a Index<'a>,
    new: &'a Index<'a>,
    scope: &'a [TargetId],
    /// The binaries and targets that now have the name at hand, by binary.
    served: Vec<(usize, Target)>,
    losses: BTreeSet<Loss>,
}

impl Search<'_> {
    /// The targets for which `binary`, or else the whole build, has the name at hand.
    fn served_by(&self, binary: Option<usize>) -> impl Iterator<Item = Target> + Clone {
        let mut served = &self.served[..];
        if let Some(binary) = binary {
            served = &served[served.partition_point(|it| it.0 < binary)..];
            served = &served[..served.partition_point(|it| it.0 == binary)];
        }
        served.iter().map(|it| it.1)
    }

    fn check(&mut self, slot: Slot<'_>, binary: Option<usize>) {
        if is_covered(slot.target, self.served_by(binary), self.scope) {
            return;
        }
        let targets = match binary {
            Some(binary) => &self.new.binaries()[binary].targets,
            None => &self.new.snapshot.summary.targets,
        };
        let is_whole = !is_covered(slot.target, targets.iter().copied(), self.scope);
        // A kernel that is gone for every target was removed.
        if is_whole || self.served_by(binary).count() > 0 {
            self.losses.insert(Loss { kernel: self.old.kernels[slot.index], is_whole, binary });
        }
    }

    fn in_heir(&mut self, slot: Slot<'_>, heir: usize) {
        let binary = &self.new.binaries()[heir];
        let is_another_file = binary.is_part_of(&self.old.binaries()[slot.holder.binary])
            && !binary.targets.iter().any(|&own| overlap(own, slot.target));
        if !is_another_file {
            self.check(slot, Some(heir));
        }
    }

    /// A copy has lost nothing if it has all the targets that any one old binary had.
    fn in_copies(&mut self, name: usize, copies: &[usize]) {
        let mut by_binary = BTreeMap::<usize, Vec<Slot<'_>>>::new();
        for slot in self.old.slots(name) {
            by_binary.entry(slot.holder.binary).or_default().push(slot);
        }
        let mut seen = HashSet::default();
        by_binary.retain(|&binary, slots| {
            let targets = BTreeSet::from_iter(slots.iter().map(|slot| slot.target));
            seen.insert((targets, self.old.binaries()[binary].is_split()))
        });
        for &copy in copies {
            let binary = &self.new.binaries()[copy];
            let lost_since = |(&model, slots): (&usize, &Vec<_>)| {
                let model = &self.old.binaries()[model];
                // Such a file adds targets to what the other files have.
                let is_addition = binary.is_loose()
                    || binary.is_split()
                    || !model.targets.iter().any(|&target| binary.has_processor_of(target));
                let server = (!is_addition).then_some(copy);
                let is_lost = |slot: &&Slot<'_>| {
                    !binary.is_part_of(model)
                        && !is_covered(slot.target, self.served_by(server), self.scope)
                };
                (server, Vec::from_iter(slots.iter().filter(is_lost).copied()))
            };
            let least = by_binary.iter().map(lost_since).min_by_key(|(_, lost)| lost.len());
            let (server, lost) = least.unwrap_or_default();
            lost.into_iter().for_each(|slot| self.check(slot, server));
        }
    }
}
