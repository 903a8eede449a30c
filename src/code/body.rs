//! One function's machine code.

use std::borrow::Cow;
use std::fmt;

use super::{Function, Program};
use crate::instruction::Decoder;
use crate::isa::WaveSize;

/// A function's machine code, which [`Program::read`] has read.
pub struct Body<'a> {
    pub(super) program: &'a Program,
    pub(super) function: &'a Function,
    pub(super) wave_size: WaveSize,
    pub(super) code: Cow<'a, [u8]>,
}

impl<'a> Body<'a> {
    /// The function that it is the code of.
    pub fn function(&self) -> &'a Function {
        self.function
    }

    /// Its instructions, at their addresses and for its wave size.
    pub fn instructions(&self) -> Decoder<'_> {
        let set = self.program.instruction_set();
        Decoder::new(set, self.wave_size, self.function.address, &self.code)
    }
}

impl fmt::Debug for Body<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Body").field(&self.function.name).finish()
    }
}
