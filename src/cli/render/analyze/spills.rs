//! Spills by loop and line.

use std::cmp::Reverse;
use std::io;

use super::page::Page;
use super::sites::{Lines, address_range, in_callee, loop_name, short_line};
use crate::analysis::{IdiomKind, KernelAnalysis, Spill, SpilledRegisters};
use crate::cli::render::{Align, Cell, Table, Tone};
use crate::grouping::grouped;
use crate::text::{count, thousands};

const ROWS: usize = 6;
const LINES_IN_A_ROW: usize = 3;

pub fn write(page: &mut Page<'_>, analysis: &KernelAnalysis) -> io::Result<()> {
    let private = analysis.idioms.iter().filter(|idiom| idiom.kind == IdiomKind::PrivateAccess);
    let private = Some(private.count()).filter(|&number| number > 0).map(|number| {
        format!("{} for private arrays or calls", count(number, "scratch instruction"))
    });
    if analysis.spills.is_empty() {
        return private.map_or(Ok(()), |text| page.heading("Spills", &format!("none, but {text}")));
    }
    let is_certain = analysis.spills.iter().all(|spill| spill.confirmed);
    let title = if is_certain { "Spills" } else { "Spills and scratch accesses" };
    let in_loops = match analysis.spills.iter().filter(|spill| spill.loop_depth > 0).count() {
        0 => "none in a loop".into(),
        number => format!("{} in loops", thousands(number as u64)),
    };
    let mut text = format!("{}, {in_loops}", count(analysis.spills.len(), "instruction"));
    text.extend(private.map(|private| format!("; also {private}")));
    page.heading(title, &text)?;

    let mut groups = grouped(&analysis.spills, |spill| {
        (spill.loop_index, &spill.site.function, spill.registers, spill.confirmed)
    });
    groups.sort_by_key(|spills| {
        let first = spills[0];
        let is_scalar = first.registers == SpilledRegisters::Sgpr;
        (first.loop_depth == 0, is_scalar, Reverse(first.loop_depth), Reverse(spills.len()))
    });
    let mut table = Table::new([
        ("WHERE", Align::Left),
        ("KIND", Align::Left),
        ("STORES", Align::Right),
        ("RELOADS", Align::Right),
        ("AT", Align::Left),
    ]);
    let shown = page.room_for(ROWS).min(groups.len());
    for spills in &groups[..shown] {
        let first = spills[0];
        let tone = if first.loop_depth > 0 { Tone::Warning } else { Tone::Plain };
        let reloads = spills.iter().filter(|spill| spill.reload).count();
        table.row([
            Cell::new(tone, where_text(first, analysis)),
            Cell::plain(kind_text(first)),
            Cell::plain(spills.len() - reloads),
            Cell::plain(reloads),
            Cell::plain(lines_text(spills, page.lines, page.room_for(LINES_IN_A_ROW))),
        ]);
    }
    page.table(table, &[])?;
    page.left_out(groups.len() - shown, "row")
}

fn where_text(spill: &Spill, analysis: &KernelAnalysis) -> String {
    let callee = in_callee(&spill.site, analysis);
    match (spill.loop_index, spill.loop_depth) {
        (Some(index), _) if analysis.loops[index].site.function == spill.site.function => {
            loop_name(index) + &callee
        }
        (Some(index), _) => format!("{}, in its call{callee}", loop_name(index)),
        (None, 0) => format!("outside loops{callee}"),
        (None, _) => format!("a call in a loop,{callee}"),
    }
}

fn kind_text(spill: &Spill) -> &'static str {
    match spill.registers {
        _ if !spill.confirmed => "scratch access",
        SpilledRegisters::Vgpr => "VGPR",
        SpilledRegisters::Sgpr => "SGPR",
    }
}

/// The lines with the most, each with its number; without any line, the addresses.
fn lines_text(spills: &[&Spill], lines: Lines<'_>, room: usize) -> String {
    let mut lines = grouped(spills.iter().map(|spill| lines.of(&spill.site)), |&line| line);
    if lines.iter().all(|same| same[0].is_none()) {
        return address_range(spills.iter().map(|spill| &spill.site));
    }
    lines.sort_by_key(|same| (same[0].is_none(), Reverse(same.len())));
    let mut parts = Vec::new();
    for same in lines.iter().take(room) {
        let line = same[0].map_or("no line".into(), short_line);
        parts.push(if lines.len() == 1 { line } else { format!("{line} ({})", same.len()) });
    }
    parts.extend((lines.len() > room).then(|| format!("{} more", lines.len() - room)));
    parts.join(", ")
}
