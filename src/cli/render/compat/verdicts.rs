//! Verdicts for people.

use std::io::{self, Write};

use crate::cli::render::fields::write_sentences;
use crate::cli::render::{Look, Tone};
use crate::code_object::demangle;
use crate::compat::{CompatReport, Match, OversizedKernel, Verdict};
use crate::grouping::grouped;
use crate::text::{count, printable, ranges, thousands};

/// A terminal shows this many unfit kernels of a verdict, and a pipe all.
const MAX_UNFIT_ROWS: usize = 10;

/// Writes each binary with its verdicts. Devices of one kind share a verdict.
pub fn write_verdicts(out: &mut dyn Write, look: Look, report: &CompatReport) -> io::Result<()> {
    let binaries = report.results.chunk_by(|a, b| a.place == b.place);
    for (index, verdicts) in binaries.enumerate() {
        let name = verdicts[0].place.to_string();
        let gap = if index > 0 { "\n" } else { "" };
        writeln!(out, "{gap}{}", look.paint(Tone::Strong, printable(&name)))?;
        let kinds = grouped(verdicts, |verdict| {
            (
                verdict.device,
                verdict.product,
                verdict.gfx_override.as_ref().map(ToString::to_string),
            )
        });
        kinds.iter().try_for_each(|kind| write_verdict(out, look, kind))?;
    }
    for warning in &report.warnings {
        writeln!(out)?;
        write_sentences(out, look, &[("warning", Some(warning.clone()))])?;
    }
    Ok(())
}

/// `devices 0-3, 6: gfx1032 (Radeon RX 6600)`.
fn device_label(alike: &[&Verdict]) -> String {
    let indexes: Vec<_> = alike.iter().filter_map(|verdict| verdict.hip_index).collect();
    let mut label = match indexes.len() {
        0 => String::new(),
        1 => format!("device {}, ", ranges(indexes)),
        _ => format!("devices {}, ", ranges(indexes)),
    };
    label += &alike[0].device.map_or("an unknown processor".into(), |target| target.to_string());
    label.extend(alike[0].product.map(|product| format!(" ({product})")));
    label
}

fn write_verdict(out: &mut dyn Write, look: Look, alike: &[&Verdict]) -> io::Result<()> {
    let verdict = alike[0];
    let (tone, outcome) = match verdict.unfit.len() {
        _ if !verdict.loads => (Tone::Bad, "does not load".into()),
        _ if !verdict.reasons.is_empty() => (Tone::Bad, "loads the wrong code".into()),
        0 if verdict.complete => (Tone::Good, "loads".into()),
        0 => (Tone::Warning, "what could be read loads".into()),
        unfit => (Tone::Bad, format!("loads, but {} cannot launch", count(unfit, "kernel"))),
    };
    writeln!(out, "  {}: {}", device_label(alike), look.paint(tone, outcome))?;

    let mut lines = Vec::new();
    for picked in verdict.picked.iter().filter(|_| verdict.loads) {
        let how = match picked.how {
            Match::Exact => "exact",
            Match::Generic => "generic",
            Match::Spirv => "SPIR-V, compiled at load",
        };
        let objects = count(picked.code_objects, "code object");
        lines.push(("  picks", format!("{} ({how}), {objects}", picked.target)));
    }
    for reason in &verdict.reasons {
        lines.extend([("  cause", reason.message.clone()), ("  fix", reason.fix.clone())]);
    }
    if let Some(value) = &verdict.suggested_override {
        let text = format!(
            "HSA_OVERRIDE_GFX_VERSION={value} makes it load; this is unsupported, and applies to every GPU and library of the process"
        );
        lines.push(("  way round", text));
    }
    lines.extend(verdict.notes.iter().map(|note| ("  note", note.clone())));
    if let (Some(checked @ 1..), Some(device)) = (verdict.kernels_checked, verdict.device) {
        let found = match verdict.unfit.len() {
            0 => "all that launch on their own target fit".into(),
            unfit => format!("{} would load but not fit", thousands(unfit as u64)),
        };
        let (kernels, chip) = (count(checked, "kernel"), device.processor);
        lines.push((
            "  checked",
            format!("{kernels} against the registers and LDS of {chip}: {found}"),
        ));
    }
    let shown = look.width.map_or(usize::MAX, |_| MAX_UNFIT_ROWS);
    lines.extend(verdict.unfit.iter().take(shown).map(|unfit| ("  unfit", describe(unfit, look))));
    if let Some(more @ 1..) = verdict.unfit.len().checked_sub(shown) {
        lines.push(("  unfit", format!("{} more; a pipe shows them", thousands(more as u64))));
    }
    let fields: Vec<_> =
        lines.iter().map(|(label, text)| (*label, Some(printable(text).into_owned()))).collect();
    write_sentences(out, look, &fields)
}

fn describe(unfit: &OversizedKernel, look: Look) -> String {
    let name = demangle(&unfit.name).shortened(look.width.unwrap_or(usize::MAX));
    let largest = unfit.largest_workgroup_size.map(|size| format!("; at most {size} fit"));
    format!("{name}: {}{}", unfit.message, largest.unwrap_or_default())
}
