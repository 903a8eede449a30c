//! The resources that bound occupancy.

use std::fmt;

use serde::{Serialize, Serializer};
use strum::{EnumString, VariantArray};

/// A resource of which resident work-groups each need a share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[derive(EnumString, strum::IntoStaticStr, VariantArray, strum::VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Limiter {
    /// Vector registers, with the AGPRs.
    Vgprs,
    /// Scalar registers, before gfx10.
    Sgprs,
    /// The local data share.
    Lds,
    /// The SIMDs' wave slots.
    WaveSlots,
    /// Barriers, one for each work-group of several waves.
    Barriers,
}

impl Limiter {
    /// The name in machine output, such as `wave_slots`.
    pub(crate) fn key(self) -> &'static str {
        self.into()
    }

    /// The name for people, such as `wave slots`.
    pub fn label(self) -> &'static str {
        match self {
            Self::Vgprs => "VGPRs",
            Self::Sgprs => "SGPRs",
            Self::Lds => "LDS",
            Self::WaveSlots => "wave slots",
            Self::Barriers => "barriers",
        }
    }
}

/// A set of [`Limiter`]s. It serialises as a list.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "Vec<Limiter>"))]
pub struct Limiters(u8);

impl Limiters {
    /// Whether `limiter` is in the set.
    pub fn contains(self, limiter: Limiter) -> bool {
        self.0 & (1 << limiter as u8) != 0
    }

    /// Whether the set has no member.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The members, in the order of [`Limiter`].
    pub fn iter(self) -> impl Iterator<Item = Limiter> {
        Limiter::VARIANTS.iter().copied().filter(move |&limiter| self.contains(limiter))
    }
}

impl FromIterator<Limiter> for Limiters {
    fn from_iter<I: IntoIterator<Item = Limiter>>(limiters: I) -> Self {
        Self(limiters.into_iter().fold(0, |bits, limiter| bits | 1 << limiter as u8))
    }
}

/// The labels, with commas between them.
impl fmt::Display for Limiters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, limiter) in self.iter().enumerate() {
            f.write_str(if index > 0 { ", " } else { "" })?;
            f.write_str(limiter.label())?;
        }
        Ok(())
    }
}

impl fmt::Debug for Limiters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

impl Serialize for Limiters {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
