//! The counterpart of each copy of a kernel: in its own binary if it has one, or else in another.

use foldhash::{HashMap, HashSet};

use super::index::{Index, Slot};
use super::lineage::{Lineage, Past};
use super::pairing::pair_by_target;
use crate::grouping::grouped;
use crate::isa::Target;

/// A copy of a kernel in the new build, and the one that it is held to. Both are entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Link {
    pub new: usize,
    pub old: Option<usize>,
    /// Whether the old one is in the binary that the new one's used to be.
    pub is_in_line: bool,
}

/// At least one for each entry of `new`, in their order.
pub(super) fn links(old: &Index<'_>, new: &Index<'_>, lineage: &Lineage) -> Vec<Link> {
    let mut is_wanted = vec![false; lineage.families.len()];
    for family in (0..lineage.pasts.len()).filter_map(|binary| pool_of(lineage, binary).0) {
        is_wanted[family] = true;
    }
    let mut name =
        Name { old, new, lineage, olds: Vec::new(), news: Vec::new(), found: Vec::new() };
    let mut links = Vec::with_capacity(new.kernels.len());
    for number in 0..new.name_count() {
        name.news.clear();
        name.news.extend(new.slots(number));
        name.olds.clear();
        name.olds
            .extend(old.slots(number).filter(|it| is_wanted[lineage.families[it.holder.binary]]));
        name.pair_in_line();
        let first = links.len();
        for (slot, &old) in name.news.iter().zip(&name.found) {
            links.push(Link { new: slot.index, old, is_in_line: old.is_some() });
        }
        if name.found.contains(&None) && !old.entries(number).is_empty() {
            name.pair_across(number);
            links[first..].iter_mut().zip(&name.found).for_each(|(link, &old)| link.old = old);
        }
        if new.snapshot.is_baseline {
            // One line stands for the copies in many binaries.
            let mut distinct = links.split_off(first);
            distinct.sort_by_key(|link| (link.new, link.old));
            distinct.dedup();
            links.append(&mut distinct);
        }
    }
    links.sort_by_key(|link| link.new);
    links
}

/// The old family that a new binary pairs with, and the binary itself unless it does so together
/// with others.
fn pool_of(lineage: &Lineage, binary: usize) -> (Option<usize>, Option<usize>) {
    match lineage.pasts[binary] {
        Past::Same(old) | Past::Renamed(old) => (Some(lineage.families[old]), Some(binary)),
        Past::Among(family) => (Some(family), None),
        Past::Unknown => (None, None),
    }
}

/// The copies of one name.
struct Name<'a> {
    old: &'a Index<'a>,
    new: &'a Index<'a>,
    lineage: &'a Lineage,
    olds: Vec<Slot<'a>>,
    news: Vec<Slot<'a>>,
    /// For each of `news`, its counterpart so far.
    found: Vec<Option<usize>>,
}

impl<'a> Name<'a> {
    /// Pairs each binary's copies with those that it used to have.
    fn pair_in_line(&mut self) {
        let Self { lineage, olds, news, found, .. } = self;
        let family = |slot: &Slot<'_>| lineage.families[slot.holder.binary];
        let pool = |slot: &Slot<'_>| pool_of(lineage, slot.holder.binary);
        olds.sort_by_key(family);
        news.sort_by_key(pool);
        found.clear();
        for news in news.chunk_by(|a, b| pool(a) == pool(b)) {
            let first = found.len();
            found.resize(first + news.len(), None);
            let Some(own) = pool(&news[0]).0 else { continue };
            let olds = &olds[olds.partition_point(|slot| family(slot) < own)..];
            let olds = &olds[..olds.partition_point(|slot| family(slot) == own)];
            if olds.iter().any(|slot| slot.holder.member.is_some()) {
                pair_by_member(olds, news, &mut found[first..]);
            } else {
                pair_by_target(olds, news, |old, new| found[first + new] = Some(olds[old].index));
            }
        }
    }

    /// Finds a counterpart for the rest, so that no extra copy goes unjudged.
    fn pair_across(&mut self, name: usize) {
        let (old, new) = (self.old, self.new);
        let mut rest =
            Rest { olds: kernels(old, name), news: kernels(new, name), fates: HashMap::default() };
        let targets = rest.news.iter().map(|slot| slot.target).collect();
        // Identical copies are one kernel, and have one fate.
        for (slot, found) in self.news.iter().zip(&self.found) {
            rest.fates.extend(found.map(|old| (new.kernels[slot.index], old)));
        }
        rest.pair_identical();
        self.pair_in_nearest(name, &mut rest.fates);

        let paired = rest.fates.values().chain(self.found.iter().flatten());
        let taken: HashSet<_> = paired.map(|&index| old.kernels[index]).collect();
        // A Triton configuration in a cache that is not among the inputs has not moved.
        rest.pair_moved(|slot| {
            let is_compared = self.lineage.is_compared(slot.holder.binary, slot.target);
            !taken.contains(&slot.index) && (is_compared || slot.entry.launch_key().is_none())
        });
        rest.pair_extra(&targets);
        self.forget_strangers(name, &mut rest.fates);
        for (slot, found) in self.news.iter().zip(&mut self.found) {
            *found = found.or(rest.fates.get(&new.kernels[slot.index]).copied());
        }
    }

