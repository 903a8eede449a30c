//! The rules that judge one kernel's code. Each page in `docs/rules` states its thresholds.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::evidence::{Evidence, Hit, inner_sums};
use super::{Symptom, fixes, spills};
use crate::analysis::{Idiom, IdiomKind, KernelAnalysis};
use crate::isa::{Agprs, Capability, Processor};
use crate::kernels::KernelRecord;
use crate::rule::Rule;
use crate::text::{bytes, count, listed};

/// The shares of a loop's instructions from which each of these is worth a finding.
const DIVISION_PERCENT: u64 = 20;
const FLAT_PERCENT: u64 = 2;
const BF16_PERCENT: u64 = 10;
const AGPR_MOVE_PERCENT: u64 = 10;
const LEAST_AGPR_MOVES: u64 = 8;
/// Above any sum of instructions, as it slows every one of them.
const UNOPTIMIZED_CYCLES: u64 = 1 << 40;
/// The device library's functions, which their callers cannot change.
const RUNTIME_PREFIXES: [&str; 4] = ["__ockl_", "__ocml_", "__assert", "__asan_"];

/// What the rules find in one kernel, the likely costliest first.
pub(crate) fn symptoms(record: &KernelRecord, analysis: &KernelAnalysis) -> Vec<Symptom> {
    let Some(target) = record.target else { return Vec::new() };
    let code = Code { record, analysis, chip: target.processor };
    let found = [
        spills::spill_in_loop(record, analysis),
        code.unoptimized(),
        code.atomic_loop(),
        code.flat_access(),
        code.agpr_moves(),
        code.call_in_loop(),
        code.division_in_loop(),
        code.accidental_double(),
        code.software_bf16(),
        code.waterfall_loop(),
        code.loop_exceeds_cache(),
    ];
    let mut found = Vec::from_iter(found.into_iter().flatten());
    found.sort_by_key(|symptom| Reverse(symptom.cost));
    found
}

struct Code<'a> {
    record: &'a KernelRecord,
    analysis: &'a KernelAnalysis,
    chip: &'static Processor,
}

fn evidence<'a>(idioms: &[&'a Idiom], cycles: impl Fn(IdiomKind) -> u64) -> Option<Evidence<'a>> {
    let hit =
        |it: &&'a Idiom| Hit { site: &it.site, loop_depth: it.loop_depth, cycles: cycles(it.kind) };
    Evidence::of(idioms.iter().map(hit))
}

/// About as many as LLVM makes of one.
fn instructions_of(kind: IdiomKind) -> u64 {
    match kind {
        IdiomKind::DivisionF32 | IdiomKind::DivisionF64 => 11,
        IdiomKind::DivisionI32 => 20,
        IdiomKind::DivisionI64 => 120,
        IdiomKind::SoftwareBf16 => 5,
        _ => 1,
    }
}

/// Those of a vector instruction on CDNA.
fn issue_cycles(kind: IdiomKind) -> u64 {
    4 * instructions_of(kind)
}

