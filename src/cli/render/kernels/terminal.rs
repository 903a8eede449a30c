//! Kernels on a terminal: all of a few, or a summary and the worst of many.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use super::row::{AGPR, LLVM, Legend, cells, columns};
use crate::cli::render::{Align, Cell, Look, Table, Tone};
use crate::isa::Target;
use crate::kernels::{KernelRecord, Order, Totals};
use crate::text::{count, join, printable, thousands};

/// Above this many kernels, the summary replaces the list.
const MAX_ROWS: u64 = 60;
const WORST_ROWS: usize = 15;
/// The worst kernels that are kept, out of which one instance of each template is shown.
const CANDIDATES: usize = 2048;

/// Collects records for a terminal, in memory that does not grow unless all are to be shown.
pub struct Screen {
    shows_all: bool,
    records: Vec<KernelRecord>,
    totals: BTreeMap<Target, Totals>,
    kernels: u64,
}

impl Screen {
    /// An empty screen, which lists every record if `shows_all`.
    pub fn new(shows_all: bool) -> Self {
        Self { shows_all, records: Vec::new(), totals: BTreeMap::new(), kernels: 0 }
    }

    pub fn add(&mut self, record: KernelRecord) {
        self.kernels += 1;
        self.totals.entry(record.compiled_for()).or_default().add(&record);
        let has_been_cut = self.kernels > self.records.len() as u64 + 1;
        if has_been_cut && record.attention_rank() >= self.records[CANDIDATES - 1].attention_rank()
        {
            return;
        }
        self.records.push(record);
        if !self.shows_all && self.records.len() == 2 * CANDIDATES {
            Order::Attention.sort(&mut self.records);
            self.records.truncate(CANDIDATES);
        }
    }

    /// Writes the list or the summary.
    pub fn write(mut self, out: &mut dyn Write, look: Look, with_files: bool) -> io::Result<()> {
        if self.kernels == 0 {
            return Ok(());
        } else if self.shows_all || self.kernels <= MAX_ROWS {
            return write_rows(out, look, &self.records, with_files);
        }
        self.write_totals(out, look)?;
        Order::Attention.sort(&mut self.records);
        let mut templates = HashSet::new();
        self.records.retain(|record| record.spills_vgprs() || record.leaves_slots_empty());
        let is_first = |record: &KernelRecord| templates.insert(record.demangled().template());
        let worst: Vec<_> = self.records.into_iter().filter(is_first).take(WORST_ROWS).collect();
        if !worst.is_empty() {
            let heading = look.paint(Tone::Strong, "Most in need of attention");
            writeln!(out, "\n{heading} (the worst instance of each template)")?;
            write_rows(out, look, &worst, with_files)?;
        }
        let hidden = count(self.kernels - worst.len() as u64, "row");
        writeln!(out, "\n{hidden} hidden; --all or a pipe shows them, --kernel narrows them.")
    }

    fn write_totals(&self, out: &mut dyn Write, look: Look) -> io::Result<()> {
        let heading =
            format!("{} for {}", count(self.kernels, "kernel"), count(self.totals.len(), "target"));
        writeln!(out, "{}", look.paint(Tone::Strong, heading))?;
        let figures = ["KERNELS", "SPILLING", "LOWEST", "MEDIAN", "FULL"]
            .map(|heading| (heading, Align::Right));
        let (first, last) = ([("TARGET", Align::Left)], [("MOSTLY LIMITED BY", Align::Left)]);
        let mut table = Table::new(first.into_iter().chain(figures).chain(last));
        for (target, totals) in &self.totals {
            let of_slots = |waves: u32| Some(format!("{waves}/{}", totals.max_waves_per_simd?));
            let mut causes: Vec<_> = totals.by_cause.iter().collect();
            causes.sort_by_key(|&(_, &kernels)| std::cmp::Reverse(kernels));
            let causes = causes.iter().map(|(it, n)| format!("{} {}", it.label(), thousands(**n)));
            let spill_tone = if totals.spilling > 0 { Tone::Warning } else { Tone::Plain };
            table.row([
                Cell::plain(target),
                Cell::plain(thousands(totals.kernels)),
                Cell::new(spill_tone, thousands(totals.spilling)),
                Cell::optional(totals.by_waves.keys().next().copied().and_then(of_slots)),
                Cell::optional(totals.median_waves().and_then(of_slots)),
                Cell::optional(target.id().map(|_| thousands(totals.at_full_occupancy()))),
                Cell::plain(join(causes.take(2), ", ")),
            ]);
        }
        table.write(out, look)
    }
}

/// The table without the names. A compact one leaves out the columns that add least.
fn figures(records: &[KernelRecord], is_compact: bool) -> Table {
    let with_fill = records.iter().any(|record| record.workgroups_per_gpu.is_some());
    let has_agprs = records.iter().any(KernelRecord::has_agprs);
    let is_shown = |heading| !is_compact || (heading != LLVM && (heading != AGPR || has_agprs));
    let headings = columns(with_fill)
        .map(|(heading, align, _)| (heading, align))
        .filter(|(heading, _)| is_shown(*heading));
    let mut table = Table::new([("TARGET", Align::Left)].into_iter().chain(headings));
    let mut buffer = String::new();
    for record in records {
        let (mut row, mut columns) = (vec![Cell::plain(record.target_label())], columns(with_fill));
        cells(record, &mut buffer, |tone, text| {
            row.extend(
                columns.next().filter(|column| is_shown(column.0)).map(|_| Cell::new(tone, text)),
            );
        });
        table.row(row);
    }
    table
}

/// A table as narrow as its figures allow. Where names would have no room beside them, each gets
/// a line of its own.
fn write_rows(
    out: &mut dyn Write,
    look: Look,
    records: &[KernelRecord],
    with_files: bool,
) -> io::Result<()> {
    const LEAST_NAME_ROOM: usize = 36;
    let longest = records.iter().map(|record| record.demangled().name().len()).max().unwrap_or(0);
    let columns = look.width.unwrap_or(usize::MAX);
    let leaves_room =
        |table: &Table| columns.saturating_sub(table.width() + 2) >= longest.min(LEAST_NAME_ROOM);
    let is_compact = !leaves_room(&figures(records, false));
    let table = figures(records, is_compact);
    let (width, is_beside) = (table.width(), leaves_room(&table));
    let mut legend = Legend::default();
    records.iter().for_each(|record| legend.add(record));
    let used = if is_beside { width + 2 } else { 0 };
    let mut lines = table.padded_lines(look);
    let heading = lines.next().unwrap_or_default();
    match is_beside {
        true => writeln!(out, "{heading}  {}", look.paint(Tone::Strong, "KERNEL"))?,
        false => writeln!(out, "  {}", heading.trim_end())?,
    }
    let (mut last_place, mut last_name) = (String::new(), None);
    for (record, line) in records.iter().zip(lines) {
        let place = record.place.to_string();
        if (with_files || record.place.member.is_some()) && place != last_place {
            writeln!(out, "{}", look.paint(Tone::Faint, look.fit(&printable(&place), 0)))?;
            (last_place, last_name) = (place, None);
        }
        let name = record.demangled().shortened(columns.saturating_sub(used));
        let name = printable(&name);
        let name = look.paint(Tone::Accent, look.fit(&name, used));
        if is_beside {
            writeln!(out, "{line}  {name}")?;
            continue;
        } else if last_name.replace(&record.name) != Some(&record.name) {
            writeln!(out, "{name}")?;
        }
        writeln!(out, "  {}", line.trim_end())?;
    }
    legend.write(out, look, !is_compact)
}
