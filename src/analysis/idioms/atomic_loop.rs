//! A float atomic that became a loop: its new value is arithmetic on the one that it expects.
//! A lock has no such arithmetic.

use foldhash::HashMap;

use super::Context;
use crate::analysis::IdiomKind;
use crate::analysis::listing::{SEARCH_DISTANCE, mnemonic, range_in};
use crate::instruction::{
    Access, Instruction, InstructionClass, OperandRole, Register, RegisterFile,
};

/// For each VGPR that depends on the old value, the float arithmetic on the way.
type Derived = HashMap<u16, Option<IdiomKind>>;

/// What the compare-and-swap at `index` stands for.
pub(super) fn kind(context: &Context<'_>, index: usize) -> Option<IdiomKind> {
    let header = context.graph.instructions(context.innermost_loop()?.header).start;
    let start = if header <= index { header } else { context.instructions().start };
    let data = context.at(index).operand_for(OperandRole::Data)?;
    let data = range_in(RegisterFile::Vgpr, data.value)?.numbers();
    let (new, expected) = (data.start, data.start + data.len() as u16 / 2..data.end);

    let before = start.max(index.saturating_sub(SEARCH_DISTANCE))..index;
    let before = || before.clone().flat_map(|index| operations(context.at(index)));
    let mut old: Vec<_> = expected.collect();
    for copy in before().filter(is_copy).rev() {
        if vgprs(copy.writes()).any(|number| old.contains(&number)) {
            old.extend(vgprs(copy.reads()));
        }
    }
    let mut derived: Derived = old.iter().map(|&number| (number, None)).collect();
    for operation in before() {
        let result = result_of(&operation, &derived);
        let keeps_a_part = operation.operands().any(|it| it.access == Access::PartialWrite);
        for number in vgprs(operation.writes()) {
            match result {
                Some(arithmetic) => drop(derived.insert(number, arithmetic)),
                // The loop may load the old value anew.
                None if old.contains(&number) => drop(derived.insert(number, None)),
                None if keeps_a_part => {}
                None => drop(derived.remove(&number)),
            }
        }
    }
    *derived.get(&new)?
}

/// `None` if the result does not depend on the old value.
fn result_of(operation: &Instruction, derived: &Derived) -> Option<Option<IdiomKind>> {
    if operation.class() != Some(InstructionClass::Vector) {
        return None;
    }
    let inputs: Vec<_> = vgprs(operation.reads()).filter_map(|it| derived.get(&it)).collect();
    let earlier = inputs.iter().find_map(|&&arithmetic| arithmetic);
    let name = mnemonic(operation);
    let own = match name.strip_prefix("v_dual_").or(name.strip_prefix("v_"))? {
        "add_f32" | "sub_f32" | "subrev_f32" => Some(IdiomKind::AtomicAddF32),
        "add_f64" => Some(IdiomKind::AtomicAddF64),
        _ if ["f16", "f32", "f64"].iter().any(|it| name.ends_with(it)) => {
            Some(IdiomKind::AtomicOtherFloat)
        }
        _ => None,
    };
    let arithmetic = match (earlier, own) {
        (None, _) => own,
        (Some(_), None) if is_copy(operation) => earlier,
        // More than the one addition, as in a sum of packed or converted values.
        (Some(_), _) => Some(IdiomKind::AtomicOtherFloat),
    };
    (!inputs.is_empty()).then_some(arithmetic)
}

fn operations(instruction: &Instruction) -> Vec<Instruction> {
    instruction.halves().map_or(vec![*instruction], Vec::from)
}

fn is_copy(operation: &Instruction) -> bool {
    mnemonic(operation).contains("_mov_b")
}

fn vgprs(registers: impl Iterator<Item = Register>) -> impl Iterator<Item = u16> {
    registers.flat_map(|register| match register {
        Register::Range(range) if range.file == RegisterFile::Vgpr => range.numbers(),
        _ => 0..0,
    })
}
