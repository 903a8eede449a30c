//! Live registers along a kernel's code, in block characters.

use std::io;

use super::page::Page;
use crate::analysis::Pressure;
use crate::analyze::AnalyzedKernel;
use crate::cli::render::Tone;
use crate::text::count;

const LINES: u32 = 4;
/// From empty to full, in eighths of a line.
const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const COLUMNS: usize = 64;
/// The columns that the scale and the labels to the right take.
const MARGINS: usize = 30;

pub fn write(page: &mut Page<'_>, kernel: &AnalyzedKernel, pressure: &Pressure) -> io::Result<()> {
    let look = page.look;
    let columns = look.width.map_or(COLUMNS, |it| it.saturating_sub(MARGINS).clamp(16, COLUMNS));
    let (live, depths): (Vec<_>, Vec<_>) = resampled(&pressure.course, columns).unzip();
    let Some(peak) = live.iter().copied().max().filter(|&peak| peak > 0) else { return Ok(()) };

    let top = kernel.record.vgpr_count.unwrap_or_default().max(peak.into());
    let eighths = |registers: u32| (u64::from(registers * LINES * 8)).div_ceil(top.into()) as u32;
    let goal = kernel.next_wave.as_ref().filter(|next| next.vector_registers > 0);
    for line in (0..LINES).rev() {
        let goal_here = goal.filter(|next| (eighths(next.vector_registers) - 1) / 8 == line);
        let scale = if line + 1 == LINES { top.to_string() } else { String::new() };
        write!(page.out, "  {scale:>6} {}", if scale.is_empty() { '│' } else { '┤' })?;
        let cell = |&registers: &u16| {
            let is_over = goal.is_some_and(|next| u32::from(registers) > next.vector_registers);
            match eighths(registers.into()).saturating_sub(line * 8).min(8) {
                0 if goal_here.is_some() => (Tone::Faint, '╌'),
                0 => (Tone::Plain, ' '),
                filled if is_over => (Tone::Warning, BLOCKS[filled as usize]),
                filled => (Tone::Accent, BLOCKS[filled as usize]),
            }
        };
        let mut cells = Vec::from_iter(live.iter().map(cell));
        while cells.pop_if(|(_, block)| *block == ' ').is_some() {}
        for run in cells.chunk_by(|a, b| a.0 == b.0) {
            let text = String::from_iter(run.iter().map(|&(_, block)| block));
            write!(page.out, "{}", look.paint(run[0].0, text))?;
        }
        if let Some(next) = goal_here {
            let waves = count(next.waves_per_simd, "wave");
            let label = format!("╌ {} for {waves}", next.vector_registers);
            write!(page.out, "{}", look.paint(Tone::Faint, label))?;
        }
        writeln!(page.out)?;
    }

    let marked = live.iter().position(|&registers| registers == peak);
    let axis = String::from_iter((0..columns).map(|at| if Some(at) == marked { '▲' } else { '─' }));
    writeln!(page.out, "       0 └{axis}")?;
    if depths.iter().all(|&depth| depth == 0) {
        return Ok(());
    }
    let digit = |&depth: &u16| match depth {
        0 => ' ',
        _ => char::from_digit(depth.into(), 10).unwrap_or('+'),
    };
    page.aside(format!(" loops  {}", String::from_iter(depths.iter().map(digit)).trim_end()))
}

/// The highest figures of the instructions in each column, of which it has at least one.
fn resampled(course: &[(u16, u16)], columns: usize) -> impl Iterator<Item = (u16, u16)> {
    (0..columns).map(move |column| {
        let start = column * course.len() / columns;
        let end = ((column + 1) * course.len() / columns).max(start + 1);
        let own = course.get(start..end).unwrap_or_default();
        own.iter().fold((0, 0), |most, figures| (most.0.max(figures.0), most.1.max(figures.1)))
    })
}
