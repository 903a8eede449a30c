//! The instructions that wrote the registers which are live at one place, and that read them next.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use foldhash::HashMap;

use super::graph::Block;
use super::liveness::{Budget, Liveness};
use super::register_set::RegisterSet;
use crate::instruction::Access;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    /// To the write.
    Back,
    /// To the read.
    Forward,
}

/// For each of `live`, the index of the nearest instruction that writes it before `start`, or that
/// reads it from there on. `None` if the search takes more than the budget.
pub(super) fn nearest_uses(
    liveness: &Liveness,
    start: usize,
    live: &RegisterSet,
    direction: Direction,
    mut budget: Budget,
) -> Option<BTreeMap<u16, usize>> {
    let graph = &liveness.graph;
    let block = graph.block_of(start);
    let first_part = match direction {
        Direction::Back => graph.instructions(block).start..start,
        Direction::Forward => start..graph.instructions(block).end,
    };
    let mut search =
        Search { liveness, direction, found: BTreeMap::new(), settled: RegisterSet::default() };
    // What each block has been searched for, or is about to be.
    let mut asked = HashMap::<Block, RegisterSet>::default();
    let mut pending = VecDeque::from([(block, first_part, live.clone())]);
    while let Some((block, part, mut wanted)) = pending.pop_front() {
        wanted.remove_all(&search.settled);
        if wanted.is_empty() {
            continue;
        }
        budget.spend(&part)?;
        search.go_through(part, &mut wanted);
        let neighbours = match direction {
            Direction::Back => liveness.predecessors.of(block),
            Direction::Forward => graph.successors(block),
        };
        for &next in neighbours {
            let (asked, mut new) = (asked.entry(next).or_default(), wanted.clone());
            new.remove_all(asked);
            if asked.add_all(&new) {
                pending.push_back((next, graph.instructions(next), new));
            }
        }
    }
    Some(search.found)
}

struct Search<'a> {
    liveness: &'a Liveness,
    direction: Direction,
    found: BTreeMap<u16, usize>,
    settled: RegisterSet,
}

impl Search<'_> {
    /// Leaves in `wanted` what has to be looked for beyond `part`.
    fn go_through(&mut self, mut part: Range<usize>, wanted: &mut RegisterSet) {
        let is_back = self.direction == Direction::Back;
        while let Some(index) = if is_back { part.next_back() } else { part.next() } {
            for each in self.liveness.uses(index..index + 1).iter().rev() {
                let span = wanted.inside(each.span);
                if if is_back { each.writes() } else { each.reads() } {
                    for register in span.registers() {
                        self.found.entry(register).or_insert(index);
                    }
                    self.settled.insert(span);
                    wanted.remove(span);
                } else if each.access == Access::Write {
                    // On this path the value is not needed.
                    wanted.remove(span);
                }
            }
        }
    }
}
