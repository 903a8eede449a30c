//! What a listing shows beside each instruction.

use super::graph::Graph;
use super::listing::Listing;
use super::liveness::Liveness;
use super::loops::LoopNest;
use super::survey::Survey;
use super::{Analyzer, SpilledRegisters};
use crate::bytes::ReadError;
use crate::code::Function;
use crate::code_object::Kernel;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mark {
    /// Within its own function.
    pub loop_depth: u32,
    pub starts_loop: bool,
    /// Which registers, whether it is a reload, and whether it is confirmed.
    pub spill: Option<(SpilledRegisters, bool, bool)>,
    /// Before the instruction.
    pub live_vgprs: Option<u16>,
}

impl Analyzer<'_> {
    /// One for each instruction of `function`, whose metadata is `kernel`.
    pub(crate) fn marks(
        &mut self,
        function: &Function,
        kernel: Option<&Kernel>,
    ) -> Result<Vec<Mark>, ReadError> {
        let listing = Listing::read(self.program, function)?;
        let mut marks = vec![Mark::default(); listing.instructions.len()];
        let graph = Graph::new(marks.len(), &listing.jumps);
        let nest = LoopNest::of(&graph);
        for block in graph.blocks() {
            marks[graph.instructions(block)]
                .iter_mut()
                .for_each(|it| it.loop_depth = nest.depth(block));
        }
        for cycle in &nest.loops {
            marks[graph.instructions(cycle.header).start].starts_loop = true;
        }
        for spill in Survey::of(&listing, kernel, self.conventions).spills {
            if let Some(index) = listing.index_of(spill.site.address) {
                marks[index].spill = Some((spill.registers, spill.reload, spill.confirmed));
            }
        }
        if let Some(liveness) = Liveness::of(&listing) {
            for (mark, live) in
                marks.iter_mut().zip(liveness.profile(self.has_two_register_files()))
            {
                mark.live_vgprs = Some(live);
            }
        }
        Ok(marks)
    }
}
