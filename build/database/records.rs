//! Checks one row and writes it as a Rust expression.

use super::rows::{Result, Row};

const TRAITS: [&str; 9] = [
    "wgp",
    "xnack-always",
    "xnack-stays-off",
    "xnack-per-process",
    "xnack-retries",
    "xnack-any-only",
    "partitions",
    "wide-user-sgprs",
    "generic",
];

/// Joins a HANDLE_ISA row with its row of `processors.csv`.
pub fn processor(
    isa: &Row,
    more: &Row,
    products: &[String],
    llvm_steps: &[Row],
    hardware_fields: &str,
) -> Result<String> {
    let name = isa.text("PROCESSOR")?;
    isa.require(
        name.starts_with("gfx") && name == name.to_lowercase(),
        "a name is gfx... in lower case",
    )?;
    isa.require(isa.text("TARGET_TRIPLE")? == "amdgcn-amd-amdhsa-", "unknown TARGET_TRIPLE")?;
    let machine_name = format!("EF_AMDGPU_MACH_AMDGCN_{}", name.to_uppercase().replace('-', "_"));
    isa.require(
        isa.text("ELF_MACHINE")? == machine_name,
        &format!("ELF_MACHINE must be {machine_name}"),
    )?;

    let (simds, waves) = (isa.positive("EUS_PER_CU")?, isa.positive("MAX_WAVES_PER_CU")?);
    isa.require(waves % simds == 0, "MAX_WAVES_PER_CU must be a multiple of EUS_PER_CU")?;
    let traits = more.words("traits")?;
    more.require(traits.iter().all(|word| TRAITS.contains(word)), "unknown trait")?;
    let has = |word| traits.contains(&word);
    let xnack = isa.flag("XNACK_SUPPORTED")?;
    more.require(xnack || !has("xnack-always"), "xnack-always needs XNACK_SUPPORTED")?;
    let [major, minor, stepping] = more.split("version", more.text("version")?, '.')?;

    let (lds_per_cu, lds_per_group) =
        (isa.positive("LDS_SIZE")?, more.positive("lds_max_per_workgroup")?);
    let lds_pool = lds_per_cu * if has("wgp") { 2 } else { 1 };
    more.require(lds_per_group <= lds_pool, "lds_max_per_workgroup exceeds the LDS")?;

    Ok(format!(
        "Processor {{ {hardware_fields}, name: {name:?}, elf_machine: {}, family: {:?}, \
         version: IsaVersion {{ major: {major}, minor: {minor}, stepping: {stepping} }}, \
         is_generic: {}, generic_target: {:?}, xnack: {xnack}, xnack_always_on: {}, sramecc: {}, \
         trap_handler: {}, has_wgp_mode: {}, simds_per_cu: {simds}, max_waves_per_simd: {}, \
         max_workgroup_size: {}, barriers_per_cu: {}, \
         lds: Lds {{ bytes_per_cu: {lds_per_cu}, max_per_workgroup: {lds_per_group}, granule: {}, banks: {} }}, \
         sgprs: {}, {}, agprs: Agprs::{}, matrix: Matrix::{}, first_llvm: {:?}, aliases: &{:?}, \
         checked: Checked::{}, products: &[{}], v2_xnack_name: {:?}, pci_ids: &{:?}, memory_transfers: {:?}, \
         xnack_stays_off: {}, chooses_xnack: {}, retries_by_default: {}, refuses_xnack_setting: {}, \
         has_partitions: {}, user_sgpr_count_bits: {} }}",
        more.positive("elf_machine")?,
        more.text("family")?,
        has("generic"),
        more.optional_text("generic_target")?,
        has("xnack-always"),
        isa.flag("SRAMECC_SUPPORTED")?,
        isa.flag("TRAP_HANDLER_ENABLED")?,
        has("wgp"),
        waves / simds,
        isa.positive("MAX_FLAT_WORK_GROUP_SIZE")?,
        more.positive("barriers_per_cu")?,
        more.positive("lds_granule")?,
        isa.positive("LDS_BANK_COUNT")?,
        sgprs(isa, more, llvm_steps)?,
        wave_sizes_and_vgprs(isa, more)?,
        more.variant("agprs", &["none", "separate", "unified"])?,
        more.variant("matrix", &["none", "mfma", "wmma", "unknown"])?,
        more.text("first_llvm")?,
        more.words("aliases")?,
        more.variant("checked", &["llc-22", "llc-19", "source-only"])?,
        products.join(", "),
        more.optional_text("v2_xnack_name")?,
        more.pci_ids()?,
        more.optional_number("memory_transfers")?,
        has("xnack-stays-off"),
        has("xnack-per-process"),
        has("xnack-retries"),
        has("xnack-any-only"),
        has("partitions"),
        if has("wide-user-sgprs") { 6 } else { 5 },
    ))
}

