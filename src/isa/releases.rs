//! Which ROCm releases have what loading needs.

use std::fmt;

use serde::Serialize;

use super::{Processor, RUNTIMES, RocmVersion};

/// Something that only some releases have. `data/runtimes.csv` says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Need {
    /// A chip or generic target, by its ELF machine number; see [`Need::processor`].
    Processor(u8),
    /// A code object version.
    CodeObject(u32),
    /// A format of compressed bundles.
    CompressedBundle(u32),
    /// A major version of the HIP library.
    HipLibrary(u32),
    Spirv,
    /// An empty `HIP_VISIBLE_DEVICES` is a list, and not as good as unset.
    EmptyListHidesAll,
    /// Code may state an xnack setting for a processor that [`Processor::refuses_xnack_setting`].
    XnackSettingOnApu,
    /// HIP passes over a GPU that a bundle has no code for, and serves the others.
    SkipsGpuWithoutCode,
}

impl Need {
    pub fn processor(processor: &Processor) -> Self {
        Self::Processor(processor.elf_machine)
    }

    /// What the table lacks is newer than every release in it.
    pub fn releases(self) -> Releases {
        if let Some(&(_, releases)) = RUNTIMES.iter().find(|(need, _)| *need == self) {
            return releases;
        }
        let starts = RUNTIMES.iter().filter_map(|(_, releases)| releases.possible?.first);
        let possible = ReleaseRange { first: starts.max(), before: None };
        Releases { possible: Some(possible), verified: None }
    }
}

/// Consecutive ROCm releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ReleaseRange {
    /// The oldest; null if no release is too old.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub first: Option<RocmVersion>,
    /// The oldest that is too new; null if none is.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub before: Option<RocmVersion>,
}

impl ReleaseRange {
    const ALL: Self = Self { first: None, before: None };

    /// Whether `release` is one of them.
    pub fn contains(self, release: RocmVersion) -> bool {
        self.first.is_none_or(|first| first <= release)
            && self.before.is_none_or(|before| release < before)
    }

    fn overlap(self, other: Self) -> Option<Self> {
        let first = [self.first, other.first].into_iter().flatten().max();
        let before = [self.before, other.before].into_iter().flatten().min();
        let is_empty = first.zip(before).is_some_and(|(first, before)| first >= before);
        (!is_empty).then_some(Self { first, before })
    }
}

/// `6.2 or later`, `6.2 to 6.3`, `6.2 to 6.x`.
impl fmt::Display for ReleaseRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let last = self.before.map(|RocmVersion { major, minor }| match minor {
            0 => format!("{}.x", major.saturating_sub(1)),
            _ => format!("{major}.{}", minor - 1),
        });
        match (self.first, last) {
            (None, None) => f.write_str("of any release"),
            (None, Some(last)) => write!(f, "up to {last}"),
            (Some(first), None) => write!(f, "{first} or later"),
            (Some(first), Some(last)) if last == first.to_string() => f.write_str(&last),
            (Some(first), Some(last))
                if last == format!("{}.x", first.major) && first.minor == 0 =>
            {
                f.write_str(&last)
            }
            (Some(first), Some(last)) => write!(f, "{first} to {last}"),
        }
    }
}

/// The ROCm releases that load something. It displays as `ROCm 7.2 or later (perhaps from
/// 6.4: unverified)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Releases {
    /// Those that nothing rules out; null if there are none.
    pub possible: Option<ReleaseRange>,
    /// Those among them that a source vouches for; null if there are none.
    pub verified: Option<ReleaseRange>,
}

impl Releases {
    pub(crate) const ALL: Self =
        Self { possible: Some(ReleaseRange::ALL), verified: Some(ReleaseRange::ALL) };

    /// The releases that are among both.
    pub(crate) fn and(self, other: Self) -> Self {
        let overlap = |a: Option<ReleaseRange>, b: Option<ReleaseRange>| a?.overlap(b?);
        Self {
            possible: overlap(self.possible, other.possible),
            verified: overlap(self.verified, other.verified),
        }
    }

    /// The releases that have all of `needs`.
    pub(crate) fn with_all(needs: impl IntoIterator<Item = Need>) -> Self {
        needs.into_iter().map(Need::releases).fold(Self::ALL, Self::and)
    }

    pub(crate) fn rules_out(self, release: RocmVersion) -> bool {
        !self.possible.is_some_and(|range| range.contains(release))
    }

    pub(crate) fn vouches_for(self, release: RocmVersion) -> bool {
        self.verified.is_some_and(|range| range.contains(release))
    }
}

impl fmt::Display for Releases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(possible) = self.possible else { return f.write_str("no ROCm release") };
        let Some(verified) = self.verified else {
            return write!(f, "ROCm {possible} (unverified)");
        };
        let mut doubtful = Vec::new();
        if possible.first != verified.first {
            doubtful.push(possible.first.map_or("earlier".into(), |first| format!("from {first}")));
        }
        if possible.before != verified.before {
            doubtful.push("later".into());
        }
        write!(f, "ROCm {verified}")?;
        match doubtful.is_empty() {
            true => Ok(()),
            false => write!(f, " (perhaps {}: unverified)", doubtful.join(" and ")),
        }
    }
}
