//! The loop nest, in almost linear time for any graph.
//!
//! This is Havlak's nest, found as in G. Ramalingam, "Identifying loops in almost linear time"
//! (1999). Where every cycle has one entry, its loops are the natural ones that compilers find.

use super::graph::{Adjacency, Block, Graph};

/// The loops of one function, each before those inside it, and siblings in the order of their code.
#[derive(Default)]
pub(super) struct LoopNest {
    pub loops: Vec<Cycle>,
    /// By block; empty if there is no loop.
    innermost: Vec<Option<usize>>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Cycle {
    pub header: Block,
    /// The last block that goes back to the header.
    pub latch: Block,
    pub parent: Option<usize>,
    pub depth: u32,
    pub is_irreducible: bool,
}

impl LoopNest {
    pub fn of(graph: &Graph) -> Self {
        let goes_back = |from| graph.successors(from).iter().any(|&to| to <= from);
        if !graph.blocks().any(goes_back) {
            return Self::default();
        }
        let search = Search::of(graph);
        let headers = search.enclosing_headers();
        let mut nest = Self::numbered(&search, &headers);
        nest.mark_irreducible(&search);
        nest
    }

    pub fn innermost(&self, block: Block) -> Option<usize> {
        self.innermost.get(block).copied().flatten()
    }

    /// The number of loops around `block`.
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |index| self.loops[index].depth)
    }

    fn numbered(search: &Search, enclosing: &[Option<Block>]) -> Self {
        let blocks = enclosing.len();
        let latch = |header| search.latches.of(header).iter().copied().max();
        let (mut children, mut pending) = (Vec::new(), Vec::new());
        for header in (0..blocks).rev().filter(|&block| latch(block).is_some()) {
            match enclosing[header] {
                Some(outer) => children.push((outer, header)),
                None => pending.push(header),
            }
        }
        let children = Adjacency::new(blocks, &children);

        let mut nest = Self { loops: Vec::new(), innermost: vec![None; blocks] };
        while let Some(header) = pending.pop() {
            let parent = enclosing[header].and_then(|outer| nest.innermost[outer]);
            let depth = parent.map_or(1, |parent| nest.loops[parent].depth + 1);
            let latch = latch(header).unwrap_or(header);
            nest.innermost[header] = Some(nest.loops.len());
            nest.loops.push(Cycle { header, latch, parent, depth, is_irreducible: false });
            pending.extend(children.of(header));
        }
        for (block, header) in enclosing.iter().enumerate() {
            if let (None, Some(header)) = (nest.innermost[block], *header) {
                nest.innermost[block] = nest.innermost[header];
            }
        }
        nest
    }

    /// A loop has a second entry if an edge reaches its body from outside its header's subtree, in
    /// which case the edge's two ends have a common ancestor above the header.
    fn mark_irreducible(&mut self, search: &Search) {
        let mut highest = vec![usize::MAX; self.loops.len()];
        for (rank, &ancestor) in search.preorder.iter().enumerate() {
            for &(_, to) in search.edges_under.of(ancestor) {
                let Some(own) = self.innermost[to] else { continue };
                let cycle = &self.loops[own];
                if let Some(entered) = if cycle.header == to { cycle.parent } else { Some(own) } {
                    highest[entered] = highest[entered].min(rank);
                }
            }
        }
        for (index, cycle) in self.loops.iter_mut().enumerate().rev() {
            cycle.is_irreducible = highest[index] < search.rank[cycle.header];
            if let Some(parent) = cycle.parent {
                highest[parent] = highest[parent].min(highest[index]);
            }
        }
    }
}

/// A depth-first search from the entry, and then from any code that it does not reach.
struct Search {
    preorder: Vec<Block>,
    /// Each block's place in `preorder`.
    rank: Vec<usize>,
    /// For each block, its descendants that go back to it.
    latches: Adjacency,
    /// The other edges, each under the nearest common ancestor of its two ends.
    edges_under: Adjacency<(Block, Block)>,
}

impl Search {
    fn of(graph: &Graph) -> Self {
        const UNSEEN: usize = usize::MAX;
        let (mut preorder, mut rank) = (Vec::new(), vec![UNSEEN; graph.len()]);
        let (mut back_edges, mut other_edges, mut path) = (Vec::new(), Vec::new(), Vec::new());
        for root in graph.blocks() {
            if rank[root] == UNSEEN {
                rank[root] = preorder.len();
                preorder.push(root);
                path.push((root, graph.successors(root).iter()));
            }
            while let Some((from, successors)) = path.last_mut() {
                let from = *from;
                let Some(&to) = successors.next() else {
                    path.pop();
                    continue;
                };
                let above = path.partition_point(|&(block, _)| rank[block] <= rank[to]);
                match path[..above].last() {
                    Some(&(ancestor, _)) if ancestor == to => back_edges.push((to, from)),
                    Some(&(ancestor, _)) => other_edges.push((ancestor, (from, to))),
                    // Code that never runs, such as padding, is no way into a loop.
                    None => {}
                }
                if rank[to] == UNSEEN {
                    rank[to] = preorder.len();
                    preorder.push(to);
                    path.push((to, graph.successors(to).iter()));
                }
            }
        }
        let latches = Adjacency::new(graph.len(), &back_edges);
        Self { preorder, rank, latches, edges_under: Adjacency::new(graph.len(), &other_edges) }
    }

