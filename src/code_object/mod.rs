//! AMD GPU code objects, versions 2 to 6, and the kernels in them.

mod demangle;
mod descriptor;
mod elf;
mod kernel;
mod metadata;
mod metadata_v2;
mod pattern;
mod read;

pub use demangle::{Demangled, demangle};
pub use descriptor::Descriptor;
pub use kernel::{Argument, Kernel, KernelDetails};
pub use pattern::Pattern;
pub(crate) use read::{Selection, read};

use crate::bytes::{ReadError, Region};
use crate::isa::TargetId;

/// One ELF file of machine code for one target.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CodeObject {
    /// The target in `e_flags`; `None` for a processor that the database does not know.
    pub target: Option<TargetId>,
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
    pub sections: Option<Sections>,
    /// The kernels, in the order of the metadata; empty at [`Depth::Headers`].
    pub kernels: Vec<Kernel>,
}

/// Who made a code object, and what its bytes are spent on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sections {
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// The target and version alone.
    Headers,
    /// Every kernel's resources.
    #[default]
    Kernels,
    /// Also the arguments, the whole descriptor and the producer.
    Details,
}

impl CodeObject {
    /// Reads one bare code object. [`crate::scan::Scanner`] reads those inside other files.
    pub fn parse(
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
        depth: Depth,
    ) -> Result<Self, ReadError> {
        let selection = Selection { depth, ..Selection::default() };
        match read(&Region::of_bytes(bytes), &selection)? {
            (object, None) => Ok(object),
            (_, Some(fault)) => Err(fault),
        }
    }

    /// The target ID, or the machine number if the processor is unknown.
    pub fn target_label(&self) -> String {
        target_label(self.target, self.elf_machine)
    }
}

/// The target ID, or a stand-in such as `unknown-0x7e`.
pub(crate) fn target_label(target: Option<TargetId>, elf_machine: u8) -> String {
    target.map_or_else(|| format!("unknown-{elf_machine:#04x}"), |target| target.to_string())
}
