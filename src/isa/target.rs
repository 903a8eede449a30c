//! What a piece of code is for.

use std::fmt;

use serde::{Serialize, Serializer};

use super::{Processor, TargetId};

/// What a code object is for. Targets sort oldest first, and unknown ones last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "String"))]
pub enum Target {
    /// A processor of the database.
    Known(TargetId),
    /// A processor known only by its `EF_AMDGPU_MACH` number. It displays as `unknown-0x7e`.
    Unknown(u8),
}

impl Target {
    pub(crate) fn new(id: Option<TargetId>, elf_machine: u8) -> Self {
        id.map_or(Self::Unknown(elf_machine), Self::Known)
    }

    /// The target ID, if the database has the processor.
    pub fn id(self) -> Option<TargetId> {
        match self {
            Self::Known(id) => Some(id),
            Self::Unknown(_) => None,
        }
    }

    pub(crate) fn processor(self) -> Option<&'static Processor> {
        Some(self.id()?.processor)
    }

    /// The processor's number, which targets that differ only in their settings share.
    pub(crate) fn elf_machine(self) -> u8 {
        match self {
            Self::Known(id) => id.processor.elf_machine,
            Self::Unknown(machine) => machine,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(id) => id.fmt(f),
            Self::Unknown(machine) => write!(f, "unknown-{machine:#04x}"),
        }
    }
}

impl Serialize for Target {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
