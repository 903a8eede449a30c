//! The number of a ROCm release.

use std::fmt;
use std::str::FromStr;

/// A ROCm release, such as 6.4. The patch level makes no difference to what loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RocmVersion {
    /// The 6 of 6.4.
    pub major: u32,
    /// The 4 of 6.4.
    pub minor: u32,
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
