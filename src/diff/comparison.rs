//! What changed between two builds.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::change::{Side, severity};
use super::coverage::is_covered;
use super::pairing::{Counterparts, Pairing, Slot, for_each_shared_name};
use super::{Change, ChangeKind, Delta, Entry, LostTarget, Snapshot, rename};
use crate::isa::Target;

/// What changed between two builds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// Every kernel that differs, the worst first.
    pub changes: Vec<Change>,
    /// The number of kernels that do not differ.
    pub unchanged: usize,
    /// Targets that the build, or some of its kernels, lost.
    pub lost_targets: Vec<LostTarget>,
    /// Targets that only the new build has.
    pub added_targets: Vec<Target>,
    /// A likely rename is no counterpart.
    pub(crate) counterparts: Counterparts,
}

impl Comparison {
    /// Whether a kernel has fewer waves, more spills or more scratch, or a target is lost.
    pub fn has_regression(&self) -> bool {
        !self.lost_targets.is_empty() || self.changes.iter().any(|c| c.kind == ChangeKind::Worse)
    }

    /// For each kernel of the new build, its change.
    pub(crate) fn changes_by_index(&self) -> Vec<Option<&Change>> {
        let mut changes = vec![None; self.counterparts.len()];
        for change in &self.changes {
            if let Some(new) = &change.new {
                changes[new.index] = Some(change);
            }
        }
        changes
    }
}

/// What became of the GPUs that an old kernel served.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Loss {
    None,
    /// The build still has the target, and other targets still have the kernel.
    OfKernel,
    OfTarget,
}

/// Pairs kernels by name and target, whatever their files are called, and compares each pair.
pub fn compare(before: &Snapshot, after: &Snapshot) -> Comparison {
    let (old, new) = (&before.entries[..], &after.entries[..]);
    let (counterparts, losses) = pair(before, after);
    let side =
        |entries: &[Entry], index: usize| Side { index, entry: entries[index].clone().into() };
    let change = |kind, from: Option<usize>, to: Option<usize>| Change {
        kind,
        deltas: from.zip(to).map_or(Vec::new(), |(from, to)| Delta::between(&old[from], &new[to])),
        old: from.map(|index| side(old, index)),
        new: to.map(|index| side(new, index)),
        follows_target: match (from, to) {
            (Some(from), None) => losses[from] == Loss::OfTarget,
            (None, Some(to)) => !before.summary.targets.contains(&new[to].target()),
            _ => false,
        },
    };

    let (mut changes, mut added, mut is_paired) = (Vec::new(), Vec::new(), vec![false; old.len()]);
    let mut unchanged = 0;
    for (to, &counterpart) in counterparts.iter().enumerate() {
        let Some(from) = counterpart else {
            added.push(to);
            continue;
        };
        is_paired[from] = true;
        if old[from].target() == new[to].target() && old[from].cmp_facts(&new[to]).is_eq() {
            unchanged += 1;
        } else if losses[from] == Loss::OfKernel {
            changes.push(change(ChangeKind::Lost, Some(from), Some(to)));
        } else {
            let change = change(ChangeKind::Changed, Some(from), Some(to));
            changes.push(Change { kind: ChangeKind::of(&change.deltas), ..change });
        }
    }

    // A guessed rename must never excuse a loss, so what is lost is no candidate for one.
    let (lost, mut removed): (Vec<_>, Vec<_>) = (0..old.len())
        .filter(|&from| !is_paired[from])
        .partition(|&from| losses[from] == Loss::OfKernel);
    changes.extend(lost.into_iter().map(|from| change(ChangeKind::Lost, Some(from), None)));
    for (from, to) in rename::take_likely((old, &mut removed), (new, &mut added)) {
        changes.push(change(ChangeKind::Renamed, Some(from), Some(to)));
    }
    changes.extend(added.into_iter().map(|to| change(ChangeKind::Added, None, Some(to))));
    changes.extend(removed.into_iter().map(|from| change(ChangeKind::Removed, Some(from), None)));
    sort_worst_first(&mut changes);

    let is_on_new_target = |change: &&Change| change.follows_target && change.new.is_some();
    let added_targets: BTreeSet<_> =
        changes.iter().filter(is_on_new_target).map(|change| change.entry().target()).collect();
    Comparison {
        changes,
        unchanged,
        lost_targets: lost_targets(old, after, &losses),
        added_targets: added_targets.into_iter().collect(),
        counterparts,
    }
}

/// Each new kernel's counterpart, and each old kernel's loss.
fn pair(before: &Snapshot, after: &Snapshot) -> (Counterparts, Vec<Loss>) {
    let (old, new) = (&before.entries[..], &after.entries[..]);
    let scope = before.summary.selection.named_targets();
    let mut pairing = Pairing { old, new, counterparts: vec![None; new.len()] };
    let mut losses = vec![Loss::None; old.len()];
    for_each_shared_name(old, new, |old, new| {
        pairing.pair(old, new);
        let same_target = |a: &Slot, b: &Slot| a.target == b.target;
        let targets = new.chunk_by(same_target).map(|copies| copies[0].target);
        for copies in old.chunk_by(same_target) {
            if !is_covered(copies[0].target, targets.clone(), scope) {
                copies.iter().for_each(|slot| losses[slot.index] = Loss::OfKernel);
            }
        }
    });
    for &target in &before.summary.targets {
        if !is_covered(target, after.summary.targets.iter().copied(), scope) {
            let of_target = losses.iter_mut().zip(old).filter(|(_, old)| old.target() == target);
            of_target.for_each(|(loss, _)| *loss = Loss::OfTarget);
        }
    }
    (pairing.counterparts, losses)
}

fn sort_worst_first(changes: &mut [Change]) {
    changes.sort_by(|a, b| a.entry().cmp_by_name(b.entry()));
    changes.sort_by_cached_key(|change| match change.kind {
        ChangeKind::Added | ChangeKind::Renamed => {
            let spills = change.entry().kernel.vgpr_spills.unwrap_or(0);
            (change.kind.rank(), (0, 0, Reverse(spills.into())))
        }
        kind => (kind.rank(), severity(&change.deltas)),
    });
}

fn lost_targets(old: &[Entry], after: &Snapshot, losses: &[Loss]) -> Vec<LostTarget> {
    let mut lost = BTreeMap::new();
    for (entry, &loss) in old.iter().zip(losses).filter(|(_, loss)| **loss != Loss::None) {
        let (target, is_whole) = (entry.target(), loss == Loss::OfTarget);
        let describe = || {
            let others = after.summary.targets.iter().copied();
            let remaining =
                others.filter(|new| is_whole && new.elf_machine() == target.elf_machine());
            LostTarget { target, is_whole, remaining: remaining.collect(), kernels: Vec::new() }
        };
        lost.entry(target).or_insert_with(describe).kernels.push(entry.name().clone());
    }
    lost.values_mut().for_each(|target| target.kernels.sort());
    lost.into_values().collect()
}
