//! The kernels that run certain instructions.

use super::{Function, Program};
use crate::bytes::ReadError;
use crate::instruction::Matcher;

/// Searches a program's functions, each at most once.
pub(crate) struct Users<'a> {
    program: &'a Program,
    matcher: &'a Matcher,
    /// By function.
    searched: Vec<Option<Search>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Search {
    Found,
    /// Not here, but the function may call others.
    MayCall,
    Absent,
}

impl<'a> Users<'a> {
    pub fn new(program: &'a Program, matcher: &'a Matcher) -> Self {
        Self { program, matcher, searched: vec![None; program.functions().len()] }
    }

    /// Whether `kernel`, or a function that it may call, has such an instruction.
    pub fn include(&mut self, kernel: &Function) -> Result<bool, ReadError> {
        match self.search(kernel)? {
            Search::Found => return Ok(true),
            Search::Absent => return Ok(false),
            Search::MayCall => {}
        }
        for function in self.program.possible_reach([kernel])?.functions {
            if self.search(function)? == Search::Found {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn search(&mut self, function: &Function) -> Result<Search, ReadError> {
        if let Some(known) = self.searched[function.index] {
            return Ok(known);
        }
        let body = self.program.read(function)?;
        let mut result = Search::Absent;
        for instruction in body.instructions() {
            if self.matcher.matches(&instruction) {
                result = Search::Found;
                break;
            } else if instruction.may_jump() && body.may_go_far(&instruction) {
                result = Search::MayCall;
            }
        }
        self.searched[function.index] = Some(result);
        Ok(result)
    }
}
