//! Two builds: what happened to each kernel, the worst first.

use std::io::{self, Write};

use super::{Medium, markdown_row, target_list};
use crate::cli::render::{Look, Tone};
use crate::code_object::demangle;
use crate::diff::{Change, ChangeKind, Comparison, Entry, LostTarget};
use crate::grouping::grouped;
use crate::text::{count, join, thousands};

/// The width of a verdict and the space after it.
const MARGIN: usize = 9;
/// Beyond this, the figures go on a line of their own.
const TARGETS_WIDTH: usize = 32;

/// The changes of each kernel, without those that a lost or new target stands for.
fn kernels(comparison: &Comparison) -> Vec<Vec<&Change>> {
    let shown = comparison.changes.iter().filter(|change| !change.follows_target);
    // The changes of a kernel that both builds have stay together, under the worst of them.
    grouped(shown, |change| {
        let kind = change.before().zip(change.after()).is_none().then_some(change.kind);
        (change.entry().stable_name(), change.renamed_from().map(Entry::stable_name), kind)
    })
}

/// A kernel's targets, joined where there is the same to say of them.
fn rows(mut changes: Vec<&Change>, medium: Medium) -> Vec<(String, String)> {
    changes.sort_by_key(|change| (change.kind.rank(), change.entry().target()));
    let said = changes.iter().map(|change| {
        let phrases = change.phrases().into_iter().map(|(tone, text)| medium.mark(tone, text));
        let places = change.places().map(|places| format!("in {}", medium.literal(places)));
        (change.entry().target(), join(phrases.chain(places), ", "))
    });
    let mut rows = Vec::new();
    for same in grouped(said, |(_, text)| text.clone()) {
        rows.push((target_list(same.iter().map(|(target, _)| *target)), same[0].1.clone()));
    }
    rows
}

/// The old name of a renamed kernel, with its parameters where only they tell the two apart.
fn old_name(change: &Change, medium: Medium) -> Option<String> {
    const LEAD: &str = "likely was ";
    let old = change.renamed_from()?.name();
    Some(match demangle(old).name() == demangle(change.entry().name()).name() {
        true => format!("{LEAD}{}", medium.signature(old, MARGIN + LEAD.len())),
        false => format!("{LEAD}{}", medium.name(old, MARGIN + LEAD.len())),
    })
}

fn write_text(
    out: &mut dyn Write,
    change: &Change,
    rows: &[(String, String)],
    look: Look,
) -> io::Result<()> {
    let medium = Medium::Text(look);
    let name = look.paint(Tone::Strong, medium.name(change.entry().name(), MARGIN));
    writeln!(out, "{:MARGIN$}{name}", look.paint(change.kind.tone(), change.kind))?;
    if let Some(old) = old_name(change, medium) {
        writeln!(out, "{:MARGIN$}{old}", "")?;
    }
    let widths = rows.iter().map(|(targets, _)| targets.len());
    let width = widths.filter(|&width| width <= TARGETS_WIDTH).max().unwrap_or(0);
    for (targets, text) in rows {
        write!(out, "{:MARGIN$}{:width$}", "", look.paint(Tone::Faint, targets))?;
        if targets.len() > width {
            write!(out, "\n{:1$}", "", MARGIN + width)?;
        }
        writeln!(out, "  {text}")?;
    }
    Ok(())
}

pub(super) fn loss_line(lost: &LostTarget, medium: Medium) -> (Tone, String) {
    let places = lost.places().map(|places| format!(", in {}", medium.literal(&places)));
    (Tone::Bad, lost.what() + &places.unwrap_or_default())
}

