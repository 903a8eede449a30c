//! Kernel records as JSON and CSV.

use std::io::{self, Write};

use serde::Serialize;

use crate::render::csv;
use crate::render::json::{Gaps, SCHEMA_VERSION};
use crate::scan::{KernelRecord, Summary};

/// The JSON of `kernels`, which is written piece by piece.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct KernelList {
    kernels: Vec<KernelRecord>,
    #[serde(flatten)]
    gaps: Gaps,
}

pub(super) fn json(
    records: impl Iterator<Item = KernelRecord>,
    expected: usize,
    before: &[u8],
    after: &[u8],
) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected * 1024);
    for record in records {
        bytes.extend(before);
        serde_json::to_writer(&mut bytes, &record)?;
        bytes.extend(after);
    }
    Ok(bytes)
}

pub(super) fn begin_json(out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{{\"schema_version\":{SCHEMA_VERSION},\"kernels\":[")
}

pub(super) fn end_json(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    writeln!(out, "\n],{}", &serde_json::to_string(&Gaps::of(summary))?[1..])
}

pub(super) fn begin_csv(out: &mut dyn Write) -> io::Result<()> {
    csv::write(out, [COLUMNS.iter().map(|(name, _)| name)])
}

type Column = (&'static str, fn(&KernelRecord, &mut String));

fn text(cell: &mut String, value: Option<&str>) {
    cell.push_str(&csv::text_cell(value.unwrap_or_default()));
}

fn figure(cell: &mut String, value: impl Into<Option<u32>>) {
    shown(cell, value.into());
}

fn shown(cell: &mut String, value: Option<impl std::fmt::Display>) {
    use std::fmt::Write;
    // Writing to a string cannot fail.
    let _ = value.map(|value| write!(cell, "{value}"));
}

fn limiters(cell: &mut String, value: Option<crate::occupancy::Limiters>) {
    for limiter in value.unwrap_or_default().iter() {
        cell.extend([if cell.is_empty() { "" } else { " " }, limiter.key()]);
    }
}

/// The fields of the JSON record in the same order, which a test holds them to.
const COLUMNS: [Column; 32] = [
    ("file", |r, cell| text(cell, Some(&r.file))),
    ("member", |r, cell| text(cell, r.member.as_deref())),
    ("name", |r, cell| text(cell, Some(&r.name))),
    ("processor", |r, cell| shown(cell, r.processor)),
    ("target", |r, cell| shown(cell, r.target)),
    ("elf_machine", |r, cell| shown(cell, Some(r.elf_machine))),
    ("code_object_version", |r, cell| shown(cell, Some(r.code_object_version))),
    ("wave_size", |r, cell| figure(cell, r.wave_size.map(u32::from))),
    ("vgpr_count", |r, cell| figure(cell, r.vgpr_count)),
    ("agpr_count", |r, cell| figure(cell, r.agpr_count)),
    ("sgpr_count", |r, cell| figure(cell, r.sgpr_count)),
    ("vgpr_spills", |r, cell| figure(cell, r.vgpr_spills)),
    ("sgpr_spills", |r, cell| figure(cell, r.sgpr_spills)),
    ("allocated_vgprs", |r, cell| figure(cell, r.allocated_vgprs)),
    ("allocated_sgprs", |r, cell| figure(cell, r.allocated_sgprs)),
    ("lds_bytes", |r, cell| figure(cell, r.lds_bytes)),
    ("dynamic_lds_bytes", |r, cell| figure(cell, r.dynamic_lds_bytes)),
    ("scratch_bytes", |r, cell| figure(cell, r.scratch_bytes)),
    ("code_bytes", |r, cell| shown(cell, r.code_bytes)),
    ("max_workgroup_size", |r, cell| figure(cell, r.max_workgroup_size)),
    ("workgroup_size", |r, cell| figure(cell, r.workgroup_size)),
    ("workgroup_size_source", |r, cell| cell.push_str(r.workgroup_size_source.into())),
    ("waves_per_simd", |r, cell| figure(cell, r.waves_per_simd)),
    ("max_waves_per_simd", |r, cell| figure(cell, r.max_waves_per_simd)),
    ("workgroups", |r, cell| figure(cell, r.workgroups)),
    ("workgroups_per_gpu", |r, cell| shown(cell, r.workgroups_per_gpu)),
    ("best_waves_per_simd", |r, cell| figure(cell, r.best_waves_per_simd)),
    ("launch_error", |r, cell| text(cell, r.launch_error.as_deref())),
    ("limiters", |r, cell| limiters(cell, r.limiters)),
    ("causes", |r, cell| limiters(cell, r.causes)),
    ("registers_padded", |r, cell| shown(cell, r.registers_padded)),
    ("llvm_waves_per_simd", |r, cell| figure(cell, r.llvm_waves_per_simd)),
];

pub(super) fn csv(
    records: impl Iterator<Item = KernelRecord>,
    expected: usize,
) -> io::Result<Vec<u8>> {
    let mut writer = ::csv::Writer::from_writer(Vec::with_capacity(expected * 384));
    let (mut cell, mut row) = (String::new(), ::csv::ByteRecord::new());
    for record in records {
        row.clear();
        for (_, fill) in COLUMNS {
            cell.clear();
            fill(&record, &mut cell);
            row.push_field(cell.as_bytes());
        }
        writer.write_byte_record(&row)?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}
