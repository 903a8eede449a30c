//! One processor at a glance.

use std::io::{self, Write};

use super::{bandwidth, capabilities, compute_units, memory, speed, wgps};
use crate::cli::render::fields::{INDENT, write_sentences};
use crate::cli::render::{Align, Cell, Look, Table, Tone};
use crate::isa::{Agprs, Checked, Gpu, Matrix, Processor, Product, WaveSize};
use crate::occupancy::vgpr_steps;
use crate::text::{count, join, thousands};
use crate::units::exact_bytes;

/// Writes a processor's limits, its VGPR steps, its capabilities, its speed and its products.
pub fn write(out: &mut dyn Write, look: Look, gpu: Gpu) -> io::Result<()> {
    let processor = gpu.target.processor;
    let kind = if processor.is_generic { "generic target" } else { "processor" };
    let about = format!("{} {kind}, ISA {}", processor.family, processor.version);
    writeln!(out, "{}  {about}", look.paint(Tone::Strong, gpu.target))?;
    if let Some(caveat) = processor.caveat() {
        writeln!(out, "{}", look.paint(Tone::Warning, caveat))?;
    }
    writeln!(out)?;
    write_sentences(out, look, &limits(gpu))?;
    writeln!(out)?;
    registers(processor).write(out, look)?;
    for &wave_size in processor.wave_sizes {
        writeln!(out)?;
        steps(processor, wave_size).write(out, look)?;
    }
    writeln!(out)?;
    capabilities::write_all(out, look, processor)?;
    // A generic target has the caches and the speed of whichever chip runs it.
    if !processor.is_generic {
        writeln!(out)?;
        speed::write_rates(out, look, gpu)?;
        writeln!(out)?;
        speed::write_caches(out, look, gpu)?;
    }
    writeln!(out)?;
    write_sentences(out, look, &toolchain(gpu))?;
    if gpu.product.is_none() && !processor.products.is_empty() {
        writeln!(out)?;
        products(processor).write(out, look)?;
    }
    Ok(())
}

fn product_text(product: &Product) -> String {
    let in_wgps =
        wgps(product).map(|wgps| format!(" ({})", count(wgps, "WGP"))).unwrap_or_default();
    let figures = [
        compute_units(product).map(|units| format!("{units} CUs{in_wgps}")),
        memory(product),
        bandwidth(product),
        speed::clock(product),
        product.codename.map(String::from),
    ];
    join([product.name.into()].into_iter().chain(figures.into_iter().flatten()), ", ")
}

