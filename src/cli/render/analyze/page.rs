//! One kernel on one screen.

use std::fmt::Display;
use std::io::{self, Write};

use super::quotes::Quotes;
use super::sites::Lines;
use super::{builds, findings, loops, pressure, spills};
use crate::analysis::Unknown;
use crate::analyze::{AnalyzedKernel, Ranking};
use crate::cli::render::fields::{INDENT, write_sentences, write_wrapped};
use crate::cli::render::{Look, Table, Tone};
use crate::code::SourceLine;
use crate::grouping::grouped;
use crate::repository::Repository;
use crate::scan::KernelRecord;
use crate::text::{count, printable};
use crate::units::exact_bytes;

/// Writes one page after another.
pub struct Pages {
    look: Look,
    shows_all: bool,
    repository: Repository,
    quotes: Quotes,
    has_begun: bool,
}

/// What the sections of a page write to.
pub(super) struct Page<'a> {
    pub out: &'a mut dyn Write,
    pub look: Look,
    pub lines: Lines<'a>,
    quotes: &'a mut Quotes,
    shows_all: bool,
}

impl Pages {
    /// With `shows_all`, no list is cut to fit a screen.
    pub fn new(look: Look, shows_all: bool, with_quotes: bool) -> Self {
        let (repository, quotes) = (Repository::here(), Quotes::new(with_quotes));
        Self { look, shows_all, repository, quotes, has_begun: false }
    }

    pub fn write(&mut self, out: &mut dyn Write, kernel: &AnalyzedKernel) -> io::Result<()> {
        if std::mem::replace(&mut self.has_begun, true) {
            writeln!(out, "\n")?;
        }
        self.quotes.begin(&kernel.record.place.file);
        let mut page = self.page(out);
        page.write_head(kernel)?;
        findings::write(&mut page, kernel)?;
        spills::write(&mut page, &kernel.analysis)?;
        loops::write(&mut page, &kernel.analysis)?;
        pressure::write(&mut page, kernel)?;
        page.write_unknowns(kernel)
    }

    /// Writes the page of each name's first build, and a line for each, up to `room`.
    pub fn write_costliest_builds(
        &mut self,
        out: &mut dyn Write,
        ranking: &Ranking,
        room: usize,
    ) -> io::Result<()> {
        let mut hidden = ranking.summary.kernels;
        for mut builds in grouped(&ranking.kernels, |kernel| &kernel.record.name) {
            builds.truncate(room);
            hidden = hidden.saturating_sub(builds.len() as u64);
            self.write(out, builds[0])?;
            builds::write(&mut self.page(out), &builds)?;
        }
        if hidden > 0 && self.has_begun {
            let text = format!("{} left out; --limit N shows more.", count(hidden, "more kernel"));
            writeln!(out, "\n{}", self.look.paint(Tone::Faint, text))?;
        }
        Ok(())
    }

    fn page<'a>(&'a mut self, out: &'a mut dyn Write) -> Page<'a> {
        let (look, shows_all, lines) = (self.look, self.shows_all, Lines(&self.repository));
        Page { out, look, lines, quotes: &mut self.quotes, shows_all }
    }
}

