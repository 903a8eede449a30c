//! `HSA_OVERRIDE_GFX_VERSION`, which makes a GPU claim to be another.

use std::fmt;

use serde::Serialize;

use crate::isa::{self, Gpu, IsaVersion, Processor};

/// An override as it is set for one device.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Override {
    /// `HSA_OVERRIDE_GFX_VERSION`, or that with a node's number at the end.
    pub variable: String,
    /// Its value, which may be malformed.
    pub value: String,
}

impl Override {
    /// The processor that the device claims to be.
    pub fn processor(&self) -> Result<&'static Processor, OverrideError> {
        parse_override(&self.value)
    }
}

impl fmt::Display for Override {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.variable, self.value)
    }
}

/// Why an override's value is of no use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OverrideError {
    /// The runtime would refuse to start.
    #[error(
        "{value:?} is not three decimal numbers, so the runtime will not start; write {}",
        meant.map_or("one such as 10.3.0".into(), |version| version.to_string())
    )]
    Malformed {
        /// The text as given.
        value: String,
        /// The version, if the text names a processor in another way.
        meant: Option<IsaVersion>,
    },
    /// The form is right, but no processor has the version.
    #[error("no known processor has the version {0}")]
    Unknown(IsaVersion),
}

/// Reads an override's value as strictly as the runtime does.
///
/// ```
/// use isa_info::device::parse_override;
/// assert_eq!(parse_override("9.0.10").unwrap().name, "gfx90a");
/// assert!(parse_override("gfx1030").unwrap_err().to_string().ends_with("write 10.3.0"));
/// ```
pub fn parse_override(value: &str) -> Result<&'static Processor, OverrideError> {
    let version = IsaVersion::from_dotted(value).ok_or_else(|| OverrideError::Malformed {
        value: value.into(),
        meant: value.parse::<Gpu>().ok().map(|gpu| gpu.target.processor.version),
    })?;
    isa::by_version(version).ok_or(OverrideError::Unknown(version))
}
