//! A kernel's findings, in the manner of rustc.

use std::io;

use super::page::Page;
use super::sites::{Lines, short_line};
use crate::analyze::AnalyzedKernel;
use crate::cli::render::fields::write_wrapped;
use crate::cli::render::{Align, Cell, Table, Tone};
use crate::code::SourceLine;
use crate::lint::{Finding, Level};
use crate::text::printable;

const IN_FULL: usize = 3;
const IN_ONE_LINE: usize = 5;
/// The calls that are named around an inlined line.
const CALLERS: usize = 2;
/// Where the text beside a margin starts.
const TEXT_COLUMN: usize = 10;

pub fn write(page: &mut Page<'_>, kernel: &AnalyzedKernel) -> io::Result<()> {
    if kernel.findings.is_empty() {
        return page.heading("Findings", "none");
    }
    page.heading("Findings", "")?;
    let (first, later) =
        kernel.findings.split_at(page.room_for(IN_FULL).min(kernel.findings.len()));
    first.iter().try_for_each(|finding| write_in_full(page, finding))?;

    let mut table = Table::new([("", Align::Left); 3]);
    for finding in later.iter().take(IN_ONE_LINE) {
        let rule = Cell::new(tone(finding), finding.rule);
        table.row([
            rule,
            Cell::plain(place_of(finding, page.lines)),
            Cell::plain(&finding.message),
        ]);
    }
    page.table(table, &[])?;
    page.left_out(later.len().saturating_sub(IN_ONE_LINE), "finding")
}

pub fn tone(finding: &Finding) -> Tone {
    match finding.level {
        Level::Error => Tone::Bad,
        Level::Warning => Tone::Warning,
    }
}

/// `gemm.hip:40`, an address, or nothing.
fn place_of(finding: &Finding, lines: Lines<'_>) -> String {
    let line = lines.of_finding(finding).map(short_line);
    line.or(finding.address.map(|address| format!("{address:#x}"))).unwrap_or_default()
}

fn write_in_full(page: &mut Page<'_>, finding: &Finding) -> io::Result<()> {
    let (look, rule) = (page.look, finding.rule.name());
    write!(page.out, "  {}: ", look.paint(tone(finding), rule))?;
    write_wrapped(page.out, look, rule.len() + 4, 4, &printable(&finding.message))?;

    let frames = finding.source.as_deref().unwrap_or_default();
    let line = page.lines.of_finding(finding);
    let mut place = Vec::from_iter(line.map(|line| chain_text(frames, line, page.lines)));
    place.extend(finding.address.map(|address| format!("at {address:#x}")));
    if !place.is_empty() {
        beside_margin(page, "-->", &printable(&place.join(", ")))?;
    }
    if let Some((line, quote)) = line.and_then(|line| Some((line, page.quote(line)?))) {
        let margin = look.paint(Tone::Accent, format!("{:>7} |", line.line));
        writeln!(page.out, "{margin} {}", look.fit(&quote, TEXT_COLUMN))?;
    }
    beside_margin(page, "fix:", &printable(&finding.help))
}

fn beside_margin(page: &mut Page<'_>, margin: &str, text: &str) -> io::Result<()> {
    write!(page.out, "{:>1$} ", page.look.paint(Tone::Accent, margin), TEXT_COLUMN - 1)?;
    write_wrapped(page.out, page.look, TEXT_COLUMN, TEXT_COLUMN, text)
}

/// `src/math.h:12, inlined at tile.h:7 < … < gemm.hip:40`.
fn chain_text(frames: &[SourceLine], line: &SourceLine, lines: Lines<'_>) -> String {
    let text = lines.0.shown(line).to_string();
    let mut callers = Vec::from_iter(frames.iter().skip_while(|it| *it != line).skip(1));
    callers.dedup();
    let mut callers = Vec::from_iter(callers.into_iter().map(short_line));
    if callers.len() > CALLERS + 1 {
        callers.splice(CALLERS - 1..callers.len() - 1, ["…".into()]);
    }
    if callers.is_empty() { text } else { format!("{text}, inlined at {}", callers.join(" < ")) }
}