/// One line for each target that the build or a binary lost, or that the build gained.
pub(super) fn target_lines(comparison: &Comparison, medium: Medium) -> Vec<(Tone, String)> {
    let lost = comparison.lost_targets.iter().filter(|lost| lost.is_whole);
    let mut lines: Vec<_> = lost.map(|lost| loss_line(lost, medium)).collect();
    for &target in &comparison.added_targets {
        let added = comparison.changes.iter().filter(|change| change.follows_target);
        let kernels: Vec<_> =
            added.filter_map(Change::after).filter(|new| new.target() == target).collect();
        let mut line = format!("{target} is new, with {}", count(kernels.len(), "kernel"));
        let spilling = kernels.iter().filter(|new| matches!(new.kernel.vgpr_spills, Some(1..)));
        if let spilling @ 1.. = spilling.count() {
            line += &format!(" ({} spilling VGPRs)", thousands(spilling as u64));
        }
        lines.push((Tone::Accent, line));
    }
    lines
}

fn totals(comparison: &Comparison) -> String {
    use ChangeKind::{Added, Better, Changed, Lost, Removed, Renamed, Worse};
    let of_kind = |kind| comparison.changes.iter().filter(move |change| change.kind == kind);
    let mut counts = Vec::new();
    for kind in [Lost, Worse, Better, Changed, Added, Renamed, Removed] {
        let what = if kind == Renamed { "likely renamed".into() } else { kind.to_string() };
        counts.push((of_kind(kind).count(), what));
    }
    counts.push((comparison.unchanged, "unchanged".into()));
    counts.retain(|(number, _)| *number > 0);
    let counts =
        counts.iter().map(|(number, what)| format!("{} {what}", thousands(*number as u64)));
    let verdict = match comparison.lost_targets.len() {
        0 if comparison.has_regression() => "Regression".into(),
        0 => "No regression".into(),
        lost => format!("Regression, with {}", count(lost, "lost target")),
    };
    let kernels = count(comparison.changes.len() + comparison.unchanged, "kernel");
    let mut text = format!("{verdict}. {kernels}: {}.", join(counts, ", "));
    if let worse @ 1.. = of_kind(Renamed).filter(|it| it.regressions().next().is_some()).count() {
        let kernels = count(worse, "kernel");
        text += &format!(" Worse under a new name, which is not counted: {kernels}.");
    }
    if comparison.not_compared > 0 {
        let kernels = count(comparison.not_compared, "kernel");
        text += &format!(" Left out, as other binaries of the baseline have them: {kernels}.");
    }
    text
}

/// Writes what changed. A terminal and Markdown get only the first rows, unless `shows_all`.
pub fn write_comparison(
    out: &mut dyn Write,
    comparison: &Comparison,
    medium: Medium,
    shows_all: bool,
) -> io::Result<()> {
    let (targets, kernels) = (target_lines(comparison, medium), kernels(comparison));
    let has_rows = !targets.is_empty() || !kernels.is_empty();
    if let Medium::Markdown = medium {
        writeln!(out, "### GPU kernels\n\n{}", totals(comparison))?;
        if has_rows {
            writeln!(out, "\n| change | kernel | targets | figures |\n| --- | --- | --- | --- |")?;
        }
    }
    for (tone, text) in targets {
        match medium {
            Medium::Text(look) => writeln!(out, "{:MARGIN$}{text}", look.paint(tone, "target"))?,
            Medium::Markdown => markdown_row(out, ["target", "", "", &text])?,
        }
    }
    let (mut room, mut hidden) = (medium.most_rows(shows_all), 0);
    for changes in kernels {
        let change = changes[0];
        let mut rows = rows(changes, medium);
        hidden += rows.len().saturating_sub(room);
        rows.truncate(room);
        room -= rows.len();
        match medium {
            _ if rows.is_empty() => {}
            Medium::Text(look) => write_text(out, change, &rows, look)?,
            Medium::Markdown => {
                let name = [Some(medium.name(change.entry().name(), 0)), old_name(change, medium)];
                let mut lead = [change.kind.to_string(), join(name.iter().flatten(), ", ")];
                for (targets, text) in rows {
                    let [kind, name] = std::mem::take(&mut lead);
                    markdown_row(out, [kind, name, targets, text])?;
                }
            }
        }
    }
    if has_rows {
        writeln!(out)?;
    }
    medium.write_hidden(out, hidden)?;
    match medium {
        Medium::Text(_) => writeln!(out, "{}", totals(comparison)),
        Medium::Markdown => Ok(()),
    }
}
