//! The database of processors and products, and the names that people call them.
//!
//! [`crate::processor`] takes any spelling. The lookups here take one form each.

mod caches;
mod capability;
pub(crate) mod filter;
mod group;
mod library;
mod name_key;
mod pasted;
mod processor;
mod rate;
mod releases;
mod runtime;
mod spelling;
mod target;
mod target_id;

pub use caches::Caches;
pub(crate) use capability::CapabilityGroup;
use capability::CapabilityRow;
pub(crate) use group::{package_label, target_group};
pub(crate) use library::{LibraryRole, RocmLibrary};
pub(crate) use pasted::is_tool_line;
pub use processor::{
    Agprs, Checked, Feature, InvalidWaveSize, IsaVersion, Lds, Matrix, Processor, Product,
    ProductKind, Sgprs, VgprFile, Vgprs, WaveSize,
};
pub use rate::{ElementType, Peak, Rate, RateKind};
pub(crate) use releases::Need;
pub use releases::{ReleaseRange, Releases};
pub use runtime::{InvalidRocmVersion, RocmVersion};
pub use spelling::{Gpu, NameError};
pub(crate) use spelling::{SPIRV_TARGET, is_gpu_word, unquoted};
pub use target::Target;
pub use target_id::TargetId;

/// Indexes of a processor and of one of its products, and whether the key was only a codename.
type ProductMatch = (usize, usize, bool);

include!(concat!(env!("OUT_DIR"), "/database.rs"));

/// Every processor, oldest first, then the generic targets.
pub fn processors() -> &'static [Processor] {
    PROCESSORS
}

/// The processor with exactly this LLVM name.
///
/// ```
/// assert_eq!(isa_info::isa::by_name("gfx90a").unwrap().max_waves_per_simd, 8);
/// ```
pub fn by_name(name: &str) -> Option<&'static Processor> {
    BY_NAME.get(name).map(|&index| &PROCESSORS[index])
}

/// The processor with this `EF_AMDGPU_MACH` number.
///
/// ```
/// assert_eq!(isa_info::isa::by_elf_machine(0x30).unwrap().name, "gfx908");
/// ```
pub fn by_elf_machine(machine: u8) -> Option<&'static Processor> {
    BY_MACHINE.get(&machine).map(|&index| &PROCESSORS[index])
}

/// The chip with this ISA version; never a generic target.
pub(crate) fn by_version(version: IsaVersion) -> Option<&'static Processor> {
    PROCESSORS.iter().find(|processor| processor.version == version && !processor.is_generic)
}

/// The processor behind a PCI device id of AMD's.
pub fn by_pci_id(id: u16) -> Option<&'static Processor> {
    PROCESSORS.iter().find(|processor| {
        processor.pci_ids.iter().any(|range| range.contains(&id))
            || processor.products.iter().any(|product| product.pci_ids.contains(&id))
    })
}

/// Writes a list of processors as their names.
pub(crate) fn serialize_names<S: serde::Serializer>(
    processors: &[&'static Processor],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(processors.iter().map(|processor| processor.name))
}
