//! A machine's GPUs and their checks, with identical cards and lines folded.

use std::hash::Hash;
use std::io::{self, Write};

use super::{Align, Cell, Look, Table, Tone};
use crate::device::{CheckOutcome, Device, DeviceReport, Machine};
use crate::grouping::grouped;
use crate::text::{bytes, count, join, ranges, thousands};

/// Writes the devices, what the environment changes, and the checks.
pub fn write(out: &mut dyn Write, report: &DeviceReport, look: Look) -> io::Result<()> {
    let machine = &report.machine;
    let (gpus, cards) = (count(machine.devices.len(), "GPU"), count(machine.cards(), "card"));
    write!(out, "{gpus} on {cards}")?;
    match machine.visible().len() {
        visible if visible == machine.devices.len() => writeln!(out)?,
        visible => writeln!(out, ", {visible} visible to HIP")?,
    }
    if !machine.hidden_nodes.is_empty() {
        let nodes = nodes(machine.hidden_nodes.iter().copied());
        writeln!(out, "Hidden by a container or batch job: {nodes}")?;
    }
    for ((title, facts), devices) in fold(&machine.devices, |d| (title(d), facts(d))) {
        write_cards(out, &title, facts, &devices, look)?;
    }
    write_environment(out, machine, look)?;
    write_checks(out, report, look)
}

/// The groups of items, each with its key.
fn fold<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    grouped(items, &key).into_iter().map(|group| (key(&group[0]), group)).collect()
}

fn nodes(numbers: impl ExactSizeIterator<Item = u32>) -> String {
    let noun = if numbers.len() == 1 { "node" } else { "nodes" };
    format!("{noun} {}", ranges(numbers.map(|node| node as usize)))
}

/// A table without headings. Its spare last column keeps sentences from being cut.
fn plain_table(columns: usize) -> Table {
    Table::new(vec![("", Align::Left); columns + 1]).indent(2)
}

fn title(device: &Device) -> String {
    let mut title = match (device.product, device.processor) {
        (Some(product), _) => product.name.to_owned(),
        (None, Some(processor)) => format!("{processor} GPU"),
        (None, None) => "Unknown GPU".into(),
    };
    if let Some(id) = device.pci_device_id {
        title += &format!(" [{id:04x}]");
    }
    if device.integrated == Some(true) {
        title += ", integrated";
    }
    if let Some(product) = device.product.filter(|product| product.gpus_per_card > 1) {
        title += &format!(", one of the board's {} GPUs", product.gpus_per_card);
    }
    if let Some(partitions) = device.partitions {
        title += &format!(", {}", count(partitions, "partition"));
    }
    title
}

fn facts(device: &Device) -> Vec<(&'static str, String)> {
    let (each, shared) = match device.partitions {
        Some(_) => (" per partition", " per card"),
        None => ("", ""),
    };
    let target = device.target.map(|target| {
        let assumed = if target.xnack.is_some() { ", xnack assumed" } else { "" };
        format!("{target} ({}{assumed})", target.processor.family)
    });
    let compute = device.compute_units.map(|units| {
        let wgps = device.wgps.map(|wgps| format!(" ({})", count(wgps, "WGP")));
        let clock = device.driver.clock_mhz.map(|mhz| format!(", up to {mhz} MHz"));
        let (wgps, clock) = (wgps.unwrap_or_default(), clock.unwrap_or_default());
        let whole = device.partitions.and(device.product).and_then(|product| product.compute_units);
        let whole = whole.map(|units| format!(" ({units} on the card)")).unwrap_or_default();
        format!("{}{wgps}{each}{whole}{clock}", count(units, "CU"))
    });
    let memory = device.memory_bytes.map(|size| {
        let whose = if device.integrated == Some(true) { " of system memory" } else { "" };
        format!("{}{whose}{each}", bytes(size))
    });
    let bandwidth = (device.peak_gbps.zip(device.peak_gbps_source))
        .map(|(gbps, source)| format!("{} GB/s peak{shared} ({source})", thousands(gbps.into())));
    let or_unknown = |value: Option<String>| value.unwrap_or_else(|| "unknown".into());
    let mut facts = Vec::new();
    if !device.product_candidates.is_empty() {
        facts.push(("product", format!("one of {}", device.product_candidates.join(", "))));
    }
    facts.push(("target", or_unknown(target)));
    if let Some(set) = device.gfx_override.as_ref() {
        let claimed = or_unknown(device.claimed_target.map(|target| target.to_string()));
        facts.push(("claims", format!("{claimed} ({set})")));
    }
    let rest = [("compute", compute), ("memory", memory), ("bandwidth", bandwidth)];
    facts.extend(rest.map(|(label, value)| (label, or_unknown(value))));
    facts
}

