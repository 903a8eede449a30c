//! Which binary of the old build each binary of the new one is, and so what the inputs cover.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::binary::Binary;
use super::coverage::is_covered;
use super::index::{Handle, Index};
use super::labels::shortest_labels;
use super::pairing::overlap;
use crate::grouping::{IndexMap, grouped};
use crate::isa::Target;

/// What a binary of the new build was in the old one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Past {
    /// This binary, in any folder and at any version.
    Same(usize),
    /// It has the kernels of this one, which is not among the inputs, under another name.
    Renamed(usize),
    /// Any of this family, whose kernels are paired as if they were one binary's.
    Among(usize),
    /// The old build knows it only by its kernels, if at all.
    Unknown,
}

/// How much of an old binary the new build takes the place of.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Cover {
    Nothing,
    Targets(BTreeSet<Target>),
    /// It is compared with the new build, which may yet be something else.
    Perhaps,
    All,
}

/// Says whether a file that is not among the inputs has the name of this binary and any of these
/// kernels.
pub(super) type IsElsewhere<'a> = &'a mut dyn FnMut(&Binary, &[&str]) -> bool;

pub(super) struct Lineage {
    /// For each new binary.
    pub pasts: Vec<Past>,
    /// For each new binary without a past, the old one with which it shares most.
    pub nearest: Vec<Option<usize>>,
    /// For each old binary, its family: the number of the first in it.
    pub families: Vec<usize>,
    covers: Vec<Cover>,
}

/// Whether most of the shorter of two rising lists is in the other.
fn is_akin(a: &[usize], b: &[usize]) -> bool {
    let (shorter, longer) = if a.len() < b.len() { (a, b) } else { (b, a) };
    let shared = shorter.iter().filter(|name| longer.binary_search(name).is_ok());
    shared.count() * 2 > shorter.len()
}

impl Lineage {
    pub fn trace(old: &Index<'_>, new: &Index<'_>, is_elsewhere: IsElsewhere<'_>) -> Self {
        let mut tracer = Tracer {
            old,
            new,
            old_names: HashMap::default(),
            lineage: Self {
                pasts: vec![Past::Unknown; new.binaries().len()],
                nearest: vec![None; new.binaries().len()],
                families: (0..old.binaries().len()).collect(),
                covers: vec![Cover::Nothing; old.binaries().len()],
            },
        };
        // From the strongest evidence to the weakest.
        let namesakes = namesakes(old, new);
        tracer.by_path_and_kernels(&namesakes);
        tracer.by_name_and_kernels();
        tracer.by_path(&namesakes, is_elsewhere);
        tracer.pool_alternatives();
        tracer.cover_lost_siblings();
        tracer.by_kernels();
        tracer.fall_back();
        tracer.lineage
    }

    /// Takes the new build to be all that there is now.
    pub fn cover_all(&mut self) {
        self.covers.fill(Cover::All);
    }

    /// Whether the new build is held to this target of an old binary.
    pub fn is_compared(&self, binary: usize, target: Target) -> bool {
        self.covers[binary] == Cover::Perhaps || self.is_replaced(binary, target)
    }

    /// Whether recording the new build drops this target of an old binary.
    pub fn is_replaced(&self, binary: usize, target: Target) -> bool {
        match &self.covers[binary] {
            Cover::Nothing | Cover::Perhaps => false,
            Cover::Targets(targets) => targets.contains(&target),
            Cover::All => true,
        }
    }

    pub fn is_absent(&self, binary: usize) -> bool {
        self.covers[binary] == Cover::Nothing
    }
}

/// For each new binary, the old ones whose label its path ends in, the longest first.
fn namesakes(old: &Index<'_>, new: &Index<'_>) -> Vec<Vec<usize>> {
    let labels = match old.snapshot.is_baseline {
        true => old.binaries().iter().map(Binary::whole_label).collect(),
        false => shortest_labels(old.binaries(), |binary| binary as u64, |_| false),
    };
    let deepest = labels.iter().map(|label| label.matches('/').count()).max().unwrap_or(0);
    let by_label: HashMap<String, usize> = labels.into_iter().zip(0..).collect();
    let of = |binary: &Binary| {
        let without_hash =
            binary.folders_without_hash().map(|folders| Binary { folders, ..binary.clone() });
        let mut found = Vec::new();
        for folders in (0..=binary.folders.len().min(deepest)).rev() {
            for binary in [binary].into_iter().chain(&without_hash) {
                let labels = [&binary.name, &binary.stem].map(|name| binary.label(folders, name));
                found.extend(labels.iter().filter_map(|label| by_label.get(label)));
            }
        }
        found.dedup();
        found
    };
    new.binaries().iter().map(of).collect()
}

