//! One kernel as a row of a table for people.

use std::fmt::{self, Write as _};
use std::io::{self, Write};

use crate::cli::render::{Align, Look, Tone};
use crate::code_object::Demangled;
use crate::scan::KernelRecord;
use crate::text::printable;

pub(super) const AGPR: &str = "AGPR";
pub(super) const LLVM: &str = "LLVM22";

/// The columns between the target and the name, with the widths that a streamed table gives them.
const COLUMNS: [(&str, Align, usize); 11] = [
    ("VGPR", Align::Right, 4),
    (AGPR, Align::Right, 4),
    ("SGPR", Align::Right, 4),
    ("SPILL", Align::Right, 7),
    ("SCRATCH", Align::Right, 7),
    ("LDS", Align::Right, 6),
    ("WG", Align::Right, 5),
    ("WAVES", Align::Right, 10),
    (LLVM, Align::Right, 6),
    ("LIMIT", Align::Left, 13),
    ("FILL", Align::Right, 5),
];

/// The last column is shown only where a product was named.
pub(super) fn columns(with_fill: bool) -> impl Iterator<Item = (&'static str, Align, usize)> {
    COLUMNS.into_iter().take(COLUMNS.len() - usize::from(!with_fill))
}

/// Calls `cell` with the text of each of [`COLUMNS`].
pub(super) fn cells(record: &KernelRecord, buffer: &mut String, mut cell: impl FnMut(Tone, &str)) {
    let mut figure = |tone, prefix: &str, value: Option<u32>, suffix: fmt::Arguments<'_>| {
        let Some(value) = value else { return cell(Tone::Faint, "-") };
        buffer.clear();
        buffer.extend([prefix, itoa::Buffer::new().format(value)]);
        // Writing to a string cannot fail.
        let _ = buffer.write_fmt(suffix);
        cell(tone, buffer);
    };
    let none = format_args!("");
    let warn_if = |is_bad| if is_bad { Tone::Warning } else { Tone::Plain };
    let mark_if = |applies, mark| if applies { mark } else { "" };

    let padded = mark_if(record.registers_padded == Some(true), "*");
    let bound = mark_if(record.vgprs_are_a_bound(), "≤");
    figure(Tone::Plain, bound, record.vgprs(), format_args!("{padded}"));
    figure(Tone::Plain, "", record.agpr_count, none);
    figure(Tone::Plain, "", record.sgpr_count, none);
    let spill_tone = warn_if(record.spills_vgprs());
    match record.sgpr_spills {
        Some(spills @ 1..) => {
            figure(spill_tone, "", record.vgpr_spills, format_args!("+{spills}s"))
        }
        _ => figure(spill_tone, "", record.vgpr_spills, none),
    }
    figure(warn_if(record.uses_scratch()), "", record.scratch_bytes, none);
    figure(Tone::Plain, "", record.total_lds_bytes(), none);
    let assumed = mark_if(record.has_assumed_size(), "?");
    figure(Tone::Plain, "", Some(record.workgroup_size), format_args!("{assumed}"));

    let (waves, slots) = (record.waves_per_simd, record.max_waves_per_simd.unwrap_or(0));
    let tone = record.waves_tone();
    match record.best_waves_per_simd.filter(|&best| Some(best) != waves) {
        Some(best) => figure(tone, "", waves, format_args!("/{slots} ({best})")),
        None => figure(tone, "", waves, format_args!("/{slots}")),
    }
    figure(Tone::Faint, "", record.llvm_waves_per_simd, none);
    cell(if waves == Some(0) { Tone::Bad } else { Tone::Plain }, &record.limited_by());
    match record.workgroups_per_gpu {
        Some(workgroups) => cell(Tone::Plain, itoa::Buffer::new().format(workgroups)),
        None => cell(Tone::Faint, "-"),
    }
}

/// Which of the marks that need explaining have appeared.
#[derive(Clone, Copy, Default)]
pub(super) struct Legend([bool; NOTES.len()]);

