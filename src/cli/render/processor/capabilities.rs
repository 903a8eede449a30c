//! Capabilities: of one processor, of several side by side, and the list of all.

use std::io::{self, Write};

use serde::Serialize;

use super::name_ranges;
use crate::cli::render::fields::{Comparison, write_sentences};
use crate::cli::render::{Align, Cell, Look, Table, Tone, csv};
use crate::isa::{Capability, CapabilityGroup, Processor};
use crate::text::{join, listed};

const NO_TABLE: &str = "unknown: there is no table of its instructions";

fn label(group: CapabilityGroup) -> &'static str {
    match group {
        CapabilityGroup::Matrix => "Matrix",
        CapabilityGroup::Numbers => "Numbers",
        CapabilityGroup::DotProducts => "Dot products",
        CapabilityGroup::Atomics => "Atomics",
        CapabilityGroup::Memory => "Memory",
        CapabilityGroup::Other => "Other",
    }
}

/// Writes a line for each group, and what the FP8 format means if that is among them.
fn write_groups(
    out: &mut dyn Write,
    look: Look,
    owner: &Processor,
    capabilities: &[Capability],
) -> io::Result<()> {
    let mut lines = Vec::new();
    for group in capabilities.chunk_by(|one, next| one.group() == next.group()) {
        lines.push((label(group[0].group()), Some(join(group, " "))));
        let format = owner.fp8_format().filter(|format| group.contains(format));
        lines.push(("", format.map(|format| format.meaning().into())));
    }
    write_sentences(out, look, &lines)
}

/// Writes all that one processor can do.
pub(super) fn write_all(out: &mut dyn Write, look: Look, processor: &Processor) -> io::Result<()> {
    let Some(capabilities) = processor.capabilities else {
        return write_sentences(out, look, &[("Capabilities", Some(NO_TABLE.into()))]);
    };
    write_groups(out, look, processor, capabilities)?;
    let unknown = Some(join(processor.unknown_capabilities, " ")).filter(|list| !list.is_empty());
    write_sentences(out, look, &[("Unknown", unknown)])
}

/// Adds a row for each capability that only some of the items are known to have.
pub(super) fn add_rows<T>(table: &mut Comparison<(&Processor, T)>, processors: &[&Processor]) {
    for capability in Capability::all() {
        let answers = || processors.iter().map(|processor| processor.supports(capability));
        if answers().any(|has| has == Some(true)) && answers().any(|has| has == Some(false)) {
            table.row(capability.name(), |(processor, _)| match processor.supports(capability) {
                Some(true) => "yes",
                Some(false) => "no",
                None => "?",
            });
        }
    }
}

/// Writes what `one` can do and `other` is known not to.
fn write_additions(
    out: &mut dyn Write,
    look: Look,
    one: &Processor,
    other: &Processor,
) -> io::Result<()> {
    let is_added =
        |&it: &Capability| (one.supports(it), other.supports(it)) == (Some(true), Some(false));
    let added: Vec<_> = Capability::all().filter(is_added).collect();
    if added.is_empty() {
        return writeln!(out, "\n{one} adds no capability over {other}.");
    }
    writeln!(out, "\n{}", look.paint(Tone::Strong, format!("{one} adds over {other}")))?;
    write_groups(out, look, one, &added)
}

/// Writes what each of two processors adds over the other, and whose capabilities are unknown.
pub(super) fn write_differences(
    out: &mut dyn Write,
    look: Look,
    processors: &[&Processor],
) -> io::Result<()> {
    let unknown: Vec<_> = processors.iter().filter(|it| it.capabilities.is_none()).collect();
    match processors {
        _ if !unknown.is_empty() => {
            let text = format!("unknown for {}", listed(unknown, "and"));
            writeln!(out)?;
            write_sentences(out, look, &[("Capabilities", Some(text))])
        }
        [first, second] if first.capabilities == second.capabilities => {
            writeln!(out, "\n{first} and {second} have the same capabilities.")
        }
        [first, second] => {
            write_additions(out, look, second, first)?;
            write_additions(out, look, first, second)
        }
        _ => Ok(()),
    }
}

/// The JSON of `list --capabilities`.
#[derive(Serialize, schemars::JsonSchema)]
pub struct CapabilityList {
    /// Every capability, with related ones together.
    capabilities: Vec<CapabilityRecord>,
}

/// Something that a processor's instructions can do.
#[derive(Serialize, schemars::JsonSchema)]
struct CapabilityRecord {
    /// Its name, as in a processor's `capabilities`.
    name: &'static str,
    /// The heading that it is shown under.
    group: CapabilityGroup,
    /// What it means.
    meaning: &'static str,
    /// The processors that have it.
    #[serde(serialize_with = "crate::isa::serialize_names")]
    #[schemars(with = "Vec<String>")]
    processors: Vec<&'static Processor>,
    /// The processors of which that is unknown.
    #[serde(serialize_with = "crate::isa::serialize_names")]
    #[schemars(with = "Vec<String>")]
    unknown_on: Vec<&'static Processor>,
}

impl CapabilityList {
    /// Every capability, and which of `processors` have it.
    pub fn new(processors: &[&'static Processor]) -> Self {
        let record = |capability: Capability| {
            let with = |answer| {
                processors.iter().copied().filter(|it| it.supports(capability) == answer).collect()
            };
            CapabilityRecord {
                name: capability.name(),
                group: capability.group(),
                meaning: capability.meaning(),
                processors: with(Some(true)),
                unknown_on: with(None),
            }
        };
        Self { capabilities: Capability::all().map(record).collect() }
    }

    pub(crate) fn write(&self, out: &mut dyn Write, look: Look) -> io::Result<()> {
        let mut table = Table::new([("capability", Align::Left), ("", Align::Left)]);
        for record in &self.capabilities {
            table.row([Cell::new(Tone::Accent, record.name), Cell::plain(record.meaning)]);
            let mut names = name_ranges(&record.processors);
            let is_only_this_unknown = |it: &&Processor| it.capabilities.is_some();
            let unknown =
                Vec::from_iter(record.unknown_on.iter().copied().filter(is_only_this_unknown));
            if names.is_empty() {
                names += "none";
            }
            if !unknown.is_empty() {
                names += &format!("; unknown for {}", name_ranges(&unknown));
            }
            table.row([Cell::default(), Cell::new(Tone::Faint, names)]);
        }
        table.write(out, look)?;
        let mut without_table = self.capabilities[0].unknown_on.clone();
        without_table.retain(|processor| processor.capabilities.is_none());
        if without_table.is_empty() {
            return Ok(());
        }
        writeln!(out)?;
        write_sentences(out, look, &[("Unknown for", Some(name_ranges(&without_table)))])
    }

    pub(crate) fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let header = ["name", "meaning", "processors", "unknown_on"].map(String::from);
        let rows = self.capabilities.iter().map(|record| {
            let [known, unknown] = [&record.processors, &record.unknown_on].map(|it| join(it, " "));
            [record.name.into(), record.meaning.into(), known, unknown]
        });
        csv::write(out, [header].into_iter().chain(rows))
    }
}
