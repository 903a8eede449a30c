//! One kernel with its advice.

use std::io::{self, Write};

use crate::cli::render::{Look, Tone, advice};
use crate::scan::KernelRecord;
use crate::text::{count, printable};

/// Writes what limits a kernel and what would help.
pub fn explain(out: &mut dyn Write, look: Look, record: &KernelRecord) -> io::Result<()> {
    let name = record.demangled().shortened(look.width.map_or(usize::MAX, |width| 2 * width));
    writeln!(out, "{}", look.paint(Tone::Accent, printable(&name)))?;
    writeln!(out, "  {} in {}", record.target_label(), printable(&record.place.to_string()))?;
    let source = record.workgroup_size_source.description();
    writeln!(out, "  {} per work-group ({source})", count(record.workgroup_size, "work-item"))?;
    if record.dynamic_lds_bytes.is_none() {
        writeln!(out, "  LDS added at launch is taken as 0; state it with --dynamic-lds")?;
    }
    if let Some(workgroups @ 1..) = record.workgroups_per_gpu {
        writeln!(out, "  the whole GPU holds {} at once", count(workgroups, "work-group"))?;
    }
    if record.spills_vgprs() {
        writeln!(out, "  {}", look.paint(Tone::Warning, record.spill_text()))?;
    }
    writeln!(out)?;
    match (&record.occupancy, &record.launch_error) {
        (Some(occupancy), _) => advice::write(out, look, occupancy, record.advice()),
        (None, Some(error)) => {
            writeln!(out, "  {}: {error}", look.paint(Tone::Bad, "cannot launch"))
        }
        (None, None) => writeln!(out, "  Its occupancy is unknown."),
    }
}
