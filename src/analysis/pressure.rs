//! The peak of a kernel's register pressure, and the values that make it.

use super::graph::Graph;
use super::listing::Listing;
use super::live_values::{Direction, nearest_uses};
use super::liveness::{Budget, Liveness};
use super::loops::LoopNest;
use super::register_set::{FIRST_AGPR, RegisterSet};
use super::{Analyzer, KernelAnalysis, LiveValue, Pressure, Site, Unknown};
use crate::bytes::ReadError;
use crate::instruction::{RegisterFile, RegisterRange};
use crate::isa::Agprs;

impl Analyzer<'_> {
    /// Fills in `peak_vgprs` and `pressure`. The peak may lie in a function that the kernel calls.
    pub fn add_pressure(&mut self, analysis: &mut KernelAnalysis) -> Result<(), ReadError> {
        let Some((mut peak, mut pressure)) = self.pressure_in(&analysis.entry)? else {
            analysis.unknowns.push(Unknown::TooTangled);
            return Ok(());
        };
        for callee in &analysis.callees {
            let index = callee.site.function_index;
            if !self.callee_pressures.contains_key(&index) {
                let own = self.pressure_in(&callee.site)?;
                self.callee_pressures.insert(index, own);
            }
            if let Some((higher, own)) =
                self.callee_pressures[&index].as_ref().filter(|it| it.0 > peak)
            {
                let loop_depth = callee.loop_depth + own.loop_depth;
                peak = *higher;
                pressure = Pressure { loop_depth, profile: pressure.profile, ..own.clone() };
            }
        }
        let has_unseen_code =
            |it: &Unknown| matches!(it, Unknown::HiddenCode | Unknown::InvalidWords);
        pressure.lower_bound |=
            !analysis.callees.is_empty() || analysis.unknowns.iter().any(has_unseen_code);
        (analysis.peak_vgprs, analysis.pressure) = (Some(peak.into()), Some(pressure));
        Ok(())
    }

    pub(super) fn has_two_register_files(&self) -> bool {
        self.program.processor().agprs == Agprs::Separate
    }

    /// For the one function that starts at `entry`.
    fn pressure_in(&self, entry: &Site) -> Result<Option<(u16, Pressure)>, ReadError> {
        let listing = Listing::read(self.program, &self.program.functions()[entry.function_index])?;
        let Some(liveness) = Liveness::of(&listing) else { return Ok(None) };
        let profile = liveness.profile(self.has_two_register_files());
        let peak = profile.iter().copied().max().unwrap_or(0);
        let mut pressure = Pressure {
            peak: entry.at(entry.address),
            loop_depth: 0,
            lower_bound: liveness.hides_registers,
            values: Vec::new(),
            profile,
            course: Vec::new(),
        };
        if let Some(index) = pressure.profile.iter().position(|&live| live == peak) {
            let site = |index: usize| entry.at(listing.instructions[index].address());
            let Some(values) = self.values_at(&listing, &liveness, index, site) else {
                return Ok(None);
            };
            let graph = Graph::new(listing.instructions.len(), &listing.jumps);
            let nest = LoopNest::of(&graph);
            for block in graph.blocks() {
                let depth = nest.depth(block).try_into().unwrap_or(u16::MAX);
                let live = &pressure.profile[graph.instructions(block)];
                pressure.course.extend(live.iter().map(|&live| (live, depth)));
            }
            let loop_depth = nest.depth(graph.block_of(index));
            pressure = Pressure { peak: site(index), loop_depth, values, ..pressure };
        }
        Ok(Some((peak, pressure)))
    }

    fn values_at(
        &self,
        listing: &Listing<'_>,
        liveness: &Liveness,
        peak: usize,
        site: impl Fn(usize) -> Site,
    ) -> Option<Vec<LiveValue>> {
        let mut live = RegisterSet::default();
        liveness.walk(liveness.graph.block_of(peak), |index, set| {
            if index == peak {
                live = set.clone();
            }
        });
        let budget = || Budget::for_visits_to(listing.instructions.len());
        let writes = nearest_uses(liveness, peak, &live, Direction::Back, budget())?;
        let reads = nearest_uses(liveness, peak, &live, Direction::Forward, budget())?;

        let has_agprs = self.program.processor().agprs != Agprs::None;
        let mut runs: Vec<(RegisterRange, _)> = Vec::new();
        for number in live.registers() {
            let (file, first) = match number.checked_sub(FIRST_AGPR).filter(|_| has_agprs) {
                Some(first) => (RegisterFile::Agpr, first),
                None => (RegisterFile::Vgpr, number),
            };
            let uses = (writes.get(&number).copied(), reads.get(&number).copied());
            match runs.last_mut() {
                Some((run, same))
                    if (run.file, run.numbers().end, *same) == (file, first, uses)
                        && run.count < u8::MAX =>
                {
                    run.count += 1;
                }
                _ => runs.push((RegisterRange { file, first, count: 1, half: None }, uses)),
            }
        }
        let value = |(run, (write, read)): (RegisterRange, (Option<_>, Option<_>))| LiveValue {
            registers: run.to_string(),
            count: run.count.into(),
            written: write.map(&site),
            next_read: read.map(&site),
        };
        Some(runs.into_iter().map(value).collect())
    }
}
