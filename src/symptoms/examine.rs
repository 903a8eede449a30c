//! Going through one code object's kernels, with one analysis in memory at a time.

use super::evidence::on_commonest_line;
use super::{CodeSummary, Examination, Examined, Spot, Work, spills, symptoms};
use crate::Request;
use crate::analysis::{Analyzer, Effect, KernelAnalysis, Unknown, Widths};
use crate::bytes::ReadError;
use crate::code::{CodeError, Program};
use crate::isa::{Capability, ElementType};
use crate::kernels::KernelRecord;
use crate::rule::Rule;
use crate::scan::Object;

/// Whether a finding of this rule about this kernel may be shown, and so needs its source line.
type NeedsSource<'a> = &'a dyn Fn(Rule, &KernelRecord) -> bool;

/// Reads the code of the kernels of `object`.
pub(crate) fn examine(
    object: &Object,
    request: &Request,
    needs_source: NeedsSource<'_>,
) -> Examination {
    let mut all =
        Examination { kernels: vec![None; object.code.kernels.len()], ..Examination::default() };
    if all.kernels.is_empty() {
        return all;
    }
    let program = match Program::of(object) {
        Ok(program) => program,
        Err(CodeError::UnknownInstructions(_)) => {
            return Examination { has_unknown_instructions: true, ..all };
        }
        Err(CodeError::Read(cause)) => return Examination { problem: Some(cause), ..all },
    };
    let (mut analyzer, mut to_locate) = (Analyzer::new(&program), Vec::new());
    let kernels = object.code.kernels.iter().zip(request.records(object));
    for ((kernel, record), slot) in kernels.zip(&mut all.kernels) {
        match analyzer.survey(kernel) {
            Ok(analysis) => {
                all.has_unknown_instructions |= analysis.unknowns.contains(&Unknown::InvalidWords);
                let Examined { symptoms, spots, entry, .. } =
                    slot.insert(Examined::of(&record, &analysis));
                let spots = spots.iter_mut().map(|(rule, spot)| (*rule, spot));
                let spots = symptoms.iter_mut().map(|it| (it.rule, &mut it.spot)).chain(spots);
                let spots = spots.chain([(Rule::EmptyOnTarget, entry)]);
                let needed = spots.filter(|(rule, _)| needs_source(*rule, &record));
                to_locate.extend(needed.map(|(_, spot)| spot));
            }
            Err(cause) => drop(all.problem.get_or_insert(cause)),
        }
    }
    if let Err(cause) = locate(&program, to_locate) {
        all.problem.get_or_insert(cause);
    }
    all
}

/// Gives the spots their source lines, in one pass over the debug information.
fn locate(program: &Program, spots: Vec<&mut Spot>) -> Result<(), ReadError> {
    let indexes = spots.iter().flat_map(|it| &it.choices).map(|it| it.0);
    let Some(map) = program.source_map_at(indexes)? else { return Ok(()) };
    for spot in spots {
        let with_source = |&(function, address): &(usize, u64)| {
            Some((address, map.at(&program.functions()[function], address)?))
        };
        let sample = spot.choices.iter().filter_map(with_source).collect();
        if let Some((address, source)) = on_commonest_line(sample) {
            (spot.address, spot.source) = (address, Some(source));
        }
    }
    Ok(())
}

impl Examined {
    pub fn of(record: &KernelRecord, analysis: &KernelAnalysis) -> Self {
        let (symptoms, work) = (symptoms(record, analysis), Work::of(analysis));
        let mut summary = CodeSummary {
            matrix: analysis.mix.matrix,
            load_bytes: load_bytes(analysis),
            loop_spills: spills::vgpr_spills_in_loops(analysis).count() as u32,
            is_empty: work.is_empty,
            counts: Vec::new(),
        };
        symptoms.iter().for_each(|symptom| summary.set_count(symptom.rule, symptom.count));
        let (entry, spots) = (Spot::at(&analysis.entry), spills::spots(record, analysis));
        Self { summary, work, symptoms, spots, entry }
    }
}

impl Work {
    pub fn of(analysis: &KernelAnalysis) -> Self {
        Self {
            stores: analysis.effect == Some(Effect::Stores),
            is_empty: matches!(analysis.effect, Some(Effect::None | Effect::Trap)),
            traps: analysis.effect == Some(Effect::Trap),
            multiplies_matrices: analysis.mix.matrix > 0,
            matrix_type: analysis.matrix_input.map(capability_for),
        }
    }
}

fn capability_for(input: ElementType) -> Capability {
    match input {
        ElementType::F64 => Capability::MatrixF64,
        ElementType::F32 | ElementType::Xf32 => Capability::MatrixF32,
        ElementType::F16 => Capability::MatrixF16,
        ElementType::Bf16 => Capability::MatrixBf16,
        ElementType::Fp8 | ElementType::Bf8 | ElementType::F8f6f4 => Capability::MatrixFp8,
        ElementType::Fp6 | ElementType::Bf6 => Capability::MatrixFp6,
        ElementType::Fp4 => Capability::MatrixFp4,
        ElementType::I32 | ElementType::I8 | ElementType::I4 => Capability::MatrixI8,
    }
}

fn load_bytes(analysis: &KernelAnalysis) -> u32 {
    let mut in_loops = Widths::default();
    let outermost = analysis.loops.iter().filter(|it| it.parent.is_none());
    outermost.for_each(|it| in_loops += it.mix.loads);
    let loads = if in_loops.total() > 0 { in_loops } else { analysis.mix.loads };
    // Of equals the last is taken, which is so the narrowest.
    let busiest =
        loads.by_bytes().rev().max_by_key(|&(bytes, count)| u64::from(bytes) * u64::from(count));
    busiest.map_or(0, |(bytes, _)| bytes)
}
