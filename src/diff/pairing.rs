//! Which kernel of the old build each kernel of the new one is.

use std::cmp::Ordering;

use foldhash::{HashMap, HashMapExt};

use super::{Delta, Entry};
use crate::isa::Target;

/// For each new entry, the index of its old one.
pub(crate) type Counterparts = Vec<Option<usize>>;

/// An entry, placed so that sorting brings those of one name, and then one target, together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot {
    name: usize,
    pub target: Target,
    pub index: usize,
}

/// Calls `visit` with the old and the new entries of each name that both builds have.
pub(super) fn for_each_shared_name(
    old: &[Entry],
    new: &[Entry],
    mut visit: impl FnMut(&[Slot], &[Slot]),
) {
    // Mangled names share long beginnings, so numbers for them sort much faster.
    let mut numbers = HashMap::<&str, usize>::with_capacity(old.len() / 4);
    let [old, new] = [old, new].map(|entries| {
        let slots = entries.iter().enumerate().map(|(index, entry)| {
            let next = numbers.len();
            let name = *numbers.entry(&entry.kernel.name).or_insert(next);
            Slot { name, target: entry.target(), index }
        });
        let mut slots: Vec<_> = slots.collect();
        slots.sort_unstable();
        slots
    });
    let mut new = new.chunk_by(|a, b| a.name == b.name).peekable();
    for old in old.chunk_by(|a, b| a.name == b.name) {
        if let Some(new) = new.next_if(|new| new[0].name == old[0].name) {
            visit(old, new);
        }
    }
}

/// The copies of one name for one target.
struct Copies {
    target: Target,
    /// The costliest first.
    all: Vec<usize>,
    unpaired: Vec<usize>,
}

fn copies(slots: &[Slot], entries: &[Entry]) -> Vec<Copies> {
    let of_target = |slots: &[Slot]| {
        let mut all: Vec<_> = slots.iter().map(|slot| slot.index).collect();
        all.sort_by(|&a, &b| entries[b].cmp_facts(&entries[a]));
        Copies { target: slots[0].target, unpaired: all.clone(), all }
    };
    slots.chunk_by(|a, b| a.target == b.target).map(of_target).collect()
}

fn overlap(a: Target, b: Target) -> bool {
    a == b || a.id().zip(b.id()).is_some_and(|(a, b)| a.overlaps(b))
}

/// Whether one is the generic target of the other.
fn is_generic_move(a: Target, b: Target) -> bool {
    let processors = a.processor().zip(b.processor());
    processors.is_some_and(|(a, b)| a != b && (a.runs_code_of(b) || b.runs_code_of(a)))
}

/// Pairs the entries of one name. The result depends on their figures, never on their order.
pub(super) struct Pairing<'a> {
    pub old: &'a [Entry],
    pub new: &'a [Entry],
    pub counterparts: Counterparts,
}

impl Pairing<'_> {
    pub fn pair(&mut self, old: &[Slot], new: &[Slot]) {
        let is_one_each = old.iter().map(|slot| slot.target).eq(new.iter().map(|slot| slot.target))
            && old.is_sorted_by(|a, b| a.target != b.target);
        if is_one_each {
            return old.iter().zip(new).for_each(|(old, new)| self.join(old.index, new.index));
        }
        let (mut old, mut new) = (copies(old, self.old), copies(new, self.new));
        let ever_looser: [fn(Target, Target) -> bool; 3] =
            [|a, b| a == b, overlap, |a, b| a.elf_machine() == b.elf_machine()];
        for is_close in ever_looser {
            for new in &mut new {
                for old in old.iter_mut().filter(|old| is_close(old.target, new.target)) {
                    self.pair_copies(&mut old.unpaired, &mut new.unpaired);
                }
            }
        }
        // Where gfx90a became gfx90a:xnack+ and gfx90a:xnack-, both descend from the one kernel.
        for new in new.iter_mut().filter(|new| old.iter().all(|old| old.target != new.target)) {
            if let Some(old) = old.iter().find(|old| overlap(old.target, new.target)) {
                self.pair_copies(&mut old.all.clone(), &mut new.unpaired);
            }
        }
        // Generic code that replaces several targets pairs with the one that loses by it, if any.
        for new in &mut new {
            let Some(&first) = new.unpaired.first() else { continue };
            let is_replaced =
                |old: &Copies| !old.unpaired.is_empty() && is_generic_move(old.target, new.target);
            let is_harmed = |old: &Copies| {
                let deltas = Delta::between(&self.old[old.unpaired[0]], &self.new[first]);
                deltas.iter().any(Delta::is_regression)
            };
            let harmed = old.iter().position(|old| is_replaced(old) && is_harmed(old));
            if let Some(index) = harmed.or_else(|| old.iter().position(is_replaced)) {
                self.pair_copies(&mut old[index].unpaired, &mut new.unpaired);
            }
        }
    }

    /// Identical copies first, then the costliest with the costliest. Leaves the unpaired ones.
    fn pair_copies(&mut self, old: &mut Vec<usize>, new: &mut Vec<usize>) {
        let (mut old_rest, mut new_rest, mut i, mut j) = (Vec::new(), Vec::new(), 0, 0);
        while let (Some(&before), Some(&after)) = (old.get(i), new.get(j)) {
            let order = self.old[before].cmp_facts(&self.new[after]);
            match order {
                Ordering::Equal => self.join(before, after),
                Ordering::Greater => old_rest.push(before),
                Ordering::Less => new_rest.push(after),
            }
            i += usize::from(order.is_ge());
            j += usize::from(order.is_le());
        }
        old.splice(..i, old_rest);
        new.splice(..j, new_rest);
        let pairs = old.len().min(new.len());
        old.drain(..pairs).zip(new.drain(..pairs)).for_each(|(old, new)| self.join(old, new));
    }

    fn join(&mut self, old: usize, new: usize) {
        self.counterparts[new] = Some(old);
    }
}
