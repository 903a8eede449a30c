//! What a walk through containers finds.

use std::fmt;
use std::sync::Arc;

use super::{Format, Location, Sidecar};
use crate::bytes::ReadError;
use crate::code_object::CodeObject;
use crate::isa::TargetId;

pub(crate) enum Item {
    Object(Object),
    /// The label of a target that the filter left out.
    OtherTarget(String),
    Unexamined(Unexamined),
    SplitLibrary(SplitLibrary),
    Problem(Problem),
}

/// A code object and where it was found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Object {
    /// Its path through the containers.
    pub location: Location,
    /// Its target and kernels.
    pub code: CodeObject,
    /// The launch that a Triton `.json` beside it describes.
    pub sidecar: Option<Sidecar>,
    /// The compiler that made it just now, if the input was not machine code.
    pub compiled_by: Option<Arc<str>>,
    /// The code object itself, if the scanner was asked to keep it.
    pub bytes: Option<Vec<u8>>,
}

/// Code that was recognised and has no figures: it is not compiled yet, or not for this tool.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unexamined {
    /// Where it is; [`Location::format`] says what it is.
    pub location: Location,
    /// The target that it names, if any.
    pub target: Option<TargetId>,
}

impl Unexamined {
    /// What it is, such as `LLVM bitcode for gfx90a`.
    pub fn description(&self) -> String {
        let format = self.location.format();
        self.target.map_or_else(|| format.to_string(), |target| format!("{format} for {target}"))
    }

    /// Why there are no figures, and where to get them.
    pub fn advice(&self) -> &'static str {
        match self.location.format() {
            Format::Spirv => {
                "it is compiled when it is loaded, so it has no registers yet; build for a processor to get figures"
            }
            Format::HostBitcode => "pass the linked file",
            Format::DebugFile => {
                "its device code was left out; pass the library that it belongs to"
            }
            Format::Pal | Format::Mesa | Format::OtherAmdgpu => {
                "use Radeon GPU Analyzer or llvm-objdump"
            }
            Format::Nvidia => "use cuobjdump --dump-resource-usage",
            Format::Xclbin => "use xclbinutil --info",
            Format::Aocx => "use aocl binedit",
            _ => {
                "not machine code yet; add --compile to lower it with clang, or pass the linked file"
            }
        }
    }
}

impl fmt::Display for Unexamined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}: {}", self.location, self.description(), self.advice())
    }
}

/// A library whose device code was moved out into kpack archives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SplitLibrary {
    /// The library.
    pub location: Location,
    /// The name under which archives list it.
    pub key: String,
    /// Where it looks for archives. `@GFXARCH@` stands for a target.
    pub search_paths: Vec<String>,
    /// The search paths that led to no archive.
    pub missing: Vec<String>,
}

impl SplitLibrary {
    /// The warning about search paths that led to no archive, if there were any.
    pub fn missing_text(&self) -> Option<String> {
        (!self.missing.is_empty())
            .then(|| format!("{}: no kpack archive at {}", self.location, self.missing.join(", ")))
    }
}

/// A part of the input that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{location}: {cause}")]
#[non_exhaustive]
pub struct Problem {
    /// The part.
    pub location: Location,
    /// What is wrong with it.
    pub cause: ReadError,
}
