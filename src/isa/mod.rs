//! The database of processors and products, and the names that people call them.
//!
//! [`crate::processor`] takes any spelling. The lookups here take one form each.

mod name_key;
mod processor;
mod runtime;
mod spelling;
mod target;
mod target_id;

pub use processor::{
    Agprs, Checked, Feature, InvalidWaveSize, IsaVersion, Lds, Matrix, Processor, Product,
    ProductKind, Sgprs, VgprFile, Vgprs, WaveSize,
};
use runtime::Runtime;
pub use runtime::{InvalidRocmVersion, RocmVersion};
pub use spelling::{Gpu, NameError};
pub(crate) use spelling::{SPIRV_TARGET, unquoted};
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

/// The members of one of TheRock's target families, such as `gfx110X-all`, in any letter case.
pub(crate) fn target_group(name: &str) -> Option<impl Iterator<Item = &'static Processor> + use<>> {
    let (_, members) = TARGET_GROUPS.iter().find(|(group, _)| group.eq_ignore_ascii_case(name))?;
    Some(members.iter().map(|&index| &PROCESSORS[index]))
}
