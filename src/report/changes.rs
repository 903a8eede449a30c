//! What changed since a baseline.

use std::collections::BTreeMap;
use std::ptr;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::cells::Mood;
use super::pool::Pool;
use crate::diff::{Change, Delta, Entry, Figure, Snapshot, compare};
use crate::render::diff::is_news;
use crate::text::printable;

/// What happened to a kernel, in the order of the list.
#[derive(
    Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display, strum::EnumIs,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(super) enum Verdict {
    Worse,
    Added,
    Renamed,
    Removed,
    Better,
    Changed,
}

#[derive(Hash)]
pub(super) struct Section {
    pub baseline: String,
    pub has_regression: bool,
    pub counts: BTreeMap<Verdict, u64>,
    pub unchanged: u64,
    pub lost_targets: Vec<String>,
    pub added_targets: Vec<String>,
}

/// The verdict, the numbers of the name and the target, the row unless the kernel is gone, the
/// numbers of the phrases, and the number of the name that it likely had.
#[derive(Serialize)]
struct Item(Verdict, usize, usize, Option<usize>, Vec<usize>, Option<usize>);

/// Every kernel that differs, the worst first.
#[derive(Default, Serialize)]
pub(super) struct List {
    items: Vec<Item>,
    targets: Pool<String>,
    phrases: Pool<(Mood, String)>,
}

fn phrases(change: &Change<'_>) -> Vec<(Mood, String)> {
    let phrase = |delta: &Delta| match (delta.is_regression(), delta.is_improvement()) {
        (true, _) => (Mood::Bad, delta.to_string()),
        (_, true) => (Mood::Good, delta.to_string()),
        _ => (Mood::Plain, delta.to_string()),
    };
    let retargeted = (change.before.target() != change.after.target())
        .then(|| (Mood::Plain, format!("was {}", change.before.target_label())));
    let has_changed = |figure| change.deltas.iter().any(|delta| delta.figure == figure);
    let news = change.deltas.iter().filter(|delta| is_news(delta.figure, has_changed));
    let phrases: Vec<_> = news.map(phrase).chain(retargeted).collect();
    if phrases.is_empty() { vec![(Mood::Faint, "same figures".into())] } else { phrases }
}

/// What matters most of a kernel that only one build has.
fn figures(entry: &Entry) -> Vec<(Mood, String)> {
    let record = entry.record();
    let phrase = |(figure, mood): (Figure, Mood)| {
        let value = figure.of(&entry.kernel, &record).filter(|&v| v > 0 || mood == Mood::Plain)?;
        Some((mood, format!("{} {}", figure.label(), figure.show(Some(value)))))
    };
    let figures = [(Figure::WavesPerSimd, Mood::Plain), (Figure::VgprSpills, Mood::Warning)];
    figures.into_iter().filter_map(phrase).collect()
}

/// The entries of `new` must be in the order of the table's rows, whose `names` gain the old ones.
pub(super) fn between(
    (baseline, old): (&str, &Snapshot),
    new: &Snapshot,
    names: &mut Pool<Arc<str>>,
) -> (Section, List) {
    let comparison = compare(old, new);
    let rows: HashMap<_, _> = new.entries().iter().map(ptr::from_ref).zip(0..).collect();
    let (mut list, mut counts) = (List::default(), BTreeMap::new());
    let mut add = |verdict, entry: &Entry, change: Option<&Change<'_>>| {
        let mut name = |entry: &Entry| names.add(Arc::clone(&entry.kernel.name));
        *counts.entry(verdict).or_default() += 1;
        list.items.push(Item(
            verdict,
            name(entry),
            list.targets.add(entry.target_label()),
            rows.get(&ptr::from_ref(entry)).copied(),
            list.phrases.add_all(change.map_or_else(|| figures(entry), phrases)),
            change.filter(|_| verdict == Verdict::Renamed).map(|change| name(change.before)),
        ));
    };
    for change in &comparison.changed {
        let other = if change.is_improvement() { Verdict::Better } else { Verdict::Changed };
        add(
            if change.is_regression() { Verdict::Worse } else { other },
            change.after,
            Some(change),
        );
    }
    let mut renamed = HashSet::default();
    for added in &comparison.added {
        let change = added.renamed_from.map(|before| Change::new(before, added.entry));
        renamed.extend(added.renamed_from.map(ptr::from_ref));
        let verdict = if change.is_some() { Verdict::Renamed } else { Verdict::Added };
        add(verdict, added.entry, change.as_ref());
    }
    for &entry in comparison.removed.iter().filter(|&&e| !renamed.contains(&ptr::from_ref(e))) {
        add(Verdict::Removed, entry, None);
    }
    list.items.sort_by_key(|item| item.0);
    let section = Section {
        baseline: printable(baseline).into(),
        has_regression: comparison.has_regression(),
        counts,
        unchanged: comparison.unchanged as u64,
        lost_targets: comparison.lost_targets.iter().map(ToString::to_string).collect(),
        added_targets: comparison.added_targets,
    };
    (section, list)
}
