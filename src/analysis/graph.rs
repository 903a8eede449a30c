//! The control-flow graph. Block 0 is the entry, and blocks are in the order of their code.

use std::ops::Range;

use super::listing::Jump;

pub(super) type Block = usize;

pub(super) struct Graph {
    /// Each block's first instruction, and last the number of instructions.
    starts: Vec<usize>,
    successors: Adjacency,
}

impl Graph {
    /// `jumps` are in the order of their instructions, and each instruction has at most one.
    pub fn new(instructions: usize, jumps: &[Jump]) -> Self {
        let mut starts = vec![0, instructions];
        for jump in jumps {
            starts.push(jump.index + 1);
            starts.extend(jump.target);
        }
        starts.sort_unstable();
        starts.dedup();

        let mut graph = Self { starts, successors: Adjacency::default() };
        let mut edges = Vec::with_capacity(2 * graph.len());
        let mut jumps = jumps.iter().peekable();
        for block in graph.blocks() {
            let end = graph.starts[block + 1];
            let jump = jumps.next_if(|jump| jump.index + 1 == end);
            if jump.is_none_or(|jump| jump.falls_through) && end < instructions {
                edges.push((block, block + 1));
            }
            edges.extend(jump.and_then(|jump| jump.target).map(|to| (block, graph.block_of(to))));
        }
        graph.successors = Adjacency::new(graph.len(), &edges);
        graph
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn blocks(&self) -> Range<Block> {
        0..self.len()
    }

    /// The indexes of its instructions; there is at least one.
    pub fn instructions(&self, block: Block) -> Range<usize> {
        self.starts[block]..self.starts[block + 1]
    }

    pub fn block_of(&self, instruction: usize) -> Block {
        self.starts.partition_point(|&start| start <= instruction) - 1
    }

    pub fn successors(&self, block: Block) -> &[Block] {
        self.successors.of(block)
    }

    pub fn predecessors(&self) -> Adjacency {
        let mut reversed = Vec::new();
        for from in self.blocks() {
            reversed.extend(self.successors(from).iter().map(|&to| (to, from)));
        }
        Adjacency::new(self.len(), &reversed)
    }
}

/// A list for each node, all in one allocation.
pub(super) struct Adjacency<T = usize> {
    starts: Vec<usize>,
    items: Vec<T>,
}

impl<T> Default for Adjacency<T> {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl<T: Copy + Default> Adjacency<T> {
    /// Each node's items keep their order.
    pub fn new(nodes: usize, pairs: &[(usize, T)]) -> Self {
        let mut starts = vec![0; nodes + 1];
        for &(node, _) in pairs {
            starts[node] += 1;
        }
        for node in 0..nodes {
            starts[node + 1] += starts[node];
        }
        let mut items = vec![T::default(); pairs.len()];
        for &(node, item) in pairs.iter().rev() {
            starts[node] -= 1;
            items[starts[node]] = item;
        }
        Self { starts, items }
    }

    pub fn of(&self, node: usize) -> &[T] {
        &self.items[self.starts[node]..self.starts[node + 1]]
    }
}