impl<'a> Code<'a> {
    fn idioms(&self, kinds: &[IdiomKind]) -> Vec<&'a Idiom> {
        let is_own = |it: &Idiom| !RUNTIME_PREFIXES.iter().any(|p| it.site.function.starts_with(p));
        self.analysis.idioms.iter().filter(|it| kinds.contains(&it.kind) && is_own(it)).collect()
    }

    /// Those in a loop of their own function, each with that loop's index.
    fn in_loops(&self, kinds: &[IdiomKind]) -> Vec<(&'a Idiom, usize)> {
        let with_loop = |idiom: &'a Idiom| {
            let index = idiom.loop_index?;
            let function = self.analysis.loops[index].site.function_index;
            (function == idiom.site.function_index).then_some((idiom, index))
        };
        self.idioms(kinds).into_iter().filter_map(with_loop).collect()
    }

    /// Those in loops of whose instructions they make up `percent`, and number at least `least`.
    fn crowding(&self, kinds: &[IdiomKind], percent: u64, least: u64) -> Vec<(&'a Idiom, usize)> {
        let (mut idioms, loops) = (self.in_loops(kinds), &self.analysis.loops);
        let mut sums = vec![0; if idioms.is_empty() { 0 } else { loops.len() }];
        idioms.iter().for_each(|&(idiom, index)| sums[index] += instructions_of(idiom.kind));
        idioms.retain(|&(_, index)| {
            sums[index] >= least
                && sums[index] * 100 >= u64::from(loops[index].instructions) * percent
        });
        idioms
    }

    /// The same without those beside an inner loop, which is likely where the time goes.
    fn crowding_innermost(&self, kinds: &[IdiomKind], percent: u64) -> Vec<&'a Idiom> {
        let idioms = self.crowding(kinds, percent, 1);
        if idioms.is_empty() {
            return Vec::new();
        }
        let inner_loops = inner_sums(&self.analysis.loops, |_| 1);
        idioms.into_iter().filter(|&(_, at)| inner_loops[at] == 0).map(|(idiom, _)| idiom).collect()
    }

    fn unoptimized(&self) -> Option<Symptom> {
        let hit = Hit { site: &self.analysis.entry, loop_depth: 0, cycles: UNOPTIMIZED_CYCLES };
        let evidence = Evidence::of(self.analysis.unoptimized.then_some(hit))?;
        let message =
            "its code object has simple arithmetic only in the long encoding, as -O0 leaves it";
        Some(evidence.symptom(Rule::Unoptimized, message.into(), fixes::unoptimized(self.record)))
    }

    fn atomic_loop(&self) -> Option<Symptom> {
        use IdiomKind::{AtomicAddF32, AtomicAddF64, AtomicOtherFloat};
        let idioms = self.idioms(&[AtomicAddF32, AtomicAddF64, AtomicOtherFloat]);
        let evidence = evidence(&idioms, |_| 200)?;
        let worst = idioms.iter().min_by_key(|idiom| Reverse(idiom.loop_depth))?;
        let names = [
            (AtomicAddF32, "f32 addition"),
            (AtomicAddF64, "f64 addition"),
            (AtomicOtherFloat, "float arithmetic"),
        ];
        let message = format!(
            "{} around {}, with {}{}",
            count(evidence.count(), "compare-and-swap loop"),
            kinds_text(&idioms, &names),
            worst.mnemonic,
            evidence.callee_text(self.analysis),
        );
        Some(evidence.symptom(
            Rule::AtomicLoop,
            message,
            fixes::atomic(self.record, self.chip, worst),
        ))
    }

    fn flat_access(&self) -> Option<Symptom> {
        let idioms = self.crowding(&[IdiomKind::FlatAccess], FLAT_PERCENT, 1);
        // Each printf brings loops that measure its strings.
        let measures_text = |it: &Idiom| {
            self.record.uses_hostcall && matches!(it.mnemonic, "flat_load_ubyte" | "flat_load_u8")
        };
        let idioms = Vec::from_iter(idioms.iter().map(|it| it.0).filter(|it| !measures_text(it)));
        let evidence = evidence(&idioms, |_| 16)?;
        let message = format!(
            "{} {}, with {}",
            evidence.counted("flat access", "es"),
            evidence.loops_text(self.analysis),
            idioms[0].mnemonic
        );
        Some(evidence.symptom(Rule::FlatAccess, message, fixes::flat(self.record)))
    }

    fn agpr_moves(&self) -> Option<Symptom> {
        let (loops, has_matrix) = (&self.analysis.loops, self.analysis.mix.matrix > 0);
        let mut idioms = self.crowding(&[IdiomKind::AgprMove], AGPR_MOVE_PERCENT, LEAST_AGPR_MOVES);
        if has_matrix && !idioms.is_empty() {
            // Results have to leave the AGPRs once the loop that sums them has ended. Where the
            // AGPRs are a file apart, no sum can be anywhere else.
            let inner = inner_sums(loops, |it| it.mix.matrix.into());
            let is_avoidable = self.chip.agprs == Agprs::Unified;
            idioms.retain(|&(_, at)| is_avoidable && loops[at].mix.matrix > 0 && inner[at] == 0);
        }
        let evidence = evidence(&Vec::from_iter(idioms.iter().map(|it| it.0)), issue_cycles)?;
        let mut indexes = Vec::from_iter(idioms.iter().map(|it| it.1));
        indexes.sort_unstable();
        indexes.dedup();
        let beside = match indexes.iter().map(|&at| u64::from(loops[at].mix.matrix)).sum() {
            0u64 => "of values that do not fit into the VGPRs".into(),
            matrix => format!("beside {}", count(matrix, "matrix instruction")),
        };
        let moves = count(evidence.count(), "v_accvgpr move");
        let message = format!("{moves} {}, {beside}", evidence.loops_text(self.analysis));
        Some(evidence.symptom(Rule::AgprMoves, message, fixes::agpr_moves(self.record, has_matrix)))
    }

    fn call_in_loop(&self) -> Option<Symptom> {
        let idioms = Vec::from_iter(self.in_loops(&[IdiomKind::Call]).iter().map(|it| it.0));
        let evidence = evidence(&idioms, |_| 100)?;
        let message =
            format!("{} {}", count(evidence.count(), "call"), evidence.loops_text(self.analysis));
        Some(evidence.symptom(Rule::CallInLoop, message, fixes::call(self.record)))
    }

    fn division_in_loop(&self) -> Option<Symptom> {
        use IdiomKind::{DivisionF32, DivisionF64, DivisionI32, DivisionI64};
        let names = [
            (DivisionI64, "64-bit integers"),
            (DivisionI32, "32-bit integers"),
            (DivisionF64, "doubles"),
            (DivisionF32, "floats"),
        ];
        let mut idioms = self.crowding_innermost(&names.map(|(kind, _)| kind), DIVISION_PERCENT);
        // A 64-bit division has a 32-bit one beside it, for when its operands are small.
        let long = idioms.iter().filter(|it| it.kind == DivisionI64);
        let long = BTreeSet::from_iter(long.map(|it| it.loop_index));
        idioms.retain(|it| it.kind != DivisionI32 || !long.contains(&it.loop_index));
        let evidence = evidence(&idioms, issue_cycles)?;
        let worst =
            idioms.iter().min_by_key(|it| Reverse((it.loop_depth, instructions_of(it.kind))))?;
        let message = format!(
            "{} of {} {}; one takes about {} instructions",
            count(evidence.count(), "division"),
            kinds_text(&idioms, &names),
            evidence.loops_text(self.analysis),
            instructions_of(worst.kind),
        );
        Some(evidence.symptom(
            Rule::DivisionInLoop,
            message,
            fixes::division(self.record, worst.kind),
        ))
    }

    fn accidental_double(&self) -> Option<Symptom> {
        let is_slow = self.chip.supports(Capability::FullRateF64) == Some(false);
        let cycles = if is_slow { 192 } else { 12 };
        let evidence = evidence(&self.idioms(&[IdiomKind::DoubleRoundTrip]), |_| cycles)?;
        let mut message = count(evidence.count(), "round trip") + " from float to double and back";
        message += &evidence.callee_text(self.analysis);
        message
            .extend(is_slow.then_some(", on a processor whose doubles are slower than its floats"));
        Some(evidence.symptom(Rule::AccidentalDouble, message, fixes::double(self.record)))
    }

    fn software_bf16(&self) -> Option<Symptom> {
        let idioms = self.crowding_innermost(&[IdiomKind::SoftwareBf16], BF16_PERCENT);
        let evidence = evidence(&idioms, issue_cycles)?;
        let message = format!(
            "{} to bfloat16 with integer instructions {}",
            count(evidence.count(), "rounding"),
            evidence.loops_text(self.analysis)
        );
        Some(evidence.symptom(Rule::SoftwareBf16, message, fixes::bf16(self.record, self.chip)))
    }

    fn waterfall_loop(&self) -> Option<Symptom> {
        let evidence = evidence(&self.idioms(&[IdiomKind::Waterfall]), |_| 32)?;
        let message = format!(
            "{} with a pass for each different value among the lanes{}",
            count(evidence.count(), "loop"),
            evidence.callee_text(self.analysis)
        );
        Some(evidence.symptom(Rule::WaterfallLoop, message, fixes::waterfall(self.record)))
    }

    fn loop_exceeds_cache(&self) -> Option<Symptom> {
        let (loops, cache) =
            (&self.analysis.loops, u64::from(self.chip.caches.instruction_kib?) << 10);
        loops.iter().find(|it| it.code_bytes > cache)?;
        // A loop around smaller ones spends its time in those.
        let inner = inner_sums(loops, |it| it.code_bytes);
        let large = loops
            .iter()
            .zip(inner)
            .filter(|(it, inner)| it.code_bytes.saturating_sub(*inner) > cache);
        let large = Vec::from_iter(large.map(|(it, _)| it));
        let hits = large.iter().map(|it| Hit {
            site: &it.site,
            loop_depth: it.depth,
            cycles: it.code_bytes / 8,
        });
        let evidence = Evidence::of(hits)?;
        let message = format!(
            "a loop of {}{}, and the instruction cache holds {}",
            bytes(large.iter().map(|it| it.code_bytes).max()?),
            evidence.callee_text(self.analysis),
            bytes(cache)
        );
        Some(evidence.symptom(Rule::LoopExceedsCache, message, fixes::large_loop(self.record)))
    }
}

/// The names of the kinds that occur among `idioms`.
fn kinds_text(idioms: &[&Idiom], names: &[(IdiomKind, &str)]) -> String {
    let occurring = names.iter().filter(|(kind, _)| idioms.iter().any(|it| it.kind == *kind));
    listed(occurring.map(|(_, name)| name), "and")
}
