//! What changed between two builds.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::change::{Side, severity};
use super::coverage::is_covered;
use super::index::Index;
use super::lineage::Lineage;
use super::losses::{Loss, losses};
use super::matching::{Link, links};
use super::{Change, ChangeKind, CodeChange, Delta, LostTarget, Snapshot, rename};
use crate::grouping::IndexMap;
use crate::isa::Target;
use crate::text::first_few;

/// What changed between two builds. Identical copies of a kernel count as one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// Every kernel that differs, the worst first.
    pub changes: Vec<Change>,
    /// The number of kernels that do not differ.
    pub unchanged: usize,
    /// Targets that the build, one of its binaries or some of its kernels lost.
    pub lost_targets: Vec<LostTarget>,
    /// Targets that only the new build has.
    pub added_targets: Vec<Target>,
    /// A likely rename is no counterpart.
    pub(crate) links: Vec<Link>,
    /// For each entry of the old build and of the new, the first that is identical to it.
    pub(crate) kernels: [Vec<usize>; 2],
    /// The kernels of the new build.
    pub(crate) total: usize,
    /// Those without a counterpart.
    pub(crate) unknown: usize,
    /// A baseline's kernels that belong to other binaries than the new build's.
    pub(crate) not_compared: usize,
    /// The labels of such binaries that had a target which the new build lacks, if it is a folder
    /// with most of the baseline's binaries.
    pub(crate) missed_binaries: Vec<String>,
}

impl Comparison {
    /// Whether a kernel has fewer waves, more spills or more scratch, or a target is lost.
    pub fn has_regression(&self) -> bool {
        !self.lost_targets.is_empty() || self.changes.iter().any(|c| c.kind == ChangeKind::Worse)
    }

    /// Whether the new build has kernels, and the old one none of them.
    pub(crate) fn knows_none(&self) -> bool {
        self.total > 0 && self.unknown == self.total
    }

    /// For each kernel of the new build, its change.
    pub(crate) fn changes_by_index(&self) -> Vec<Option<&Change>> {
        let mut changes = vec![None; self.kernels[1].len()];
        for change in &self.changes {
            change.copies.iter().for_each(|&index| changes[index] = Some(change));
        }
        changes
    }
}

/// Pairs kernels by name and target, within each binary first, and compares each pair. Of a
/// baseline, only the binaries that the new build has are compared.
pub fn compare(before: &Snapshot, after: &Snapshot) -> Comparison {
    let [old, new] = Index::of_both(before, after);
    let mut lineage = Lineage::trace(&old, &new, &mut |_, _| false);
    if !before.is_baseline || after.is_baseline {
        lineage.cover_all();
    }
    let (links, losses) = (links(&old, &new, &lineage), losses(&old, &new, &lineage));
    let mut ledger = Ledger::new(&old, &new, &lineage, &losses);
    links.iter().for_each(|&link| ledger.add(link));
    let count = |flags: &[bool]| flags.iter().filter(|&&flag| flag).count();
    let total = (0..new.kernels.len()).filter(|&index| new.is_first(index)).count();
    let (unchanged, unknown) = (count(&ledger.is_unchanged), total - count(&ledger.is_known));
    let (gone, not_compared) = ledger.gone();
    let mut changes = ledger.changes(gone);
    sort_worst_first(&mut changes);

    let is_on_new_target = |change: &&Change| change.follows_target && change.new.is_some();
    let added_targets: BTreeSet<_> =
        changes.iter().filter(is_on_new_target).map(|change| change.entry().target()).collect();
    Comparison {
        changes,
        unchanged,
        lost_targets: lost_targets(before, after, &losses),
        added_targets: added_targets.into_iter().collect(),
        links,
        total,
        unknown,
        not_compared,
        missed_binaries: missed_binaries(before, after, &lineage),
        kernels: [old.kernels, new.kernels],
    }
}

/// Sorts the links into changes. Each kernel goes by the first of its identical entries.
struct Ledger<'a> {
    old: &'a Index<'a>,
    new: &'a Index<'a>,
    lineage: &'a Lineage,
    /// Old kernels that other targets still have, and those whose whole target went.
    lost_alone: HashSet<usize>,
    lost_with_target: HashSet<usize>,
    /// For each old kernel and new one that differ, the first link and all new copies.
    differing: IndexMap<(Option<usize>, usize), (Link, Vec<usize>)>,
    is_paired: Vec<bool>,
    is_known: Vec<bool>,
    is_unchanged: Vec<bool>,
}

