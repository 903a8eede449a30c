//! What changed between two builds.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::coverage::is_covered;
use super::pairing::{Counterparts, Pairing, Slot, for_each_shared_name};
use super::snapshot::Target;
use super::{Delta, Entry, Figure, LostTarget, Snapshot, rename};

/// A kernel that both builds have, with other figures or another target suffix.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change<'a> {
    /// In the old build.
    pub before: &'a Entry,
    /// In the new build.
    pub after: &'a Entry,
    /// The figures that differ, the most telling first.
    pub deltas: Vec<Delta>,
}

impl<'a> Change<'a> {
    /// Compares any two kernels.
    pub fn new(before: &'a Entry, after: &'a Entry) -> Self {
        Self { before, after, deltas: Delta::between(before, after) }
    }

    /// What got worse: fewer waves, more spills or more scratch.
    pub fn regressions(&self) -> impl Iterator<Item = &Delta> {
        self.deltas.iter().filter(|delta| delta.is_regression())
    }

    /// Whether anything got worse.
    pub fn is_regression(&self) -> bool {
        self.regressions().next().is_some()
    }

    /// Whether something got better and nothing worse.
    pub fn is_improvement(&self) -> bool {
        !self.is_regression() && self.deltas.iter().any(Delta::is_improvement)
    }

    /// Sorts regressions first, by the share of waves lost or else by growth, then improvements.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        let size = |delta: &Delta| {
            let (before, after) = (delta.before.unwrap_or(0), delta.after.unwrap_or(0));
            let is_waves = delta.figure <= Figure::BestWavesPerSimd;
            let difference = before.abs_diff(after);
            let size =
                if is_waves { difference * 1000 / before.max(after).max(1) } else { difference };
            (delta.figure, Reverse(size))
        };
        let improvement = || self.deltas.iter().find(|delta| delta.is_improvement());
        let leading = self.regressions().next().or_else(improvement).or(self.deltas.first());
        (!self.is_regression(), !self.is_improvement(), leading.map(size))
    }
}

/// A kernel that only the new build has.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Added<'a> {
    /// The kernel.
    pub entry: &'a Entry,
    /// The removed kernel that it likely is, under a new name.
    pub renamed_from: Option<&'a Entry>,
}

/// What changed between two builds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison<'a> {
    /// Pairs that differ, the worst first.
    pub changed: Vec<Change<'a>>,
    /// By name and target.
    pub added: Vec<Added<'a>>,
    /// By name and target; it includes the likely renamed and those of lost targets.
    pub removed: Vec<&'a Entry>,
    /// The number of pairs that do not differ.
    pub unchanged: usize,
    /// Targets that the build, or some of its kernels, lost.
    pub lost_targets: Vec<LostTarget<'a>>,
    /// The labels of targets that only the new build has.
    pub added_targets: Vec<String>,
    old: &'a [Entry],
    counterparts: Counterparts,
}

impl<'a> Comparison<'a> {
    /// The old kernel that pairs with the new build's `entries()[index]`, changed or not. A
    /// likely rename is no pair.
    pub fn counterpart(&self, index: usize) -> Option<&'a Entry> {
        Some(&self.old[(*self.counterparts.get(index)?)?])
    }

    /// Whether a kernel has fewer waves, more spills or more scratch, or a target is lost.
    pub fn has_regression(&self) -> bool {
        !self.lost_targets.is_empty() || self.changed.iter().any(Change::is_regression)
    }
}

/// An order that does not depend on where a kernel was found.
pub(super) fn by_name(a: &Entry, b: &Entry) -> std::cmp::Ordering {
    (&a.kernel.name, a.target_key())
        .cmp(&(&b.kernel.name, b.target_key()))
        .then_with(|| a.facts().cmp(&b.facts()))
}

/// Pairs kernels by name and target, whatever their files are called, and compares each pair.
pub fn compare<'a>(before: &'a Snapshot, after: &'a Snapshot) -> Comparison<'a> {
    let (old, new) = (before.entries(), after.entries());
    let mut pairing = Pairing { old, new, counterparts: vec![None; new.len()] };
    let mut uncovered = vec![false; old.len()];
    for_each_shared_name(old, new, |old, new| {
        pairing.pair(old, new);
        let same_target = |a: &Slot, b: &Slot| a.target == b.target;
        let targets = new.chunk_by(same_target).map(|copies| copies[0].target);
        for copies in old.chunk_by(same_target) {
            if !is_covered(copies[0].target, targets.clone(), &before.scope) {
                copies.iter().for_each(|slot| uncovered[slot.index] = true);
            }
        }
    });

    let (mut changed, mut added, mut is_paired) = (Vec::new(), Vec::new(), vec![false; old.len()]);
    for (entry, counterpart) in new.iter().zip(&pairing.counterparts) {
        let Some(index) = *counterpart else {
            added.push(entry);
            continue;
        };
        is_paired[index] = true;
        if old[index].facts() != entry.facts() || old[index].target() != entry.target() {
            changed.push(Change::new(&old[index], entry));
        }
    }
    changed.sort_by(|a, b| by_name(a.after, b.after));
    changed.sort_by_cached_key(Change::rank);
    added.sort_by(|a, b| by_name(a, b));
    let mut gone: Vec<_> = (0..old.len()).filter(|&index| !is_paired[index]).collect();
    gone.sort_by(|&a, &b| by_name(&old[a], &old[b]));
    let removed: Vec<_> = gone.iter().map(|&index| &old[index]).collect();

    let sources = rename::likely(&removed, &added);
    // A template whose arguments depend on the target can be renamed for one target alone.
    sources.iter().flatten().for_each(|&source| uncovered[gone[source]] = false);
    let added = added.into_iter().zip(sources);
    let added: Vec<_> = added
        .map(|(entry, source)| Added { entry, renamed_from: source.map(|source| removed[source]) })
        .collect();
    let new_targets: BTreeSet<_> = added.iter().map(|added| added.entry.target_key()).collect();
    Comparison {
        unchanged: new.len() - changed.len() - added.len(),
        lost_targets: lost_targets(before, after, &uncovered),
        added_targets: new_targets.difference(&before.targets).map(|t| t.label()).collect(),
        changed,
        added,
        removed,
        old,
        counterparts: pairing.counterparts,
    }
}

/// `uncovered` marks the old kernels whose name the new build has, but not for their target.
fn lost_targets<'a>(
    before: &'a Snapshot,
    after: &Snapshot,
    uncovered: &[bool],
) -> Vec<LostTarget<'a>> {
    let is_lost = |old: &&Target| !is_covered(**old, after.targets.iter().copied(), &before.scope);
    let wholly_lost: BTreeSet<_> = before.targets.iter().filter(is_lost).collect();
    let mut losers = BTreeMap::<_, Vec<_>>::new();
    for (entry, &is_uncovered) in before.entries.iter().zip(uncovered) {
        if is_uncovered || wholly_lost.contains(&entry.target_key()) {
            losers.entry(entry.target_key()).or_default().push(entry);
        }
    }
    let describe = |(target, mut kernels): (Target, Vec<&'a Entry>)| {
        kernels.sort_by(|a, b| by_name(a, b));
        let is_whole = wholly_lost.contains(&target);
        let remaining =
            after.targets.iter().filter(|new| is_whole && new.machine() == target.machine());
        let remaining = remaining.map(|new| new.label()).collect();
        LostTarget { target: target.label(), is_whole, remaining, kernels }
    };
    losers.into_iter().map(describe).collect()
}
