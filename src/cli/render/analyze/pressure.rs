//! The peak of live registers, and the values that make it.

use std::cmp::Reverse;
use std::io;

use super::page::Page;
use super::plot;
use super::sites::{Lines, address_range, in_callee, short_line};
use crate::analysis::{LiveValue, Pressure, Site};
use crate::analyze::AnalyzedKernel;
use crate::cli::render::{Align, Cell, Table, Tone};
use crate::grouping::grouped;
use crate::text::join;

const ROWS: usize = 6;
const REGISTERS_IN_A_ROW: usize = 2;
/// Without source lines, values that are written this close together share a row.
const NEARBY_BYTES: u64 = 128;

pub fn write(page: &mut Page<'_>, kernel: &AnalyzedKernel) -> io::Result<()> {
    let analysis = &kernel.analysis;
    let (Some(peak), Some(pressure)) = (analysis.peak_vgprs, &analysis.pressure) else {
        return page.heading("Live registers", "unknown");
    };
    if peak == 0 {
        return page.heading("Live registers", "none");
    }
    let at_least = if pressure.lower_bound { "at least " } else { "" };
    let (at, callee) = (page.lines.or_address(&pressure.peak), in_callee(&pressure.peak, analysis));
    let mut text = format!("{at_least}{peak} at the peak, at {at}{callee}");
    let in_loops = pressure.course.iter().filter(|(_, depth)| *depth > 0).map(|it| it.0).max();
    match in_loops {
        _ if pressure.loop_depth > 0 => text += ", in a loop",
        Some(most) => text += &format!(", outside loops; {most} in loops"),
        None => {}
    }
    page.heading("Live registers", &text)?;
    plot::write(page, kernel, pressure)?;
    write_values(page, pressure)
}

fn write_values(page: &mut Page<'_>, pressure: &Pressure) -> io::Result<()> {
    let lines = page.lines;
    let mut groups = groups(&pressure.values, lines);
    let registers = |values: &[&LiveValue]| values.iter().map(|value| value.count).sum::<u32>();
    groups.sort_by_key(|values| Reverse(registers(values)));
    let shown = page.room_for(ROWS).min(groups.len());

    let mut quote = |values: &Vec<&LiveValue>| page.quote(lines.of(values[0].written.as_ref()?)?);
    let quotes = Vec::from_iter(groups[..shown].iter().map(&mut quote));
    let quote_heading = if quotes.iter().any(Option::is_some) { "WRITTEN BY" } else { "" };
    let left = ["REGISTERS", "WRITTEN AT", "NEXT READ AT", quote_heading];
    let mut table =
        Table::new([("LIVE", Align::Right)].into_iter().chain(left.map(|it| (it, Align::Left))));
    for (values, quote) in groups.iter().zip(quotes) {
        let written = values.iter().filter_map(|value| value.written.as_ref());
        let read = values.iter().filter_map(|value| value.next_read.as_ref());
        table.row([
            Cell::plain(registers(values)),
            Cell::plain(names(values, page.room_for(REGISTERS_IN_A_ROW))),
            Cell::plain(sites_text(written, lines).unwrap_or("the entry".into())),
            Cell::optional(sites_text(read, lines)),
            Cell::new(Tone::Faint, quote.unwrap_or_default()),
        ]);
    }
    page.table(table, &["REGISTERS"])?;
    match groups[shown..].iter().map(|values| registers(values)).sum::<u32>() {
        0 => Ok(()),
        rest => page.aside(format!("{rest:>4}  in smaller groups (--all)")),
    }
}

/// The values by the lines that wrote and next read them, or else by where they were written.
fn groups<'a>(values: &'a [LiveValue], lines: Lines<'_>) -> Vec<Vec<&'a LiveValue>> {
    let line = |site: &'a Option<Site>| lines.of(site.as_ref()?);
    let has_no_line =
        |value: &&'a LiveValue| value.written.is_some() && line(&value.written).is_none();
    let (mut by_address, by_line): (Vec<_>, Vec<_>) = values.iter().partition(has_no_line);
    let mut groups = grouped(by_line, |value| (line(&value.written), line(&value.next_read)));

    let address = |value: &LiveValue| value.written.as_ref().map_or(0, |site| site.address);
    by_address.sort_by_key(|value| address(value));
    let nearby = by_address.chunk_by(|a, b| address(b) - address(a) <= NEARBY_BYTES);
    groups.extend(nearby.flat_map(|run| grouped(run.iter().copied(), |it| line(&it.next_read))));
    groups
}

/// The line that the sites of a group share, or else their addresses.
fn sites_text<'a>(
    sites: impl Iterator<Item = &'a Site> + Clone,
    lines: Lines<'_>,
) -> Option<String> {
    let first = sites.clone().next()?;
    Some(lines.of(first).map_or_else(|| address_range(sites), short_line))
}

/// `v[4:7] v9 …`, with neighbours joined.
fn names(values: &[&LiveValue], room: usize) -> String {
    let mut spans = Vec::new();
    for value in values {
        let (file, number) = value.registers.split_at(1);
        let digits = number.trim_start_matches('[').split(':').next();
        let first = digits.and_then(|digits| digits.parse::<u32>().ok()).unwrap_or_default();
        spans.push((Reverse(file), first, first + value.count));
    }
    spans.sort_unstable();
    let runs = Vec::from_iter(spans.chunk_by(|a, b| a.0 == b.0 && a.2 == b.1));
    let name = |run: &&[(Reverse<&str>, u32, u32)]| {
        let (Reverse(file), first, last) = (run[0].0, run[0].1, run[run.len() - 1].2 - 1);
        if first == last { format!("{file}{first}") } else { format!("{file}[{first}:{last}]") }
    };
    join(runs.iter().take(room).map(name).chain((runs.len() > room).then(|| "…".into())), " ")
}
