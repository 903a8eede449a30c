//! What each ROCm release can load.

use std::fmt;
use std::str::FromStr;

use super::RUNTIMES;

/// A ROCm release, such as 6.4. The patch level makes no difference to what loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RocmVersion {
    /// The 6 of 6.4.
    pub major: u32,
    /// The 4 of 6.4.
    pub minor: u32,
}

pub(super) struct Runtime {
    pub since: RocmVersion,
    pub max_code_object_version: u8,
    pub min_generic_version: Option<u8>,
}

impl RocmVersion {
    /// The newest release whose loader is known to differ from the one before.
    pub(crate) fn newest() -> Self {
        RUNTIMES[RUNTIMES.len() - 1].since
    }

    /// The first release that loads this code object version, for a generic target or a chip.
    pub(crate) fn first_to_load(code_object_version: u8, generic: bool) -> Option<Self> {
        let loads = |runtime: &&Runtime| {
            runtime.max_code_object_version >= code_object_version
                && (!generic || runtime.min_generic_version.is_some())
        };
        RUNTIMES.iter().find(loads).map(|runtime| runtime.since)
    }

    /// The newest code object version that this release loads.
    pub(crate) fn max_code_object_version(self) -> u8 {
        self.runtime().max_code_object_version
    }

    /// The lowest version of a generic target that this release loads; `None` if it loads none.
    pub(crate) fn min_generic_version(self) -> Option<u8> {
        self.runtime().min_generic_version
    }

    fn runtime(self) -> &'static Runtime {
        RUNTIMES.iter().rfind(|runtime| runtime.since <= self).unwrap_or(&RUNTIMES[0])
    }
}

/// Text that is no ROCm version.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a ROCm version; write it as 6.4 or 6.4.1")]
pub struct InvalidRocmVersion(String);

impl FromStr for RocmVersion {
    type Err = InvalidRocmVersion;

    /// Takes `6`, `6.4`, `6.4.1-83`, `v6.4` and `rocm-6.4.1`.
    fn from_str(text: &str) -> Result<Self, InvalidRocmVersion> {
        let lower = text.trim().to_ascii_lowercase();
        let mut parts =
            lower.trim_start_matches("rocm").trim_start_matches([' ', '-', 'v']).split('.');
        let mut next =
            || parts.next().unwrap_or("0").parse().map_err(|_| InvalidRocmVersion(text.into()));
        Ok(Self { major: next()?, minor: next()? })
    }
}

impl fmt::Display for RocmVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl serde::Serialize for RocmVersion {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
