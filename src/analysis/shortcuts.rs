//! The paths that the compiler allocated registers for, and then cut short.
//!
//! LLVM runs both arms of an `if` through one test of a flag, so what the `else` needs is kept all
//! through the `then`. After allocation it sees that the flag is known, and lets the `then` jump past
//! the test. What remains of that is a branch on EXEC where nothing has changed EXEC.

use foldhash::HashSet;

use super::graph::{Adjacency, Block, Graph};
use super::listing::{Jump, Listing, is_exec_register, mnemonic};

/// Before the test there are at most a few moves.
const MAX_TEST_INSTRUCTIONS: usize = 16;
/// All searches together go through each block at most this often.
const MAX_VISITS: usize = 16;

/// The function's jumps, with each `then` leading to its test again.
pub(super) fn jumps_without_shortcuts(listing: &Listing<'_>) -> Vec<Jump> {
    let mut jumps = listing.jumps.clone();
    let graph = Graph::new(listing.instructions.len(), &jumps);
    let (predecessors, mut visits_left) = (graph.predecessors(), MAX_VISITS * graph.len());
    for test in graph.blocks() {
        let Some(join) = never_taken(listing, &graph, test) else { continue };
        let (branch, join_start) =
            (graph.instructions(test).end - 1, graph.instructions(join).start);
        for end in ends_of_then(&graph, &predecessors, test, join, &mut visits_left) {
            let last = graph.instructions(end).end - 1;
            match jumps[..listing.jumps.len()].binary_search_by_key(&last, |jump| jump.index) {
                Ok(at) if jumps[at].target == Some(join_start) => jumps[at].target = Some(branch),
                Ok(_) => {}
                Err(_) => {
                    jumps.push(Jump { index: last, target: Some(branch), falls_through: true })
                }
            }
        }
    }
    jumps
}

/// If `block` is what remains of such a test, the successor that it never goes to.
fn never_taken(listing: &Listing<'_>, graph: &Graph, block: Block) -> Option<Block> {
    let instructions = &listing.instructions[graph.instructions(block)];
    let join = match (mnemonic(instructions.last()?), graph.successors(block)) {
        ("s_cbranch_execnz", &[next, _]) => next,
        ("s_cbranch_execz", &[_, target]) => target,
        _ => return None,
    };
    let is_test = instructions.len() <= MAX_TEST_INSTRUCTIONS
        && !instructions.iter().any(|instruction| instruction.writes().any(is_exec_register));
    is_test.then_some(join)
}

/// The blocks that lead to `join` from the other side of the branch that leads to `test`.
fn ends_of_then(
    graph: &Graph,
    predecessors: &Adjacency,
    test: Block,
    join: Block,
    visits_left: &mut usize,
) -> Vec<Block> {
    let &[condition] = predecessors.of(test) else { return Vec::new() };
    let mut seen = HashSet::from_iter([condition, test]);
    seen.extend(graph.successors(test));
    let (mut pending, mut ends) = (graph.successors(condition).to_vec(), Vec::new());
    while let Some(block) = pending.pop().filter(|_| *visits_left > 0) {
        if seen.insert(block) {
            *visits_left -= 1;
            ends.extend(graph.successors(block).contains(&join).then_some(block));
            pending.extend(graph.successors(block));
        }
    }
    ends
}
