//! The part of a selection that depends on machine code.

use super::{Object, Problem, ReadError, Unexamined};
use crate::code::{CodeError, Program, Users};
use crate::code_object::Selection;
use crate::container::Item;
use crate::instruction::InstructionSet;

/// Takes the kernels out of `item` that `selection` does not want for their instructions, and
/// those whose instructions cannot be had. Gives what is to be said about the latter.
pub(super) fn select(item: &mut Item, selection: &Selection) -> Option<Item> {
    let Item::Object(object) = item else { return None };
    let is_passed_over = selection.picks_kernels() && object.code.kernels.is_empty();
    if !selection.needs_instructions || is_passed_over {
        return None;
    }
    let (location, target) = (object.location.clone(), object.code.target);
    let Some(set) = target.processor().and_then(InstructionSet::of) else {
        object.code.kernels.clear();
        return Some(Item::Unexamined(Unexamined { location, target: target.id(), kernels: None }));
    };
    if selection.uses.patterns.is_empty() {
        return None;
    }
    let cause = keep_users(object, set, selection).err()?;
    Some(Item::Problem(Problem { location, cause }))
}

/// Gives the first fault, and keeps the users among the other kernels.
fn keep_users(
    object: &mut Object,
    set: InstructionSet,
    selection: &Selection,
) -> Result<(), ReadError> {
    let kernels = std::mem::take(&mut object.code.kernels);
    let Some(matcher) = selection.uses.matcher(set) else { return Ok(()) };
    let program = match Program::of(object) {
        Ok(program) => program,
        Err(CodeError::Read(cause)) => return Err(cause),
        Err(CodeError::UnknownInstructions(_)) => return Ok(()),
    };
    let (mut users, mut fault) = (Users::new(&program, matcher), None);
    for kernel in kernels {
        match program.function_of(&kernel).and_then(|function| users.include(function)) {
            Ok(true) => object.code.kernels.push(kernel),
            Ok(false) => {}
            Err(cause) => fault = fault.or(Some(cause)),
        }
    }
    fault.map_or(Ok(()), Err)
}