    /// A binary that gains a target is not held to another binary's kernel, if its other targets
    /// show that the two share only a name.
    fn forget_strangers(&self, name: usize, fates: &mut Fates) {
        let (old, new) = (self.old, self.new);
        let held: HashSet<_> =
            old.slots(name).map(|slot| (slot.holder.binary, old.kernels[slot.index])).collect();
        let copies = self.news.iter().zip(&self.found);
        for copies in grouped(copies, |(slot, _)| slot.holder.binary) {
            let Past::Same(past) = self.lineage.pasts[copies[0].0.holder.binary] else { continue };
            let own: HashSet<_> =
                copies.iter().filter_map(|(_, found)| found.map(|it| old.kernels[it])).collect();
            for (slot, found) in copies {
                let kernel = new.kernels[slot.index];
                let Some(fate) = fates.get(&kernel).map(|&it| &old.snapshot.entries[it]) else {
                    continue;
                };
                let is_gained =
                    found.is_none() && !old.binaries()[past].has_processor_of(slot.target);
                if !is_gained || own.is_empty() || fate.is_identical(slot.entry) {
                    continue;
                }
                let other = old.snapshot.holders_of(fate)[0].binary;
                if !own.iter().any(|&own| held.contains(&(other, own))) {
                    fates.remove(&kernel);
                }
            }
        }
    }

    /// An object that was compiled again and is not linked yet is held to its library.
    fn pair_in_nearest(&self, name: usize, fates: &mut Fates) {
        let mut by_binary = HashMap::<usize, Vec<Slot<'_>>>::default();
        for news in self.news.chunk_by(|a, b| a.holder.binary == b.holder.binary) {
            let is_open = |slot: &Slot<'_>| !fates.contains_key(&self.new.kernels[slot.index]);
            let nearest = self.lineage.nearest[news[0].holder.binary];
            let Some(nearest) = nearest.filter(|_| news.iter().any(is_open)) else { continue };
            let in_nearest =
                || self.old.slots(name).filter(|it| it.holder.binary == nearest).collect();
            let olds = by_binary.entry(nearest).or_insert_with(in_nearest);
            for slot in news {
                let same = |old: &&Slot<'_>| {
                    old.target == slot.target && old.entry.launch_key() == slot.entry.launch_key()
                };
                if let Some(costliest) = olds.iter().rfind(same) {
                    fates.entry(self.new.kernels[slot.index]).or_insert(costliest.index);
                }
            }
        }
    }
}

/// For each new kernel, its old one so far.
type Fates = HashMap<usize, usize>;

/// One slot for each kernel of `name`, by target and then by cost.
fn kernels<'a>(index: &Index<'a>, name: usize) -> Vec<Slot<'a>> {
    let mut slots: Vec<_> = index.slots(name).filter(|it| index.is_first(it.index)).collect();
    slots.dedup_by_key(|slot| slot.index);
    slots
}

/// The kernels of one name, whatever binaries they are in.
struct Rest<'a> {
    olds: Vec<Slot<'a>>,
    news: Vec<Slot<'a>>,
    fates: Fates,
}

impl<'a> Rest<'a> {
    fn open(&self) -> Vec<Slot<'a>> {
        self.news.iter().filter(|slot| !self.fates.contains_key(&slot.index)).copied().collect()
    }

    fn pair_identical(&mut self) {
        for new in self.open() {
            let order = |old: &Slot<'_>| {
                old.target.cmp(&new.target).then_with(|| old.entry.cmp_facts(new.entry))
            };
            self.fates.extend(
                self.olds.binary_search_by(order).map(|at| (new.index, self.olds[at].index)),
            );
        }
    }

    /// With the old kernels that may have moved to another binary.
    fn pair_moved(&mut self, is_free: impl Fn(&&Slot<'a>) -> bool) {
        let (olds, news) = (Vec::from_iter(self.olds.iter().filter(is_free).copied()), self.open());
        pair_by_target(&olds, &news, |old, new| {
            self.fates.insert(news[new].index, olds[old].index);
        });
    }

    /// One more variant of a kernel is held to the costliest that there was: for its own target,
    /// or else for one that is not among today's `targets`.
    fn pair_extra(&mut self, targets: &HashSet<Target>) {
        let key = |slot: &Slot<'_>| (slot.target, slot.entry.launch_key());
        let costliest: HashMap<_, _> = self.olds.iter().map(|slot| (key(slot), *slot)).collect();
        let mut replaced: Vec<_> =
            costliest.values().filter(|it| !targets.contains(&it.target)).copied().collect();
        replaced.sort_by_key(|slot| (slot.target, slot.index));
        for new in self.open() {
            let mut fate = costliest.get(&key(&new)).map(|old| old.index);
            if fate.is_none() && new.entry.launch_key().is_none() {
                pair_by_target(&replaced, &[new], |old, _| fate = Some(replaced[old].index));
            }
            self.fates.extend(fate.map(|old| (new.index, old)));
        }
    }
}

/// In a static archive, each object's copies first.
fn pair_by_member(olds: &[Slot<'_>], news: &[Slot<'_>], found: &mut [Option<usize>]) {
    let mut members = HashMap::<_, [Vec<usize>; 2]>::default();
    for (side, slots) in [olds, news].into_iter().enumerate() {
        for (at, slot) in slots.iter().enumerate() {
            members.entry(&slot.holder.member).or_default()[side].push(at);
        }
    }
    let mut is_taken = vec![false; olds.len()];
    let pair = |[from, to]: [Vec<usize>; 2], is_taken: &mut [bool], found: &mut [Option<usize>]| {
        let some_olds: Vec<_> = from.iter().map(|&at| olds[at]).collect();
        let some_news: Vec<_> = to.iter().map(|&at| news[at]).collect();
        pair_by_target(&some_olds, &some_news, |old, new| {
            (is_taken[from[old]], found[to[new]]) = (true, Some(some_olds[old].index));
        });
    };
    members.into_values().for_each(|both| pair(both, &mut is_taken, found));
    let other_olds = (0..olds.len()).filter(|&at| !is_taken[at]).collect();
    let other_news = (0..news.len()).filter(|&at| found[at].is_none()).collect();
    pair([other_olds, other_news], &mut is_taken, found);
}
