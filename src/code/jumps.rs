//! Where calls and long branches go.
//!
//! Their address is put together in registers, often far from where it is used. So
//! [`Pointers`] are followed along every path through the function, and where paths meet, only
//! what they agree on stays known.

use std::collections::{BTreeMap, BTreeSet};

use super::pointers::{Pointers, Snapshot};
use super::{Body, Function};
use crate::bytes::ReadError;
use crate::code_object::relocations::{Links, Referent};
use crate::instruction::{Flow, Instruction};

/// Real code settles within a few visits to each instruction. Past this many, nothing is known.
const MAX_VISITS: usize = 32;

/// A call, or a jump that goes through registers or out of its function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FarJump<'a> {
    /// The address of the instruction.
    pub address: u64,
    /// Whether the wave comes back to the next instruction. If not, it is a long branch or a tail call.
    pub is_call: bool,
    /// Where it goes.
    pub target: JumpTarget<'a>,
}

/// Where a [`FarJump`] goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JumpTarget<'a> {
    /// To this address in the same function. A recursive call is a `Function`.
    Within(u64),
    /// To a function, at this address. Compiled code enters it only at its start.
    Function(&'a Function, u64),
    /// To the symbol with this name, which another file has to define.
    Undefined(String),
    /// To an address that the code alone does not give, such as a function pointer.
    Unknown,
}

#[derive(Default)]
pub(super) struct Trace<'a> {
    pub jumps: Vec<FarJump<'a>>,
    pub addresses_taken: Vec<&'a Function>,
}

impl<'a> Body<'a> {
    /// Its far jumps, in the order of their addresses. Any other jump has a
    /// [`branch_target`](Instruction::branch_target) in this function, or is a return.
    ///
    /// A long branch is among them even if it uses the registers of a return, and so has that flow.
    pub fn far_jumps(&self) -> Result<Vec<FarJump<'a>>, ReadError> {
        Ok(self.trace()?.jumps)
    }

    pub(super) fn trace(&self) -> Result<Trace<'a>, ReadError> {
        if !self.instructions().any(|each| each.may_jump() && self.may_go_far(&each)) {
            return Ok(Trace::default());
        }
        let instructions: Vec<_> = self.instructions().collect();
        let mut walk = Walk::new(self, self.program.links()?, &instructions);
        if walk.settle().is_none() {
            walk.referents.clear();
        }
        let mut trace = Trace::default();
        for instruction in instructions.iter().filter(|each| self.may_go_far(each)) {
            let referent = walk.referents.get(&instruction.address()).copied();
            if referent.is_some() || instruction.flow() != Flow::Return {
                let is_call = instruction.flow() == Flow::Call;
                let target = self.target(referent, is_call, walk.links);
                trace.jumps.push(FarJump { address: instruction.address(), is_call, target });
            }
        }
        for &position in &walk.positions_taken {
            let function = self.program.function_at(position);
            trace
                .addresses_taken
                .extend(function.filter(|it| it.position == position && !it.is_kernel()));
        }
        Ok(trace)
    }

    /// If no instruction may, the function has no far jumps.
    #[inline]
    pub(crate) fn may_go_far(&self, instruction: &Instruction) -> bool {
        match instruction.flow() {
            Flow::Call | Flow::IndirectJump | Flow::Return => true,
            Flow::Jump | Flow::ConditionalJump => {
                !instruction.branch_target().is_some_and(|target| self.function.contains(target))
            }
            Flow::Next | Flow::End | Flow::Trap | Flow::Unknown => false,
        }
    }

    fn target(&self, referent: Option<Referent>, is_call: bool, links: &Links) -> JumpTarget<'a> {
        let own = self.function;
        match referent {
            Some(Referent::Defined(position)) if is_call && position == own.position => {
                JumpTarget::Function(own, own.address)
            }
            Some(Referent::Defined(position)) if own.positions().contains(&position) => {
                JumpTarget::Within(own.address_of(position))
            }
            Some(Referent::Defined(position)) => match self.program.function_at(position) {
                Some(other) => JumpTarget::Function(other, other.address_of(position)),
                None => JumpTarget::Unknown,
            },
            Some(Referent::Undefined(name)) => {
                links.symbol_name(name).map_or(JumpTarget::Unknown, JumpTarget::Undefined)
            }
            None => JumpTarget::Unknown,
        }
    }
}

