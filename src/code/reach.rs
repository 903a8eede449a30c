//! The functions that a kernel runs.

use foldhash::HashSet;

use super::{Function, JumpTarget, Program};
use crate::bytes::ReadError;

/// Some functions, and all that they call.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reach<'a> {
    /// Those that were given, and then their callees, the nearest first. Each comes once. A call
    /// whose target is unknown counts as one to each function whose address its caller takes.
    pub functions: Vec<&'a Function>,
    /// Whether there can be no others: false after a jump to an unknown address or another file.
    pub is_complete: bool,
    has_unknown_target: bool,
}

/// What one function itself calls.
pub(super) struct Callees {
    indexes: Vec<usize>,
    is_complete: bool,
    has_unknown_target: bool,
}

impl Program {
    /// `functions`, and those that they call or jump to, directly or not.
    pub fn reach<'a>(
        &'a self,
        functions: impl IntoIterator<Item = &'a Function>,
    ) -> Result<Reach<'a>, ReadError> {
        let mut seen = HashSet::default();
        let functions = functions.into_iter().filter(|function| seen.insert(function.index));
        let mut reach =
            Reach { functions: functions.collect(), is_complete: true, has_unknown_target: false };
        let mut visited = 0;
        while let Some(&caller) = reach.functions.get(visited) {
            let callees = self.callees_of(caller)?;
            reach.is_complete &= callees.is_complete;
            reach.has_unknown_target |= callees.has_unknown_target;
            let unseen = callees.indexes.iter().filter(|&&index| seen.insert(index));
            reach.functions.extend(unseen.map(|&index| &self.functions()[index]));
            visited += 1;
        }
        Ok(reach)
    }

    /// Their [reach](Self::reach), and after a call through a pointer every function that is no
    /// kernel, since the pointer may come from a table or from another kernel.
    pub(crate) fn possible_reach<'a>(
        &'a self,
        functions: impl IntoIterator<Item = &'a Function>,
    ) -> Result<Reach<'a>, ReadError> {
        let reach = self.reach(functions)?;
        if !reach.has_unknown_target {
            return Ok(reach);
        }
        let callable = self.functions().iter().filter(|function| !function.is_kernel());
        self.reach(reach.functions.into_iter().chain(callable))
    }

    fn callees_of(&self, caller: &Function) -> Result<&Callees, ReadError> {
        let known = &self.callees[caller.index];
        if let Some(callees) = known.get() {
            return Ok(callees);
        }
        let trace = self.read(caller)?.trace()?;
        let mut callees =
            Callees { indexes: Vec::new(), is_complete: true, has_unknown_target: false };
        for jump in &trace.jumps {
            match jump.target {
                JumpTarget::Within(_) => {}
                JumpTarget::Function(callee, _) => callees.indexes.push(callee.index),
                JumpTarget::Undefined(_) => callees.is_complete = false,
                JumpTarget::Unknown => {
                    (callees.is_complete, callees.has_unknown_target) = (false, true)
                }
            }
        }
        if !callees.is_complete {
            callees.indexes.extend(trace.addresses_taken.iter().map(|function| function.index));
        }
        Ok(known.get_or_init(|| callees))
    }
}
