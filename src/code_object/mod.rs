//! AMD GPU code objects, versions 2 to 6, and the kernels in them.

#[cfg(feature = "code")]
mod debug_section;
mod defect;
mod demangle;
mod descriptor;
mod elf;
#[cfg(feature = "code")]
pub(crate) mod functions;
mod header;
mod image;
mod kernel;
mod metadata;
mod metadata_v2;
mod pattern;
mod query;
mod read;
#[cfg(feature = "code")]
pub(crate) mod relocations;
mod selection;
mod source_line;
mod stable_name;

pub(crate) use defect::Defect;
pub use demangle::{Demangled, demangle};
pub use descriptor::Descriptor;
pub use image::{Image, Section};
pub use kernel::{Argument, Kernel, KernelDetails};
pub use pattern::Pattern;
pub(crate) use query::Query;
pub(crate) use read::read;
pub(crate) use selection::Selection;
pub use source_line::SourceLine;
pub(crate) use stable_name::stable_name;

use std::sync::Arc;

use crate::isa::Target;

/// One ELF file of machine code for one target.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CodeObject {
    /// What it is for.
    pub target: Target,
    /// The `EF_AMDGPU_MACH` number.
    pub elf_machine: u8,
    /// The code object version, from the ELF header.
    pub version: u8,
    /// The version of a generic target; 0 for other targets.
    pub generic_version: u8,
    /// Whether it still has to be linked.
    pub relocatable: bool,
    /// The size of the ELF file.
    pub size: u64,
    /// What its sections say; read only at [`Depth::Details`], and only if it has any.
    pub contents: Option<Contents>,
    /// The kernels, in the order of the metadata; empty at [`Depth::Headers`].
    pub kernels: Vec<Kernel>,
    /// Known wherever its kernels were read, or its target is one of [`Selection::judged`].
    pub(crate) defect: Option<Arc<Defect>>,
}

/// Who made a code object, and what its bytes are spent on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contents {
    /// The compilers and linkers named in `.comment`.
    pub producers: Vec<String>,
    /// Machine code.
    pub code_bytes: u64,
    /// Debug information.
    pub debug_bytes: u64,
    /// Notes.
    pub metadata_bytes: u64,
}

/// How much of each code object to read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    /// The target and version alone.
    Headers,
    /// Every kernel's resources.
    #[default]
    Kernels,
    /// Also the arguments, the whole descriptor and the producer.
    Details,
}
