//! A processor with its xnack and sramecc settings.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Gpu, NameError, Processor};

/// A target ID such as `gfx90a:sramecc+:xnack-`. A setting of `None` means "any", or that the
/// processor has no such choice.
///
/// ```
/// let target: isa_info::isa::TargetId = "GFX90A:xnack-:sramecc+".parse()?;
/// assert_eq!(target.to_string(), "gfx90a:sramecc+:xnack-");
/// # Ok::<(), isa_info::isa::NameError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "String"))]
#[cfg_attr(feature = "schema", schemars(description = "Such as gfx90a:sramecc+:xnack-"))]
pub struct TargetId {
    /// The processor or generic target.
    pub processor: &'static Processor,
    /// Whether ECC is on for on-chip memory.
    pub sramecc: Option<bool>,
    /// Whether page faults are replayed.
    pub xnack: Option<bool>,
}

impl TargetId {
    /// A target with the given settings, less those that the processor does not offer.
    pub fn new(processor: &'static Processor, sramecc: Option<bool>, xnack: Option<bool>) -> Self {
        Self {
            processor,
            sramecc: sramecc.filter(|_| processor.sramecc),
            xnack: xnack.filter(|_| processor.xnack_is_selectable()),
        }
    }

    /// This target as a running GPU has it: open settings become `sramecc+` and `xnack-`.
    pub(crate) fn as_device(self) -> Self {
        Self::new(self.processor, self.sramecc.or(Some(true)), self.xnack.or(Some(false)))
    }

    /// The pieces of its text; an open setting gives an empty one.
    pub(crate) fn parts(self) -> [&'static str; 3] {
        let suffix = |setting: Option<bool>, on, off| {
            setting.map_or("", |is_on| if is_on { on } else { off })
        };
        [
            self.processor.name,
            suffix(self.sramecc, ":sramecc+", ":sramecc-"),
            suffix(self.xnack, ":xnack+", ":xnack-"),
        ]
    }

    /// Whether code for this target runs on `device`: it is for that processor or its generic
    /// target, and states no setting that `device` states differently.
    ///
    /// ```
    /// let code: isa_info::isa::TargetId = "gfx11-generic".parse()?;
    /// assert!(code.runs_on("gfx1151".parse()?) && !code.runs_on("gfx1030".parse()?));
    /// # Ok::<(), isa_info::isa::NameError>(())
    /// ```
    pub fn runs_on(self, device: TargetId) -> bool {
        device.processor.runs_code_of(self.processor) && self.settings_agree(device)
    }

    /// Whether both are for one processor, and some GPU has the settings of both.
    pub(crate) fn overlaps(self, other: TargetId) -> bool {
        self.processor == other.processor && self.settings_agree(other)
    }

    fn settings_agree(self, other: TargetId) -> bool {
        let agree = |a: Option<bool>, b: Option<bool>| a.is_none() || b.is_none() || a == b;
        agree(self.sramecc, other.sramecc) && agree(self.xnack, other.xnack)
    }
}

impl From<&'static Processor> for TargetId {
    fn from(processor: &'static Processor) -> Self {
        Self::new(processor, None, None)
    }
}

impl FromStr for TargetId {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        Ok(text.parse::<Gpu>()?.target)
    }
}

impl fmt::Display for TargetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parts().into_iter().try_for_each(|part| f.write_str(part))
    }
}

impl fmt::Debug for TargetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for TargetId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for TargetId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
