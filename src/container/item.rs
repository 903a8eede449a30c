//! What a walk through containers finds.

use std::sync::Arc;

use super::reopen::Bytes;
use super::{Clang, Companion, Format, Header, Location, Sidecar};
use crate::bytes::ReadError;
use crate::code_object::CodeObject;
use crate::isa::TargetId;

pub(crate) enum Item {
    Object(Object),
    /// Code for a target that was not asked for.
    NotSelected(Header),
    Unexamined(Unexamined),
    SplitLibrary(SplitLibrary),
    Companion(Companion),
    Problem(Problem),
}

impl Item {
    pub(super) fn location(&self) -> &Location {
        match self {
            Self::Object(object) => &object.location,
            Self::NotSelected(header) => &header.location,
            Self::Unexamined(code) => &code.location,
            Self::SplitLibrary(library) => &library.location,
            Self::Companion(Companion::Host(links)) => &links.location,
            Self::Companion(Companion::TensileIndex(index)) => index,
            Self::Problem(problem) => &problem.location,
        }
    }
}

/// A code object and where it was found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Object {
    /// Its path through the containers.
    pub location: Location,
    /// Its target and kernels.
    pub code: CodeObject,
    /// The launch that a Triton `.json` beside it, or its AOTriton pack, describes.
    pub sidecar: Option<Sidecar>,
    /// The compiler that made it just now, if the input was not machine code.
    pub(crate) compiled_by: Option<Arc<Clang>>,
    pub(super) bytes: Bytes,
}

/// Code that was recognised and has no figures: it is not compiled yet, not for this tool, or
/// possibly inside something that is not opened.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unexamined {
    /// Where it is; [`Location::format`] says what it is.
    pub location: Location,
    /// The target that it names, if any.
    pub target: Option<TargetId>,
    /// The names of its kernels, where they can be told.
    pub(crate) kernels: Option<Vec<String>>,
}

impl Format {
    /// Why code of this format has no figures, and where to get them.
    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::Spirv => {
                "it is compiled when it is loaded, so it has no registers yet; build for a processor to get figures"
            }
            Self::CodeObject => "its processor's instructions are unknown",
            Self::HostBitcode => "pass the linked file",
            Self::DebugFile => "its device code was left out; pass the library that it belongs to",
            Self::Pal | Self::Mesa | Self::OtherAmdgpu => "use Radeon GPU Analyzer or llvm-objdump",
            Self::Nvidia => "use cuobjdump --dump-resource-usage",
            Self::Intel => "use ocloc disasm",
            Self::OtherSpirv => "use the tools of the driver that compiles it",
            Self::Xclbin => "use xclbinutil --info",
            Self::Aocx => "use aocl binedit",
            _ => self.way_to_read().unwrap_or("not machine code yet; pass the linked file"),
        }
    }
}

/// A library whose device code was moved out into kpack archives.
#[derive(Clone, Debug)]
pub(crate) struct SplitLibrary {
    /// The library.
    pub location: Location,
    /// The name under which archives list it.
    pub key: String,
    /// Where it looks for archives. `@GFXARCH@` stands for a target.
    pub search_paths: Vec<String>,
    /// The search paths that led to no archive.
    pub missing: Vec<String>,
    /// The variable that replaced its own search paths, if one did.
    pub redirected_by: Option<&'static str>,
}

/// A part of the input that could not be read.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{location}: {cause}")]
#[non_exhaustive]
pub struct Problem {
    /// The part.
    pub location: Location,
    /// What is wrong with it.
    pub cause: ReadError,
}