type Note = (fn(&KernelRecord) -> bool, &'static str);

const NOTES: [Note; 7] = [
    (
        |r| r.dynamic_lds_bytes.is_none(),
        "LDS added at launch is taken as 0; state it with --dynamic-lds.",
    ),
    (
        KernelRecord::has_assumed_size,
        "?  assumed size; state it with --workgroup-size. (N): waves at the best size.",
    ),
    (
        |r| r.registers_padded == Some(true),
        "*  more registers are allocated than used; LIMIT names the real cause.",
    ),
    (
        KernelRecord::vgprs_are_a_bound,
        "≤  an upper bound, as the metadata folds VGPRs and AGPRs into one count.",
    ),
    (|r| r.workgroups_per_gpu.is_some(), "FILL: the work-groups that fill the whole GPU once."),
    (KernelRecord::spills_sgprs, "SPILL: VGPRs, then +Ns for SGPRs."),
    (
        |r| r.target.is_none(),
        "unknown-0xNN: a processor that isa-info does not know; occupancy is unknown.",
    ),
];

impl Legend {
    pub fn add(&mut self, record: &KernelRecord) {
        self.merge(Self(NOTES.map(|(applies, _)| applies(record))));
    }

    pub fn merge(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(seen, also)| *seen |= also);
    }

    pub fn write(self, out: &mut dyn Write, look: Look, with_llvm: bool) -> io::Result<()> {
        let llvm = if with_llvm { " LLVM22: the compiler's best case." } else { "" };
        let waves = format!("WAVES: resident per SIMD, of its slots.{llvm}");
        writeln!(out, "\n{}", look.paint(Tone::Faint, waves))?;
        let mut notes = NOTES.iter().zip(self.0).filter(|(_, is_seen)| *is_seen);
        notes.try_for_each(|((_, note), _)| writeln!(out, "{}", look.paint(Tone::Faint, note)))
    }
}

fn push_cell(
    line: &mut String,
    look: Look,
    tone: Tone,
    text: &str,
    (_, align, width): (&str, Align, usize),
) {
    const SPACES: &str = "                ";
    let slack = &SPACES[..width.saturating_sub(text.chars().count())];
    let (before, after) = if align == Align::Right { (slack, "") } else { ("", slack) };
    line.extend(["  ", before]);
    if look.color {
        let _ = write!(line, "{}", look.paint(tone, text));
    } else {
        line.push_str(text);
    }
    line.push_str(after);
}

/// What a streamed table shows beside the figures.
#[derive(Clone, Copy)]
pub struct Layout {
    pub look: Look,
    pub with_files: bool,
    /// The work-groups that fill the GPU.
    pub with_fill: bool,
}

pub(super) fn write_heading(
    out: &mut dyn Write,
    layout: Layout,
    target_width: usize,
) -> io::Result<()> {
    let Layout { look, with_files, with_fill } = layout;
    let mut line = format!("{:target_width$}", "TARGET");
    for column in columns(with_fill) {
        push_cell(&mut line, Look::default(), Tone::Plain, column.0, column);
    }
    line.push_str(if with_files { "  KERNEL  FILE" } else { "  KERNEL" });
    writeln!(out, "{}", look.paint(Tone::Strong, line))
}

/// Neighbouring code objects have the same names and are formatted at the same time. If one starts
/// from the end, each thread finds half of them already demangled by the other.
fn demangled(records: &[KernelRecord], from_the_end: bool) -> Vec<Demangled> {
    if !from_the_end {
        return records.iter().map(KernelRecord::demangled).collect();
    }
    let mut names: Vec<_> = records.iter().rev().map(KernelRecord::demangled).collect();
    names.reverse();
    names
}

/// Lines without their first column, whose width is not known yet, in runs of one target.
pub struct Rows {
    runs: Vec<(String, String)>,
    pub(super) legend: Legend,
}

impl Rows {
    pub fn new(records: Vec<KernelRecord>, layout: Layout, from_the_end: bool) -> Self {
        let Layout { look, with_files, with_fill } = layout;
        let mut rows = Self { runs: Vec::new(), legend: Legend::default() };
        let mut current = None;
        let mut buffer = String::new();
        let (mut last_place, mut place_text) = (None, String::new());
        for (record, name) in records.iter().zip(demangled(&records, from_the_end)) {
            let target = Some(record.compiled_for());
            if std::mem::replace(&mut current, target) != target {
                rows.runs.push((record.target_label(), String::new()));
            }
            let Some((_, lines)) = rows.runs.last_mut() else { continue };
            let mut columns = columns(with_fill);
            cells(record, &mut buffer, |tone, text| {
                if let Some(column) = columns.next() {
                    push_cell(lines, look, tone, text, column)
                }
            });
            lines.extend(["  ", &printable(name.name())]);
            if with_files || record.place.member.is_some() {
                if last_place.replace(&record.place) != Some(&record.place) {
                    let place = record.place.to_string();
                    place_text = format!("  {}", look.paint(Tone::Faint, printable(&place)));
                }
                lines.push_str(&place_text);
            }
            lines.push('\n');
            rows.legend.add(record);
        }
        rows
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn target_width(&self) -> usize {
        self.runs.iter().map(|(target, _)| target.len()).max().unwrap_or(0)
    }

    pub fn write(self, out: &mut dyn Write, target_width: usize) -> io::Result<()> {
        for (target, lines) in self.runs {
            let target = format!("{target:target_width$}");
            for line in lines.split_inclusive('\n') {
                out.write_all(target.as_bytes())?;
                out.write_all(line.as_bytes())?;
            }
        }
        Ok(())
    }
}
