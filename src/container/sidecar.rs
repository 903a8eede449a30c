//! The `.json` that Triton writes beside each `.hsaco`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::bytes::{Result, damaged};
use crate::text::{UTF16, is_utf16};

/// Real ones are about 1 KiB.
const MAX_BYTES: u64 = 1 << 20;

/// How Triton launches a kernel. Its code object says 0 for LDS, all of which comes at launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[non_exhaustive]
pub struct Sidecar {
    /// LDS per work-group, in bytes.
    pub shared: u32,
    /// Waves per work-group.
    pub num_warps: u32,
    /// Lanes per wave; older releases leave it out.
    pub warp_size: Option<u32>,
}

/// The name that the sidecar of the file `name` would have.
#[cfg(feature = "packages")]
pub(super) fn name_for(name: &str) -> Option<String> {
    name.strip_suffix(".hsaco").map(|stem| format!("{stem}.json"))
}

#[cfg(feature = "packages")]
pub(super) fn may_be_named(name: &str) -> bool {
    name.ends_with(".json")
}

impl Sidecar {
    /// A launch of which the waves are not known until [`Self::in_waves_of`].
    #[cfg(feature = "packages")]
    pub(super) fn of_launch(work_items: u32, shared: u32) -> Self {
        Self { shared, num_warps: work_items, warp_size: Some(1) }
    }

    /// The same launch as Triton would have stated it.
    pub(super) fn in_waves_of(self, lanes: u32) -> Self {
        if self.warp_size == Some(1) && self.num_warps.is_multiple_of(lanes) {
            Self { num_warps: self.num_warps / lanes, warp_size: Some(lanes), ..self }
        } else {
            self
        }
    }

    /// The file beside `object` that would be its sidecar, or else beside what that links to.
    pub(crate) fn path_beside(object: &Path) -> Option<PathBuf> {
        let beside = |object: &Path| {
            let is_tritons = object.extension().is_some_and(|extension| extension == "hsaco");
            is_tritons.then(|| object.with_extension("json")).filter(|path| path.is_file())
        };
        object.extension().filter(|extension| *extension == "hsaco")?;
        beside(object)
            .or_else(|| beside(&object.read_link().and_then(|_| object.canonicalize()).ok()?))
    }

    pub(super) fn beside(object: &Path) -> Result<Option<Self>> {
        match Self::path_beside(object) {
            Some(path) => Self::read(File::open(&path)?, &path.display().to_string()),
            None => Ok(None),
        }
    }

    /// Whether the file `path` is where a code object has its sidecar.
    pub(crate) fn is_at(path: &Path) -> bool {
        path.extension().is_some_and(|own| own == "json") && path.with_extension("hsaco").is_file()
    }

    /// `None` for a file of some other tool's.
    pub(super) fn read(file: impl Read, name: &str) -> Result<Option<Self>> {
        let mut bytes = Vec::new();
        file.take(MAX_BYTES).read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let bad =
            |cause: &dyn std::fmt::Display| damaged(format!("its Triton sidecar {name}: {cause}"));
        if is_utf16(&bytes) {
            return Err(bad(&UTF16));
        }
        match serde_json::from_str::<Self>(text.trim_start_matches('\u{feff}')) {
            Ok(sidecar) if sidecar.num_warps == 0 || sidecar.warp_size == Some(0) => {
                Err(bad(&"it launches no work-items"))
            }
            Ok(sidecar) => Ok(Some(sidecar)),
            Err(error)
                if !text.contains("\"num_warps\"")
                    && (error.is_data() || bytes.len() as u64 == MAX_BYTES) =>
            {
                Ok(None)
            }
            Err(error) => Err(bad(&error)),
        }
    }
}