fn sgprs(isa: &Row, more: &Row, llvm_steps: &[Row]) -> Result<String> {
    let total = isa.optional_number("TOTAL_NUM_SGPRS")?;
    let granule = isa.optional_number("SGPR_ALLOC_GRANULE")?;
    let reserve = more.optional_number("sgpr_trap_reserve")?;
    isa.require(
        total.is_some() == granule.is_some(),
        "an SGPR pool needs both a total and a granule",
    )?;
    more.require(total.is_some() || reserve.is_none(), "a trap reserve needs an SGPR pool")?;
    let addressable = isa.positive("ADDRESSABLE_NUM_SGPRS")?;
    let max_per_wave = addressable + more.optional_number("sgpr_extras")?.unwrap_or(0);
    let mut steps = Vec::new();
    for row in llvm_steps {
        if Some(row.positive("sgpr_total")?) == total {
            for step in row.words("steps")? {
                steps.push(row.split::<2>("steps", step, ':')?);
            }
            steps.push([u32::MAX, row.positive("waves_above")?]);
        }
    }
    isa.require(
        total.is_none() || !steps.is_empty(),
        "llvm-sgpr-steps.csv has no row for this SGPR total",
    )?;
    Ok(format!(
        "Sgprs {{ total: {total:?}, addressable: {addressable}, granule: {granule:?}, \
         trap_reserve: {reserve:?}, max_per_wave: {max_per_wave}, llvm_steps: &{steps:?} }}"
    ))
}

fn wave_sizes_and_vgprs(isa: &Row, more: &Row) -> Result<String> {
    let (total, addressable) =
        (isa.positive("TOTAL_NUM_VGPRS")?, isa.positive("ADDRESSABLE_NUM_VGPRS")?);
    let (granule, encoding) =
        (isa.positive("VGPR_ALLOC_GRANULE")?, more.positive("vgpr_encoding")?);
    isa.require(addressable <= total, "ADDRESSABLE_NUM_VGPRS exceeds TOTAL_NUM_VGPRS")?;
    isa.require(granule % encoding == 0, "VGPR_ALLOC_GRANULE must be a multiple of vgpr_encoding")?;
    let file = |divisor: u32| {
        format!(
            "Some(VgprFile {{ total: {}, addressable: {addressable}, granule: {}, encoding_unit: {} }})",
            total / divisor,
            granule / divisor,
            encoding / divisor
        )
    };
    let none = String::from("None");
    let (sizes, wave32, wave64) = match more.text("wave_sizes")? {
        "64" => ("WaveSize::Wave64", none, file(1)),
        "32" => ("WaveSize::Wave32", file(1), none),
        // A wave64 register takes two wave32 registers of the same file.
        "32 64" if encoding % 2 == 1 => return Err(more.error("vgpr_encoding must be even")),
        "32 64" => ("WaveSize::Wave32, WaveSize::Wave64", file(1), file(2)),
        _ => return Err(more.error("wave_sizes must be `64`, `32` or `32 64`")),
    };
    Ok(format!("wave_sizes: &[{sizes}], vgprs: Vgprs {{ wave32: {wave32}, wave64: {wave64} }}"))
}

pub fn product(row: &Row, has_wgps: bool, hardware_fields: &str) -> Result<String> {
    let compute_units = row.optional_number("compute_units")?;
    Ok(format!(
        "Product {{ {hardware_fields}, name: {:?}, kind: ProductKind::{}, codename: {:?}, gpus_per_card: {}, \
         compute_units: {compute_units:?}, wgps: {:?}, pci_ids: &{:?}, memory_gib: {:?}, peak_gbps: {:?}, sources: &{:?} }}",
        row.text("name")?,
        row.variant("kind", &["discrete", "integrated", "ryzen"])?,
        row.optional_text("codename")?,
        row.positive("gpus_per_card")?,
        compute_units.filter(|_| has_wgps).map(|units| units / 2),
        row.pci_ids()?.into_iter().flatten().collect::<Vec<_>>(),
        row.optional_number("memory_gib")?,
        row.optional_number("peak_gbps")?,
        row.text("sources")?.split_whitespace().collect::<Vec<_>>(),
    ))
}

pub fn library(row: &Row) -> Result<String> {
    let name = row.text("name")?;
    row.require(name == name.to_lowercase(), "a name is in lower case")?;
    Ok(format!("({name:?}, LibraryRole::{})", row.variant("role", &["hip", "runtime", "kernels"])?))
}
