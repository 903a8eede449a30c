//! A figure that differs between two builds, and which way is worse.

use std::cmp::Ordering;
use std::fmt;

use super::Entry;
use crate::kernels::{Effect, Figure, KernelRecord, LaunchOptions, Unit};
use crate::text::Tone;

/// A figure that differs between two builds. It displays as `waves 8 -> 4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Delta {
    /// Which figure.
    pub figure: Figure,
    /// Its old value, if known.
    pub before: Option<u64>,
    /// Its new value, if known.
    pub after: Option<u64>,
}

impl Delta {
    /// Whether it is fewer waves, or more spills or scratch. An unknown is neither more nor less.
    pub fn is_regression(&self) -> bool {
        self.cost() == Some(Ordering::Greater)
    }

    /// Whether it is the reverse of a regression.
    pub fn is_improvement(&self) -> bool {
        self.cost() == Some(Ordering::Less)
    }

    fn cost(&self) -> Option<Ordering> {
        let growth = self.after?.cmp(&self.before?);
        match self.figure.effect() {
            Effect::Waves => Some(growth.reverse()),
            Effect::Cost => Some(growth),
            Effect::Setting | Effect::Resource | Effect::Detail | Effect::Sum => None,
        }
    }

    pub(crate) fn tone(&self) -> Tone {
        match self.cost() {
            Some(Ordering::Greater) => Tone::Bad,
            Some(Ordering::Less) => Tone::Good,
            Some(Ordering::Equal) | None => Tone::Plain,
        }
    }

    /// How far it moved: for waves in thousandths of the greater value, and otherwise as it counts.
    pub(crate) fn size(&self) -> u64 {
        let (before, after) = (self.before.unwrap_or(0), self.after.unwrap_or(0));
        match self.figure.effect() {
            Effect::Waves => before.abs_diff(after) * 1000 / before.max(after).max(1),
            _ => before.abs_diff(after),
        }
    }

    /// The figures that differ, the most telling first.
    pub(super) fn between(before: &Entry, after: &Entry) -> Vec<Self> {
        // Where one side is generic code, both are judged on the other's chip.
        let processors = [before, after].map(|entry| entry.target().processor());
        let chip = processors.into_iter().flatten().find(|processor| !processor.is_generic);
        let on_chip = LaunchOptions { chip, ..LaunchOptions::default() };
        let [old, new] = [before, after].map(|entry| entry.record_for(entry.launch().or(on_chip)));
        // A kernel whose sidecar is lost is launched as it was, so it has gained no waves by that.
        let lost_sidecar = before.origin.sidecar.is_some() && after.origin.sidecar.is_none();
        let as_launched = lost_sidecar.then(|| {
            let launch =
                on_chip.workgroup_size(old.workgroup_size).dynamic_lds_bytes(old.dynamic_lds_bytes);
            after.record_for(after.launch().or(launch))
        });
        let repeats = |record: &KernelRecord| record.best_waves_per_simd == record.waves_per_simd;

        let mut deltas = Vec::new();
        for figure in Figure::ranked() {
            let is_repeated = figure == Figure::BestWavesPerSimd && repeats(&old) && repeats(&new);
            let new =
                as_launched.as_ref().filter(|_| figure.effect() == Effect::Waves).unwrap_or(&new);
            let (before, after) = (figure.of(&old), figure.of(new));
            if before != after && !is_repeated && figure.effect() != Effect::Sum {
                deltas.push(Self { figure, before, after });
            }
        }
        deltas
    }
}

impl fmt::Display for Delta {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] = [self.before, self.after].map(|value| self.figure.value_text(value));
        let label = self.figure.label();
        let is_size = self.figure.effect() == Effect::Setting && self.after.is_some();
        match self.figure.row().unit {
            Unit::Mode(_) => write!(f, "now in {after} {label}"),
            Unit::Count(noun) if is_size => write!(f, "{label} {before} -> {after} {noun}s"),
            Unit::OptionalSize if is_size => write!(f, "{label} {before} -> {after} work-items"),
            _ => write!(f, "{label} {before} -> {after}"),
        }
    }
}
