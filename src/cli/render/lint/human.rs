//! Findings in the manner of rustc, and the rules' pages.

use std::io::{self, Write};

use crate::cli::render::{Align, Cell, Look, Table, Tone};
use crate::lint::{Level, Line, LintReport, Rule};
use crate::repository::Repository;

fn tone(level: Level) -> Tone {
    match level {
        Level::Error => Tone::Bad,
        Level::Warning => Tone::Warning,
    }
}

/// Writes each group of findings; with `all`, every instance of a template under its whole name.
pub fn write_human(
    out: &mut dyn Write,
    look: Look,
    report: &LintReport,
    all: bool,
) -> io::Result<()> {
    let mut groups = report.groups();
    // Errors come last, where a terminal or the end of a log shows them.
    groups.sort_by_key(|group| group.worst().level == Level::Error);
    let (mut explained, repository) = (None, Repository::here());
    for group in groups {
        let (rule, level) = (group.worst().rule, group.worst().level);
        let label = look.paint(tone(level), format!("{level}[{rule}]"));
        writeln!(out, "{label}: {}", look.paint(Tone::Strong, group.heading()))?;
        for (line, text) in group.lines(all, &repository) {
            let margin = look.paint(Tone::Accent, line);
            if line != Line::Why {
                writeln!(out, "{margin} {text}")?;
            } else if explained.replace(rule) != Some(rule) {
                writeln!(out, "{margin} {text} (isa-info explain {rule})")?;
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

pub fn write_page(out: &mut dyn Write, look: Look, rule: Rule) -> io::Result<()> {
    rule.page().lines().try_for_each(|line| {
        let tone = if line.starts_with('#') { Tone::Strong } else { Tone::Plain };
        writeln!(out, "{}", look.paint(tone, line))
    })
}

pub fn write_rules(out: &mut dyn Write, look: Look) -> io::Result<()> {
    let mut table = Table::new(["RULE", "DEFAULT", "DETECTS"].map(|name| (name, Align::Left)));
    for rule in Rule::ALL {
        let level = rule.default_level();
        let off = if rule.reads_code() { "--code" } else { "off" };
        let level =
            level.map_or(Cell::new(Tone::Faint, off), |level| Cell::new(tone(level), level));
        table.row([Cell::plain(rule), level, Cell::plain(rule.summary())]);
    }
    table.write(out, Look { width: None, ..look })
}
