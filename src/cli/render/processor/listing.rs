//! Many processors, a line for each.

use std::io::{self, Write};

use crate::cli::render::{Align, Cell, Look, Table, Tone, csv};
use crate::isa::{Feature, Processor, VgprFile};
use crate::text::join;
use crate::units::exact_bytes;

fn lanes(processor: &Processor, separator: &str) -> String {
    join(processor.wave_sizes.iter().map(|size| size.lanes()), separator)
}

fn default_file(processor: &Processor) -> &VgprFile {
    processor.vgpr_file(processor.default_wave_size()).expect("every wave size has a file")
}

fn name(processor: &Processor) -> Cell {
    match processor.caveat() {
        Some(_) => Cell::new(Tone::Warning, format!("{processor} ?")),
        None => Cell::new(Tone::Accent, processor),
    }
}

/// A chip's products, or a generic target's chips.
fn products(processor: &Processor) -> Cell {
    if processor.is_generic {
        return Cell::new(Tone::Faint, join(processor.members(), " "));
    }
    let products = processor
        .products
        .iter()
        .map(|product| product.name.trim_start_matches("Radeon ").trim_start_matches("Instinct "));
    Cell::plain(first_few(products.collect()))
}

/// Writes a table for the question of who has a capability.
pub fn write_short_list(
    out: &mut dyn Write,
    look: Look,
    processors: &[&Processor],
) -> io::Result<()> {
    let headings = ["processor", "family", "matrix", "FP8", "products"];
    let mut table = Table::new(headings.map(|heading| (heading, Align::Left)));
    for processor in processors {
        let format = processor.fp8_format().map(|it| it.name().trim_start_matches("fp8-"));
        table.row([
            name(processor),
            Cell::plain(processor.family),
            Cell::plain(processor.matrix),
            Cell::plain(format.unwrap_or("none")),
            products(processor),
        ]);
    }
    table.write(out, look)
}

/// Writes a table of the main figures.
pub fn write_list(out: &mut dyn Write, look: Look, processors: &[&Processor]) -> io::Result<()> {
    use Align::{Left, Right};
    /// A narrower terminal has no room for the products.
    const COLUMNS_FOR_PRODUCTS: usize = 100;
    let has_room = look.width.is_none_or(|width| width >= COLUMNS_FOR_PRODUCTS);
    let columns = [
        ("processor", Left),
        ("family", Left),
        ("wave", Right),
        ("slots", Right),
        ("VGPRs", Right),
        ("LDS", Right),
        ("features", Left),
    ];
    let mut table = Table::new(columns.into_iter().chain(has_room.then_some(("products", Left))));
    for processor in processors {
        let shown = [Feature::Sramecc, Feature::Xnack, Feature::Mfma, Feature::Wmma];
        table.row([
            name(processor),
            Cell::plain(processor.family),
            Cell::plain(lanes(processor, ",")),
            Cell::plain(processor.max_waves_per_simd),
            Cell::plain(default_file(processor).total),
            Cell::plain(exact_bytes(processor.lds.bytes_per_cu)),
            Cell::plain(join(shown.into_iter().filter(|&feature| processor.has(feature)), " ")),
            products(processor),
        ]);
    }
    table.write(out, look)?;
    let legend = "Slots and VGPRs are per SIMD, for the first wave size; LDS is per CU.";
    writeln!(out, "\n{}", look.paint(Tone::Faint, legend))?;
    match processors.iter().find_map(|processor| processor.caveat()) {
        Some(caveat) => writeln!(out, "{}", look.paint(Tone::Warning, format!("? {caveat}"))),
        None => Ok(()),
    }
}

