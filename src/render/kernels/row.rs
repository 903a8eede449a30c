//! One kernel as a row of a table for people.

use std::fmt::{self, Write as _};
use std::io::{self, Write};

use crate::isa::TargetId;
use crate::render::{Align, Look, Tone};
use crate::scan::{KernelRecord, SizeSource};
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
    let mut put = |tone, text: Option<fmt::Arguments<'_>>| {
        buffer.clear();
        // Writing to a string cannot fail.
        let _ = buffer.write_fmt(text.unwrap_or(format_args!("-")));
        cell(if text.is_some() { tone } else { Tone::Faint }, buffer);
    };
    let mut figure =
        |tone, prefix: &str, value: Option<u32>, suffix: fmt::Arguments<'_>| match value {
            Some(value) => put(tone, Some(format_args!("{prefix}{value}{suffix}"))),
            None => put(tone, None),
        };
    let none = format_args!("");
    let warn_if = |is_bad| if is_bad { Tone::Warning } else { Tone::Plain };
    let mark_if = |applies, mark| if applies { mark } else { "" };

    let padded = mark_if(record.registers_padded == Some(true), "*");
    figure(
        Tone::Plain,
        mark_if(record.vgprs_are_a_bound(), "≤"),
        record.vgprs(),
        format_args!("{padded}"),
    );
    figure(Tone::Plain, "", record.agpr_count, none);
    figure(Tone::Plain, "", record.sgpr_count, none);
    let spill_tone = warn_if(record.vgpr_spills > Some(0));
    match record.sgpr_spills {
        Some(spills @ 1..) => {
            figure(spill_tone, "", record.vgpr_spills, format_args!("+{spills}s"))
        }
        _ => figure(spill_tone, "", record.vgpr_spills, none),
    }
    figure(warn_if(record.scratch_bytes > Some(0)), "", record.scratch_bytes, none);
    figure(Tone::Plain, "", record.total_lds_bytes(), none);
    let assumed = mark_if(record.workgroup_size_source == SizeSource::Assumed, "?");
    figure(Tone::Plain, "", Some(record.workgroup_size), format_args!("{assumed}"));

    let (waves, slots) = (record.waves_per_simd, record.max_waves_per_simd.unwrap_or(0));
    let tone = match waves {
        Some(0) => Tone::Bad,
        Some(waves) if waves == slots => Tone::Good,
        _ => warn_if(waves <= Some(slots / 4)),
    };
    match record.best_waves_per_simd.filter(|&best| Some(best) > waves) {
        Some(best) => figure(tone, "", waves, format_args!("/{slots} ({best})")),
        None => figure(tone, "", waves, format_args!("/{slots}")),
    }
    figure(Tone::Faint, "", record.llvm_waves_per_simd, none);
    put(
        if waves == Some(0) { Tone::Bad } else { Tone::Plain },
        Some(format_args!("{}", record.limited_by())),
    );
    match record.workgroups_per_gpu {
        Some(workgroups) => put(Tone::Plain, Some(format_args!("{workgroups}"))),
        None => put(Tone::Plain, None),
    }
}

/// The file, and the member if it is an archive.
pub(super) fn place(record: &KernelRecord) -> String {
    record
        .member
        .as_ref()
        .map_or_else(|| record.file.to_string(), |member| format!("{} > {member}", record.file))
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
        |r| r.workgroup_size_source == SizeSource::Assumed,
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
    (|r| r.sgpr_spills > Some(0), "SPILL: VGPRs, then +Ns for SGPRs."),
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
        writeln!(
            out,
            "\n{}",
            look.paint(Tone::Faint, format!("WAVES: resident per SIMD, of its slots.{llvm}"))
        )?;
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

pub(super) fn write_heading(
    out: &mut dyn Write,
    look: Look,
    target_width: usize,
    with_files: bool,
    with_fill: bool,
) -> io::Result<()> {
    let mut line = format!("{:target_width$}", "TARGET");
    for column in columns(with_fill) {
        push_cell(&mut line, Look::default(), Tone::Plain, column.0, column);
    }
    line.push_str(if with_files { "  KERNEL  FILE" } else { "  KERNEL" });
    writeln!(out, "{}", look.paint(Tone::Strong, line))
}

/// Lines without their first column, whose width is not known yet, in runs of one target.
pub(super) struct Rows {
    runs: Vec<(String, String)>,
    pub legend: Legend,
}

impl Rows {
    pub fn new(
        records: impl Iterator<Item = KernelRecord>,
        look: Look,
        with_files: bool,
        with_fill: bool,
    ) -> io::Result<Self> {
        let mut rows = Self { runs: Vec::new(), legend: Legend::default() };
        let mut current: Option<(Option<TargetId>, u8)> = None;
        let mut buffer = String::new();
        for record in records {
            let target = Some((record.target, record.elf_machine));
            if std::mem::replace(&mut current, target) != target {
                rows.runs.push((record.target_label(), String::new()));
            }
            let Some((_, lines)) = rows.runs.last_mut() else { continue };
            let mut columns = columns(with_fill);
            cells(&record, &mut buffer, |tone, text| {
                columns
                    .next()
                    .into_iter()
                    .for_each(|column| push_cell(lines, look, tone, text, column))
            });
            lines.extend(["  ", &printable(record.demangled().name())]);
            if with_files || record.member.is_some() {
                write!(lines, "  {}", look.paint(Tone::Faint, printable(&place(&record))))
                    .map_err(io::Error::other)?;
            }
            lines.push('\n');
            rows.legend.add(&record);
        }
        Ok(rows)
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
