//! Several processors side by side.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::{bandwidth, capabilities, compute_units, memory, speed, wgps};
use crate::cli::render::fields::Comparison;
use crate::cli::render::{Look, Tone};
use crate::instruction::{InstructionSet, Opcode};
use crate::isa::{Gpu, Processor, WaveSize};
use crate::occupancy::{Step, vgpr_steps};
use crate::text::{count, join};
use crate::units::exact_bytes;

/// Writes a column for each GPU, and marks the rows that differ.
pub fn write_comparison(out: &mut dyn Write, look: Look, gpus: &[Gpu]) -> io::Result<()> {
    let columns: Vec<_> = gpus.iter().map(|gpu| (gpu.target.processor, gpu)).collect();
    let yes_no = |has| if has { "yes" } else { "no" };
    let mut table = Comparison::new(&columns, |(_, gpu)| gpu.target.to_string());
    table.optional_row("product", |(_, gpu)| Some(gpu.product?.name));
    table.optional_row("CUs", |(_, gpu)| compute_units(gpu.product?));
    table.optional_row("WGPs", |(_, gpu)| wgps(gpu.product?));
    table.optional_row("memory", |(_, gpu)| memory(gpu.product?));
    table.optional_row("bandwidth", |(_, gpu)| bandwidth(gpu.product?));
    table.optional_row("clock", |(_, gpu)| speed::clock(gpu.product?));
    table.row("family", |(p, _)| p.family);
    table.row("wave sizes", |(p, _)| join(p.wave_sizes.iter().map(|size| size.lanes()), ", "));
    table.row("waves per SIMD", |(p, _)| p.max_waves_per_simd);
    table.row("SIMDs per CU", |(p, _)| p.simds_per_cu);
    table.row("WGP mode", |(p, _)| yes_no(p.has_wgp_mode));
    table.row("largest work-group", |(p, _)| p.max_workgroup_size);
    table.row("barriers per CU", |(p, _)| p.barriers_per_cu);
    table.row("LDS per CU", |(p, _)| exact_bytes(p.lds.bytes_per_cu));
    table.row("LDS per work-group", |(p, _)| exact_bytes(p.lds.max_per_workgroup));
    table.row("LDS step", |(p, _)| exact_bytes(p.lds.granule));
    table.row("LDS banks", |(p, _)| p.lds.banks);
    table.optional_row("SGPRs per SIMD", |(p, _)| p.sgprs.total);
    table.row("SGPRs per wave", |(p, _)| p.sgprs.addressable);
    table.optional_row("SGPR step", |(p, _)| p.sgprs.granule);
    for size in [WaveSize::Wave32, WaveSize::Wave64] {
        table.optional_row(&format!("{size} VGPRs per SIMD"), |(p, _)| {
            Some(p.vgpr_file(size)?.total)
        });
        table.optional_row(&format!("{size} VGPRs per wave"), |(p, _)| {
            Some(p.vgpr_file(size)?.addressable)
        });
        table.optional_row(&format!("{size} VGPR step"), |(p, _)| Some(p.vgpr_file(size)?.granule));
    }
    table.row("AGPRs", |(p, _)| p.agprs);
    table.row("matrix instructions", |(p, _)| matrix_instructions(p));
    table.row("sramecc", |(p, _)| yes_no(p.sramecc));
    table.row("xnack", |(p, _)| if p.xnack_always_on { "always" } else { yes_no(p.xnack) });
    table.optional_row("generic target", |(p, _)| p.generic_target);
    table.row("first LLVM", |(p, _)| p.first_llvm);
    table.row("checked against", |(p, _)| p.checked);

    let steps = |gpu: &Gpu| -> Vec<Step> {
        vgpr_steps(gpu.target.processor, gpu.target.processor.default_wave_size())
    };
    let mut levels: Vec<_> = gpus.iter().flat_map(steps).map(|step| step.waves_per_simd).collect();
    levels.sort_unstable();
    levels.dedup();
    for &waves in levels.iter().rev() {
        table.optional_row(&format!("VGPRs for {}", count(waves, "wave")), |(_, gpu)| {
            Some(steps(gpu).iter().rfind(|step| step.waves_per_simd >= waves)?.up_to)
        });
    }
    speed::add_rows(&mut table, gpus);
    let mut processors = Vec::new();
    for (processor, _) in &columns {
        if !processors.contains(processor) {
            processors.push(*processor);
        }
    }
    // Two are set against each other below the table.
    if processors.len() > 2 {
        capabilities::add_rows(&mut table, &processors);
    }
    table.write(out, look)?;
    if columns.iter().any(|(processor, _)| processor.wave_sizes.len() > 1) {
        writeln!(
            out,
            "{}",
            look.paint(Tone::Faint, "VGPRs for N waves are for the first wave size.")
        )?;
    }
    for (processor, _) in columns {
        if let Some(caveat) = processor.caveat() {
            writeln!(out, "{}", look.paint(Tone::Warning, format!("{processor} is {caveat}")))?;
        }
    }
    capabilities::write_differences(out, look, &processors)
}

/// `68 mfma`, with the number of mnemonics if there is a table of them.
fn matrix_instructions(processor: &Processor) -> String {
    let opcodes = InstructionSet::of(processor).into_iter().flat_map(InstructionSet::opcodes);
    let mnemonics: BTreeSet<_> =
        opcodes.filter(|opcode| opcode.matrix().is_some()).map(Opcode::mnemonic).collect();
    match mnemonics.len() {
        0 => processor.matrix.to_string(),
        many => format!("{many} {}", processor.matrix),
    }
}
