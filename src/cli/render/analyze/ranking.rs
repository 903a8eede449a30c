//! The kernels that are most worth a look.

use std::io::{self, Write};

use super::findings::tone;
use super::sites::{Lines, short_line};
use crate::analyze::{AnalyzedKernel, Ranking};
use crate::cli::render::fields::write_wrapped;
use crate::cli::render::{Align, Cell, Look, Table, Tone};
use crate::grouping::IndexSet;
use crate::lint::Finding;
use crate::repository::Repository;
use crate::text::{count, join, printable, thousands};

/// Of a name in a pipe. Some run to thousands of characters.
const NAME_WIDTH: usize = 160;
/// Where a kernel's lines start, after its number.
const TEXT_COLUMN: usize = 5;

pub fn write_ranking(out: &mut dyn Write, look: Look, ranking: &Ranking) -> io::Result<()> {
    let Ranking { kernels, kernels_by_rule, summary, left_out } = ranking;
    let (all, targets) = (count(summary.kernels, "kernel"), count(summary.targets.len(), "target"));
    let (suspects, clean) = kernels.split_at(kernels.partition_point(|kernel| kernel.cost > 0));
    let places = IndexSet::from_iter(suspects.iter().map(|kernel| kernel.record.place.to_string()));
    let with_files = places.len() > 1;

    if suspects.is_empty() {
        writeln!(out, "{} in {all} for {targets}", look.paint(Tone::Good, "No finding"))?;
    } else {
        writeln!(out, "{}, of {all} for {targets}", look.paint(Tone::Strong, "Most worth a look"))?;
        let is_the_input = matches!(&summary.inputs[..], [only] if **only == places[0]);
        if !with_files && !is_the_input {
            write_place(out, look, &places[0])?;
        }
        let repository = Repository::here();
        for (index, (kernel, &left_out)) in suspects.iter().zip(left_out).enumerate() {
            write_name(out, look, index + 1, kernel, left_out, with_files)?;
            write_findings(out, look, &kernel.findings, Lines(&repository))?;
        }
    }
    // A few out of thousands would say nothing.
    if (kernels.len() + left_out.iter().sum::<usize>()) as u64 == summary.kernels {
        if !clean.is_empty() && !suspects.is_empty() {
            writeln!(out, "\n{}", look.paint(Tone::Strong, "Without findings"))?;
        }
        write_clean(out, look, clean)?;
    }
    if summary.kernels > kernels.len() as u64 && !kernels_by_rule.is_empty() {
        let totals = kernels_by_rule.iter().map(|&(rule, n)| format!("{rule} ({})", thousands(n)));
        write!(out, "\n{}: ", look.paint(Tone::Strong, "Kernels by rule"))?;
        write_wrapped(out, look, "Kernels by rule: ".len(), 2, &join(totals, ", "))?;
    }
    // A name that is part of another finds both.
    let name = if summary.selection.patterns.is_empty() { "NAME" } else { "'^NAME$'" };
    let hint = format!("--kernel {name} explains one kernel, and --limit N --all the first N.");
    writeln!(out, "\n{}", look.paint(Tone::Faint, hint))
}

fn write_name(
    out: &mut dyn Write,
    look: Look,
    number: usize,
    kernel: &AnalyzedKernel,
    left_out: usize,
    with_files: bool,
) -> io::Result<()> {
    let record = &kernel.record;
    let mut facts = format!("on {}", record.target_label());
    facts.extend(record.waves_and_slots().map(|(own, all)| format!(", {own}/{all} waves")));
    facts.extend((left_out > 0).then(|| format!(", and {} like it", thousands(left_out as u64))));
    let name = name_within(look, kernel, TEXT_COLUMN + facts.len() + 1);
    let (name, facts) = (look.paint(Tone::Accent, name), look.paint(Tone::Faint, facts));
    writeln!(out, "{number:>3}  {name} {facts}")?;
    if with_files { write_place(out, look, &record.place.to_string()) } else { Ok(()) }
}

fn write_place(out: &mut dyn Write, look: Look, place: &str) -> io::Result<()> {
    let text = format!("in {}", printable(place));
    writeln!(out, "{:TEXT_COLUMN$}{}", "", look.paint(Tone::Faint, look.fit(&text, TEXT_COLUMN)))
}

fn write_findings(
    out: &mut dyn Write,
    look: Look,
    findings: &[Finding],
    lines: Lines<'_>,
) -> io::Result<()> {
    let Some((costliest, later)) = findings.split_first() else { return Ok(()) };
    let (rule, line) = (costliest.rule, lines.of_finding(costliest).map(short_line));
    let at = line.map(|line| format!(" at {}", printable(&line))).unwrap_or_default();
    let mut text = printable(&costliest.message).into_owned();
    let others = IndexSet::from_iter(later.iter().map(|it| it.rule).filter(|&it| it != rule));
    text.extend((!others.is_empty()).then(|| format!("; also {}", join(&others, ", "))));
    write!(out, "{:TEXT_COLUMN$}{}{at}: ", "", look.paint(tone(costliest), rule))?;
    let used = TEXT_COLUMN + rule.name().len() + at.len() + 2;
    write_wrapped(out, look, used, TEXT_COLUMN + 2, &text)
}

fn write_clean(out: &mut dyn Write, look: Look, kernels: &[AnalyzedKernel]) -> io::Result<()> {
    if kernels.is_empty() {
        return Ok(());
    }
    let figures = ["WAVES", "VGPRS", "PEAK", "LOOPS"].map(|heading| (heading, Align::Right));
    let columns = [("TARGET", Align::Left)].into_iter().chain(figures);
    let mut table = Table::new(columns.chain([("KERNEL", Align::Left)])).indent(2);
    for kernel @ AnalyzedKernel { record, analysis, .. } in kernels {
        table.row([
            Cell::plain(record.target_label()),
            Cell::optional(record.waves_and_slots().map(|(own, all)| format!("{own}/{all}"))),
            Cell::optional(record.vgpr_count),
            Cell::optional(analysis.peak_vgprs),
            Cell::plain(analysis.loops.len()),
            Cell::new(Tone::Accent, name_within(look, kernel, 40)),
        ]);
    }
    table.write(out, look)
}

/// The kernel's name, in what a line has left beside `used` columns.
fn name_within(look: Look, kernel: &AnalyzedKernel, used: usize) -> String {
    let room = look.width.map_or(NAME_WIDTH, |width| width.saturating_sub(used).max(32));
    printable(&kernel.record.demangled().shortened(room)).into()
}