impl Page<'_> {
    /// How many of a list to show, where a screen has room for `usual`.
    pub fn room_for(&self, usual: usize) -> usize {
        if self.shows_all { usize::MAX } else { usual }
    }

    pub fn quote(&mut self, line: &SourceLine) -> Option<String> {
        self.quotes.of(line, self.lines.0)
    }

    /// Starts a section. What `follows` the title can be empty.
    pub fn heading(&mut self, title: &str, follows: &str) -> io::Result<()> {
        let colon = if follows.is_empty() { "" } else { ": " };
        write!(self.out, "\n{}{colon}", self.look.paint(Tone::Strong, title))?;
        write_wrapped(self.out, self.look, title.len() + 2, INDENT, &printable(follows))
    }

    pub fn sentence(&mut self, text: &str) -> io::Result<()> {
        write!(self.out, "{:INDENT$}", "")?;
        write_wrapped(self.out, self.look, INDENT, INDENT, &printable(text))
    }

    pub fn aside(&mut self, text: impl Display) -> io::Result<()> {
        writeln!(self.out, "{:INDENT$}{}", "", self.look.paint(Tone::Faint, text))
    }

    /// A narrow terminal does without the `dispensable` columns, the first of them first.
    pub fn table(&mut self, table: Table, dispensable: &[&str]) -> io::Result<()> {
        let mut table = table.indent(INDENT);
        table.narrow(self.look, dispensable);
        table.write(self.out, self.look)
    }

    /// Says how many were cut from a list, if any.
    pub fn left_out(&mut self, number: usize, noun: &str) -> io::Result<()> {
        match number {
            0 => Ok(()),
            _ => self.aside(format!("and {} (--all)", count(number, &format!("more {noun}")))),
        }
    }

    fn write_head(&mut self, kernel: &AnalyzedKernel) -> io::Result<()> {
        let (record, look) = (&kernel.record, self.look);
        let room = look.width.map_or(usize::MAX, |width| 2 * width);
        let name = record.demangled().shortened(room);
        let (target, place) = (record.target_label(), record.place.to_string());
        let (name, place) = (printable(&name), printable(&place));
        write!(self.out, "{} on {target}", look.paint(Tone::Accent, &name))?;
        if look.width.is_none_or(|width| format!("{name} on {target}, in {place}").len() <= width) {
            writeln!(self.out, ", in {place}")?;
        } else {
            writeln!(self.out)?;
            self.aside(look.fit(&format!("in {place}"), INDENT))?;
        }
        let fields = [
            ("Occupancy", Some(occupancy_text(record))),
            ("Uses", Some(resources_text(record))),
            ("Next wave", next_wave_text(kernel)),
        ];
        write_sentences(self.out, look, &fields)
    }

    fn write_unknowns(&mut self, kernel: &AnalyzedKernel) -> io::Result<()> {
        let text = |unknown: &Unknown| {
            match unknown {
            Unknown::NoSourceLines if kernel.record.is_triton => {
                "the file has no source lines; Triton adds them unless TRITON_DISABLE_LINE_INFO is set".into()
            }
            _ => unknown.to_string(),
        }
        };
        let mut texts = Vec::from_iter(kernel.analysis.unknowns.iter().map(text));
        texts.extend(self.quotes.take_remarks(self.look));
        match &texts[..] {
            [] => Ok(()),
            [only] => self.heading("Note", only),
            several => {
                self.heading("Notes", "")?;
                several.iter().try_for_each(|text| self.sentence(&format!("- {text}")))
            }
        }
    }
}

fn occupancy_text(record: &KernelRecord) -> String {
    let assumed = if record.has_assumed_size() { "an assumed " } else { "" };
    let size = count(record.workgroup_size, "work-item");
    match (&record.occupancy, &record.launch_error) {
        (_, Some(error)) => format!("cannot launch: {error}"),
        (Some(occupancy), None) => format!("{}, at {assumed}{size}", occupancy.result_text()),
        (None, None) => "unknown".into(),
    }
}

fn resources_text(record: &KernelRecord) -> String {
    let at_most = if record.vgprs_are_a_bound() { "at most " } else { "" };
    let mut parts = Vec::new();
    parts.extend(record.vgprs().map(|vgprs| format!("{at_most}{}", count(vgprs, "VGPR"))));
    parts.extend(record.agpr_count.filter(|&agprs| agprs > 0).map(|agprs| count(agprs, "AGPR")));
    parts.extend(record.sgpr_count.map(|sgprs| count(sgprs, "SGPR")));
    for (bytes, what) in [(record.total_lds_bytes(), "LDS"), (record.scratch_bytes, "scratch")] {
        let bytes = bytes.filter(|&bytes| bytes > 0);
        parts.extend(bytes.map(|bytes| format!("{} of {what}", exact_bytes(bytes))));
    }
    if parts.is_empty() { "unknown".into() } else { parts.join(", ") }
}

fn next_wave_text(kernel: &AnalyzedKernel) -> Option<String> {
    let by_registers = kernel.next_wave.as_ref().map(|next| next.advice.clone());
    kernel.record.what_fits_text().or(by_registers).or_else(|| kernel.record.next_step_text())
}
