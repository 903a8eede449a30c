//! Two builds: what happened to each kernel, the worst first.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::ptr;

use foldhash::HashSet;

use super::{Medium, is_news, markdown_row, target_list, tone_of};
use crate::code_object::demangle;
use crate::diff::{Added, Change, Comparison, Delta, Entry, Figure};
use crate::grouping::grouped;
use crate::render::{Look, Tone};
use crate::text::{count, join, thousands};

/// The width of a verdict and the space after it.
const MARGIN: usize = 9;
/// Beyond this, the figures go on a line of their own.
const TARGETS_WIDTH: usize = 32;

/// What happened to a kernel, in the order of the output.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum Verdict {
    Lost,
    Worse,
    Added,
    Renamed,
    Removed,
    Better,
    Changed,
}

impl Verdict {
    fn tone(self) -> Tone {
        match self {
            Self::Lost | Self::Worse => Tone::Bad,
            Self::Added | Self::Renamed | Self::Removed => Tone::Accent,
            Self::Better => Tone::Good,
            Self::Changed => Tone::Plain,
        }
    }
}

/// One kernel on one target.
#[derive(Clone, Copy)]
struct Item<'a> {
    verdict: Verdict,
    entry: &'a Entry,
    before: Option<&'a Entry>,
}

impl Item<'_> {
    /// What there is to say, in phrases.
    fn phrases(&self) -> Vec<(Tone, String)> {
        let plain = |text: &str| (Tone::Plain, text.to_owned());
        let Some(before) = self.before else {
            return match self.verdict {
                Verdict::Lost => vec![(Tone::Bad, "no longer built for this target".into())],
                _ => self.figures(),
            };
        };
        let deltas = Change::new(before, self.entry).deltas;
        let has = |figure| deltas.iter().any(|delta| delta.figure == figure);
        let phrase = |delta: &Delta| (tone_of(delta), delta.to_string());
        let mut phrases: Vec<_> =
            deltas.iter().filter(|delta| is_news(delta.figure, has)).map(phrase).collect();
        if before.target() != self.entry.target() {
            phrases.push(plain(&format!("was {}", before.target_label())));
        }
        if before.kernel.wgp_mode != self.entry.kernel.wgp_mode {
            phrases.push(plain(if self.entry.kernel.wgp_mode == Some(true) {
                "now in WGP mode"
            } else {
                "now in CU mode"
            }));
        }
        if before.kernel.required_workgroup_size != self.entry.kernel.required_workgroup_size {
            let size = |entry: &Entry| {
                entry.kernel.required_workgroup_size.map_or("none".into(), |size| size.to_string())
            };
            phrases.push(plain(&format!("required size {} -> {}", size(before), size(self.entry))));
        }
        if phrases.is_empty() { vec![plain("same figures")] } else { phrases }
    }

    /// The main figures of a kernel that only one build has.
    fn figures(&self) -> Vec<(Tone, String)> {
        let record = self.entry.record();
        let figures = [
            Figure::WavesPerSimd,
            Figure::VgprSpills,
            Figure::ScratchBytes,
            Figure::Vgprs,
            Figure::LdsBytes,
        ];
        let phrase = |figure: Figure| {
            let value = figure.of(&self.entry.kernel, &record);
            let is_bad = figure == Figure::VgprSpills && self.verdict == Verdict::Added;
            let tone = if is_bad { Tone::Bad } else { Tone::Plain };
            (value > Some(0) || figure == Figure::WavesPerSimd)
                .then(|| (tone, format!("{} {}", figure.label(), figure.show(value))))
        };
        figures.into_iter().filter_map(phrase).collect()
    }
}

/// The items of each kernel, without those that a lost or new target stands for.
fn kernels<'a>(comparison: &Comparison<'a>) -> Vec<Vec<Item<'a>>> {
    let item = |verdict, entry| Item { verdict, entry, before: None };
    let losses = comparison.lost_targets.iter();
    let lost = losses.clone().filter(|lost| !lost.is_whole).flat_map(|lost| &lost.kernels);
    let mut items: Vec<_> = lost.map(|&entry| item(Verdict::Lost, entry)).collect();
    items.extend(comparison.changed.iter().map(|change| {
        let verdict = match (change.is_regression(), change.is_improvement()) {
            (true, _) => Verdict::Worse,
            (_, true) => Verdict::Better,
            _ => Verdict::Changed,
        };
        Item { verdict, entry: change.after, before: Some(change.before) }
    }));
    let is_shown = |added: &&Added| !comparison.added_targets.contains(&added.entry.target_label());
    let mut added: Vec<_> = comparison.added.iter().filter(is_shown).collect();
    added.sort_by_key(|added| Reverse(added.entry.kernel.vgpr_spills));
    items.extend(added.iter().map(|added| Item {
        verdict: if added.renamed_from.is_some() { Verdict::Renamed } else { Verdict::Added },
        entry: added.entry,
        before: added.renamed_from,
    }));
    let renamed = added.iter().filter_map(|added| added.renamed_from);
    let told: HashSet<_> = losses
        .flat_map(|lost| lost.kernels.iter().copied())
        .chain(renamed)
        .map(ptr::from_ref)
        .collect();
    let removed = comparison.removed.iter().filter(|&&entry| !told.contains(&ptr::from_ref(entry)));
    items.extend(removed.map(|&entry| item(Verdict::Removed, entry)));
    items.sort_by_key(|item| item.verdict);
    // A kernel's changes stay together, under the worst of them.
    grouped(items, |item| {
        let kind = if item.before.is_some() { 0 } else { 1 + item.verdict as u8 };
        (&item.entry.kernel.name, item.before.map(|before| &before.kernel.name), kind)
    })
}