fn first_few(names: Vec<&str>) -> String {
    match names.split_at_checked(3) {
        Some((few, rest @ [_, _, ..])) => format!("{} and {} more", few.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// Writes every figure as CSV. An empty cell does not apply or is unknown; lists use spaces, and
/// products semicolons.
pub fn write_csv(out: &mut dyn Write, processors: &[&Processor]) -> io::Result<()> {
    use csv::optional;
    type Column = (&'static str, fn(&Processor) -> String);
    let columns: &[Column] = &[
        ("name", |p| p.name.into()),
        ("elf_machine", |p| p.elf_machine.to_string()),
        ("family", |p| p.family.into()),
        ("version", |p| p.version.to_string()),
        ("is_generic", |p| p.is_generic.to_string()),
        ("generic_target", |p| optional(p.generic_target)),
        ("xnack", |p| p.xnack.to_string()),
        ("xnack_always_on", |p| p.xnack_always_on.to_string()),
        ("sramecc", |p| p.sramecc.to_string()),
        ("wave_sizes", |p| lanes(p, " ")),
        ("has_wgp_mode", |p| p.has_wgp_mode.to_string()),
        ("simds_per_cu", |p| p.simds_per_cu.to_string()),
        ("max_waves_per_simd", |p| p.max_waves_per_simd.to_string()),
        ("max_workgroup_size", |p| p.max_workgroup_size.to_string()),
        ("barriers_per_cu", |p| p.barriers_per_cu.to_string()),
        ("lds_bytes_per_cu", |p| p.lds.bytes_per_cu.to_string()),
        ("lds_max_per_workgroup", |p| p.lds.max_per_workgroup.to_string()),
        ("lds_granule", |p| p.lds.granule.to_string()),
        ("lds_banks", |p| p.lds.banks.to_string()),
        ("sgprs_total", |p| optional(p.sgprs.total)),
        ("sgprs_addressable", |p| p.sgprs.addressable.to_string()),
        ("sgprs_granule", |p| optional(p.sgprs.granule)),
        ("sgprs_trap_reserve", |p| optional(p.sgprs.trap_reserve)),
        ("vgprs_wave64_total", |p| optional(p.vgprs.wave64.as_ref().map(|f| f.total))),
        ("vgprs_wave64_addressable", |p| optional(p.vgprs.wave64.as_ref().map(|f| f.addressable))),
        ("vgprs_wave64_granule", |p| optional(p.vgprs.wave64.as_ref().map(|f| f.granule))),
        ("vgprs_wave32_total", |p| optional(p.vgprs.wave32.as_ref().map(|f| f.total))),
        ("vgprs_wave32_addressable", |p| optional(p.vgprs.wave32.as_ref().map(|f| f.addressable))),
        ("vgprs_wave32_granule", |p| optional(p.vgprs.wave32.as_ref().map(|f| f.granule))),
        ("agprs", |p| p.agprs.to_string()),
        ("matrix", |p| p.matrix.to_string()),
        ("first_llvm", |p| p.first_llvm.into()),
        ("aliases", |p| p.aliases.join(" ")),
        ("checked", |p| p.checked.to_string()),
        ("products", |p| join(p.products.iter().map(|product| product.name), "; ")),
        ("capabilities", |p| p.capabilities.map_or("unknown".into(), |all| join(all, " "))),
        ("vector_cache_kib", |p| optional(p.caches.vector_kib)),
        ("vector_cache_line_bytes", |p| optional(p.caches.vector_line_bytes)),
        ("scalar_cache_kib", |p| optional(p.caches.scalar_kib)),
        ("instruction_cache_kib", |p| optional(p.caches.instruction_kib)),
    ];
    let header: Vec<_> = columns.iter().map(|(name, _)| name.to_string()).collect();
    let rows = processors.iter().map(|p| columns.iter().map(|(_, cell)| cell(p)).collect());
    csv::write(out, [header].into_iter().chain(rows))
}

/// Writes a table in comgr's 17-argument `HANDLE_ISA` syntax, as `data/isa.def` has it.
pub fn write_def(out: &mut dyn Write, processors: &[&Processor]) -> io::Result<()> {
    for processor in processors {
        let Processor { name, sramecc, xnack, trap_handler, lds, sgprs, .. } = processor;
        let machine = name.to_uppercase().replace('-', "_");
        let vgprs = default_file(processor);
        let figures = [
            lds.bytes_per_cu,
            lds.banks,
            processor.simds_per_cu,
            processor.simds_per_cu * processor.max_waves_per_simd,
            processor.max_workgroup_size,
            sgprs.granule.unwrap_or(0),
            sgprs.total.unwrap_or(0),
            sgprs.addressable,
            vgprs.granule,
            vgprs.total,
            vgprs.addressable,
        ];
        writeln!(
            out,
            "HANDLE_ISA(\"amdgcn-amd-amdhsa-\", \"{name}\", {sramecc}, {xnack}, \
             EF_AMDGPU_MACH_AMDGCN_{machine}, {trap_handler}, {})",
            join(figures, ", ")
        )?;
    }
    Ok(())
}