impl<'a> Ledger<'a> {
    fn new(
        old: &'a Index<'a>,
        new: &'a Index<'a>,
        lineage: &'a Lineage,
        losses: &BTreeSet<Loss>,
    ) -> Self {
        let lost =
            |whole| losses.iter().filter(|it| it.is_whole == whole).map(|it| it.kernel).collect();
        Self {
            old,
            new,
            lineage,
            lost_alone: lost(false),
            lost_with_target: lost(true),
            differing: IndexMap::default(),
            is_paired: vec![false; old.kernels.len()],
            is_known: vec![false; new.kernels.len()],
            is_unchanged: vec![false; new.kernels.len()],
        }
    }

    fn add(&mut self, link: Link) {
        let (from, to) = (link.old.map(|old| self.old.kernels[old]), self.new.kernels[link.new]);
        if let Some(from) = from {
            (self.is_paired[from], self.is_known[to]) = (true, true);
            let (old, new) = (&self.old.snapshot.entries[from], &self.new.snapshot.entries[to]);
            if old.is_identical(new) && CodeChange::between(old, new).is_none_or(|it| it.is_empty())
            {
                self.is_unchanged[to] = true;
                return;
            }
        }
        self.differing.entry((from, to)).or_insert((link, Vec::new())).1.push(link.new);
    }

    /// The old kernels that were removed or lost, and the number of those that are others' affair.
    fn gone(&self) -> (Vec<usize>, usize) {
        let (before, after) = (self.old.snapshot, self.new.snapshot);
        let mut is_compared = vec![false; before.entries.len()];
        let all = before.entries.iter().zip(&self.old.kernels);
        for (entry, &kernel) in all.filter(|&(_, &kernel)| !self.is_paired[kernel]) {
            let mut holders = before.holders_of(entry).iter();
            is_compared[kernel] |=
                holders.any(|it| self.lineage.is_compared(it.binary, entry.target()));
        }
        // The change to another target tells of such a kernel's loss.
        let mut is_retargeted = vec![false; before.entries.len()];
        for &(from, to) in self.differing.keys() {
            if let Some(from) = from {
                is_retargeted[from] |= before.entries[from].target() != after.entries[to].target();
            }
        }
        let (mut gone, mut not_compared) = (Vec::new(), 0);
        for kernel in (0..before.entries.len()).filter(|&index| self.old.is_first(index)) {
            let is_lost =
                self.lost_alone.contains(&kernel) || self.lost_with_target.contains(&kernel);
            if (is_lost && !is_retargeted[kernel]) || is_compared[kernel] {
                gone.push(kernel);
            } else if !self.is_paired[kernel] {
                not_compared += 1;
            }
        }
        (gone, not_compared)
    }

    fn changes(mut self, gone: Vec<usize>) -> Vec<Change> {
        let (old, new) = (&self.old.snapshot.entries[..], &self.new.snapshot.entries[..]);
        let differing = std::mem::take(&mut self.differing);
        let (mut changes, mut added) = (Vec::new(), Vec::new());
        for (&(from, to), (link, copies)) in &differing {
            let Some(from) = from else {
                added.push(to);
                continue;
            };
            let mut change = self.change(ChangeKind::Lost, link.old, copies);
            if !self.lost_alone.contains(&from) || old[from].target() == new[to].target() {
                change.kind = match change.code.iter().flatten().any(CodeChange::is_regression) {
                    true => ChangeKind::Worse,
                    false => ChangeKind::of(&change.deltas),
                };
            }
            changes.push(change);
        }

        // A guessed rename must never excuse a loss, so what is lost is no candidate for one.
        let is_lost = |from: &usize| self.lost_alone.contains(from);
        let (lost, mut removed): (Vec<_>, Vec<_>) = gone.into_iter().partition(is_lost);
        changes.extend(lost.into_iter().map(|from| self.change(ChangeKind::Lost, Some(from), &[])));
        let copies = |to| &differing[&(None, to)].1;
        for (from, to) in rename::take_likely((old, &mut removed), (new, &mut added)) {
            changes.push(self.change(ChangeKind::Renamed, Some(from), copies(to)));
        }
        changes
            .extend(added.into_iter().map(|to| self.change(ChangeKind::Added, None, copies(to))));
        changes.extend(
            removed.into_iter().map(|from| self.change(ChangeKind::Removed, Some(from), &[])),
        );
        self.name_places(&mut changes);
        changes
    }