/// A kernel's targets, joined where there is the same to say of them.
fn rows(mut items: Vec<Item>, medium: Medium) -> Vec<(String, String)> {
    items.sort_by_key(|item| (item.verdict, item.entry.target()));
    let mark = |(tone, text)| medium.mark(tone, text);
    let said =
        items.iter().map(|item| (item.entry, join(item.phrases().into_iter().map(mark), ", ")));
    let row = |same: Vec<(&Entry, String)>| {
        (target_list(same.iter().map(|(entry, _)| entry.target_label())), same[0].1.clone())
    };
    grouped(said, |(_, text)| text.clone()).into_iter().map(row).collect()
}

/// The old name of a renamed kernel, with its parameters where only they tell the two apart.
fn old_name(item: Item, medium: Medium) -> Option<String> {
    const LEAD: &str = "likely was ";
    let old = &item.before.filter(|_| item.verdict == Verdict::Renamed)?.kernel.name;
    let (before, after) = (demangle(old), demangle(&item.entry.kernel.name));
    Some(match before.name() == after.name() {
        true => format!("{LEAD}{}", medium.signature(old, MARGIN + LEAD.len())),
        false => format!("{LEAD}{}", medium.name(old, MARGIN + LEAD.len())),
    })
}

fn write_text(
    out: &mut dyn Write,
    item: Item,
    rows: &[(String, String)],
    look: Look,
) -> io::Result<()> {
    let (medium, verdict) = (Medium::Text(look), <&str>::from(item.verdict));
    let name = look.paint(Tone::Strong, medium.name(&item.entry.kernel.name, MARGIN));
    writeln!(out, "{:MARGIN$}{name}", look.paint(item.verdict.tone(), verdict))?;
    if let Some(old) = old_name(item, medium) {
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

/// One line for each target that the whole build lost or gained.
pub(super) fn target_lines(comparison: &Comparison) -> Vec<(Tone, String)> {
    let lost = comparison.lost_targets.iter().filter(|lost| lost.is_whole);
    let gained = comparison.added_targets.iter().map(|target| {
        let kernels = comparison.added.iter().filter(|added| added.entry.target_label() == *target);
        let spillers = kernels.clone().filter(|added| added.entry.kernel.vgpr_spills > Some(0));
        let spills = match spillers.count() {
            0 => String::new(),
            spillers => format!(" ({} spilling VGPRs)", thousands(spillers as u64)),
        };
        (
            Tone::Accent,
            format!("{target} is new, with {}{spills}", count(kernels.count(), "kernel")),
        )
    });
    lost.map(|lost| (Tone::Bad, lost.to_string())).chain(gained).collect()
}

fn totals(comparison: &Comparison) -> String {
    let changed = &comparison.changed;
    let worse = changed.iter().filter(|change| change.is_regression()).count();
    let better = changed.iter().filter(|change| change.is_improvement()).count();
    let renamed = comparison.added.iter().filter(|added| added.renamed_from.is_some()).count();
    let counts = [
        (worse, "worse"),
        (better, "better"),
        (changed.len() - worse - better, "changed"),
        (comparison.added.len() - renamed, "added"),
        (renamed, "likely renamed"),
        (comparison.removed.len() - renamed, "removed"),
        (comparison.unchanged, "unchanged"),
    ];
    let kernels = count(counts.iter().map(|(number, _)| number).sum::<usize>(), "kernel");
    let counts = counts.into_iter().filter(|(number, _)| *number > 0);
    let counts =
        join(counts.map(|(number, what)| format!("{} {what}", thousands(number as u64))), ", ");
    let verdict = match comparison.lost_targets.len() {
        0 if worse == 0 => "No regression".into(),
        0 => "Regression".into(),
        lost => format!("Regression, with {}", count(lost, "lost target")),
    };
    let renames =
        comparison.added.iter().filter_map(|new| Some(Change::new(new.renamed_from?, new.entry)));
    let aside = match renames.filter(Change::is_regression).count() {
        0 => String::new(),
        worse => {
            format!(" Worse under a new name, which is not counted: {}.", count(worse, "kernel"))
        }
    };
    format!("{verdict}. {kernels}: {counts}.{aside}")
}

/// Writes what changed. A terminal and Markdown get only the first rows, unless `shows_all`.
pub fn write_comparison(
    out: &mut dyn Write,
    comparison: &Comparison,
    medium: Medium,
    shows_all: bool,
) -> io::Result<()> {
    let (targets, kernels) = (target_lines(comparison), kernels(comparison));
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
    for items in kernels {
        let item = items[0];
        let mut rows = rows(items, medium);
        hidden += rows.len().saturating_sub(room);
        rows.truncate(room);
        room -= rows.len();
        match medium {
            _ if rows.is_empty() => {}
            Medium::Text(look) => write_text(out, item, &rows, look)?,
            Medium::Markdown => {
                let name = [Some(medium.name(&item.entry.kernel.name, 0)), old_name(item, medium)];
                let mut lead =
                    [<&str>::from(item.verdict).into(), join(name.iter().flatten(), ", ")];
                for (targets, text) in rows {
                    markdown_row(
                        out,
                        std::mem::take(&mut lead).into_iter().chain([targets, text]),
                    )?;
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
