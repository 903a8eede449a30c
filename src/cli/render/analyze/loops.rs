//! The loop tree, with each loop's mix of instructions.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io;

use super::page::Page;
use super::sites::{Lines, in_callee};
use crate::analysis::{KernelAnalysis, Loop, Mix, Widths};
use crate::cli::render::{Align, Cell, Table, Tone};
use crate::text::{count, join, thousands};

const ROWS: usize = 8;
/// Deeper loops are indented no further.
const MAX_INDENT: usize = 8;

/// A heading, and what stands under it. A column that is empty in every row is left out.
type Column = (&'static str, Align, fn(&Mix) -> String);

const COLUMNS: [Column; 9] = [
    ("MATRIX", Align::Right, |mix| number(mix.matrix)),
    ("VECTOR", Align::Right, |mix| number(mix.vector)),
    ("SCALAR", Align::Right, |mix| number(mix.scalar)),
    ("LDS", Align::Right, |mix| number(mix.lds)),
    ("SCRATCH", Align::Right, |mix| number(mix.scratch)),
    ("ATOMIC", Align::Right, |mix| number(mix.atomics)),
    ("OTHER", Align::Right, |mix| number(mix.other)),
    ("LOADS", Align::Left, |mix| widths(&mix.loads)),
    ("STORES", Align::Left, |mix| widths(&mix.stores)),
];

pub fn write(page: &mut Page<'_>, analysis: &KernelAnalysis) -> io::Result<()> {
    let mut text = match analysis.loops.len() {
        0 => "no loop".into(),
        loops => count(loops, "loop"),
    };
    if !analysis.callees.is_empty() {
        text += &format!(", with {}", count(analysis.callees.len(), "called function"));
    }
    page.heading("Instructions", &text)?;

    let columns = COLUMNS.iter().filter(|(_, _, text)| !text(&analysis.mix).is_empty());
    let headings = columns.clone().map(|&(heading, align, _)| (heading, align));
    let mut table =
        Table::new([("", Align::Left), ("ALL", Align::Right)].into_iter().chain(headings));
    let mut row = |label: Cell, instructions: u64, mix: &Mix| {
        let cells = columns.clone().map(|(_, _, text)| Cell::plain(text(mix)));
        table.row([label, Cell::plain(thousands(instructions))].into_iter().chain(cells));
    };
    let in_callees: u64 = analysis.callees.iter().map(|it| u64::from(it.instructions)).sum();
    row(Cell::plain("kernel"), u64::from(analysis.instructions) + in_callees, &analysis.mix);
    let shown = most_telling(&analysis.loops, page.room_for(ROWS));
    for &index in &shown {
        let own = &analysis.loops[index];
        let tone = if own.spill_instructions > 0 { Tone::Warning } else { Tone::Plain };
        row(Cell::new(tone, label(index, analysis, page.lines)), own.instructions.into(), &own.mix);
    }
    page.table(table, &["OTHER", "ATOMIC", "SCALAR", "STORES", "ALL"])?;
    page.left_out(analysis.loops.len() - shown.len(), "loop")
}

fn label(index: usize, analysis: &KernelAnalysis, lines: Lines<'_>) -> String {
    let own = &analysis.loops[index];
    let indent = "  ".repeat((own.depth as usize).clamp(1, MAX_INDENT) - 1);
    let entries = if own.irreducible { ", several entries" } else { "" };
    let (at, callee) = (lines.or_address(&own.site), in_callee(&own.site, analysis));
    format!("{indent}└ loop {} at {at}{callee}{entries}", index + 1)
}

/// The indexes of the loops that spill or are largest, and of those around them.
fn most_telling(loops: &[Loop], room: usize) -> BTreeSet<usize> {
    if loops.len() <= room {
        return (0..loops.len()).collect();
    }
    let mut ranked = Vec::from_iter(0..loops.len());
    ranked.sort_by_key(|&index| {
        let Loop { spill_instructions, instructions, depth, mix, .. } = loops[index];
        Reverse((
            spill_instructions > 0,
            mix.matrix > 0,
            u64::from(instructions) * u64::from(depth),
        ))
    });
    let mut shown = BTreeSet::new();
    for index in ranked {
        let nest = std::iter::successors(Some(index), |&inner| loops[inner].parent);
        let new = Vec::from_iter(nest.take_while(|it| !shown.contains(it)).take(room + 1));
        if shown.len() + new.len() <= room {
            shown.extend(new);
        }
    }
    shown
}

fn number(instructions: u32) -> String {
    if instructions == 0 { String::new() } else { thousands(instructions.into()) }
}

/// `8×16B 2×4B`.
fn widths(accesses: &Widths) -> String {
    let known = accesses.by_bytes().rev().map(|(bytes, number)| format!("{number}×{bytes}B"));
    join(known.chain((accesses.other > 0).then(|| format!("{}×?", accesses.other))), " ")
}