struct Tracer<'a> {
    old: &'a Index<'a>,
    new: &'a Index<'a>,
    old_names: HashMap<usize, Vec<usize>>,
    lineage: Lineage,
}

impl Tracer<'_> {
    fn unknown(&self) -> Vec<usize> {
        let pasts = &self.lineage.pasts;
        (0..pasts.len()).filter(|&binary| pasts[binary] == Past::Unknown).collect()
    }

    fn names_of_old(&mut self, old: usize) -> &[usize] {
        self.old_names.entry(old).or_insert_with(|| self.old.names_in([old]))
    }

    fn cover(&mut self, old: usize, new: usize) {
        let (recorded, binary) = (&self.old.binaries()[old], &self.new.binaries()[new]);
        let excluded = &self.new.snapshot.summary.excluded;
        let is_in_reach = |&&target: &&Target| match binary.is_part_of(recorded) {
            true => binary.targets.iter().any(|&own| overlap(own, target)),
            false => binary.has_processor_of(target) || !binary.excludes_file_for(target, excluded),
        };
        let targets: BTreeSet<_> = recorded.targets.iter().filter(is_in_reach).copied().collect();
        match &mut self.lineage.covers[old] {
            Cover::All => {}
            cover if targets == recorded.targets => *cover = Cover::All,
            Cover::Targets(known) => known.extend(targets),
            cover @ (Cover::Nothing | Cover::Perhaps) => *cover = Cover::Targets(targets),
        }
    }

    fn tie(&mut self, old: usize, new: usize) {
        self.lineage.pasts[new] = Past::Same(old);
        self.cover(old, new);
    }

    fn by_path_and_kernels(&mut self, namesakes: &[Vec<usize>]) {
        for (new, candidates) in namesakes.iter().enumerate() {
            let names = self.new.names_in([new]);
            if let Some(&old) =
                candidates.iter().find(|&&it| is_akin(self.names_of_old(it), &names))
            {
                self.tie(old, new);
            }
        }
    }

    /// For binaries that moved, such as the entries of a Triton cache, whose folders are hashes.
    fn by_name_and_kernels(&mut self) {
        let (old_binaries, new_binaries) = (self.old.binaries(), self.new.binaries());
        let mut absent = HashMap::<&str, Vec<usize>>::default();
        for old in (0..old_binaries.len()).filter(|&old| self.lineage.is_absent(old)) {
            absent.entry(&old_binaries[old].stem).or_default().push(old);
        }
        for moved in grouped(self.unknown(), |&new| &new_binaries[new].stem) {
            let Some(mut family) = absent.remove(&*new_binaries[moved[0]].stem) else { continue };
            family.retain(|&old| {
                !moved
                    .iter()
                    .all(|&new| new_binaries[new].is_of_another_build_target(&old_binaries[old]))
            });
            let names = self.new.names_in(moved.iter().copied());
            family.retain(|&old| is_akin(self.names_of_old(old), &names));
            let shares_processor = |old: usize, new: usize| {
                old_binaries[old].targets.iter().any(|&it| new_binaries[new].has_processor_of(it))
            };
            match (&family[..], &moved[..]) {
                ([], _) => {}
                (&[old], &[new]) if shares_processor(old, new) => self.tie(old, new),
                _ => self.join_family(&family, &moved),
            }
        }
    }

    fn join_family(&mut self, family: &[usize], moved: &[usize]) {
        moved.iter().for_each(|&new| self.lineage.pasts[new] = Past::Among(family[0]));
        // Only an input that holds such folders can tell that the old ones are gone.
        let is_in_subfolder = |&&new: &&usize| {
            let found = self.new.binaries()[new].found.as_ref();
            found.is_none_or(|found| matches!(found.depth, Some(1..)))
        };
        let witness = moved.iter().find(is_in_subfolder);
        for &old in family {
            self.lineage.families[old] = family[0];
            witness.into_iter().for_each(|&new| self.cover(old, new));
        }
    }

    /// For binaries most of whose kernels have new names.
    fn by_path(&mut self, namesakes: &[Vec<usize>], is_elsewhere: IsElsewhere<'_>) {
        let was_absent = Vec::from_iter(self.lineage.covers.iter().map(|it| *it == Cover::Nothing));
        for new in self.unknown() {
            let binary = &self.new.binaries()[new];
            for &old in &namesakes[new] {
                if binary.is_part_of(&self.old.binaries()[old])
                    || (was_absent[old] && !is_elsewhere(binary, &self.old.texts_of_names_in(old)))
                {
                    self.tie(old, new);
                    break;
                }
            }
        }
    }

    /// Entries of a Triton cache that share a past are configurations, and no copies of one.
    fn pool_alternatives(&mut self) {
        let mut heirs = IndexMap::<usize, Vec<usize>>::default();
        for (new, past) in self.lineage.pasts.iter().enumerate() {
            if let (Past::Same(old), true) = (past, self.new.binaries()[new].has_sidecar()) {
                heirs.entry(*old).or_default().push(new);
            }
        }
        for (old, all) in heirs.into_iter().filter(|(_, all)| all.len() > 1) {
            let family = self.lineage.families[old];
            all.into_iter().for_each(|new| self.lineage.pasts[new] = Past::Among(family));
        }
    }

    /// A folder of loose code objects also covers the one that had their kernels for a target
    /// which nothing serves now, whatever it was called.
    fn cover_lost_siblings(&mut self) {
        let (old, new) = (self.old, self.new);
        let is_witness = |&binary: &usize| {
            let found = new.binaries()[binary].found.as_ref();
            found.is_some_and(|it| it.is_loose && it.depth.is_some() && !it.is_for_one_processor)
        };
        let scope = old.snapshot.summary.selection.named_targets();
        for name in new.names_in((0..new.binaries().len()).filter(is_witness)) {
            let served = BTreeSet::from_iter(new.slots(name).map(|slot| slot.target));
            for slot in old.slots(name) {
                let (number, binary) = (slot.holder.binary, &old.binaries()[slot.holder.binary]);
                let has_one_processor =
                    binary.targets.iter().all(|it| it.elf_machine() == slot.target.elf_machine());
                if self.lineage.is_absent(number)
                    && has_one_processor
                    && !binary.is_anonymous()
                    && !new.snapshot.summary.excluded.covers_path(binary.whole_label().as_ref())
                    && !is_covered(slot.target, served.iter().copied(), scope)
                {
                    self.lineage.covers[number] = Cover::All;
                }
            }
        }
    }

    /// For renamed binaries and for objects, going by the kernels that have one clear owner.
    fn by_kernels(&mut self) {
        let mut owners = HashMap::default();
        for new in self.unknown() {
            let names = self.new.names_in([new]);
            let mut shared = IndexMap::<usize, usize>::default();
            for &name in &names {
                if let Some(old) = *owners.entry(name).or_insert_with(|| self.owner(name)) {
                    *shared.entry(old).or_default() += 1;
                }
            }
            let Some((old, count)) = shared.into_iter().max_by_key(|&(_, count)| count) else {
                continue;
            };
            self.lineage.nearest[new] = Some(old);
            if self.lineage.is_absent(old)
                && count * 2 > names.len().max(self.names_of_old(old).len())
            {
                self.lineage.pasts[new] = Past::Renamed(old);
            }
        }
        for past in &self.lineage.pasts {
            if let Past::Renamed(old) = *past {
                self.lineage.covers[old] = Cover::Perhaps;
            }
        }
    }

    /// The binary that each entry of `name` lists first, which in a baseline is its library.
    fn owner(&self, name: usize) -> Option<usize> {
        let build = self.old.snapshot;
        let first_holder =
            |it: &Handle| build.holders_of(&build.entries[it.index]).first().map(|it| it.binary);
        let mut holders = self.old.entries(name).iter().map(first_holder);
        let first = holders.next()?.filter(|&it| !build.binaries[it].is_anonymous())?;
        holders.all(|other| other == Some(first)).then_some(first)
    }

    /// What format 1 recorded may be any binary's. So may all of a baseline that has only one
    /// binary, if the new build has none of its kernels: they may all have new names.
    fn fall_back(&mut self) {
        let binaries = self.old.binaries();
        let anonymous = binaries.iter().position(Binary::is_anonymous);
        if let Some(family) = anonymous {
            for new in self.unknown() {
                self.lineage.pasts[new] = Past::Among(family);
            }
        }
        let is_shared =
            |name| !self.old.entries(name).is_empty() && !self.new.entries(name).is_empty();
        if let [only @ Cover::Nothing] = &mut self.lineage.covers[..]
            && (anonymous.is_some() || !(0..self.old.name_count()).any(is_shared))
        {
            *only = Cover::Perhaps;
        }
    }
}
