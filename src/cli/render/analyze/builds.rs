//! One kernel's builds side by side: its targets, or an autotuner's variants.

use std::io;

use super::findings::tone;
use super::page::Page;
use crate::analysis::SpilledRegisters;
use crate::analyze::AnalyzedKernel;
use crate::cli::render::{Align, Cell, Table, Tone};
use crate::grouping::IndexSet;
use crate::text::{join, thousands};

/// The page above is that of the first.
pub fn write(page: &mut Page<'_>, builds: &[&AnalyzedKernel]) -> io::Result<()> {
    let [first, _, ..] = builds else { return Ok(()) };
    let with_files = builds.iter().any(|build| build.record.place != first.record.place);
    let how = if with_files { "name a file or a --target" } else { "choose a --target" };
    page.heading("Builds", &format!("the first is shown above; {how} for another"))?;

    let figures = ["WAVES", "VGPRS", "INSTRUCTIONS", "MATRIX", "VGPR SPILLS", "IN LOOPS"];
    let mut columns = vec![("TARGET", Align::Left)];
    columns.extend(figures.map(|heading| (heading, Align::Right)));
    columns.push(("FINDINGS", Align::Left));
    columns.extend(with_files.then_some(("FILE", Align::Left)));
    let mut table = Table::new(columns);
    for AnalyzedKernel { record, analysis, findings, .. } in builds {
        let spills = analysis.spills.iter().filter(|it| it.registers == SpilledRegisters::Vgpr);
        let in_loops = spills.clone().filter(|spill| spill.loop_depth > 0).count();
        let rules = IndexSet::from_iter(findings.iter().map(|finding| finding.rule));
        table.row([
            Cell::plain(record.target_label()),
            Cell::optional(record.waves_and_slots().map(|(own, all)| format!("{own}/{all}"))),
            Cell::optional(record.vgprs()),
            Cell::plain(thousands(analysis.instructions.into())),
            Cell::plain(thousands(analysis.mix.matrix.into())),
            Cell::plain(thousands(spills.count() as u64)),
            Cell::plain(thousands(in_loops as u64)),
            findings.first().map_or(Cell::new(Tone::Faint, "none"), |costliest| {
                Cell::new(tone(costliest), join(&rules, ", "))
            }),
            Cell::plain(&record.place),
        ]);
    }
    page.table(table, &["INSTRUCTIONS", "MATRIX", "VGPR SPILLS", "VGPRS", "IN LOOPS"])
}
