//! Giving an analysis its source lines.

use super::{Analyzer, KernelAnalysis, Site, Unknown};
use crate::bytes::ReadError;

/// How far from an instruction without a line a neighbour's line stands in for it, in words.
const NEIGHBOURHOOD: u64 = 32;
const WORD_BYTES: u64 = 4;

impl Analyzer<'_> {
    /// Fills in the `source` of every [`Site`]. It takes a pass over the code object's debug
    /// information, so one call for many analyses is much faster than one for each.
    pub fn add_sources<'k>(
        &self,
        analyses: impl IntoIterator<Item = &'k mut KernelAnalysis>,
    ) -> Result<(), ReadError> {
        let analyses: Vec<_> = analyses.into_iter().collect();
        let indexes = analyses.iter().flat_map(|it| it.function_indexes());
        let (all, map) = (self.program.functions(), self.program.source_map_at(indexes)?);

        for analysis in analyses {
            let line = |site: &Site, address| map.as_ref()?.at(&all[site.function_index], address);
            let steps = || (0..NEIGHBOURHOOD).map(|words| words * WORD_BYTES);
            for site in analysis.exact_sites() {
                site.source = line(site, site.address);
            }
            // The branch that closes a loop has the line of its `for` or `while`.
            for each in &mut analysis.loops {
                let mut before = steps().map(|step| each.latch.wrapping_sub(step));
                each.site.source = before.find_map(|address| line(&each.site, address));
            }
            let callees = analysis.callees.iter_mut().map(|callee| &mut callee.site);
            for site in callees.chain([&mut analysis.entry]) {
                site.source = steps().find_map(|step| line(site, site.address.wrapping_add(step)));
            }
            if analysis.entry.source.is_none()
                && !analysis.unknowns.contains(&Unknown::NoSourceLines)
            {
                analysis.unknowns.push(Unknown::NoSourceLines);
            }
        }
        Ok(())
    }
}

impl KernelAnalysis {
    /// The kernel's own place in `Program::functions`, and then its callees'.
    pub(super) fn function_indexes(&self) -> impl Iterator<Item = usize> {
        let callees = self.callees.iter().map(|callee| &callee.site);
        std::iter::once(&self.entry).chain(callees).map(|site| site.function_index)
    }

    /// The sites that stand for one instruction.
    fn exact_sites(&mut self) -> Vec<&mut Site> {
        let mut sites: Vec<_> = self.spills.iter_mut().map(|spill| &mut spill.site).collect();
        sites.extend(self.idioms.iter_mut().map(|idiom| &mut idiom.site));
        if let Some(pressure) = &mut self.pressure {
            sites.push(&mut pressure.peak);
            for value in &mut pressure.values {
                sites.extend(value.written.iter_mut().chain(&mut value.next_read));
            }
        }
        sites
    }
}
