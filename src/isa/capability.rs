//! What a processor's instructions can do. The enum itself comes from `data/capabilities.csv`.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use super::{CAPABILITIES, Capability, Processor};

pub(super) struct CapabilityRow {
    pub capability: Capability,
    pub name: &'static str,
    pub group: CapabilityGroup,
    pub meaning: &'static str,
}

/// The heading under which a capability is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum CapabilityGroup {
    Matrix,
    Numbers,
    DotProducts,
    Atomics,
    Memory,
    Other,
}

impl Capability {
    /// Every capability, with related ones together.
    pub fn all() -> impl Iterator<Item = Self> {
        CAPABILITIES.iter().map(|row| row.capability)
    }

    /// What it means, in a few words.
    pub fn meaning(self) -> &'static str {
        self.row().meaning
    }

    pub(crate) fn name(self) -> &'static str {
        self.row().name
    }

    pub(crate) fn group(self) -> CapabilityGroup {
        self.row().group
    }

    fn row(self) -> &'static CapabilityRow {
        &CAPABILITIES[self as usize]
    }
}

impl Processor {
    /// Whether it has `capability`, or `None` if that is unknown.
    ///
    /// ```
    /// use isa_info::isa::Capability;
    ///
    /// let has_fp8 = |name| isa_info::processor(name).unwrap().supports(Capability::MatrixFp8);
    /// assert_eq!(["MI300X", "MI250", "gfx1310"].map(has_fp8), [Some(true), Some(false), None]);
    /// ```
    pub fn supports(&self, capability: Capability) -> Option<bool> {
        if self.unknown_capabilities.contains(&capability) {
            return None;
        }
        Some(self.capabilities?.contains(&capability))
    }

    /// Whether it is known to give every instruction of `other` the same meaning: `other` has its
    /// own instruction set, or that of its generic target.
    pub(crate) fn has_instructions_of(&self, other: &Processor) -> bool {
        let (own, theirs) = (self.instruction_set, other.instruction_set);
        let is_generic_set = || self.generic().is_some_and(|it| it.instruction_set == theirs);
        self.runs_code_of(other)
            || (own.is_some() && theirs.is_some() && (own == theirs || is_generic_set()))
    }

    /// The capability that gives the number format of its FP8 and BF8, if it has those.
    pub(crate) fn fp8_format(&self) -> Option<Capability> {
        let formats = [Capability::Fp8Fnuz, Capability::Fp8Ocp];
        formats.into_iter().find(|&format| self.supports(format) == Some(true))
    }
}

/// Its name, such as `matrix-fp8`.
impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Takes the name in any letter case, and with `_` or a space for `-`.
impl FromStr for Capability {
    type Err = strum::ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = text.trim().to_ascii_lowercase().replace(['_', ' '], "-");
        Self::all().find(|known| known.name() == name).ok_or(strum::ParseError::VariantNotFound)
    }
}

impl Serialize for Capability {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
