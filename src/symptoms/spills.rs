//! `spill-in-loop`, and the instructions behind the spills that the metadata counts.

use super::evidence::{Evidence, Hit, runs};
use super::{Spot, Symptom};
use crate::analysis::{IdiomKind, KernelAnalysis, Spill, SpilledRegisters};
use crate::kernels::KernelRecord;
use crate::rule::Rule;
use crate::text::{count, listed};

const SCRATCH_CYCLES: u64 = 64;
const LANE_CYCLES: u64 = 4;
/// An SGPR spill is one move, so it takes this many, and this share of a loop, to matter.
const LEAST_SGPR_SPILLS: u64 = 16;
const LEAST_SGPR_PERCENT: u64 = 20;

fn hit(spill: &Spill) -> Hit<'_> {
    let cycles = match spill.registers {
        SpilledRegisters::Vgpr => SCRATCH_CYCLES,
        SpilledRegisters::Sgpr => LANE_CYCLES,
    };
    Hit { site: &spill.site, loop_depth: spill.loop_depth, cycles }
}

/// Of scratch accesses that lie in these numbers of loops.
pub(crate) fn scratch_cost(loop_depths: impl Iterator<Item = u32>) -> u64 {
    loop_depths.map(|depth| SCRATCH_CYCLES * runs(depth)).sum()
}

fn of_file(analysis: &KernelAnalysis, file: SpilledRegisters) -> impl Iterator<Item = &Spill> {
    analysis.spills.iter().filter(move |spill| spill.registers == file)
}

pub(super) fn vgpr_spills_in_loops(analysis: &KernelAnalysis) -> impl Iterator<Item = &Spill> {
    of_file(analysis, SpilledRegisters::Vgpr).filter(|spill| spill.loop_depth > 0)
}

pub(super) fn spill_in_loop(record: &KernelRecord, analysis: &KernelAnalysis) -> Option<Symptom> {
    vgprs_in_loop(record, analysis).or_else(|| sgprs_in_loop(record, analysis))
}

fn vgprs_in_loop(record: &KernelRecord, analysis: &KernelAnalysis) -> Option<Symptom> {
    let spills = || vgpr_spills_in_loops(analysis);
    let evidence = Evidence::of(spills().map(hit))?;
    let place = evidence.loops_text(analysis);
    let help = match record.spills_vgprs() {
        true => record.spill_advice(),
        false => format!(
            "a function has only the registers that all its callers allow, and saves some on each call: inline it with __forceinline__, state __launch_bounds__, or {}",
            record.smaller_tiles_text()
        ),
    };
    if spills().any(|spill| !spill.confirmed) {
        let accesses = evidence.counted("scratch access", "es");
        let message =
            format!("{accesses} {place}; the code does not tell spills from private data");
        let symptom = evidence.symptom(Rule::SpillInLoop, message, help);
        return Some(Symptom { predicate: Some("has scratch accesses in a loop"), ..symptom });
    }
    let reloads = spills().filter(|spill| spill.reload).count() as u32;
    let kinds = [(evidence.count() - reloads, "spill"), (reloads, "reload")];
    let kinds = kinds.iter().filter(|kind| kind.0 > 0).map(|&(number, noun)| count(number, noun));
    let message = format!("{} of VGPRs {place}", listed(kinds, "and"));
    Some(evidence.symptom(Rule::SpillInLoop, message, help))
}

fn sgprs_in_loop(record: &KernelRecord, analysis: &KernelAnalysis) -> Option<Symptom> {
    let spills = || of_file(analysis, SpilledRegisters::Sgpr);
    let mut by_loop = vec![0; analysis.loops.len()];
    spills().filter_map(|spill| spill.loop_index).for_each(|index| by_loop[index] += 1);
    let is_crowded = |index: usize| {
        let (spills, all) = (by_loop[index], analysis.loops[index].instructions);
        spills >= LEAST_SGPR_SPILLS && spills * 100 >= u64::from(all) * LEAST_SGPR_PERCENT
    };
    let evidence =
        Evidence::of(spills().filter(|it| it.loop_index.is_some_and(is_crowded)).map(hit))?;
    let message = format!(
        "{} spills and reloads of SGPRs {}, at least {LEAST_SGPR_PERCENT}% of its instructions",
        evidence.count(),
        evidence.loops_text(analysis)
    );
    let help = match record.is_triton {
        true => {
            "keep fewer uniform values alive: make strides and sizes tl.constexpr, or unroll less"
        }
        false => {
            "keep fewer uniform values alive: read arguments and constants where they are used, or unroll less"
        }
    };
    Some(evidence.symptom(Rule::SpillInLoop, message, help))
}

/// Where the code shows what `vgpr-spill`, `sgpr-spill` and `scratch` find by the figures.
pub(super) fn spots(record: &KernelRecord, analysis: &KernelAnalysis) -> Vec<(Rule, Spot)> {
    let idioms = |kind| {
        let idioms = analysis.idioms.iter().filter(move |idiom| idiom.kind == kind);
        Evidence::of(idioms.map(|it| Hit { site: &it.site, loop_depth: it.loop_depth, cycles: 1 }))
    };
    let spills = |file| Evidence::of(of_file(analysis, file).map(hit));
    let mut found = Vec::new();
    if record.spills_vgprs() {
        let evidence = spills(SpilledRegisters::Vgpr).or_else(|| idioms(IdiomKind::AgprMove));
        found.push((Rule::VgprSpill, evidence));
    } else if record.uses_scratch() {
        let evidence = idioms(IdiomKind::PrivateAccess).or_else(|| spills(SpilledRegisters::Vgpr));
        found.push((Rule::Scratch, evidence));
    }
    if record.spills_sgprs() {
        found.push((Rule::SgprSpill, spills(SpilledRegisters::Sgpr)));
    }
    let spot = |evidence: Option<Evidence<'_>>| {
        evidence.map_or_else(|| Spot::at(&analysis.entry), |evidence| evidence.spot())
    };
    found.into_iter().map(|(rule, evidence)| (rule, spot(evidence))).collect()
}
