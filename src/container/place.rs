//! Where a kernel is, as people name it.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

/// A binary on disk or inside an archive. It displays as `torch.whl > torch/lib/libtorch_hip.so`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Place {
    /// The input file.
    pub file: Arc<str>,
    /// The binary's path inside that file, if it is an archive or package.
    pub member: Option<Arc<str>>,
}

impl Place {
    pub(crate) fn of_file(file: &Arc<str>) -> Self {
        Self { file: Arc::clone(file), member: None }
    }

    /// For a place that may be missing: `file` and `member`, which are then both null.
    pub(crate) fn serialize_optional<S: serde::Serializer>(
        place: &Option<Self>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let file = place.as_ref().map(|place| &*place.file);
        let member = place.as_ref().and_then(|place| place.member.as_deref());
        OptionalPlace { file, member }.serialize(serializer)
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct OptionalPlace<'a> {
    /// The input file; null if it concerns several inputs together.
    file: Option<&'a str>,
    /// The binary's path inside that file, if it is an archive or package.
    member: Option<&'a str>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.member.iter().try_for_each(|member| write!(f, " > {member}"))
    }
}
