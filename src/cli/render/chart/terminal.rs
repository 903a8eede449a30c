//! The curves in block characters.

use std::io::{self, Write};

use super::Chart;
use crate::cli::render::{Look, Tone};
use crate::occupancy::Occupancy;

/// Columns before the plot: the indent, the scale and the axis.
const MARGIN: usize = 6;

/// Draws the three curves, one below the other, each after an empty line.
pub fn write_terminal(out: &mut dyn Write, look: Look, occupancy: &Occupancy) -> io::Result<()> {
    let columns = if look.width.is_some_and(|width| width < 76) { 32 } else { 64 };
    Chart::all(occupancy).try_for_each(|chart| write_chart(out, look, &chart, columns))
}

fn write_chart(out: &mut dyn Write, look: Look, chart: &Chart, columns: u32) -> io::Result<()> {
    let column_of = |input: u32| (input.min(chart.end) * columns).div_ceil(chart.end).max(1) - 1;
    let marked = column_of(chart.position);
    let level = |column: u32| {
        let input = ((column + 1) * chart.end / columns).max(1);
        let step = chart.steps.iter().find(|step| input <= step.up_to);
        if column == marked { chart.waves } else { step.map_or(0, |step| step.waves_per_simd) }
    };
    let heading = format!("Waves per SIMD by {}", chart.heading);
    writeln!(out, "\n  {}", look.paint(Tone::Strong, heading))?;
    // A line is two waves high.
    for top in (1..=chart.slots.div_ceil(2)).rev().map(|line| line * 2) {
        let block = |column| match top.saturating_sub(level(column)) {
            0 => '█',
            1 => '▄',
            _ if column == marked => '┊',
            _ => ' ',
        };
        let before: String = (0..marked).map(block).collect();
        let after: String = (marked + 1..columns).map(block).collect();
        writeln!(
            out,
            "  {top:>2} ┤{}{}{}",
            look.paint(Tone::Accent, before),
            look.paint(Tone::Warning, block(marked)),
            look.paint(Tone::Accent, after.trim_end())
        )?;
    }
    let rule = |column| match column {
        _ if column == marked => '▲',
        _ if chart.ticks().skip(1).any(|tick| column_of(tick) == column) => '┬',
        _ => '─',
    };
    writeln!(out, "   0 └{}", (0..columns).map(rule).collect::<String>())?;
    let mut scale = String::new();
    for tick in chart.ticks().skip(1) {
        let label = chart.label(tick);
        let end = MARGIN + column_of(tick) as usize + label.len().div_ceil(2);
        let width = end.saturating_sub(scale.len() + 1);
        scale += &format!(" {label:>width$}");
    }
    writeln!(out, "{}", look.paint(Tone::Faint, scale))?;
    writeln!(
        out,
        "{:MARGIN$}{}",
        "",
        look.paint(Tone::Warning, format!("▲ {}", chart.marker_label()))
    )
}