/// The search for what is known at the start of each block. Blocks go by their first instruction's
/// index.
struct Walk<'a> {
    function: &'a Function,
    links: &'a Links,
    instructions: &'a [Instruction],
    starts_block: Vec<bool>,
    /// What is known at the start of each block that has been reached.
    known: BTreeMap<usize, Snapshot>,
    pending: BTreeSet<usize>,
    visits_left: usize,
    /// Where jumps go, by their addresses.
    referents: BTreeMap<u64, Referent>,
    positions_taken: BTreeSet<u64>,
}

impl<'a> Walk<'a> {
    fn new(body: &Body<'a>, links: &'a Links, instructions: &'a [Instruction]) -> Self {
        let mut walk = Self {
            function: body.function,
            links,
            instructions,
            starts_block: vec![false; instructions.len()],
            known: BTreeMap::new(),
            pending: BTreeSet::new(),
            visits_left: MAX_VISITS * instructions.len(),
            referents: BTreeMap::new(),
            positions_taken: BTreeSet::new(),
        };
        // Long branches are found in the order of the code too, so that few blocks are split later.
        let mut pointers = Pointers::default();
        for instruction in instructions {
            if let Some(target) = walk.note_target(instruction, &pointers) {
                walk.starts_block[target] = true;
            }
            pointers.run(instruction, walk.function, links);
        }
        walk.referents.clear();
        walk
    }

    fn index_of(&self, address: u64) -> Option<usize> {
        self.instructions.binary_search_by_key(&address, Instruction::address).ok()
    }

    /// Walks from the entry, and then from whatever code no known jump leads to.
    fn settle(&mut self) -> Option<()> {
        for start in 0..self.instructions.len() {
            let is_cut_off = start == 0 || self.instructions[start - 1].flow().ends_a_path();
            if is_cut_off && !self.known.contains_key(&start) {
                self.starts_block[start] = true;
                self.enter(start, &Pointers::default());
            }
            while let Some(block) = self.pending.pop_first() {
                self.walk_block(block)?;
            }
        }
        Some(())
    }

    fn walk_block(&mut self, start: usize) -> Option<()> {
        let mut pointers = Pointers::from(&self.known[&start]);
        for (index, instruction) in self.instructions.iter().enumerate().skip(start) {
            if index > start && self.starts_block[index] {
                self.enter(index, &pointers);
                break;
            }
            self.visits_left = self.visits_left.checked_sub(1)?;
            let target = self.note_target(instruction, &pointers);
            self.positions_taken.extend(pointers.run(instruction, self.function, self.links));
            if let Some(target) = target {
                self.enter(target, &pointers);
            }
            if instruction.flow().ends_a_path() {
                break;
            }
        }
        Some(())
    }

    /// Records where `instruction` jumps to, and gives its index if it is in this function.
    fn note_target(&mut self, instruction: &Instruction, pointers: &Pointers) -> Option<usize> {
        let referent = match (instruction.flow(), instruction.branch_target()) {
            (_, Some(address)) => Some(Referent::Defined(self.function.position_of(address))),
            (Flow::Call | Flow::IndirectJump | Flow::Return, None) => {
                pointers.target_of(instruction)
            }
            _ => return None,
        };
        match referent {
            Some(referent) => self.referents.insert(instruction.address(), referent),
            None => self.referents.remove(&instruction.address()),
        };
        match referent? {
            Referent::Defined(position) => self.index_of(self.function.address_of(position)),
            Referent::Undefined(_) => None,
        }
    }

    /// Adds a path to the block at `start`.
    fn enter(&mut self, start: usize, pointers: &Pointers) {
        if !std::mem::replace(&mut self.starts_block[start], true) {
            // A long branch has split a block, whose first part is a path to here too.
            self.pending.extend(self.known.range(..start).next_back().map(|(&before, _)| before));
        }
        let has_changed = match self.known.get_mut(&start) {
            Some(known) => known.keep_agreed(pointers),
            None => self.known.insert(start, pointers.snapshot()).is_none(),
        };
        if has_changed {
            self.pending.insert(start);
        }
    }
}