fn limits(gpu: Gpu) -> [(&'static str, Option<String>); 6] {
    let processor = gpu.target.processor;
    let Processor { lds, max_waves_per_simd: slots, simds_per_cu: simds, .. } = processor;
    let sizes = match processor.wave_sizes {
        [default, other] => format!("{default} (default) or {other}"),
        sizes => join(sizes, " or "),
    };
    let waves = format!("{sizes}; {slots} per SIMD, {simds} SIMDs per CU");
    let place = if processor.has_wgp_mode { ", on a WGP (2 CUs) or one CU" } else { "" };
    let groups = format!(
        "up to {} work-items{place}; {} barriers per CU",
        thousands(processor.max_workgroup_size.into()),
        processor.barriers_per_cu
    );
    let per_wgp = match processor.has_wgp_mode {
        true => format!(", {} per WGP", exact_bytes(2 * lds.bytes_per_cu)),
        false => String::new(),
    };
    let lds_sizes = format!(
        "{} per CU{per_wgp}, at most {} per work-group",
        exact_bytes(lds.bytes_per_cu),
        exact_bytes(lds.max_per_workgroup)
    );
    let lds_layout =
        format!("{} banks, allocated in steps of {}", lds.banks, exact_bytes(lds.granule));
    [
        ("Product", gpu.product.map(product_text)),
        ("Waves", Some(waves)),
        ("Work-groups", Some(groups)),
        ("LDS", Some(lds_sizes)),
        ("", Some(lds_layout)),
        ("Features", Some(features(processor))),
    ]
}

fn features(processor: &Processor) -> String {
    let features = [
        processor.sramecc.then_some("sramecc"),
        processor.xnack_is_selectable().then_some("xnack"),
        processor.xnack_always_on.then_some("xnack (always on)"),
        Some(match processor.matrix {
            Matrix::None => "no matrix instructions",
            Matrix::Mfma => "MFMA matrix instructions",
            Matrix::Wmma => "WMMA matrix instructions",
            Matrix::Unknown => "matrix instructions unknown",
        }),
    ];
    join(features.into_iter().flatten(), ", ")
}

fn registers(processor: &Processor) -> Table {
    use Align::{Left, Right};
    let columns = [
        ("Registers", Left),
        ("per SIMD", Right),
        ("per wave", Right),
        ("step", Right),
        ("", Left),
    ];
    let mut table = Table::new(columns).indent(INDENT);
    let mut row = |label: &str, figures: [Option<u32>; 3], remark: &str| {
        let cells = [Cell::plain(label)].into_iter().chain(figures.map(Cell::optional));
        table.row(cells.chain([Cell::new(Tone::Faint, remark)]));
    };
    let sgprs = &processor.sgprs;
    let remark = if sgprs.total.is_some() { "" } else { "never limit occupancy" };
    row("SGPRs", [sgprs.total, Some(sgprs.addressable), sgprs.granule], remark);
    for &size in processor.wave_sizes {
        let Some(file) = processor.vgpr_file(size) else { continue };
        let figures = [file.total, file.addressable, file.granule].map(Some);
        let remark = if processor.agprs == Agprs::Unified { "with the AGPRs" } else { "" };
        row(&format!("VGPRs, {size}"), figures, remark);
        match processor.agprs {
            Agprs::None => {}
            Agprs::Separate => row(&format!("AGPRs, {size}"), figures, "a file of their own"),
            Agprs::Unified => row(
                &format!("AGPRs, {size}"),
                [None, Some(file.addressable / 2), None],
                &format!("one file; at most {} of each kind", file.addressable / 2),
            ),
        }
    }
    table
}

fn steps(processor: &'static Processor, wave_size: WaveSize) -> Table {
    let steps = vgpr_steps(processor, wave_size);
    let columns = [("", Align::Left)].into_iter().chain(steps.iter().map(|_| ("", Align::Right)));
    let mut table = Table::new(columns).indent(INDENT);
    let label = match processor.agprs {
        Agprs::Unified => "VGPRs + AGPRs up to".into(),
        _ if processor.wave_sizes.len() > 1 => format!("{wave_size} VGPRs ≤"),
        _ => "VGPRs up to".into(),
    };
    let counts = steps.iter().map(|step| Cell::plain(step.up_to));
    table.row([Cell::new(Tone::Strong, label)].into_iter().chain(counts));
    let waves = steps.iter().map(|step| Cell::new(Tone::Accent, step.waves_per_simd));
    table.row([Cell::new(Tone::Strong, "Waves per SIMD")].into_iter().chain(waves));
    table
}

fn toolchain(gpu: Gpu) -> [(&'static str, Option<String>); 4] {
    let processor = gpu.target.processor;
    let since =
        match (processor.first_llvm.strip_prefix("<="), processor.first_llvm.strip_prefix('>')) {
            (Some(release), _) => format!("since {release} or earlier"),
            (_, Some(release)) => format!("newer than {release}"),
            _ => format!("since {}", processor.first_llvm),
        };
    let checked = match processor.checked {
        Checked::Llc22 => "; checked against llc 22",
        Checked::Llc19 => ", gone from 22; checked against llc 19",
        Checked::SourceOnly => "",
    };
    let llvm = format!("{since}{checked}; ELF machine {:#04x}", processor.elf_machine);
    let listed = |text: String| Some(text).filter(|text| !text.is_empty());
    let others =
        processor.products.iter().filter(|&other| gpu.product.is_some_and(|named| named != other));
    [
        match processor.is_generic {
            true => ("Runs on", listed(join(processor.members(), " "))),
            false => (
                "Generic",
                Some(processor.generic_target.unwrap_or("no generic target covers it").into()),
            ),
        },
        ("LLVM", Some(llvm)),
        ("Aliases", listed(processor.aliases.join(" "))),
        ("Also in", listed(join(others.map(|product| product.name), ", "))),
    ]
}

fn products(processor: &Processor) -> Table {
    use Align::{Left, Right};
    let wgp_column = processor.has_wgp_mode.then_some("WGPs");
    let figures = ["CUs"].into_iter().chain(wgp_column).chain(["memory", "bandwidth"]);
    let columns = [("Products", Left)].into_iter().chain(figures.map(|heading| (heading, Right)));
    let mut table = Table::new(columns).indent(INDENT);
    for product in processor.products {
        let mut cells = vec![Cell::plain(product.name), Cell::optional(compute_units(product))];
        cells.extend(wgp_column.map(|_| Cell::optional(wgps(product))));
        table.row(
            cells.into_iter().chain([memory(product), bandwidth(product)].map(Cell::optional)),
        );
    }
    table
}
