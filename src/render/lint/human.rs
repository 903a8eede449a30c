//! Findings in the manner of rustc, and the rules' pages.

use std::io::{self, Write};

use crate::lint::{Level, Report, Rule};
use crate::render::{Align, Cell, Look, Table, Tone};

fn tone(level: Level) -> Tone {
    match level {
        Level::Error => Tone::Bad,
        Level::Warning => Tone::Warning,
    }
}

/// Writes each group of findings; with `all`, every instance of a template under its whole name.
pub fn write_human(out: &mut dyn Write, look: Look, report: &Report, all: bool) -> io::Result<()> {
    let mut groups = report.groups();
    // Errors come last, where a terminal or the end of a log shows them.
    groups.sort_by_key(|group| group.worst().level);
    let margin = |mark| look.paint(Tone::Accent, mark);
    let mut explained = None;
    for group in groups {
        let (rule, level) = (group.worst().rule, group.worst().level);
        let label = look.paint(tone(level), format!("{level}[{rule}]"));
        writeln!(out, "{label}: {}", look.paint(Tone::Strong, group.heading()))?;
        if let Some(place) = group.place() {
            writeln!(out, " {} {place}", margin("-->"))?;
        }
        for line in group.details(all) {
            writeln!(out, "  {} {line}", margin("|"))?;
        }
        if explained.replace(rule) != Some(rule) {
            writeln!(out, "  {} why: {} (isa-info explain {rule})", margin("="), rule.why())?;
        }
        writeln!(
            out,
            "  {} {}: {}\n",
            margin("="),
            look.paint(Tone::Strong, "help"),
            group.help()
        )?;
    }
    Ok(())
}

/// Writes a rule's page of the manual.
pub fn write_page(out: &mut dyn Write, look: Look, rule: Rule) -> io::Result<()> {
    rule.page().lines().try_for_each(|line| {
        let tone = if line.starts_with('#') { Tone::Strong } else { Tone::Plain };
        writeln!(out, "{}", look.paint(tone, line))
    })
}

/// Writes a table of all rules.
pub fn write_rules(out: &mut dyn Write, look: Look) -> io::Result<()> {
    let mut table = Table::new(["RULE", "DEFAULT", "DETECTS"].map(|name| (name, Align::Left)));
    for rule in Rule::ALL {
        let level = rule.default_level();
        let level =
            level.map_or(Cell::new(Tone::Faint, "off"), |level| Cell::new(tone(level), level));
        table.row([Cell::plain(rule), level, Cell::plain(rule.summary())]);
    }
    table.write(out, Look { width: None, ..look })
}