/// One block for cards that are alike, with a line for each.
fn write_cards(
    out: &mut dyn Write,
    title: &str,
    facts: Vec<(&str, String)>,
    devices: &[&Device],
    look: Look,
) -> io::Result<()> {
    let cards = fold(devices.iter().copied(), |device| device.card);
    let times = if cards.len() > 1 { format!("{} × ", cards.len()) } else { String::new() };
    writeln!(out, "\n{}", look.paint(Tone::Strong, format!("{times}{title}")))?;
    let mut table = plain_table(2);
    for (label, value) in facts {
        table.row([Cell::new(Tone::Faint, label), Cell::plain(value)]);
    }
    table.write(out, look)?;
    let mut table = plain_table(5);
    for (_, members) in cards {
        let first = members[0];
        let address = first.pci_address.map(|a| first.partitions.map_or(a, |_| a.slot()));
        let minors = ranges(members.iter().filter_map(|d| Some(d.render_minor? as usize)));
        table.row([
            Cell::new(Tone::Faint, format!("{:9}", format!("card {}", first.card))),
            Cell::optional(address),
            Cell::plain(nodes(members.iter().map(|device| device.node))),
            Cell::optional((!minors.is_empty()).then(|| format!("renderD{minors}"))),
            visibility(&members),
        ]);
    }
    table.write(out, look)
}

fn visibility(members: &[&Device]) -> Cell {
    let parts =
        fold(members, |device| device.hidden_by).into_iter().map(|(cause, group)| match cause {
            None => {
                format!("HIP {}", ranges(group.iter().filter_map(|d| d.hip_index)))
            }
            Some(cause) if group.len() == members.len() => format!("hidden by {cause}"),
            Some(cause) => format!("{} hidden by {cause}", nodes(group.iter().map(|d| d.node))),
        });
    let is_visible = members.iter().all(|device| device.is_visible());
    Cell::new(if is_visible { Tone::Plain } else { Tone::Accent }, join(parts, "; "))
}

fn write_environment(out: &mut dyn Write, machine: &Machine, look: Look) -> io::Result<()> {
    if machine.environment.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{}", look.paint(Tone::Strong, "Environment"))?;
    let mut table = plain_table(2);
    for setting in &machine.environment {
        let assignment = format!("{}={}", setting.variable, setting.value);
        table.row([Cell::new(Tone::Accent, assignment), Cell::plain(&setting.effect)]);
    }
    table.write(out, look)
}

fn write_checks(out: &mut dyn Write, report: &DeviceReport, look: Look) -> io::Result<()> {
    writeln!(out, "\n{}", look.paint(Tone::Strong, "Checks"))?;
    let mut lines = fold(&report.checks, |c| (c.check, c.outcome, c.message.as_str()));
    lines.sort_by_key(|((kind, ..), _)| *kind);
    let mut table = plain_table(4);
    for ((kind, outcome, message), checks) in &lines {
        table.row([
            match outcome {
                CheckOutcome::Pass => Cell::new(Tone::Good, "pass"),
                CheckOutcome::Warning => Cell::new(Tone::Warning, "warning"),
                CheckOutcome::Fail => Cell::new(Tone::Bad, "FAIL"),
                CheckOutcome::NotChecked => Cell::new(Tone::Faint, "not checked"),
            },
            Cell::plain(kind),
            Cell::new(Tone::Faint, nodes(checks.iter().map(|check| check.node))),
            Cell::plain(message),
        ]);
    }
    table.write(out, look)?;
    let total = |outcome| report.checks.iter().filter(|check| check.outcome == outcome).count();
    let totals = [
        (total(CheckOutcome::Fail), "failed"),
        (report.machine.damaged.len(), "unreadable"),
        (total(CheckOutcome::Pass), "passed"),
        (total(CheckOutcome::Warning), "with a warning"),
        (total(CheckOutcome::NotChecked), "not checked"),
    ];
    let totals =
        totals.iter().filter(|(total, _)| *total > 0).map(|(n, word)| format!("{n} {word}"));
    let (tone, verdict) =
        if report.passed { (Tone::Good, "PASSED") } else { (Tone::Bad, "FAILED") };
    writeln!(out, "\n{}: {}", look.paint(tone, verdict), join(totals, ", "))
}
