//! What keeps odd debug information from taking long.

use crate::bytes::{ReadError, damaged};

pub(super) enum Fault {
    Dwarf(gimli::Error),
    Limit(&'static str),
}

impl From<gimli::Error> for Fault {
    fn from(error: gimli::Error) -> Self {
        Self::Dwarf(error)
    }
}

impl From<Fault> for ReadError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Dwarf(error) => damaged(format!("its debug information is not valid: {error}")),
            Fault::Limit(what) => Self::Limit(format!("its debug information has {what}")),
        }
    }
}

/// The steps of work that are left. Parts of DWARF can refer to the same data again and again.
pub(super) struct Allowance(u64);

impl Allowance {
    pub fn for_file(size: u64) -> Self {
        const STEPS_PER_BYTE: u64 = 128;
        Self(size.saturating_mul(STEPS_PER_BYTE))
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), Fault> {
        self.0 =
            self.0.checked_sub(steps as u64).ok_or(Fault::Limit("too many parts that overlap"))?;
        Ok(())
    }
}
