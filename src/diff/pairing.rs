//! Pairing the copies of one name by their targets and their figures.

use std::cmp::Ordering;

use super::Delta;
use super::index::Slot;
use crate::isa::Target;

/// The copies of one name for one target, by their places among the slots.
struct Copies {
    target: Target,
    /// The costliest first.
    all: Vec<usize>,
    unpaired: Vec<usize>,
}

fn copies(slots: &[Slot<'_>]) -> Vec<Copies> {
    let of_target = |places: &[usize]| {
        let mut all = places.to_vec();
        all.sort_by(|&a, &b| slots[b].entry.cmp_facts(slots[a].entry));
        Copies { target: slots[all[0]].target, unpaired: all.clone(), all }
    };
    let places = Vec::from_iter(0..slots.len());
    places.chunk_by(|&a, &b| slots[a].target == slots[b].target).map(of_target).collect()
}

/// Whether both are for one processor, and some GPU has the settings of both.
pub(super) fn overlap(a: Target, b: Target) -> bool {
    a == b || a.id().zip(b.id()).is_some_and(|(a, b)| a.overlaps(b))
}

/// Whether one is the generic target of the other.
fn is_generic_move(a: Target, b: Target) -> bool {
    let processors = a.processor().zip(b.processor());
    processors.is_some_and(|(a, b)| a != b && (a.runs_code_of(b) || b.runs_code_of(a)))
}

/// Calls `join` with the places of each pair in `old` and `new`, which are sorted by target. The
/// result depends on their figures, never on their order.
pub(super) fn pair_by_target(
    old: &[Slot<'_>],
    new: &[Slot<'_>],
    mut join: impl FnMut(usize, usize),
) {
    let is_one_each = old.iter().map(|slot| slot.target).eq(new.iter().map(|slot| slot.target))
        && old.is_sorted_by(|a, b| a.target != b.target);
    if is_one_each {
        (0..new.len()).for_each(|place| join(place, place));
    } else if !old.is_empty() && !new.is_empty() {
        Pairing { old, new, join }.pair();
    }
}

struct Pairing<'a, F> {
    old: &'a [Slot<'a>],
    new: &'a [Slot<'a>],
    join: F,
}

impl<F: FnMut(usize, usize)> Pairing<'_, F> {
    fn pair(&mut self) {
        let (mut old, mut new) = (copies(self.old), copies(self.new));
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
                let deltas = Delta::between(self.old[old.unpaired[0]].entry, self.new[first].entry);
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
            let order = self.old[before].entry.cmp_facts(self.new[after].entry);
            match order {
                Ordering::Equal => (self.join)(before, after),
                Ordering::Greater => old_rest.push(before),
                Ordering::Less => new_rest.push(after),
            }
            i += usize::from(order.is_ge());
            j += usize::from(order.is_le());
        }
        old.splice(..i, old_rest);
        new.splice(..j, new_rest);
        let pairs = old.len().min(new.len());
        old.drain(..pairs).zip(new.drain(..pairs)).for_each(|(old, new)| (self.join)(old, new));
    }
}
