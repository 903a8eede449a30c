//! ROCm's shared libraries, by the names that files link to.

use super::LIBRARIES;

/// What a library is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LibraryRole {
    /// The HIP runtime, whose version ties a file to some releases.
    Hip,
    /// Another part of the runtime, or a tool.
    Runtime,
    /// It launches kernels of its own, and so needs code for the GPU too.
    Kernels,
}

/// One of ROCm's libraries, whatever a wheel has renamed it to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RocmLibrary {
    pub name: &'static str,
    pub role: LibraryRole,
    /// The major version, if the name has one.
    pub version: Option<u32>,
}

impl RocmLibrary {
    /// Takes `librocblas.so.5`, `libamdhip64-69e34bce.so.7.14` and `amdhip64_7.dll`.
    pub fn named(file: &str) -> Option<Self> {
        let file = file.to_ascii_lowercase();
        let (stem, version) = match file.strip_suffix(".dll") {
            // Up to version 5 it had no number, and Windows had no earlier one.
            Some("amdhip64") => ("amdhip64", Some(5)),
            Some(stem) => match stem.rsplit_once('_').map(|(stem, end)| (stem, end.parse())) {
                Some((stem, Ok(version))) => (stem, Some(version)),
                _ => (stem, None),
            },
            None => {
                let (stem, rest) = file.split_once(".so")?;
                (stem, rest.split('.').nth(1).and_then(|major| major.parse().ok()))
            }
        };
        let stem = without_hashes(stem.strip_prefix("lib").unwrap_or(stem));
        let &(name, role) = LIBRARIES.iter().find(|(name, _)| *name == stem)?;
        Some(Self { name, role, version })
    }
}

/// Each repair of a wheel adds a hash to the names of the libraries that it copies in.
fn without_hashes(mut stem: &str) -> &str {
    while let Some((front, hash)) = stem.rsplit_once('-')
        && hash.len() >= 8
        && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
    {
        stem = front;
    }
    stem
}