    fn change(&self, kind: ChangeKind, from: Option<usize>, copies: &[usize]) -> Change {
        let (before, after) = (self.old.snapshot, self.new.snapshot);
        let side = |build: &Snapshot, index: usize| Side {
            index,
            entry: build.entries[index].clone().into(),
        };
        let (old, new) =
            (from.map(|it| side(before, it)), copies.first().map(|&it| side(after, it)));
        let (deltas, follows_target) = match (&old, &new) {
            (Some(old), Some(new)) => (Delta::between(&old.entry, &new.entry), false),
            (Some(old), None) => (
                Vec::new(),
                kind == ChangeKind::Removed && self.lost_with_target.contains(&old.index),
            ),
            (None, Some(new)) => {
                (Vec::new(), !before.summary.targets.contains(&new.entry.target()))
            }
            (None, None) => unreachable!("a change has a side"),
        };
        let code = old.as_ref().zip(new.as_ref());
        let code = code.and_then(|(old, new)| CodeChange::between(&old.entry, &new.entry));
        Change {
            kind,
            deltas,
            code,
            old,
            new,
            follows_target,
            copies: copies.to_vec(),
            places: None,
        }
    }

    /// Says where a change is, if the new build has other kernels of that name and target.
    fn name_places(&self, changes: &mut [Change]) {
        let after = self.new.snapshot;
        if after.binaries.len() < 2 || changes.is_empty() {
            return;
        }
        let mut namesakes = vec![0; after.entries.len()];
        for name in 0..self.new.name_count() {
            for all in self.new.entries(name).chunk_by(|a, b| a.target == b.target) {
                all.iter().for_each(|copy| namesakes[copy.index] = all.len());
            }
        }
        for change in changes {
            if change.copies.first().is_some_and(|&first| namesakes[first] > change.copies.len()) {
                let mut places: Vec<_> =
                    change.copies.iter().flat_map(|&it| after.places_of(it)).collect();
                places.dedup();
                change.places = Some(first_few(&places, "place"));
            }
        }
    }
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

fn lost_targets(before: &Snapshot, after: &Snapshot, losses: &BTreeSet<Loss>) -> Vec<LostTarget> {
    let mut by_target = BTreeMap::<_, Vec<&Loss>>::new();
    for loss in losses {
        // What the whole build lost, each binary lost too.
        let is_whole = loss.is_whole
            && (loss.binary.is_none()
                || !losses.contains(&Loss { binary: None, is_whole: false, ..*loss }));
        let is_whole = is_whole || losses.contains(&Loss { binary: None, is_whole: true, ..*loss });
        by_target.entry((before.entries[loss.kernel].target(), is_whole)).or_default().push(loss);
    }
    let describe = |((target, is_whole), losses): ((Target, bool), Vec<&Loss>)| {
        let numbers = BTreeSet::from_iter(losses.iter().filter_map(|loss| loss.binary));
        let binaries = Vec::from_iter(numbers.into_iter().map(|number| &after.binaries[number]));
        let is_everywhere = losses.iter().any(|loss| loss.binary.is_none());
        let others = if is_everywhere { &after.summary.targets } else { &binaries[0].targets };
        let remaining =
            others.iter().filter(|new| is_whole && new.elf_machine() == target.elf_machine());
        let kernels = BTreeSet::from_iter(losses.iter().map(|it| before.entries[it.kernel].name()));
        LostTarget {
            target,
            is_whole,
            remaining: remaining.copied().collect(),
            kernels: kernels.into_iter().cloned().collect(),
            binaries: binaries
                .into_iter()
                .filter(|it| !it.is_anonymous())
                .map(|it| it.place())
                .collect(),
            is_everywhere,
        }
    };
    by_target.into_iter().map(describe).collect()
}

fn missed_binaries(before: &Snapshot, after: &Snapshot, lineage: &Lineage) -> Vec<String> {
    let is_folder =
        after.binaries.iter().any(|it| it.found.as_ref().is_some_and(|it| it.depth.is_some()));
    let mut absent: Vec<_> =
        (0..before.binaries.len()).filter(|&it| lineage.is_absent(it)).collect();
    if !is_folder || absent.len() * 2 > before.binaries.len() {
        return Vec::new();
    }
    let scope = before.summary.selection.named_targets();
    let is_served =
        |&target: &Target| is_covered(target, after.summary.targets.iter().copied(), scope);
    absent.retain(|&it| {
        !before.binaries[it].is_anonymous() && !before.binaries[it].targets.iter().all(is_served)
    });
    absent.into_iter().map(|it| before.binaries[it].whole_label()).collect()
}
