//! The branches that the compiler left out.
//!
//! A short `if` only narrows EXEC, with no `s_cbranch_execz` around it. The lanes that sit it out
//! keep their registers, so for liveness there is still a way past it.

use super::listing::{Jump, Listing, first_operands, is_exec_register, mnemonic, sources};
use crate::instruction::{Flow, Instruction, InstructionClass, OperandValue};

/// Real code nests far less deeply.
const MAX_NESTING: usize = 64;

/// Some code that runs with other lanes than that around it.
struct Region {
    /// The instruction that starts it, while no branch skips it.
    unskipped_from: Option<usize>,
    /// The register with the lanes that come back at its end. Ends that coincide share one.
    saved: Option<OperandValue>,
}

#[derive(Default)]
struct Regions {
    open: Vec<Region>,
    /// Where EXEC was last copied to, before it is narrowed.
    copy: Option<OperandValue>,
    skips: Vec<Jump>,
}

/// A jump past each region that has none.
pub(super) fn skips(listing: &Listing<'_>) -> Vec<Jump> {
    let mut regions = Regions::default();
    for (index, instruction) in listing.instructions.iter().enumerate() {
        regions.step(index, instruction);
    }
    regions.skips
}

impl Regions {
    fn step(&mut self, index: usize, instruction: &Instruction) {
        match instruction.class() {
            Some(InstructionClass::Scalar) => self.scalar(index, instruction),
            Some(InstructionClass::Vector) if mnemonic(instruction).starts_with("v_cmpx") => {
                self.narrow(index, None);
            }
            Some(InstructionClass::Branch) => self.branch(instruction),
            _ => {}
        }
    }

    fn branch(&mut self, instruction: &Instruction) {
        let skipped = match instruction.flow() {
            Flow::Call => 0,
            _ if mnemonic(instruction).starts_with("s_cbranch_exec") => 1,
            // The next code in the file need not belong to these regions.
            flow if flow.ends_a_path() => self.open.len(),
            _ => 0,
        };
        self.open.iter_mut().rev().take(skipped).for_each(|region| region.unskipped_from = None);
    }

    fn scalar(&mut self, index: usize, instruction: &Instruction) {
        let name = mnemonic(instruction);
        let Some(operation) = name.strip_suffix("_b64").or(name.strip_suffix("_b32")) else {
            return;
        };
        let Some([result, first]) = first_operands(instruction) else { return };
        let mask = || sources(instruction).find(|&source| !is_exec(source));
        match (operation, is_exec(result)) {
            ("s_and_saveexec", _) => self.narrow(index, Some(result)),
            // All lanes run for a while, to spill or to reduce across the wave.
            ("s_or_saveexec" | "s_xor_saveexec", _) if first.constant().is_some() => {
                self.enter(Region { unskipped_from: None, saved: Some(result) });
            }
            // An `else`, in two instructions or in one.
            ("s_or_saveexec", _) => self.widen(index, Some(first)),
            ("s_andn2_saveexec" | "s_and_not1_saveexec", _) => {
                self.widen(index, Some(first));
                self.narrow(index, Some(result));
            }
            ("s_xor" | "s_andn2" | "s_and_not1", true) => self.narrow(index, mask()),
            ("s_and", true) => self.narrow(index, None),
            ("s_or", true) => self.widen(index, mask()),
            ("s_mov", true)
                if first.constant() == Some(u64::MAX) || self.holder_of(first).is_some() =>
            {
                self.widen(index, Some(first));
            }
            ("s_mov", true) => self.narrow(index, None),
            ("s_mov", false) if is_exec(first) => self.copy = Some(result),
            // The lanes of the `else`, which are those that come back first.
            ("s_xor", false) => {
                let is_saved =
                    |region: &&mut Region| sources(instruction).any(|it| Some(it) == region.saved);
                if let Some(region) = self.open.last_mut().filter(is_saved) {
                    region.saved = Some(result);
                }
            }
            _ => {}
        }
    }

    fn narrow(&mut self, index: usize, saved: Option<OperandValue>) {
        let copy = self.copy.take();
        self.enter(Region { unskipped_from: Some(index), saved: saved.or(copy) });
    }

    fn enter(&mut self, region: Region) {
        if self.open.len() == MAX_NESTING {
            self.open.remove(0);
        }
        self.open.push(region);
    }

    fn holder_of(&self, mask: OperandValue) -> Option<usize> {
        self.open.iter().rposition(|region| region.saved == Some(mask))
    }

    /// Ends the region that saved `mask`, and those inside it. A mask that was copied or spilled on
    /// the way is taken for that of the innermost region with one.
    fn widen(&mut self, index: usize, mask: Option<OperandValue>) {
        let innermost = || self.open.iter().rposition(|region| region.saved.is_some());
        let outermost_ended = mask.and_then(|mask| self.holder_of(mask)).or_else(innermost);
        for region in self.open.drain(outermost_ended.unwrap_or(0)..) {
            let skip = |from| Jump { index: from, target: Some(index), falls_through: true };
            self.skips.extend(region.unskipped_from.map(skip));
        }
    }
}

fn is_exec(value: OperandValue) -> bool {
    value.register().is_some_and(is_exec_register)
}