    /// For each block, the header of the innermost loop that it is in and does not head.
    ///
    /// Inner loops come first, and each is merged into its header. An edge counts only from its
    /// common ancestor on, so that a walk back from a latch stays within the header's subtree.
    fn enclosing_headers(&self) -> Vec<Option<Block>> {
        let blocks = self.rank.len();
        let mut enclosing = vec![None; blocks];
        let mut merged = Merged((0..blocks).collect());
        // Each block's entering edges, as a list linked through `entries`.
        let mut last_entry: Vec<Option<usize>> = vec![None; blocks];
        let (mut entries, mut pending) = (Vec::new(), Vec::new());
        for &header in self.preorder.iter().rev() {
            for &(from, to) in self.edges_under.of(header) {
                let before = last_entry[merged.representative(to)].replace(entries.len());
                entries.push((from, before));
            }
            pending.extend(self.latches.of(header));
            while let Some(block) = pending.pop() {
                let member = merged.representative(block);
                if member == header {
                    continue;
                }
                (enclosing[member], merged.0[member]) = (Some(header), header);
                while let Some(entry) = last_entry[member] {
                    let (from, before) = entries[entry];
                    pending.push(from);
                    last_entry[member] = before;
                }
            }
        }
        enclosing
    }
}

/// Disjoint sets of blocks: each points towards the header of the outermost loop found around it.
struct Merged(Vec<Block>);

impl Merged {
    fn representative(&mut self, mut block: Block) -> Block {
        while self.0[block] != block {
            self.0[block] = self.0[self.0[block]];
            block = self.0[block];
        }
        block
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::analysis::listing::Jump;

    /// A block for each item, of one instruction that may jump and may fall through.
    fn graph(blocks: &[(Option<usize>, bool)]) -> Graph {
        let jump = |(index, &(target, falls_through))| Jump { index, target, falls_through };
        Graph::new(blocks.len(), &blocks.iter().enumerate().map(jump).collect::<Vec<_>>())
    }

    fn reached(graph: &Graph, from: &[Block], within: &[Block]) -> Vec<Block> {
        let (mut seen, mut pending) = (Vec::new(), from.to_vec());
        while let Some(block) = pending.pop() {
            if within.contains(&block) && !seen.contains(&block) {
                seen.push(block);
                pending.extend(graph.successors(block));
            }
        }
        seen
    }

    /// The definition: the loops in `region` are its strongly connected components, and those inside
    /// one are the components that are left without its header.
    fn check(graph: &Graph, nest: &LoopNest, region: &[Block], parent: Option<usize>) {
        let all: Vec<_> = graph.blocks().collect();
        let live = reached(graph, &[0], &all);
        let after = |block| reached(graph, graph.successors(block), region);
        for &block in region.iter().filter(|block| live.contains(block)) {
            let mut component = after(block);
            component.retain(|&other| after(other).contains(&block));
            assert_eq!(component.is_empty(), nest.innermost(block) == parent);
            let is_it = |cycle: &Cycle| cycle.header == block && cycle.parent == parent;
            let Some(index) = nest.loops.iter().position(is_it) else { continue };
            let body: Vec<_> = component.iter().copied().filter(|&it| it != block).collect();
            let mut outside = live.iter().filter(|it| !component.contains(it));
            let has_side_entry =
                outside.any(|&from| graph.successors(from).iter().any(|to| body.contains(to)));
            assert_eq!(nest.loops[index].is_irreducible, has_side_entry);
            check(graph, nest, &body, Some(index));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(14), failure_persistence: None, cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn loops_are_the_nested_components(
            blocks in prop::collection::vec((prop::option::weighted(0.7, 0..12_usize), prop::bool::weighted(0.8)), 12),
        ) {
            let graph = graph(&blocks);
            check(&graph, &LoopNest::of(&graph), &graph.blocks().collect::<Vec<_>>(), None);
        }
    }

    #[test]
    fn a_deep_nest_with_side_entries_needs_no_stack() {
        const DEPTH: usize = 50_000;
        let side_entries = (0..DEPTH).map(|_| (Some(2 * DEPTH), true));
        let headers = (0..DEPTH).map(|_| (None, true));
        let latches = (DEPTH..2 * DEPTH).rev().map(|header| (Some(header), true));
        let nest =
            LoopNest::of(&graph(&side_entries.chain(headers).chain(latches).collect::<Vec<_>>()));
        assert_eq!(nest.loops.last().map(|cycle| cycle.depth), Some(DEPTH as u32));
        assert!(nest.loops.iter().all(|cycle| cycle.is_irreducible));
    }
}
