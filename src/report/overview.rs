//! The summary of each target.

use std::collections::BTreeMap;

use crate::isa;
use crate::kernels::{KernelRecord, Totals};
use crate::text::count;
use crate::units::percent;

#[derive(Default)]
struct Tally {
    totals: Totals,
    by_limit: BTreeMap<String, u64>,
}

/// Kernels by target, with unknown processors last.
#[derive(Default)]
pub(super) struct Tallies(BTreeMap<isa::Target, Tally>);

#[derive(Hash)]
pub(super) struct Overview {
    pub targets: Vec<Target>,
    /// Over all targets, the most common first.
    pub limits: Vec<Share>,
    /// The numbers of waves that occur.
    pub waves: Vec<u32>,
    pub kernels: u64,
    pub at_full_occupancy: String,
    pub spilling: Option<u64>,
    pub with_unknown_spills: u64,
    pub cannot_launch: Option<u64>,
}

#[derive(Hash)]
pub(super) struct Target {
    pub label: String,
    pub kernels: u64,
    pub median: String,
    pub spilling: Option<u64>,
    pub with_unknown_spills: u64,
    pub with_scratch: Option<u64>,
    pub bars: Vec<Bar>,
    pub limits: Vec<Share>,
}

/// The kernels with one number of waves.
#[derive(Hash)]
pub(super) struct Bar {
    pub waves: u32,
    pub text: String,
    /// In percent of the tallest.
    pub height: u64,
}

/// The kernels with one limit, as a stretch of a line of all kernels.
#[derive(Hash)]
pub(super) struct Share {
    pub limit: String,
    pub start: u64,
    pub kernels: u64,
    pub percent: String,
}

/// A share that rounding makes neither none nor all.
fn share_text(part: u64, whole: u64) -> String {
    let share = part as f64 / whole.max(1) as f64;
    match share {
        ..0.001 if part > 0 => "<0.1%".into(),
        0.999.. if part < whole => ">99.9%".into(),
        _ => percent(share),
    }
}

/// The shares of `by_limit` in the order of `limits`.
fn shares(limits: &[&String], by_limit: &BTreeMap<String, u64>) -> Vec<Share> {
    let (whole, mut end) = (by_limit.values().sum(), 0);
    let share = |&limit: &&String| {
        let (start, kernels) = (end, *by_limit.get(limit)?);
        end += kernels;
        Some(Share { limit: limit.clone(), start, kernels, percent: share_text(kernels, whole) })
    };
    limits.iter().filter_map(share).collect()
}

impl Tallies {
    pub fn add(&mut self, record: &KernelRecord) {
        let tally = self.0.entry(record.compiled_for()).or_default();
        tally.totals.add(record);
        *tally.by_limit.entry(record.limited_by()).or_default() += 1;
    }

    pub fn overview(&self) -> Overview {
        let tallies = || self.0.values();
        let sum = |figure: fn(&Totals) -> u64| tallies().map(|tally| figure(&tally.totals)).sum();
        let mut by_limit = BTreeMap::<_, u64>::new();
        for (limit, kernels) in tallies().flat_map(|tally| &tally.by_limit) {
            *by_limit.entry(limit.clone()).or_default() += kernels;
        }
        let mut limits: Vec<_> = by_limit.keys().collect();
        limits.sort_by_key(|&limit| std::cmp::Reverse(by_limit[limit]));
        let mut waves: Vec<_> = tallies().flat_map(|t| t.totals.by_waves.keys().copied()).collect();
        waves.sort_unstable();
        waves.dedup();
        let least = waves.first().map_or(1, |&least| least.min(1));
        let target = |(target, Tally { totals, by_limit }): (&isa::Target, &Tally)| Target {
            label: target.to_string(),
            kernels: totals.kernels,
            median: match totals.median_waves().zip(totals.max_waves_per_simd) {
                Some((median, slots)) => format!("{median} of {slots}"),
                None => "unknown".into(),
            },
            spilling: (totals.with_unknown_spills < totals.kernels).then_some(totals.spilling),
            with_unknown_spills: totals.with_unknown_spills,
            with_scratch: totals.with_scratch,
            bars: bars(totals, least),
            limits: shares(&limits, by_limit),
        };
        let (kernels, known) = (sum(|t| t.kernels), sum(|t| t.by_waves.values().sum()));
        let with_unknown_spills = sum(|totals| totals.with_unknown_spills);
        Overview {
            targets: self.0.iter().map(target).collect(),
            limits: shares(&limits, &by_limit),
            waves,
            kernels,
            at_full_occupancy: match known {
                0 => "unknown".into(),
                _ => share_text(sum(Totals::at_full_occupancy), known),
            },
            spilling: (with_unknown_spills < kernels).then(|| sum(|totals| totals.spilling)),
            with_unknown_spills,
            cannot_launch: (known > 0).then(|| sum(|t| t.by_waves.get(&0).copied().unwrap_or(0))),
        }
    }
}

fn bars(totals: &Totals, least: u32) -> Vec<Bar> {
    let Some((&tallest, slots)) = totals.by_waves.values().max().zip(totals.max_waves_per_simd)
    else {
        return Vec::new();
    };
    let bar = |waves| {
        let kernels = totals.by_waves.get(&waves).copied().unwrap_or(0);
        let text = format!("{} with {}", count(kernels, "kernel"), count(waves, "wave"));
        // However few, they stay visible.
        let height = if kernels == 0 { 0 } else { (100 * kernels / tallest).max(5) };
        Bar { waves, text, height }
    };
    (least..=slots).map(bar).collect()
}
