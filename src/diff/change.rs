//! What happened to one kernel on one target: the row that every output shows.

use std::cmp::Reverse;

use serde::Serialize;

use super::{CodeChange, Delta, Entry};
use crate::kernels::Figure;
use crate::text::Tone;

/// What happened to a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// Other targets still have it, and some GPU that it served is no longer served.
    Lost,
    /// It has fewer waves, or more spills or scratch, or where all code is read more spills in loops.
    Worse,
    /// Only the new build has it.
    Added,
    /// It is likely a removed kernel under a new name.
    Renamed,
    /// Only the old build has it.
    Removed,
    /// Something got better, and nothing worse.
    Better,
    /// Its figures or its target's settings differ, for neither better nor worse.
    Changed,
}

impl ChangeKind {
    /// Of a kernel that both builds have.
    pub(crate) fn of(deltas: &[Delta]) -> Self {
        if deltas.iter().any(Delta::is_regression) {
            Self::Worse
        } else if deltas.iter().any(Delta::is_improvement) {
            Self::Better
        } else {
            Self::Changed
        }
    }

    /// The lower comes first in a list.
    pub(crate) fn rank(self) -> u8 {
        match self {
            Self::Lost => 0,
            Self::Worse => 1,
            Self::Added => 2,
            Self::Renamed => 3,
            Self::Removed => 4,
            Self::Better => 5,
            Self::Changed => 6,
        }
    }

    pub(crate) fn tone(self) -> Tone {
        match self {
            Self::Lost | Self::Worse => Tone::Bad,
            Self::Added | Self::Renamed | Self::Removed => Tone::Accent,
            Self::Better => Tone::Good,
            Self::Changed => Tone::Plain,
        }
    }
}

/// One kernel on one target that differs between two builds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// What happened.
    pub kind: ChangeKind,
    /// The figures that differ, the most telling first; none if only one build has the kernel.
    pub deltas: Vec<Delta>,
    /// How its machine code differs; `None` unless that was read in both builds.
    pub code: Option<Vec<CodeChange>>,
    pub(crate) old: Option<Side>,
    pub(crate) new: Option<Side>,
    /// Whether it came or went with a whole target, so that one line can stand for many.
    pub(crate) follows_target: bool,
    /// The new build's entries that it happened to.
    pub(crate) copies: Vec<usize>,
    /// Where they are, if other kernels of that name fared otherwise.
    pub(super) places: Option<String>,
}

/// A kernel in one of the builds.
#[derive(Clone, Debug)]
pub(crate) struct Side {
    /// Its place among the snapshot's entries.
    pub index: usize,
    pub entry: Box<Entry>,
}

impl Change {
    /// The kernel in the old build, if that has it.
    pub fn before(&self) -> Option<&Entry> {
        Some(&self.old.as_ref()?.entry)
    }

    /// The kernel in the new build, if that has it.
    pub fn after(&self) -> Option<&Entry> {
        Some(&self.new.as_ref()?.entry)
    }

    /// The kernel as it is now, or as it was if it is gone.
    pub fn entry(&self) -> &Entry {
        self.after().or(self.before()).expect("one of the builds has it")
    }

    /// What got worse: fewer waves, more spills or more scratch.
    pub fn regressions(&self) -> impl Iterator<Item = &Delta> {
        self.deltas.iter().filter(|delta| delta.is_regression())
    }

    /// The old kernel, if the new one is likely that under another name.
    pub(crate) fn renamed_from(&self) -> Option<&Entry> {
        self.before().filter(|_| self.kind == ChangeKind::Renamed)
    }

    /// Where it happened, if that takes saying. It is text from outside.
    pub(crate) fn places(&self) -> Option<&str> {
        self.places.as_deref()
    }

    /// What there is to say, in phrases.
    pub(crate) fn phrases(&self) -> Vec<(Tone, String)> {
        let mut phrases = Vec::new();
        if self.kind == ChangeKind::Lost {
            phrases.push((Tone::Bad, "no longer built for this target".into()));
        }
        let Some((before, after)) = self.before().zip(self.after()) else {
            return if phrases.is_empty() { self.main_figures() } else { phrases };
        };
        let has_changed = |figure| self.deltas.iter().any(|delta| delta.figure == figure);
        for delta in self.deltas.iter().filter(|delta| delta.figure.is_news(has_changed)) {
            phrases.push((delta.tone(), delta.to_string()));
        }
        phrases.extend(self.code.iter().flatten().map(|it| (it.tone, it.message.clone())));
        if before.target() != after.target() {
            phrases.push((Tone::Plain, format!("was {}", before.target())));
        }
        if phrases.is_empty() { vec![(Tone::Plain, "same figures".into())] } else { phrases }
    }

    /// Of a kernel that only one build has.
    fn main_figures(&self) -> Vec<(Tone, String)> {
        use Figure::{LdsBytes, ScratchBytes, VgprSpills, Vgprs, WavesPerSimd};
        let (record, mut phrases) = (self.entry().record(), Vec::new());
        for figure in [WavesPerSimd, VgprSpills, ScratchBytes, Vgprs, LdsBytes] {
            let value = figure.of(&record);
            let is_bad = figure == VgprSpills && self.kind == ChangeKind::Added;
            if figure == WavesPerSimd || matches!(value, Some(1..)) {
                let text = format!("{} {}", figure.label(), figure.value_text(value));
                phrases.push((if is_bad { Tone::Bad } else { Tone::Plain }, text));
            }
        }
        phrases
    }
}

/// The lower, the sooner a kernel with these deltas is listed: regressions first, by their most
/// telling figure and then by its size.
pub(super) fn severity(deltas: &[Delta]) -> (u8, u8, Reverse<u64>) {
    let regression = deltas.iter().find(|delta| delta.is_regression());
    let improvement = deltas.iter().find(|delta| delta.is_improvement());
    let (rank, size) = match regression.or(improvement).or(deltas.first()) {
        Some(leading) => (leading.figure.row().rank, leading.size()),
        None => (u8::MAX, 0),
    };
    (ChangeKind::of(deltas).rank(), rank, Reverse(size))
}
