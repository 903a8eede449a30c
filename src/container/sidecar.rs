//! The `.json` that Triton writes beside each `.hsaco`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;

use crate::bytes::{Result, damaged};

/// Real ones are about 1 KiB.
pub(super) const MAX_BYTES: u64 = 1 << 20;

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

impl Sidecar {
    pub(super) fn beside(object: &Path) -> Result<Option<Self>> {
        let path = object
            .extension()
            .is_some_and(|extension| extension == "hsaco")
            .then(|| object.with_extension("json"));
        match path.filter(|path| path.is_file()) {
            Some(path) => Self::read(File::open(&path)?, &path.display().to_string()),
            None => Ok(None),
        }
    }

    /// `None` for a file of some other tool's.
    pub(super) fn read(file: impl Read, name: &str) -> Result<Option<Self>> {
        let mut bytes = Vec::new();
        file.take(MAX_BYTES).read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let bad =
            |cause: &dyn std::fmt::Display| damaged(format!("its Triton sidecar {name}: {cause}"));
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
